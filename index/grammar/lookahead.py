"""Lines 7 to 18 of Algorithm 1: the best of all trees of depth 3 on one map, with none of them painted.

A tree's correlation with the map needs only two numbers, the area of its windows and the likelihood inside them,
and summed-area tables give both. Among trees of one size the correlation is highest, to first order, where
`likelihood - LEVEL * area` is. That is a sum over the parts, so each part keeps just its best subtree of each size,
and the trees never have to be listed. Those that reach the root are compared by their exact Q.

A part that stands for several regions has the sum of their tables.
"""

import numpy as np
from numba import njit

from index.grammar.productions import (
    AXIS,
    BINARY,
    COPIES,
    CUT,
    END,
    FIELDS,
    KIND,
    MARGINAL,
    MIRRORED,
    MOST_CUTS,
    MOST_PRODUCTIONS,
    START,
    propose,
)
from retrieval.arrays import Floats, Ints

LEVEL = 0.45  # midway between wall and window, a little low so that a window in one of two copies stays
DEPTH = 3
CUTS = (MOST_CUTS, 6, 4)  # valleys tried along each axis, at each level of the look-ahead
LEAST_PEAK = 0.8  # pixels of window across a profile
SIZES = 16  # a tree of depth 3 has at most 15 nodes
MOST_COPIES = 256


@njit(nogil=True, cache=True)
def correlation(area: float, inside: float, pixels: float, total: float, squares: float) -> float:
    """C: between a map with this sum and sum of squares, and windows of this area with this much of it inside."""
    map_spread, tree_spread = squares - total * total / pixels, area - area * area / pixels
    if map_spread < 1e-6 * pixels or tree_spread < 1e-6:
        return 1.0 if abs(area - total) < 1e-2 * pixels and map_spread < 1e-6 * pixels else 0.0
    return (inside - area * total / pixels) / np.sqrt(map_spread * tree_spread)


@njit(nogil=True, cache=True)
def quality(correctness: float, size: int, alpha: float) -> float:
    """Q of equation 2."""
    return alpha * correctness + (1 - alpha) / size


@njit(nogil=True, cache=True)
def _part(production: Floats, child: int, starts: Ints, steps: Ints) -> tuple[int, int]:
    """A child's length and number of regions. Fills in where each starts, and whether it runs forwards."""
    kind, start, cut, end = production[KIND], production[START], production[CUT], production[END]
    copies, length = int(production[COPIES]), cut - start
    pitch = (end - start - length) / max(copies - 1, 1)
    if child == 1:
        start, length, copies = cut, end - cut - (length if kind == MARGINAL else 0), 1
    copies = min(copies, MOST_COPIES)
    for copy in range(copies):
        starts[copy], steps[copy] = np.floor(start + copy * pitch + 0.5), 1
    if kind == MIRRORED:
        starts[1], steps[1] = np.floor(end + 0.5), -1
    return max(int(length + 0.5), 1), copies


@njit(nogil=True, cache=True)
def _band(table: Floats, starts: Ints, steps: Ints, copies: int, low: int, high: int, top: int, bottom: int) -> float:
    """The sum over one box in every region of a part. The part runs along the table's first axis."""
    total, last = 0.0, table.shape[0] - 1
    for copy in range(copies):
        one = min(max(starts[copy] + steps[copy] * low, 0), last)
        other = min(max(starts[copy] + steps[copy] * high, 0), last)
        total += steps[copy] * (table[other, bottom] - table[other, top] - table[one, bottom] + table[one, top])
    return total


@njit(nogil=True, cache=True)
def _window(table: Floats, starts: Ints, steps: Ints, copies: int, length: int, weight: float, box: Ints) -> float:
    """Write a part's best window into `box` and return the likelihood in it. `weight` counts the table's regions.

    The best span along one axis is a maximum subarray, given the span along the other, so the two take turns.
    """
    low, high, top, bottom = 0, length, 0, table.shape[1] - 1
    densest = -1.0
    for at in range(bottom):
        value = _band(table, starts, steps, copies, 0, length, at, at + 1)
        if value > densest:
            densest, top = value, at
    bottom = top + 1
    for turn in range(3):
        across = turn % 2 == 1
        level = LEVEL * weight * copies * (high - low if across else bottom - top)
        best, running, since, first, last = 0.0, 0.0, 0, 0, 0
        for at in range(table.shape[1] - 1 if across else length):
            if running <= 0:
                running, since = 0.0, at
            if across:
                running += _band(table, starts, steps, copies, low, high, at, at + 1) - level
            else:
                running += _band(table, starts, steps, copies, at, at + 1, top, bottom) - level
            if running > best:
                best, first, last = running, since, at + 1
        if across:
            top, bottom = first, last
        else:
            low, high = first, last
        if best <= 0:
            break
    box[0], box[1], box[2], box[3] = low, top, high, bottom
    return _band(table, starts, steps, copies, low, high, top, bottom)


@njit(nogil=True, cache=True)
def _clear(trees: Floats) -> None:
    for size in range(SIZES):
        trees[size, 0], trees[size, 1] = 0.0, -np.inf


@njit(nogil=True, cache=True)
def _combine(best: Floats, first: Floats, second: Floats, children: int) -> None:
    """Offer to `best` the trees made of these children's. Row n of each is area and likelihood at size n."""
    for one in range(1, SIZES // 2):
        for other in range(1, SIZES // 2) if children == 2 else range(0, 1):
            area, inside = first[one, 0], first[one, 1]
            if other:
                area, inside = area + second[other, 0], inside + second[other, 1]
            size = 1 + one + other
            if inside - LEVEL * area > best[size, 1] - LEVEL * best[size, 0]:
                best[size, 0], best[size, 1] = area, inside


@njit(nogil=True, cache=True)
def _proposals(table: Floats, weight: float, most_cuts: int, rows: Floats) -> int:
    count = 0
    for axis in range(2):
        sums = table[:, -1] if axis == 0 else table[-1, :]
        profile = np.empty(len(sums) - 1)
        for at in range(len(profile)):
            profile[at] = (sums[at + 1] - sums[at]) / weight
        count = propose(profile, LEAST_PEAK, axis, most_cuts, rows, count)
    return count


@njit(nogil=True, cache=True)
def _fold(table: Floats, starts: Ints, steps: Ints, copies: int, length: int) -> Floats:
    """The summed-area table of a part."""
    folded = np.zeros((length + 1, table.shape[1]))
    last = table.shape[0] - 1
    for copy in range(copies):
        origin, step = min(max(starts[copy], 0), last), steps[copy]
        for at in range(1, length + 1):
            source = min(max(starts[copy] + step * at, 0), last)
            for across in range(table.shape[1]):
                folded[at, across] += step * (table[source, across] - table[origin, across])
    return folded


@njit(nogil=True, cache=True)
def best_production(root: Floats, squares: float, alpha: float, margin: float, depth: int) -> tuple[Floats, Ints]:
    """The first production of the tree with the highest Q, and the box of the best single window.

    `root` is the map's summed-area table with x first, and `margin` what each further node costs. The walk keeps
    its own stack, since recursion and Numba's cache don't mix: each level has its productions, how many of them
    it has tried, and how many children of the current one are done.
    """
    starts, steps, box = np.zeros(MOST_COPIES, np.int64), np.ones(MOST_COPIES, np.int64), np.zeros(4, np.int64)
    pixels, total = float((root.shape[0] - 1) * (root.shape[1] - 1)), root[-1, -1]
    rows = np.zeros((DEPTH, MOST_PRODUCTIONS, FIELDS))
    trees, whole = np.zeros((DEPTH, 2, SIZES, 2)), np.zeros((SIZES, 2))
    counts, tried, done = np.zeros(DEPTH, np.int64), np.zeros(DEPTH, np.int64), np.zeros(DEPTH, np.int64)
    tables, weights = [root, root, root], np.ones(DEPTH)

    chosen, single = np.zeros(FIELDS), np.zeros(4, np.int64)
    # The same types as in the call below, a table of either layout and a count that is no literal: one compilation.
    inside = _window(root if depth >= 0 else root.T, starts, steps, steps[0], root.shape[0] - 1, 1.0, single)
    area = float((single[2] - single[0]) * (single[3] - single[1]))
    highest = quality(correlation(area, inside, pixels, total, squares), 1, alpha)

    level = 0
    counts[0] = _proposals(root, 1.0, CUTS[level], rows[0]) if depth else 0
    while level >= 0:
        if tried[level] == counts[level]:
            level -= 1
            continue
        production = rows[level, tried[level]]
        children = 2 if production[KIND] == BINARY or production[KIND] == MARGINAL else 1
        if done[level] == children:
            if level == 0:
                _clear(whole)
            parent = trees[level - 1, done[level - 1] - 1] if level else whole
            _combine(parent, trees[level, 0], trees[level, 1], children)
            for size in range(2, SIZES if level == 0 else 0):
                value = quality(correlation(whole[size, 0], whole[size, 1], pixels, total, squares), size, alpha)
                value -= margin * (size - 1)
                if value > highest and whole[size, 0] > 0:
                    highest, chosen = value, production.copy()
            tried[level], done[level] = tried[level] + 1, 0
            continue

        table = tables[level] if production[AXIS] == 0 else tables[level].T
        length, copies = _part(production, done[level], starts, steps)
        own = trees[level, done[level]]
        done[level] += 1
        _clear(own)
        own[1, 1] = _window(table, starts, steps, copies, length, weights[level], box)
        own[1, 0] = (box[2] - box[0]) * (box[3] - box[1]) * weights[level] * copies
        if level + 1 < depth:
            level += 1
            tables[level], weights[level] = _fold(table, starts, steps, copies, length), weights[level - 1] * copies
            counts[level] = _proposals(tables[level], weights[level], CUTS[level], rows[level])
            tried[level], done[level] = 0, 0
    return chosen, single
