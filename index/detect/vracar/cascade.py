"""A boosted cascade of Haar features (Viola and Jones, 2001), for heuristic f4.

Departures: features read the strength of vertical and of horizontal edges as well as brightness; a weak learner is
a table over its feature's value rather than one threshold; and each stage adds to the score of those before it.
Windows come in all shapes, so the picture is shrunk in width and in height separately.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from pathlib import Path

import cv2
import numpy as np
from numba import njit

from index.geometry import Boxes
from retrieval.arrays import Floats, Ints, Picture

PATCH = 24  # pixels a side
INNER = 12  # the window's side within the patch
RIM = (PATCH - INNER) // 2
CHANNELS = 3  # brightness, vertical edges, horizontal edges
BINS = 16
STRIDE = 2
# In working pixels. They cover the middle 80% of the train sets' windows in width, height and shape, and more.
SIDES = 9 * 1.27 ** np.arange(12)
ASPECTS = (0.28, 2.7)
FLAT = 6.0  # gray levels added to a patch's deviation, so that noise on a blank wall isn't stretched into a pattern


@dataclass(frozen=True)
class Cascade:
    """A feature is the weighted sum of two rectangles of one channel, over the patch's standard deviation."""

    rectangles: Ints  # (n, 2, 5): channel, x0, y0, x1, y1
    gains: Floats  # (n, 3): the two weights and an offset, which together turn the feature into its bin
    votes: Floats  # (n, BINS)
    floors: Floats  # (n,): a patch whose score is now below this is rejected; finite only at the end of a stage

    @classmethod
    def load(cls, path: Path) -> Cascade:
        with np.load(path) as arrays:
            return cls(**arrays)

    def save(self, path: Path) -> None:
        np.savez_compressed(path, **{field.name: getattr(self, field.name) for field in fields(self)})


def tables(gray: Picture) -> tuple[Ints, Floats]:
    """The channels' summed-area tables, interleaved, and 1 over the deviation of the patch at each top left corner."""
    edges = [cv2.convertScaleAbs(cv2.Sobel(gray, cv2.CV_16S, 1 - axis, axis, ksize=1)) for axis in (0, 1)]
    # Huge pictures wrap around in 32 bits, which differences of four corners undo.
    table = cv2.integral(cv2.merge([gray, *edges]), sdepth=cv2.CV_32S)
    mean = cv2.boxFilter(gray, cv2.CV_32F, (PATCH, PATCH), anchor=(0, 0))
    square = cv2.sqrBoxFilter(gray, cv2.CV_32F, (PATCH, PATCH), anchor=(0, 0))
    return np.asarray(table, np.int32), 1 / (np.sqrt(np.abs(square - mean * mean)) + np.float32(FLAT))


def offsets(rectangles: Ints, table: Ints) -> Ints:
    """Where each feature's eight corners lie in the flattened table, from the patch's top left corner."""
    xs, ys = rectangles[..., [1, 3, 1, 3]].astype(int), rectangles[..., [2, 2, 4, 4]].astype(int)
    return ((ys * table.shape[1] + xs) * CHANNELS + rectangles[..., :1]).reshape(-1, 8).astype(np.uint32)


@njit(nogil=True, cache=True, inline="always")
def haar(table: Ints, origin: np.uint32, corners: Ints, gains: Floats, index: int, contrast: float) -> float:
    """A feature's value on the patch at `origin`, in bins."""
    first = table[origin + corners[index, 0]] - table[origin + corners[index, 1]]
    first += table[origin + corners[index, 3]] - table[origin + corners[index, 2]]
    second = table[origin + corners[index, 4]] - table[origin + corners[index, 5]]
    second += table[origin + corners[index, 7]] - table[origin + corners[index, 6]]
    value = gains[index, 0] * np.float32(np.int32(first)) + gains[index, 1] * np.float32(np.int32(second))
    return value * contrast + gains[index, 2]


@njit(nogil=True, cache=True)
def _scores(
    table: Ints, origins: Ints, contrasts: Floats, corners: Ints, gains: Floats, votes: Floats, floors: Floats
) -> tuple[Ints, Floats]:
    """The patches that pass every stage, and their scores. A feature visits all live patches before the next one."""
    alive, scores = np.empty(len(origins), np.uint32), np.zeros(len(origins), np.float32)
    for patch in range(len(origins)):
        alive[patch] = patch
    count = len(origins)
    for index in range(len(votes)):
        kept = 0
        for place in range(count):
            patch = alive[place]
            value = haar(table, origins[patch], corners, gains, index, contrasts[patch])
            score = scores[place] + votes[index, min(max(int(value), 0), BINS - 1)]
            alive[kept], scores[kept] = patch, score
            kept += score >= floors[index]
        count = kept
    return alive[:count], scores[:count]


def passing(cascade: Cascade, gray: Picture, xs: Ints, ys: Ints) -> tuple[Ints, Floats]:
    """Which of the patches with these top left corners pass, and their scores."""
    table, contrasts = tables(gray)
    origins = ((ys * table.shape[1] + xs) * CHANNELS).astype(np.uint32)
    corners = offsets(cascade.rectangles, table)
    return _scores(table.ravel(), origins, contrasts[ys, xs], corners, cascade.gains, cascade.votes, cascade.floors)


@dataclass(frozen=True)
class Level:
    """The picture at the scale at which windows of one size fill the middle of a patch, and what passed there."""

    gray: Picture  # with a rim, so that a window at the picture's border has a whole patch
    corners: Ints  # (n, 2), each patch's top left corner
    boxes: Boxes  # the windows in their middles, in the picture's pixels
    margins: Floats  # by how much each one passed the last stage


def scan(cascade: Cascade, gray: Picture) -> Iterator[Level]:
    height, width = gray.shape
    for window_height in SIDES[height >= SIDES]:
        rows = round(height * INNER / window_height)
        flattened = _resized(gray, width, rows)
        for window_width in SIDES[width >= SIDES]:
            if not ASPECTS[0] <= window_width / window_height <= ASPECTS[1]:
                continue
            columns = round(width * INNER / window_width)
            level = cv2.copyMakeBorder(_resized(flattened, columns, rows), RIM, RIM, RIM, RIM, cv2.BORDER_REPLICATE)
            ys, xs = np.mgrid[: rows - INNER + 1 : STRIDE, : columns - INNER + 1 : STRIDE].reshape(2, -1)
            passed, scores = passing(cascade, level, xs, ys)
            corners = np.column_stack([xs[passed], ys[passed]])
            boxes = np.hstack([corners, corners + INNER]) * np.tile([width / columns, height / rows], 2)
            yield Level(level, corners, boxes, scores - cascade.floors[-1:].sum())


def _resized(gray: Picture, width: int, height: int) -> Picture:
    shrinks = width * height < gray.size
    return cv2.resize(gray, (width, height), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)
