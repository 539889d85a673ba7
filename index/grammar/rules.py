"""The grammar of Vračar et al. 2016, tables 1 to 3, as the nodes of a derivation tree.

Every number is relative to the region of the symbol that the rule replaces.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from retrieval.arrays import Floats

type Rectangle = tuple[float, float, float, float]  # x, y, width, height

WHOLE: Rectangle = (0.0, 0.0, 1.0, 1.0)
DIGITS = 4  # of every number, so that a model is exactly what it prints
SMALLEST = 10.0**-DIGITS
MIRROR = (1, -1)
MARGINS = (1, 2, 1)


@dataclass(frozen=True)
class Wall:
    pass


@dataclass(frozen=True)
class Window:
    place: Rectangle


@dataclass(frozen=True)
class Split:
    axis: int  # 0 is hsplit, whose parts stand side by side; 1 is vsplit, which stacks them from the top
    children: tuple[Node, ...]
    pattern: tuple[int, ...]  # for each part its child, counted from 1, and negative for a flipped copy
    ratios: tuple[float, ...]  # for each child the share that all its parts take together
    roi: Rectangle = WHOLE  # the region of interest, which is what gets split. Its empty rim may overhang.

    def parts(self) -> Iterator[tuple[int, float, float]]:
        """For each part: its child's index, and its start and end along the axis, swapped for a flipped copy."""
        counts = np.bincount(np.abs(self.pattern))[1:]
        lengths = (np.divide(self.ratios, counts) * self.roi[2 + self.axis] / sum(self.ratios)).tolist()
        start = self.roi[self.axis]
        for reference in self.pattern:
            child = abs(reference) - 1
            end = start + lengths[child]
            yield (child, start, end) if reference > 0 else (child, end, start)
            start = end

    def regions(self, own: Floats) -> list[Floats]:
        """Each child's regions, from this node's. A region is x0, y0, x1, y1, with the ends swapped if flipped."""
        found: list[list[Floats]] = [[] for _ in self.children]
        x, y, width, height = self.roi
        for child, start, end in self.parts():
            part = (start, y, end, y + height) if self.axis == 0 else (x, start, x + width, end)
            found[child].append(within(own, part))
        return [np.concatenate(regions) for regions in found]


type Node = Wall | Window | Split


def within(regions: Floats, box: tuple[float, float, float, float]) -> Floats:
    """Where a box, given relative to a region as x0, y0, x1, y1, lies in each of these regions."""
    origins = regions[:, [0, 1, 0, 1]]
    return origins + (regions[:, [2, 3, 2, 3]] - origins) * box


def tree_size(node: Node) -> int:
    """Its own nodes, without the references to them."""
    return 1 + sum(map(tree_size, node.children)) if isinstance(node, Split) else 1


def rounded(value: float) -> float:
    return round(float(value), DIGITS) + 0.0  # adding zero turns -0.0 into 0.0


def window(x0: float, y0: float, x1: float, y1: float) -> Window:
    """The terminal for a box, cut to its region."""
    x, y = (rounded(min(max(start, 0), 1 - SMALLEST)) for start in (x0, y0))
    return Window((x, y, rounded(max(min(x1, 1) - x, SMALLEST)), rounded(max(min(y1, 1) - y, SMALLEST))))


def split(axis: int, children: list[Node], pattern: tuple[int, ...], edges: list[float]) -> Split:
    """The rule whose parts lie between these edges, which also bound its region of interest."""
    length = edges[-1] - edges[0]
    shares = np.bincount(np.abs(pattern), np.diff(edges))[1:] / length
    roi = list(WHOLE)
    roi[axis], roi[2 + axis] = rounded(edges[0]), max(rounded(length), SMALLEST)
    ratios = np.maximum(np.diff(np.round(np.cumsum([0, *shares]), DIGITS)), SMALLEST)
    return Split(axis, tuple(children), pattern, tuple(map(rounded, ratios)), (roi[0], roi[1], roi[2], roi[3]))
