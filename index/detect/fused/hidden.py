"""Windows that the grammar expects behind a tree or a van.

Three of its rules each propose boxes: a row is a copy of another, a window repeats at even steps, and one
half mirrors the other. A proposal counts by how well its rule holds where the wall can be seen.
"""

from collections.abc import Callable, Iterator

import cv2
import numpy as np

from index.detect.fused.network import Scored, suppress
from index.geometry import Boxes, areas, centres, in_line, iou, lines, overlap, sizes
from retrieval.arrays import Bools, Floats

# Tuned on cmp-dev behind generated foliage.
COVERED = 0.5  # of a box, for it to be out of sight
ENOUGH = 0.55  # votes
MOST_WINDOWS = 2000

IsCovered = Callable[[Boxes], Bools]


def _agreement(proposed: Boxes, windows: Boxes, covered: IsCovered) -> float:
    """The share of the proposals in plain sight that meet a window, doubted while they are few."""
    met = (iou(proposed, windows) > 0.5).any(1)
    return float(met.sum() / ((met | ~covered(proposed)).sum() + 0.5))


def _copied_rows(windows: Boxes, covered: IsCovered) -> Iterator[tuple[Boxes, float]]:
    rows = sorted((windows[row] for row in lines(windows, 1)), key=lambda row: row[0, 1])
    for number, row in enumerate(rows):
        for other in rows[max(number - 3, 0) : number] + rows[number + 1 : number + 4]:
            there, back = other.copy(), row.copy()
            there[:, 1::2] = row[np.abs(centres(other)[:, :1] - centres(row)[:, 0]).argmin(1), 1::2]
            back[:, 1::2] = np.median(other[:, 1::2], 0)
            yield there, 0.6 * min(_agreement(there, row, covered), _agreement(back, other, covered)) ** 2


def _repeats(windows: Boxes, covered: IsCovered) -> Iterator[tuple[Boxes, float]]:
    for axis in (0, 1):
        for line in lines(windows, 1 - axis):
            steps = np.diff(np.sort(centres(windows[line])[:, axis]))
            if len(steps) < 2:
                continue
            step = steps[(np.abs(steps[:, None] - steps) < 0.08 * steps).sum(1).argmax()]
            even = np.abs(steps - step) < 0.08 * step
            for sign in (-1, 1) if even.sum() > 1 else ():
                moved = windows[line].copy()
                moved[:, axis::2] += sign * steps[even].mean()
                yield moved, 0.45 * float(even.sum() / (len(steps) + 0.5))


def _mirrored(windows: Boxes, covered: IsCovered) -> Iterator[tuple[Boxes, float]]:
    def about(doubled_axis: float) -> Boxes:
        return windows[:, [2, 1, 0, 3]] * [-1, 1, -1, 1] + [doubled_axis, 0, doubled_axis, 0]

    x, reach = centres(windows)[:, 0], float(np.median(sizes(windows)[:, 0])) / 3
    sums = np.sort((x[:, None] + x)[in_line(windows, windows, 1)])
    crowd = np.searchsorted(sums, sums + reach) - np.searchsorted(sums, sums - reach)
    mirror = about(float(np.median(sums[np.abs(sums - sums[crowd.argmax()]) <= reach])))
    yield mirror, 0.7 * _agreement(mirror, windows, covered) ** 3


def _coverage(cover: Floats, size: tuple[float, float]) -> IsCovered:
    table, last = cv2.integral((cover > 0.5).astype(np.uint8)), cover.shape[::-1] * 2

    def covered(boxes: Boxes) -> Bools:
        cells = boxes * np.divide(last, size * 2)
        x0, y0, x1, y1 = cells.round().clip(0, last).astype(int).T
        return table[y1, x1] - table[y0, x1] - table[y1, x0] + table[y0, x0] > COVERED * areas(cells)

    return covered


def expected(windows: Boxes, others: Boxes, size: tuple[float, float], cover: Floats) -> Boxes:
    """All in a façade's pixels. `others` are its doors and shops, and `cover` maps what stands before its wall."""
    covered, known = _coverage(cover, size), windows
    if not (3 <= len(windows) <= MOST_WINDOWS and (cover > 0.5).any()):
        return windows[:0]
    for _ in range(2):  # a window that is inferred can continue a pattern once more
        proposals = [found for rule in (_copied_rows, _repeats, _mirrored) for found in rule(known, covered)]
        boxes = np.vstack([boxes for boxes, _ in proposals])
        votes = np.concatenate([np.full(len(boxes), vote) for boxes, vote in proposals])
        inside = (boxes >= 0).all(1) & (boxes <= size * 2).all(1) & covered(boxes) & (votes > 0)
        boxes, votes = boxes[inside], votes[inside]
        free = (overlap(boxes, np.vstack([known, others])) < 0.15 * areas(boxes)[:, None]).all(1)
        boxes, votes = boxes[free], votes[free]
        agreeing = (iou(boxes, boxes) > 0.5) * votes
        total = agreeing.sum(1)
        agreed = Scored(agreeing @ boxes / total[:, None], total)
        known = np.vstack([known, suppress(agreed[total >= ENOUGH], 0.05).boxes])
    return known[len(windows) :]
