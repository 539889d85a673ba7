"""Which segments are neighbours in the Voronoi diagram of whole segments, read from a fine grid."""

import numpy as np
from numba import njit

from retrieval.arrays import Floats, Ints

CELLS = 96  # a side; finer than the pixels that segments are traced in, so no region is too thin to be seen


def touching(segments: Floats, size: tuple[int, int]) -> Ints:
    """The pairs (i < j), in order, whose regions share a border inside a picture of this width and height."""
    if len(segments) < 2:
        return np.empty((0, 2), np.intp)
    steps = (np.arange(CELLS) + 0.5) / CELLS
    xs, ys = ((steps * side).astype(np.float32) for side in size)
    owner = np.zeros((CELLS, CELLS), np.int32)
    _claim(segments.astype(np.float32), xs, ys, np.full(owner.shape, np.inf, np.float32), owner)
    joined = np.zeros((len(segments), len(segments)), bool)
    for one, other in ((owner[1:], owner[:-1]), (owner[:, 1:], owner[:, :-1])):
        border = one != other
        joined[one[border], other[border]] = True
    return np.argwhere(np.triu(joined | joined.T))


@njit(nogil=True, cache=True)
def _claim(segments: Floats, xs: Floats, ys: Floats, nearest: Floats, owner: Ints) -> None:
    """Give each cell to the segment nearest to it."""
    zero, one = np.float32(0), np.float32(1)
    for index in range(len(segments)):
        x0, y0 = segments[index, 0], segments[index, 1]
        dx, dy = segments[index, 2] - x0, segments[index, 3] - y0
        inverse = one / max(dx * dx + dy * dy, np.float32(1e-12))
        for row in range(len(ys)):
            y = ys[row] - y0
            for column in range(len(xs)):
                x = xs[column] - x0
                foot = min(max((x * dx + y * dy) * inverse, zero), one)
                away_x, away_y = x - foot * dx, y - foot * dy
                distance = away_x * away_x + away_y * away_y
                closer = distance < nearest[row, column]
                owner[row, column] = np.int32(index) if closer else owner[row, column]
                nearest[row, column] = distance if closer else nearest[row, column]
