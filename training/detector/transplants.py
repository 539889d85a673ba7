"""Rows of small windows planted on other walls, since the sets have few. Ornaments are planted too, as no windows."""

from dataclasses import dataclass

import cv2
import numpy as np

from index.detect.fused.network import box_means
from index.geometry import Boxes, areas, bounds, corners, overlap, project, scaling, sizes, translation
from retrieval.arrays import Floats, Picture
from training.detector.sources import Source, rarity
from training.detector.targets import CROP
from training.sets import Labelled

SIDE, MARGIN = 48, 12  # a cutting is square whatever its box's shape, with some wall around it
RAMP = (np.minimum(np.arange(SIDE), np.arange(SIDE)[::-1]) / (0.8 * MARGIN)).clip(0, 1).astype(np.float32)
OPACITY = np.outer(RAMP, RAMP)


@dataclass(frozen=True)
class Cutting:
    pixels: Floats
    aspect: float
    is_window: bool


def _surround(boxes: Boxes) -> Boxes:
    return boxes + np.tile(sizes(boxes), 2) * MARGIN / (SIDE - 2 * MARGIN) * [-1, -1, 1, 1]


def _onto(box: Floats) -> Floats:
    """From a cutting's pixels to the photo's."""
    around = _surround(box)
    return translation(*around[:2]) @ scaling(*sizes(around) / SIDE)


def cuttings(photo: Labelled, picture: Picture, rng: np.random.Generator) -> list[Cutting]:
    """A few from a head-on photo, mostly of its unusual windows."""
    windows, found = photo.boxes(), []
    for boxes, is_window, count in ((windows, True, 6), (photo.boxes("deco"), False, 3)):
        alone = (overlap(_surround(boxes), windows) > 0).sum(1) == is_window
        boxes = boxes[alone & (sizes(boxes).min(1) > 9) & (sizes(boxes).max(1) < 3 * sizes(boxes).min(1))]
        for box in rng.choice(boxes, min(count, len(boxes)), False, rarity(boxes)) if len(boxes) else ():
            x0, y0, x1, y1 = _surround(box).round().astype(int)
            if min(x0, y0) >= 0 and x1 <= photo.size[0] and y1 <= photo.size[1]:
                pixels = cv2.resize(picture[y0:y1, x0:x1], (SIDE, SIDE), interpolation=cv2.INTER_AREA)
                found.append(Cutting(pixels.astype(np.float32), sizes(box)[0] / sizes(box)[1], is_window))
    return found


def _paste(crop: Picture, cutting: Cutting, homography: Floats) -> None:
    """Tinted so that the wall around the cutting has the colour of the wall it lands on."""
    place = bounds(project(homography, corners(np.array([0, 0, SIDE, SIDE]))[0]))
    x0, y0, x1, y1 = place.clip(0, CROP).round().astype(int).tolist()
    ground, move = crop[y0:y1, x0:x1], translation(-x0 - 0.5, -y0 - 0.5) @ homography @ translation(0.5, 0.5)
    tint = (ground.mean((0, 1)) + 20) / (cutting.pixels[OPACITY < 0.6].mean(0) + 20)
    blur = max(0.4 * SIDE / sizes(place).min(), 0.3)
    layer = cv2.GaussianBlur(np.dstack([cutting.pixels * tint.astype(np.float32), OPACITY]), (0, 0), blur)
    layer = cv2.warpPerspective(layer, move, (x1 - x0, y1 - y0), borderMode=cv2.BORDER_REPLICATE)
    ground[:] = (ground + layer[..., 3:] * (layer[..., :3] - ground)).clip(0, 255)


def plant(
    crop: Picture,
    camera: Floats,
    source: Source,
    outlines: dict[str, Floats],
    stock: list[Cutting],
    rng: np.random.Generator,
) -> Boxes:
    """One row, wherever the wall is free. Gives its windows, in the photo's pixels."""
    cutting, wall = stock[rng.integers(len(stock))], source.maps[0]
    aspect = cutting.aspect * np.exp(rng.normal(0.1, 0.25))
    half = source.window_size * rng.uniform(0.25, 0.6) * aspect ** np.array([0.5, -0.5]) / 2
    steps = np.arange(-3, 4)[: rng.integers(1, 8), None] * [rng.uniform(4.2, 10) * half[0], 0]
    middles = project(np.linalg.inv(camera), rng.uniform(0, CROP, (6, 1, 2))) + steps
    rows = np.concatenate([middles - half, middles + half], 2)
    boxes, taken = rows.reshape(-1, 4), np.vstack([source.doubtful, *map(bounds, outlines.values())])
    seen = bounds(project(camera, corners(boxes)))
    fits = (box_means(wall)(boxes / 2) > 250) & (overlap(_surround(boxes), taken).sum(1) < 0.1 * areas(boxes))
    fits &= ((seen > 0) & (seen < CROP)).all(1) & (sizes(seen).min(1) > 6)
    fits = fits.reshape(rows.shape[:2])
    best = fits.sum(1).argmax()
    for box in (row := rows[best, fits[best]]):
        _paste(crop, cutting, camera @ _onto(box))
    return row if cutting.is_window else row[:0]
