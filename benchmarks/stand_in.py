"""Generated houses in the place of cmp-dev, so that speed can be measured where the labelled sets are missing."""

import json
from pathlib import Path

import numpy as np
from PIL import Image

from index.geometry import corners, sizes
from muntin import demo

PHOTOS = 54
# Where each style's fittings lie, in its window's widths and heights from the top left corner.
PEDIMENT, SHUTTER = np.array([-0.2, -0.35, 1.2, -0.1]), np.array([-0.6, 0, -0.05, 1])


def write(folder: Path) -> Path:
    """Gives the folder, to be used as `--data`."""
    rng, images, outlines = np.random.default_rng(0), [], []
    (photos := folder / "cmp-dev" / "images").mkdir(parents=True, exist_ok=True)
    for number in range(PHOTOS):
        drawn = demo.draw_facade(rng, demo.STYLES[number % len(demo.STYLES)], *rng.integers((4, 4), (7, 9)).tolist())
        Image.fromarray(drawn.picture).save(photos / f"{number}.jpg", quality=92)
        height, width = drawn.picture.shape[:2]
        images.append({"id": number, "file_name": f"{number}.jpg", "width": width, "height": height})
        for quad, style in zip(drawn.quads, drawn.styles, strict=True):
            origin, extent = np.tile(quad[0], 2), np.tile(sizes(np.r_[quad[0], quad[2]]), 2)
            outlines.append((number, "window", quad))
            outlines += [(number, "cornice", corners(origin + extent * PEDIMENT))] * style.pediment
            outlines += [(number, "blind", corners(origin + extent * SHUTTER))] * style.shutters
    truth = {
        "images": images,
        "categories": [{"id": name, "name": name} for name in ("window", "cornice", "blind")],
        "annotations": [
            {"image_id": number, "category_id": name, "segmentation": [quad.ravel().tolist()]}
            for number, name, quad in outlines
        ],
    }
    (photos.parent / "truth.json").write_text(json.dumps(truth), encoding="utf-8")
    return folder
