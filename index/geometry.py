"""Boxes, quadrilaterals and homographies.

Coordinates are continuous: the top left pixel covers (0, 0) to (1, 1).
"""

from typing import Any

import numpy as np

from index.errors import BadInput
from retrieval.arrays import Bools, Floats

type Boxes = Floats  # (n, 4) as x0, y0, x1, y1
type Quads = Floats  # (n, 4, 2), clockwise from the top left corner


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


def in_line(first: Boxes, second: Boxes, axis: int) -> Bools:
    """Whether each pair stands in one column (axis 0) or one row (axis 1): half the smaller one's span is shared."""
    ends = np.minimum(first[:, None, axis + 2], second[:, axis + 2])
    shared = ends - np.maximum(first[:, None, axis], second[:, axis])
    return shared >= 0.5 * np.minimum(sizes(first)[:, None, axis], sizes(second)[:, axis])


def lines(boxes: Boxes, axis: int) -> list[Bools]:
    """Which boxes stand in each column (axis 0) or row (axis 1)."""
    left, lined_up, found = np.ones(len(boxes), bool), in_line(boxes, boxes, axis), []
    # The smallest lead, so that a tall stair window does not join two floors into one.
    for leader in np.argsort(sizes(boxes)[:, axis], kind="stable"):
        if left[leader]:
            found.append(left & lined_up[leader])
            left &= ~lined_up[leader]
    return found


def pair_up(closeness: Floats, least: float) -> dict[int, int]:
    """Rows paired one to one with columns, closest first."""
    pairs: dict[int, int] = {}
    taken = set()
    close = np.argwhere(closeness >= least)
    for row, column in close[np.argsort(-closeness[tuple(close.T)], kind="stable")].tolist():
        if row not in pairs and column not in taken:
            pairs[row] = column
            taken.add(column)
    return pairs


def inscribe(boxes: Boxes, homography: Floats) -> Boxes:
    """The rectangles in a plane whose pictures in the photo have these bounds. `homography` leads to the plane."""
    back, rectangles = np.linalg.inv(homography), np.zeros_like(boxes)
    middle, half = centres(boxes), sizes(boxes) / 2
    for _ in range(6):
        left, right, top, bottom = (
            project(homography, middle + half * side) for side in ((-1, 0), (1, 0), (0, -1), (0, 1))
        )
        rectangles = np.c_[left[:, 0], top[:, 1], right[:, 0], bottom[:, 1]]
        seen = bounds(project(back, corners(rectangles)))
        # A thin box on a steep slope holds no rectangle exactly, so the shrinking has a floor.
        half = np.maximum(half * sizes(boxes) / np.maximum(sizes(seen), 1e-6), 0.2 * sizes(boxes))
        middle = middle + centres(boxes) - centres(seen)
    return rectangles


def from_xywh(box: Any, size: tuple[float, float]) -> Floats:
    """A user's x, y, width, height as a box, cut to a picture of this size."""
    try:
        x, y, width, height = map(float, box)
    except TypeError, ValueError, OverflowError:
        raise BadInput(f"A box is four numbers, x, y, width and height, not {box!r}.") from None
    cut = np.array([x, y, x + width, y + height]).clip(0, np.tile(size, 2))
    if not (np.isfinite([x, y, width, height]).all() and sizes(cut).min() >= 1):
        raise BadInput(
            f"The box {x:g},{y:g},{width:g},{height:g} covers none of the {size[0]:.0f} × {size[1]:.0f} picture."
        )
    return cut


def to_xywh(box: Floats) -> tuple[float, float, float, float]:
    x0, y0, x1, y1 = box.tolist()
    return round(x0, 2), round(y0, 2), round(x1 - x0, 2), round(y1 - y0, 2)
