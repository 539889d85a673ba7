"""Reads the user's own windows from a COCO file or a folder of YOLO labels."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from index.errors import BadInput
from index.geometry import bounds, corners
from index.imports.names import match_names
from index.imports.text import read_text
from index.recipe import GivenBoxes
from retrieval.arrays import Floats

MOST_BOXES = 20_000  # on one photo
CLASS_FILES = ("classes.txt", "obj.names", "data.yaml", "dataset.yaml")


@dataclass(frozen=True)
class BoxFile:
    path: Path
    entries: dict[str, GivenBoxes]  # by the photo's name

    def for_photos(self, paths: list[Path]) -> dict[Path, GivenBoxes | str]:
        """Each photo's boxes, or why it has none."""
        found: dict[Path, GivenBoxes | str] = dict.fromkeys(paths, f"{self.path.name} has no entry for it")
        for name, matches in match_names(self.entries, paths).items():
            for path in matches:
                before = found[path]
                if len(matches) > 1:
                    found[path] = f"{name!r} in {self.path.name} fits {len(matches)} photos; add its folder to the name"
                else:
                    found[path] = GivenBoxes.joined(
                        [before, self.entries[name]] if isinstance(before, GivenBoxes) else [self.entries[name]]
                    )
        return found


def _window_classes(names: dict[Any, str], used: set[Any], path: Path) -> set[Any]:
    windows = {key for key, name in names.items() if name.strip().casefold() in ("window", "windows")}
    if windows:
        return windows
    if len(used) <= 1 and len(names) <= 1:
        return used
    listed = ", ".join(names.values()) or "they have no names; list them in classes.txt"
    raise BadInput(f"{path} has several categories and none is called window ({listed}).")


def _given(quads: list[Floats], size: tuple[float, float] | None, name: str) -> GivenBoxes:
    if len(quads) > MOST_BOXES:
        raise BadInput(f"{name} has {len(quads)} boxes; the most for one photo is {MOST_BOXES}.")
    return GivenBoxes(np.array(quads, float).reshape(-1, 4, 2), size)


def _quad(box: Floats, outline: Floats | None = None) -> Floats:
    """The outline if it is a convex quadrilateral that fills the box, clockwise from top left; else the box."""
    if not (np.isfinite(box).all() and (box[2:] > box[:2]).all() and np.abs(box).max() < 1e7):
        raise ValueError("its box needs a width and a height above 0")
    if (
        outline is None
        or outline.shape != (4, 2)
        or not np.allclose(bounds(outline), box, atol=0.02 * (box[2:] - box[:2]).max())
    ):
        return corners(box)[0]
    sides = np.roll(outline, -1, 0) - outline
    turns = sides[:, 0] * np.roll(sides, -1, 0)[:, 1] - sides[:, 1] * np.roll(sides, -1, 0)[:, 0]
    if not ((turns > 0).all() or (turns < 0).all()):
        return corners(box)[0]
    outline = outline if turns[0] > 0 else outline[::-1]
    sides = np.roll(outline, -1, 0) - outline
    upright = (np.roll(sides, -1, 0) - np.roll(sides, 1, 0))[:, 1] + (sides - np.roll(sides, 2, 0))[:, 0]
    return np.roll(outline, -int(upright.argmax()), 0)


def _coco_quad(annotation: dict[str, Any]) -> Floats:
    x, y, width, height = map(float, annotation["bbox"])
    polygons = annotation.get("segmentation")
    outline = None
    if isinstance(polygons, list) and len(polygons) == 1 and len(polygons[0]) in (8, 10):
        outline = np.array(polygons[0], float).reshape(-1, 2)
        outline = outline[:4] if (outline[0] == outline[-1]).all() else outline
    return _quad(np.array([x, y, x + width, y + height]), outline)


def _read_coco(path: Path) -> dict[str, GivenBoxes]:
    where = "the file"
    try:
        coco = json.loads(
            read_text(path), object_hook=lambda o: {key.strip().casefold(): value for key, value in o.items()}
        )
        if not isinstance(coco, dict):
            raise ValueError("it must be one object with images and annotations")
        where = "a category"
        categories = {str(category["id"]): str(category["name"]) for category in coco.get("categories") or []}
        where = "the file"
        wanted = _window_classes(categories, {str(a.get("category_id")) for a in coco["annotations"]}, path)
        quads: dict[str, list[Floats]] = {str(image["id"]): [] for image in coco["images"]}
        if len(quads) < len(coco["images"]):
            raise ValueError("two images have one id")
        for number, annotation in enumerate(coco["annotations"], 1):
            where = f"annotation {number}"
            category = str(annotation["category_id"] if len(categories) > 1 else annotation.get("category_id"))
            if categories and category not in categories and category != "None":
                raise ValueError(f"no category has the id {category}")
            if category in wanted or category == "None":
                if str(annotation["image_id"]) not in quads:
                    raise ValueError(f"no image has the id {annotation['image_id']}")
                quads[str(annotation["image_id"])].append(_coco_quad(annotation))
        entries: dict[str, GivenBoxes] = {}
        for number, image in enumerate(coco["images"], 1):
            where, name = f"image {number}", str(image["file_name"])
            size = float(image.get("width") or 0), float(image.get("height") or 0)
            boxes = _given(quads[str(image["id"])], size if min(size) > 0 else None, name)
            entries[name] = GivenBoxes.joined([entries[name], boxes]) if name in entries else boxes
        return entries
    except BadInput:
        raise
    except json.JSONDecodeError as error:
        raise BadInput(f"{path} is not JSON: {error}.") from None
    except KeyError as error:
        raise BadInput(f"{path} is not COCO: {where} has no {error}.") from None
    except (TypeError, ValueError, AttributeError, RecursionError, OverflowError) as error:
        raise BadInput(f"{path} is not COCO: in {where}, {error}.") from None


def _yolo_classes(folder: Path) -> dict[int, str]:
    for path in (place / name for place in (folder, *folder.parents[:2]) for name in CLASS_FILES):
        if path.is_file() and path.suffix != ".yaml":
            return dict(enumerate(read_text(path).strip().splitlines()))
        if path.is_file():
            import yaml

            try:
                names = yaml.safe_load(read_text(path))["names"]
                return {
                    int(key): str(name)
                    for key, name in (names.items() if isinstance(names, dict) else enumerate(names))
                }
            except yaml.YAMLError, KeyError, TypeError, ValueError, RecursionError:
                raise BadInput(f"{path} has no list of class names under `names`.") from None
    return {}


def _yolo_rows(path: Path) -> list[tuple[int, Floats]]:
    rows = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        try:
            kind, *values = map(float, line.split())
            if len(values) < 4 or max(map(abs, values)) > 1.5:
                raise ValueError("it needs a class and four numbers from 0 to 1")
            if len(values) <= 5:  # the fifth is a detector's confidence
                x, y, width, height = values[:4]
                rows.append(
                    (int(kind), _quad(np.array([x - width / 2, y - height / 2, x + width / 2, y + height / 2])))
                )
            else:
                outline = np.reshape(values[: len(values) // 2 * 2], (-1, 2))
                rows.append((int(kind), _quad(bounds(outline), outline)))
        except (ValueError, OverflowError) as error:
            raise BadInput(f"{path}, line {number}, is not a YOLO label: {error}.") from None
    return rows


def _read_yolo(folder: Path) -> dict[str, GivenBoxes]:
    root = folder / "labels" if (folder / "labels").is_dir() else folder
    paths = [
        path for path in sorted(root.rglob("*.[tT][xX][tT]")) if not path.name.startswith((".", "README", *CLASS_FILES))
    ]
    if not paths:
        raise BadInput(f"{folder} holds no YOLO label files (*.txt).")
    rows = {path.relative_to(root).with_suffix("").as_posix(): _yolo_rows(path) for path in paths}
    wanted = _window_classes(_yolo_classes(root), {kind for found in rows.values() for kind, _ in found}, folder)
    return {
        name: _given([quad for kind, quad in found if kind in wanted], (1, 1), name) for name, found in rows.items()
    }


def read_boxes(path: Path) -> BoxFile:
    return BoxFile(path, _read_yolo(path) if path.is_dir() else _read_coco(path))
