"""The model of windows that are already known.

Algorithm 1 trades windows for brevity, and rightly so on a noisy map. Known windows must all stay, so this cuts
along the gaps between them, and lets parts share a symbol only while every window stays near its terminal.
It uses the paper's general rule: a split may have any number of parts, and a flipped margin.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from index.geometry import Boxes
from index.grammar.model import Model
from index.grammar.rules import MIRROR, Node, Wall, split, tree_size, window

# How far a window's four sides together may lie from its terminal's, in its own widths and heights: about 1 - IoU.
# At 0.4 models are a tenth shorter, but two photos of one façade less often get the same model.
TOLERANCE = 0.28
RIM = 0.12  # of a window, on each side, that a cut may take off
LONGEST_MOTIF = 4  # strips in the unit that a run repeats
BOTH_WAYS = 2  # levels at which both directions are tried; below them the time would double for little gain
BALANCED = 20  # levels after which cuts only halve, so that no layout nests too deep to be read back


class Tile(NamedTuple):
    """A window, or the mean of those that share a terminal. Pairs are x and y."""

    low: tuple[float, float]
    high: tuple[float, float]
    error: float = 0.0  # a bound on how far those windows are from it, as in TOLERANCE


type Strip = list[Tile]


def fit(boxes: Boxes) -> Model:
    """A short model with a terminal for every one of these boxes, which lie in the unit square."""
    boxes = np.asarray(boxes, float).reshape(-1, 4)
    boxes = boxes[np.isfinite(boxes).all(1)].clip(0, 1)
    tiles = [Tile((x0, y0), (x1, y1)) for x0, y0, x1, y1 in sorted(boxes.tolist()) if min(x1 - x0, y1 - y0) > 1e-4]
    return Model(_explain(tiles, Tile((0, 0), (1, 1)), 0) if tiles else Wall())


def _explain(tiles: Strip, region: Tile, depth: int) -> Node:
    if len(tiles) == 1:
        return _terminal(tiles[0], region)
    cuts = {axis: strips for axis in (1, 0) if len(strips := _strips(tiles, axis)) > 1}
    if not cuts or depth > BALANCED:
        return _forced(tiles, region, depth)
    for rule in (_uniform, _mirrored):
        for axis, strips in cuts.items():
            if node := rule(strips, axis, region, depth):
                return node
    choices = list(cuts.items())[: 2 if depth < BOTH_WAYS else 1]
    return min((_apart(_runs(strips, axis), axis, region, depth) for axis, strips in choices), key=tree_size)


def _terminal(tile: Tile, region: Tile) -> Node:
    return window(*(_relative(point[axis], axis, region) for point in (tile.low, tile.high) for axis in (0, 1)))


def _relative(position: float, axis: int, region: Tile) -> float:
    return (position - region.low[axis]) / (region.high[axis] - region.low[axis])


def _spanning(tile: Tile, axis: int, low: float, high: float) -> Tile:
    if axis == 0:
        return Tile((low, tile.low[1]), (high, tile.high[1]), tile.error)
    return Tile((tile.low[0], low), (tile.high[0], high), tile.error)


def _extent(tiles: Strip, axis: int) -> tuple[float, float]:
    return min(tile.low[axis] for tile in tiles), max(tile.high[axis] for tile in tiles)


def _middle(tiles: Strip, axis: int) -> float:
    return sum(tile.low[axis] + tile.high[axis] for tile in tiles) / (2 * len(tiles))


def _joined(strips: list[Strip]) -> Strip:
    return [tile for strip in strips for tile in strip]


def _core(tile: Tile, axis: int) -> tuple[float, float]:
    rim = RIM * (tile.high[axis] - tile.low[axis])
    return tile.low[axis] + rim, tile.high[axis] - rim


def _cut(before: Strip, after: Strip, axis: int) -> float:
    """The middle of the gap between two strips, and clear of their windows' cores."""
    middle = (_extent(before, axis)[1] + _extent(after, axis)[0]) / 2
    return min(max(middle, *(_core(tile, axis)[1] for tile in before)), *(_core(tile, axis)[0] for tile in after))


def _strips(tiles: Strip, axis: int) -> list[Strip]:
    """The rows or columns that gaps separate, each in order along the other axis."""
    strips: list[Strip] = []
    reach = -np.inf
    for (start, end), tile in sorted((_core(tile, axis), tile) for tile in tiles):
        if start > reach:
            strips.append([])
        strips[-1].append(tile)
        reach = max(reach, end)
    return [sorted(strip, key=lambda tile: tile.low[1 - axis] + tile.high[1 - axis]) for strip in strips]


def _mean(copies: list[Strip]) -> Strip | None:
    """What several copies of a part, laid over each other, have in common, if they are alike."""
    tiles = []
    for alike in zip(*copies, strict=True):
        sides = [(*tile.low, *tile.high) for tile in alike]
        x0, y0, x1, y1 = (sum(side) / len(alike) for side in zip(*sides, strict=True))
        error = max(
            tile.error + (abs(a - x0) + abs(c - x1)) / (x1 - x0) + (abs(b - y0) + abs(d - y1)) / (y1 - y0)
            for tile, (a, b, c, d) in zip(alike, sides, strict=True)
        )
        if error > TOLERANCE:
            return None
        tiles.append(Tile((x0, y0), (x1, y1), error))
    return tiles


def _repeated(strips: list[Strip], axis: int, period: int) -> tuple[Strip, float] | None:
    """The first motif and the pitch, if the strips repeat evenly with this period."""
    if any(len(one) != len(other) for one, other in zip(strips, strips[period:], strict=False)):
        return None
    motifs = [_joined(strips[start : start + period]) for start in range(0, len(strips), period)]
    steps = [index - (len(motifs) - 1) / 2 for index in range(len(motifs))]
    pitch = sum(step * _middle(motif, axis) for step, motif in zip(steps, motifs, strict=True))
    pitch /= sum(step * step for step in steps)
    mean = _mean(
        [
            [_spanning(tile, axis, tile.low[axis] - index * pitch, tile.high[axis] - index * pitch) for tile in motif]
            for index, motif in enumerate(motifs)
        ]
    )
    return (mean, pitch) if mean else None


def _rule(
    parts: list[Strip], pattern: tuple[int, ...], edges: list[float], axis: int, region: Tile, depth: int
) -> Node:
    """A split between these edges. Each child explains the tiles of its first part."""
    children = [
        _explain(tiles, _spanning(region, axis, low, high), depth + 1)
        for tiles, (low, high) in zip(parts, pairwise(edges), strict=False)
    ]
    return split(axis, children, pattern, [_relative(edge, axis, region) for edge in edges])


def _uniform(strips: list[Strip], axis: int, region: Tile, depth: int) -> Node | None:
    for period in range(1, len(strips) // 2 + 1):
        if len(strips) % period == 0 and (found := _repeated(strips, axis, period)):
            motif, pitch = found
            copies = len(strips) // period
            low, high = _extent(motif, axis)
            # Centred on the windows, then slid back into the region as far as they allow.
            start = max(min((low + high - pitch) / 2, region.high[axis] - copies * pitch), region.low[axis])
            start = min(max(start, high - pitch), low) if high - low < pitch else (low + high - pitch) / 2
            edges = [start + index * pitch for index in range(copies + 1)]
            return _rule([motif], (1,) * copies, edges, axis, region, depth)
    return None


def _mirrored(strips: list[Strip], axis: int, region: Tile, depth: int) -> Node | None:
    """Two flipped halves, around a middle column if there is one. Façades are not symmetric from top to bottom."""
    if axis == 1:
        return None
    twice = _middle(strips[0], axis) + _middle(strips[-1], axis)
    margin: list[Strip] = []
    for left, right in zip(strips[: len(strips) // 2], strips[::-1], strict=False):
        flipped = [_spanning(tile, axis, twice - tile.high[axis], twice - tile.low[axis]) for tile in right]
        if len(left) != len(right) or not (mean := _mean([left, flipped])):
            return None
        margin.append(mean)
    centre = _joined(strips[len(margin) : len(strips) - len(margin)])
    start = min(max(region.low[axis], twice - region.high[axis]), _extent(margin[0], axis)[0])
    if not centre:
        return _rule([_joined(margin)], MIRROR, [start, twice / 2, twice - start], axis, region, depth)
    low, high = _extent(centre, axis)
    cut = (_extent(margin[-1], axis)[1] + min(low, twice - high)) / 2
    if not _core(margin[-1][0], axis)[1] <= cut <= min(low, twice - high) + RIM * (high - low):
        return None
    return _rule([_joined(margin), centre], (1, 2, -1), [start, cut, twice - cut, twice - start], axis, region, depth)


def _runs(strips: list[Strip], axis: int) -> list[Strip]:
    """Neighbouring strips joined wherever they repeat evenly, the longest repetition first from each start."""
    runs, start = [], 0
    while start < len(strips):
        longest = 1
        for period in range(1, LONGEST_MOTIF + 1):
            length = max(2, longest // period + 1) * period
            while start + length <= len(strips) and _repeated(strips[start : start + length], axis, period):
                longest, length = length, length + period
        runs.append(_joined(strips[start : start + longest]))
        start += longest
    return runs if len(runs) > 1 else strips


def _apart(parts: list[Strip], axis: int, region: Tile, depth: int) -> Node:
    cuts = [_cut(before, after, axis) for before, after in pairwise(parts)]
    edges = [min(region.low[axis], _extent(parts[0], axis)[0]), *cuts]
    edges.append(max(region.high[axis], _extent(parts[-1], axis)[1]))
    return _rule(parts, tuple(range(1, len(parts) + 1)), edges, axis, region, depth)


def _forced(tiles: Strip, region: Tile, depth: int) -> Node:
    """Where no gap runs through, the cut that takes least off the windows that it crosses."""
    best = None
    for axis in (1, 0):
        low, high = np.array([(tile.low[axis], tile.high[axis]) for tile in tiles]).T
        middles = (low + high) / 2
        first, last = np.quantile(middles, [0.3, 0.7] if depth > BALANCED else [0, 1])
        cuts = np.concatenate([low, high, [(first + last) / 2]])
        cuts = cuts[(cuts > max(first, region.low[axis]) + 1e-6) & (cuts < min(last, region.high[axis]) - 1e-6)]
        cuts = cuts[:: len(cuts) // 200 + 1]
        if len(cuts):
            lost = np.minimum(cuts[:, None] - low, high - cuts[:, None]).clip(0) / (high - low)
            before = (middles < cuts[:, None]).mean(1)
            harm = ((lost**2).sum(1) + 1e-3) / np.minimum(before, 1 - before)
            if best is None or harm.min() < best[0]:
                best = harm.min(), axis, float(cuts[harm.argmin()]), middles
    if best is None:  # windows with one centre: a region can show only one
        return _terminal(tiles[0], region)
    _, axis, cut, middles = best
    parts = [
        [tile for tile, middle in zip(tiles, middles, strict=True) if (middle < cut) == side] for side in (True, False)
    ]
    return _rule(parts, (1, 2), [region.low[axis], cut, region.high[axis]], axis, region, depth)
