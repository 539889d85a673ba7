"""Pictures with no building in them. The sets have none, yet a user's folder holds paving, papers and portraits.

Rows of plain, separate boxes are left out on purpose: a distant or a drawn façade looks just like that.
"""

import cv2
import numpy as np

from index.detect.fused.layout import PADDING
from retrieval.arrays import Floats, Picture
from training.detector.targets import CROP


def _mottle(rng: np.random.Generator) -> Floats:
    """A gain around 1, with detail of every size."""
    layers = (cv2.resize(rng.normal(size=(n, n)), (CROP, CROP), interpolation=cv2.INTER_CUBIC) for n in (4, 20, 120))
    return np.exp(sum(rng.uniform(0, 0.15) * layer for layer in layers))[..., None]


def _write(crop: Picture, place: list[int], size: float, colour: list[float], rng: np.random.Generator) -> None:
    text = "".join(map(chr, rng.integers(48, 123, rng.integers(2, 12))))
    cv2.putText(crop, text, place, 0, size, colour, max(round(size * rng.uniform(1, 3)), 1), cv2.LINE_AA)


def shapes(rng: np.random.Generator) -> Picture:
    crop = cv2.resize(rng.integers(0, 256, (*rng.integers(1, 12, 2), 3), np.uint8), (CROP, CROP))
    for _ in range(rng.integers(0, 25)):
        colour, points = rng.uniform(0, 255, 3).tolist(), rng.integers(0, CROP, 2) + rng.integers(-50, 50, (5, 2))
        first, second = points[:2].tolist()
        match rng.integers(4):
            case 0:
                cv2.fillPoly(crop, [points], colour)
            case 1:
                cv2.circle(crop, first, int(rng.integers(3, 40)), colour, int(rng.choice([-1, 2, 5])))
            case 2:
                cv2.line(crop, first, second, colour, int(rng.integers(1, 9)))
            case _:
                _write(crop, first, rng.uniform(0.4, 2), colour, rng)
    return crop


def blobs(rng: np.random.Generator) -> Picture:
    """Stones, holes and spots, each with a shadow, on plain ground or heaped up."""
    ground, spread = rng.uniform(30, 220) + rng.normal(0, 15, 3), rng.uniform(20, 90)
    crop, light = np.full((CROP, CROP, 3), ground.clip(0, 255), np.uint8), rng.normal(0, 0.2, 2)
    for radius in np.sort(np.exp(rng.uniform(1, 3.8, int(np.exp(rng.uniform(0, 5.5))))))[::-1]:
        centre, axes = rng.uniform(0, CROP, 2), np.ceil(radius * rng.uniform(0.6, 1.1, 2)).astype(int).tolist()
        for place, colour in ((centre + radius * light, 0.4 * ground), (centre, ground + rng.normal(0, spread))):
            cv2.ellipse(crop, place.astype(int).tolist(), axes, rng.uniform(0, 180), 0, 360, colour.tolist(), -1)
    return cv2.convertScaleAbs(cv2.GaussianBlur(crop, (0, 0), rng.uniform(0.4, 2.5)) * _mottle(rng))


def paving(rng: np.random.Generator) -> Picture:
    """Bricks in a running bond, or chequered tiles, seen at a slant."""
    y, x = np.mgrid[:CROP, :CROP] - CROP / 2 + rng.normal(0, rng.uniform(0, 0.6), (2, CROP, CROP))
    depth = 1 + rng.normal(0, 6e-4) * x + rng.normal(0, 8e-4) * y
    height, is_chequered = np.exp(rng.uniform(2.2, 4.1)), rng.random() < 0.25
    width = height * (1 if is_chequered else rng.uniform(1.4, 4))
    row, down = np.divmod((y + rng.normal(0, 0.05) * x) / depth, height)
    bond = 0 if is_chequered else 0.5 * row + rng.normal(0, 0.08, 64)[row.astype(int) % 64]
    column, across = np.divmod(x / depth + bond * width, width)
    shades = np.exp(rng.normal(0, rng.uniform(0, 0.25), (64, 64, 1)))[row.astype(int) % 64, column.astype(int) % 64]
    crop = shades * rng.uniform(20, 200) * np.exp(rng.uniform(0, 0.4) * np.array([1, -0.4, -0.9]))
    joints = (row + column) % 2 == 0 if is_chequered else np.minimum(down, across) < rng.uniform(0.06, 0.25) * height
    crop[joints] = 255 - rng.uniform(0, 90) if is_chequered else rng.uniform(20, 230)
    crop = cv2.GaussianBlur(crop, (0, 0), rng.uniform(0.5, 1.5)) * (_mottle(rng) if rng.random() < 0.8 else 1)
    return cv2.convertScaleAbs(crop.swapaxes(0, 1) if rng.random() < 0.35 else crop)


def papers(rng: np.random.Generator) -> Picture:
    """Tables and charts."""
    crop, ink = np.full((CROP, CROP, 3), rng.uniform(215, 255), np.uint8), [rng.uniform(0, 130)] * 3
    cell, is_table = np.exp(rng.uniform(3.2, 5.3) + rng.normal(0, 0.25, 2)), rng.random() < 0.3
    inner, count = cell * (1 if is_table else rng.uniform(0.7, 0.9)), rng.integers(1, CROP // cell + 2)
    for corner in np.argwhere(np.ones(count)) * cell + (CROP - count * cell) * rng.random(2):
        (x0, y0), (x1, y1) = corner.astype(int).tolist(), (corner + inner).astype(int).tolist()
        cv2.rectangle(crop, (x0, y0), (x1, y1), ink)
        _write(crop, [x0 + 3, y1 - 5 if is_table else y1 + 8], rng.uniform(0.2, 0.4), ink, rng)
        for _ in range(0 if is_table else rng.integers(1, 5)):
            colour, heights = rng.uniform(0, 230, 3).tolist(), (0.5 + rng.normal(0, 0.2, 8).cumsum()).clip(0, 1)
            points = (corner + inner * np.c_[np.linspace(0.05, 0.9, 8), heights]).astype(int)
            if rng.random() < 0.8:
                cv2.polylines(crop, [points], False, colour, 1, cv2.LINE_AA)
            else:
                for x, y in points.tolist():
                    cv2.rectangle(crop, (x, y), (x + int(inner[0] / 12), y1), colour, -1)
    return crop


def surroundings(picture: Picture, is_free: Picture, rng: np.random.Generator) -> Picture:
    """An enlarged piece of a street photo, around a place that is far from every building."""
    room = cv2.distanceTransform(np.pad(is_free, 1), cv2.DIST_C, 3)[1:-1, 1:-1].astype(float)
    if room.max() < 12:
        return np.full((CROP, CROP, 3), PADDING, np.uint8)
    chances = (room * (room >= 12)).ravel() ** 2
    y, x = np.unravel_index(rng.choice(room.size, p=chances / chances.sum()), room.shape)
    zoom, reach = len(picture) / len(room), int(room[y, x]) - 1
    x0, y0, x1, y1 = (np.array([x - reach, y - reach, x + reach, y + reach]) * zoom).astype(int)
    return cv2.resize(picture[y0:y1, x0:x1], (CROP, CROP), interpolation=cv2.INTER_CUBIC)


def drawn(rng: np.random.Generator) -> Picture:
    return rng.choice([shapes, blobs, paving, papers], p=[0.15, 0.25, 0.35, 0.25])(rng)
