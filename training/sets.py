"""Reads a labelled set: a folder with `images/` and a COCO `truth.json`."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from index.geometry import Boxes, bounds
from retrieval.arrays import Floats, Picture


@dataclass(frozen=True)
class Labelled:
    path: Path
    size: tuple[int, int]
    outlines: dict[str, list[Floats]]  # a key for each category that the set labels, and for no other

    def picture(self) -> Picture:
        return np.asarray(Image.open(self.path).convert("RGB"))

    def boxes(self, category: str = "window") -> Boxes:
        return np.array([bounds(outline) for outline in self.outlines.get(category, [])]).reshape(-1, 4)


def read_set(folder: Path) -> list[Labelled]:
    coco = json.loads((folder / "truth.json").read_text(encoding="utf-8"))
    used = {annotation["category_id"] for annotation in coco["annotations"]}
    names = {category["id"]: category["name"] for category in coco["categories"] if category["id"] in used}
    photos = {
        image["id"]: Labelled(
            folder / "images" / image["file_name"],
            (image["width"], image["height"]),
            {name: [] for name in names.values()},
        )
        for image in coco["images"]
    }
    for annotation in coco["annotations"]:
        outline = np.reshape(annotation["segmentation"][0], (-1, 2)).astype(float)
        photos[annotation["image_id"]].outlines[names[annotation["category_id"]]].append(outline)
    return list(photos.values())
