"""Generated trees and vans, and real trees cut from the street photos, to put in front of façades."""

import cv2
import numpy as np

from retrieval.arrays import Picture
from training.sets import Labelled

SIZE = 192


def _leaf_colour(rng: np.random.Generator) -> np.ndarray:
    hue = rng.uniform(28, 75) if rng.random() < 0.8 else rng.uniform(8, 28)
    hsv = np.array([[[hue, rng.uniform(70, 230), rng.uniform(50, 190)]]], np.uint8)
    return cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB)[0, 0].astype(float)


def _noise(rng: np.random.Generator, cells: int) -> np.ndarray:
    return cv2.resize(rng.normal(size=(cells, cells)), (SIZE, SIZE), interpolation=cv2.INTER_CUBIC)


def tree(rng: np.random.Generator) -> Picture:
    """An RGBA crown: a ragged blob of single leaves or of mottled colour."""
    y, x = np.mgrid[-1 : 1 : SIZE * 1j, -1 : 1 : SIZE * 1j]
    crown = np.hypot(x, y) + rng.uniform(0, 0.14) * _noise(rng, 7) + rng.uniform(0, 0.06) * _noise(rng, 40) < 0.8
    colour, sprite = _leaf_colour(rng), np.zeros((SIZE, SIZE, 4), np.uint8)
    if rng.random() < 0.5:
        shade = 1 + sum(rng.uniform(0, 0.25) * _noise(rng, cells) for cells in (8, 30, 90, SIZE))
        sprite[crown] = np.c_[(shade[crown, None] * colour).clip(0, 255), np.full(crown.sum(), 255)]
    if not sprite.any() or rng.random() < 0.5:
        radius, spread = rng.uniform(1.5, 7), rng.uniform(0.1, 0.45)
        for row, column in rng.permutation(np.argwhere(crown))[: int(rng.uniform(1, 3) * crown.sum() / radius**2)]:
            leaf = (colour * rng.normal(1, spread) + rng.normal(0, 8, 3)).clip(0, 255)
            axes = np.ceil(radius * rng.uniform(0.4, 1.2, 2)).astype(int).tolist()
            cv2.ellipse(sprite, (int(column), int(row)), axes, rng.uniform(0, 180), 0, 360, (*leaf, 255), -1)
    return sprite


def van(rng: np.random.Generator) -> Picture:
    sprite = np.zeros((SIZE // 2, SIZE, 4), np.uint8)
    paint = rng.uniform(0, 255, 3) if rng.random() < 0.5 else np.full(3, rng.uniform(170, 255))
    nose = int(rng.uniform(0, 40))
    cv2.fillPoly(sprite, [np.array([[2, 4], [188 - nose, 4], [190, 46], [190, 80], [2, 80]])], (*paint, 255))
    cv2.fillPoly(sprite, [np.array([[130, 14], [182 - nose, 14], [180, 42], [130, 42]])], (40, 50, 60, 255))
    cv2.line(sprite, (2, 56), (190, 56), (*(0.6 * paint), 255), int(rng.integers(1, 6)))
    for x in (40, 150):
        cv2.circle(sprite, (x, 80), 14, (25, 25, 25, 255), -1)
        cv2.circle(sprite, (x, 80), 7, (160, 160, 160, 255), -1)
    return sprite


def real_trees(photo: Labelled, picture: Picture) -> list[Picture]:
    sprites = []
    for outline in photo.outlines.get("vegetation", []):
        x, y, width, height = cv2.boundingRect(outline.astype(np.int32))
        cut = picture[y : y + height, x : x + width]
        mask = cv2.fillPoly(np.zeros(cut.shape[:2], np.uint8), [(outline - (x, y)).astype(np.int32)], 255)
        # Bare winter trees show the wall through their outline, so they would bring windows along.
        if min(mask.shape) > 100 and np.median(cut[mask > 0, 1].astype(int) - cut[mask > 0, 2]) > 12:
            sprites.append(cv2.resize(np.dstack([cut, mask]), (SIZE, SIZE), interpolation=cv2.INTER_AREA))
    return sprites
