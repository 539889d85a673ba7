"""Windows as COCO and YOLO, both of which `--boxes` reads back."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any

import numpy as np

from index.exports.selection import Selection, name_below
from index.records import Window


def write_list(file: IO[str], items: Iterable[Any]) -> None:
    """A JSON array, an item to a line, without holding it in memory."""
    file.write("[")
    for number, item in enumerate(items):
        file.write(f"{',' * bool(number)}\n{json.dumps(item, allow_nan=False)}")
    file.write("\n]")


def _annotation(window: Window) -> dict[str, Any]:
    (left, top), (right, bottom) = np.subtract(window.corners[:2], window.corners[2:]).tolist()
    return {
        "id": window.id,
        "image_id": window.photo_id,
        "category_id": 1,
        "bbox": window.box,
        "area": round(abs(left * bottom - top * right) / 2, 2),  # half the cross product of the diagonals
        "segmentation": [[value for corner in window.corners for value in corner]],
        "iscrowd": 0,
        "score": round(window.confidence, 4),
        "state": window.state,
    }


def coco(selection: Selection, path: Path) -> None:
    folder, last = selection.shared_folder(), 0

    def images() -> Iterable[dict[str, Any]]:
        nonlocal last
        for photo in selection.photos:
            last = photo.id
            yield {
                "id": photo.id,
                "file_name": name_below(photo.path, folder),
                "width": photo.width,
                "height": photo.height,
            }

    with path.open("w", encoding="utf-8") as file:
        file.write('{"info": {"description": "Windows found by muntin"}, "licenses": [],\n')
        file.write('"categories": [{"id": 1, "name": "window", "supercategory": "facade"}],\n"images": ')
        write_list(file, images())
        file.write(',\n"annotations": ')
        # Photos may be indexed while this runs.
        write_list(file, (_annotation(window) for window in selection.windows() if window.photo_id <= last))
        file.write("}\n")


def yolo(selection: Selection, path: Path) -> None:
    folder = selection.shared_folder()
    (path / "classes.txt").write_text("window\n", encoding="utf-8")
    (path / "labels").mkdir()
    for photo, windows in selection.by_photo():
        name = path / "labels" / name_below(photo.path, folder).replace(":", "").lstrip("/")
        name.parent.mkdir(parents=True, exist_ok=True)
        boxes = np.array([window.box for window in windows]).reshape(-1, 4) / ([photo.width, photo.height] * 2)
        boxes[:, :2] += boxes[:, 2:] / 2
        # Of `a.jpg` and `a.png`, the second keeps its extension. So does a photo named like the list of classes.
        short = name.with_suffix(".txt")
        target = name.with_name(f"{name.name}.txt") if short.exists() or short.name == "classes.txt" else short
        target.write_text("".join(f"0 {x:.7f} {y:.7f} {w:.7f} {h:.7f}\n" for x, y, w, h in boxes), encoding="utf-8")
