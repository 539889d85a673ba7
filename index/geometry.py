"""Boxes, quadrilaterals and homographies.

Coordinates are continuous: the top left pixel covers (0, 0) to (1, 1).
"""

from typing import TypeAlias

import numpy as np

from retrieval.arrays import Floats

Boxes: TypeAlias = Floats  # (n, 4) as x0, y0, x1, y1
Quads: TypeAlias = Floats  # (n, 4, 2), clockwise from the top left corner


def corners(boxes: Boxes) -> Quads:
    return np.asarray(boxes, float).reshape(-1, 4)[:, [[0, 1], [2, 1], [2, 3], [0, 3]]]


def bounds(quads: Quads) -> Boxes:
    return np.concatenate([quads.min(-2), quads.max(-2)], -1)


def centres(boxes: Boxes) -> Floats:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def sizes(boxes: Boxes) -> Floats:
    return boxes[..., 2:] - boxes[..., :2]


def areas(boxes: Boxes) -> Floats:
    return sizes(boxes).prod(-1)


def overlap(first: Boxes, second: Boxes) -> Floats:
    """The area that each pair of boxes shares."""
    sides = np.minimum(first[:, None, 2:], second[:, 2:]) - np.maximum(first[:, None, :2], second[:, :2])
    return sides.clip(0).prod(-1)


def iou(first: Boxes, second: Boxes) -> Floats:
    shared = overlap(first, second)
    return shared / np.maximum(areas(first)[:, None] + areas(second) - shared, 1e-9)


def project(homography: Floats, points: Floats) -> Floats:
    """Map points of any shape (..., 2)."""
    mapped = points @ homography[:, :2].T + homography[:, 2]
    return mapped[..., :2] / mapped[..., 2:]


def scaling(x: float, y: float | None = None) -> Floats:
    return np.diag([x, x if y is None else y, 1.0])


def translation(x: float, y: float) -> Floats:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1.0]])
