"""Where a façade's pattern would put windows that are out of sight, and the evidence for each place.

The grammar's rules are three kinds of move that lay the pattern on itself: a step across, a step down, and a mirror.
A move speaks for a place if it brings a window there, and against it if it brings plain wall. Its word counts by how
well it holds around that place.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from index.detect.fused.network import Scored, suppress
from index.detect.fused.regularity import TOLERANCE, copies
from index.geometry import Boxes, areas, centres, in_line, iou, overlap, sizes
from retrieval.arrays import Bools, Floats

MOST_MOVES = 24  # of each kind
MOST_PLACES = 600
COVERED = 0.4  # of a box, for it to be out of sight
FREE = 0.15  # of a place, that another opening may overlap
# How far, in windows across and down, a move is checked: on the whole wall, nearby, on that floor, and in that bay.
REACHES = np.array([[30, 30], [2, 2], [8, 0.5], [0.5, 8]])


def is_free(places: Boxes, openings: Boxes) -> Bools:
    return overlap(places, openings).max(1, initial=0) < FREE * areas(places)


@dataclass(frozen=True)
class Pattern:
    """The windows in sight, in a façade's pixels."""

    windows: Boxes
    size: tuple[float, float]
    cover: Callable[[Boxes], Floats]  # the share of each box that something stands before

    @cached_property
    def unit(self) -> float:
        return float(np.sqrt(np.median(areas(self.windows))))

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.windows)

    def _within(self, boxes: Boxes) -> Bools:
        return np.minimum(centres(boxes), self.size - centres(boxes)).min(1) > 0

    def could_hide(self, boxes: Boxes) -> Bools:
        possible = self._within(boxes) & (self.cover(boxes) > COVERED)
        possible[possible] = is_free(boxes[possible], self.windows)
        return possible

    def shows(self, boxes: Boxes) -> tuple[Floats, Floats]:
        """From 0 to 1, how far a window is seen at each box, and how far anything is: a window or plain wall."""
        flat = boxes.reshape(-1, 4)
        nearest = self.windows[self._tree.query(flat, p=1)[1]]
        off = (np.abs(flat - nearest) / np.tile(sizes(flat) + sizes(nearest), 2)).sum(1)
        window = ((0.45 - off) / 0.25).clip(0, 1)
        anything = np.maximum(window, self._within(flat) & (self.cover(flat) < 0.5))
        return window.reshape(boxes.shape[:-1]), anything.reshape(boxes.shape[:-1])


@dataclass(frozen=True)
class Moves:
    axis: int
    amounts: Floats  # a step's length, or twice a mirror's axis
    is_mirror: bool = False

    def of(self, boxes: Boxes, back: bool = False) -> Boxes:
        """The boxes under each move."""
        along = self.amounts[:, None, None] * np.tile(np.eye(2)[self.axis], 2)
        if self.is_mirror:
            return along + boxes[:, [2, 1, 0, 3]] * [-1, 1, -1, 1]
        return boxes - along if back else boxes + along


def _commonest(values: Floats, reach: float) -> Floats:
    values, found = np.sort(values), list[float]()
    crowd = np.searchsorted(values, values + reach) - np.searchsorted(values, values - reach)
    while len(found) < MOST_MOVES and crowd.any():
        found.append(float(np.median(values[np.abs(values - values[crowd.argmax()]) <= reach])))
        crowd[np.abs(values - found[-1]) <= 1.5 * reach] = 0
    return np.array(found)


def _moves(windows: Boxes) -> list[Moves]:
    (x, y), (across, down) = centres(windows).T, np.median(sizes(windows), 0) / 6
    other, alike = ~np.eye(len(windows), dtype=bool), cdist(*[np.log(sizes(windows))] * 2, "chebyshev") < 0.3
    row, column = in_line(windows, windows, 1) & alike & other, in_line(windows, windows, 0) & other
    return [
        Moves(0, _commonest((x[:, None] - x)[row], across)),
        Moves(1, _commonest((y[:, None] - y)[column], down)),
        Moves(0, _commonest((x[:, None] + x)[row], across), is_mirror=True),
    ]


def _places(pattern: Pattern, kinds: list[Moves]) -> Scored:
    """Where the moves bring windows, with the votes for each place."""
    brought, weights = [], []
    for moves in kinds:
        window, anything = pattern.shows(moved := moves.of(pattern.windows))
        holds = np.repeat((window.sum(1) / (anything.sum(1) + 1)) ** 3 + 1e-3, len(pattern.windows))
        brought.append(moved.reshape(-1, 4))
        weights.append(holds[:, None] * np.tile(np.where(np.arange(2) == moves.axis, 0.25, 1), 2))  # what it keeps
    boxes, pull = np.vstack(brought), np.vstack(weights)
    boxes, pull = boxes[possible := pattern.could_hide(boxes)], pull[possible]
    seeds = suppress(Scored(boxes, pull.max(1)), 0.55)
    agreeing = iou(seeds[seeds.scores > 0.01].boxes[:MOST_PLACES], boxes) > 0.55
    return Scored(agreeing @ (pull * boxes) / (agreeing @ pull), agreeing @ pull.max(1))


def _testimony(pattern: Pattern, moves: Moves, places: Boxes) -> Iterator[Floats]:
    """For each reach, the best word and the sum of the words for each place, and the same against it."""
    sources = moves.of(places, back=True)
    window, anything = pattern.shows(sources)
    there, back = (np.stack(pattern.shows(moves.of(pattern.windows, back)), 2) for back in (False, True))
    for reach in REACHES * pattern.unit:
        near_place, near_source = (
            np.exp(-cdist(centres(boxes).reshape(-1, 2) / reach, centres(pattern.windows) / reach, "cityblock"))
            for boxes in (places, sources)
        )
        tested = near_place @ back + near_source.reshape(*window.shape, len(pattern.windows)) @ there
        holds = tested[..., 0] / (tested[..., 1] + 0.4)
        for word in (window, anything - window):
            yield from ((holds * word).max(0, initial=0), np.log1p((holds**4 * word).sum(0)))


def _standing(pattern: Pattern, places: Scored) -> Iterator[Floats]:
    """How each place stands to the windows in sight, to the façade's edges, and to rival places."""
    boxes, windows, (width, height) = places.boxes, pattern.windows, pattern.size
    gaps = (centres(windows) - centres(boxes)[:, None]) / pattern.unit
    for axis in (0, 1):
        copied, along = (
            copies(boxes, windows, axis, TOLERANCE),
            np.where(in_line(boxes, windows, axis), gaps[..., 1 - axis], 0),
        )
        before, after = (np.where(side > 0, side, 20).min(1).clip(max=20) for side in (-along, along))
        yield copied.max(1)
        yield from np.log1p([copied.sum(1), (along != 0).sum(1)])
        yield from np.log1p([before, after] if axis == 0 else np.sort([before, after], 0))
    rivals = (overlap(boxes, boxes) > FREE * areas(boxes)) & (iou(boxes, boxes) < 0.5)
    yield from np.log1p([places.scores, (rivals * places.scores).max(1, initial=0), (gaps[..., 1] > 0.7).sum(1)])
    edges = np.minimum(boxes[:, 0], width - boxes[:, 2]), np.abs(centres(boxes)[:, 0] - width / 2)
    yield from (np.array([*edges, boxes[:, 1], height - boxes[:, 3]]) / pattern.unit).clip(-1, 3)
    yield from np.log(sizes(boxes) / np.median(sizes(windows), 0)).T
    yield pattern.cover(boxes)


def proposals(pattern: Pattern) -> tuple[Boxes, Floats]:
    """Each free, covered place that some move brings a window to, and a row of evidence for it."""
    kinds = _moves(pattern.windows)
    places = _places(pattern, kinds)
    testimony = (word for moves in kinds for word in _testimony(pattern, moves, places.boxes))
    return places.boxes, np.column_stack([*testimony, *_standing(pattern, places)])
