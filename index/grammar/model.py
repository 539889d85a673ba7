"""A façade's model: a derivation tree in the unit square, and what can be read from it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from string import ascii_uppercase
from typing import Any

import numpy as np

from index.geometry import Boxes, areas, bounds, centres, iou, overlap, sizes
from index.grammar.notation import read, rule_text, write
from index.grammar.rules import DIGITS, Node, Split, Window, tree_size, within
from retrieval.arrays import Floats, Ints

WALL_COLOUR, LINE_COLOUR, WINDOW_COLOUR, MARK_COLOUR = "#e9e4da", "#c4bcac", "#35506b", "#e8590c"


@dataclass(frozen=True)
class Model:
    root: Node

    def __str__(self) -> str:
        return write(self.root)

    @property
    def size(self) -> int:
        return tree_size(self.root)

    @cached_property
    def _terminals(self) -> list[tuple[Node, Floats]]:
        return list(_leaves(self.root, _unit_square()))

    def windows(self) -> Boxes:
        """One box for each copy of each window terminal, from the top down."""
        found: list[Boxes] = [np.zeros((0, 4))]
        for node, regions in self._terminals:
            if isinstance(node, Window):
                x, y, width, height = node.place
                found.append(within(regions, (x, y, x + width, y + height)))
        boxes = _boxes(np.concatenate(found))
        boxes = boxes[areas(boxes) > 0]
        return boxes[np.lexsort(boxes[:, :2].round(6).T)]

    @property
    def floors(self) -> int:
        """The rows of windows."""
        return len(np.unique(rows(self.windows())))

    @property
    def bays(self) -> int:
        """The windows in a full row. Of three rows or more, the fullest may be an attic and is passed over."""
        counts = np.sort(np.bincount(rows(self.windows()), minlength=1))
        return int(counts[-2 if len(counts) > 2 else -1])

    @property
    def symmetry(self) -> float:
        """The share of the window area that meets a window when the layout is flipped about its own middle."""
        boxes = self.windows()
        if not len(boxes):
            return 1.0
        flipped = boxes.copy()
        flipped[:, [2, 0]] = boxes[:, 0].min() + boxes[:, 2].max() - boxes[:, [0, 2]]
        blocks = np.array_split(boxes, len(boxes) // 256 + 1)  # bounds the memory that all pairs would take
        return round(min(float(sum(overlap(block, flipped).sum() for block in blocks) / areas(boxes).sum()), 1.0), 3)

    def to_json(self) -> dict[str, Any]:
        """The tree. A node has its `symbol`, `kind`, `rule`, `regions` (each x0, y0, x1, y1) and `children`."""
        symbols = (ascii_uppercase[index % 26] + str(index // 26 or "") for index in count())

        def describe(node: Node, symbol: str, regions: Floats) -> dict[str, Any]:
            below = list(zip(node.children, node.regions(regions), strict=True)) if isinstance(node, Split) else []
            names = [next(symbols) for _ in below]
            return {
                "symbol": symbol,
                "kind": type(node).__name__.lower(),
                "rule": f"{symbol} → {rule_text(node, names)}",
                "regions": _boxes(regions).round(DIGITS).tolist(),
                "children": [describe(child, name, own) for name, (child, own) in zip(names, below, strict=True)],
            }

        return describe(self.root, next(symbols), _unit_square())

    def svg(self, width: float, height: float, marked: Sequence[float] | Floats | None = None) -> str:
        """A drawing. `marked` is a box in the unit square: its terminal is lit, or the box itself if it has none."""

        def path(boxes: Boxes, name: str, style: str) -> str:
            scaled = (boxes * [width, height, width, height]).round(1).tolist()
            steps = "".join(f"M{x0:g} {y0:g}H{x1:g}V{y1:g}H{x0:g}Z" for x0, y0, x1, y1 in scaled)
            return f'<path class="{name}" d="{steps}" {style}/>'

        windows = self.windows()
        cells = _boxes(np.concatenate([regions for _, regions in self._terminals]))
        paths = [
            path(_unit_square(), "wall", f'fill="{WALL_COLOUR}"'),
            path(cells, "regions", f'fill="none" stroke="{LINE_COLOUR}" stroke-width="0.5"'),
            path(windows, "windows", f'fill="{WINDOW_COLOUR}"'),
        ]
        if marked is not None:
            box = np.asarray(marked, float).reshape(1, 4)
            matches = iou(box, windows)[0]
            lit = windows[[matches.argmax()]] if matches.max(initial=0) > 0.3 else box
            paths.append(path(lit, "marked", f'fill="{MARK_COLOUR}" stroke="{MARK_COLOUR}"'))
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}" height="{height:g}" '
            f'viewBox="0 0 {width:g} {height:g}" role="img" aria-label="Façade model with {len(windows)} windows">'
            f"{''.join(paths)}</svg>"
        )

    def _repr_svg_(self) -> str:
        return self.svg(320, 320)  # a model has no proportions of its own


def parse(text: str) -> Model:
    """The model that prints as this text. Raises ValueError, with the place, for any other text."""
    return Model(read(text))


def rows(boxes: Boxes) -> Ints:
    """Each box's row, counted from the top. A box joins the row above if either holds the other's middle."""
    middles, heights = centres(boxes)[:, 1].tolist(), sizes(boxes)[:, 1].tolist()
    labels = np.zeros(len(boxes), int)
    row, members, middle, height = -1, 0, -np.inf, 0.0
    for index in np.argsort(middles, kind="stable"):
        if middles[index] - middle > max(height, heights[index]) / 2:
            row, members, middle, height = row + 1, 0, 0.0, 0.0
        members += 1
        middle += (middles[index] - middle) / members
        height += (heights[index] - height) / members
        labels[index] = row
    return labels


def _unit_square() -> Floats:
    return np.array([[0.0, 0.0, 1.0, 1.0]])


def _boxes(regions: Floats) -> Boxes:
    return bounds(regions.reshape(-1, 2, 2)).clip(0, 1)


def _leaves(node: Node, regions: Floats) -> Iterator[tuple[Node, Floats]]:
    if isinstance(node, Split):
        for child, own in zip(node.children, node.regions(regions), strict=True):
            yield from _leaves(child, own)
    else:
        yield node, regions
