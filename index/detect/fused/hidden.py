"""Windows that the grammar expects behind a tree or a van.

Three of its rules each propose boxes: a row is a copy of another, a window repeats at even steps, and one
half mirrors the other. A proposal counts by how well its rule holds where the wall can be seen, and a
small perceptron, which `training.hidden` fits, weighs the rules against each other. The network makes guesses of its
own, from what shows around the cover, and the two opinions are added.
"""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import numpy as np

from index.detect.fused.network import Scored, box_means, sigmoid, suppress
from index.geometry import Boxes, areas, centres, in_line, iou, lines, overlap, sizes
from retrieval.arrays import Bools, Floats

# Tuned on cmp-dev behind generated foliage, for 90% precision, on other draws than those reported.
COVERED = 0.5  # of a box, for it to be out of sight
SAY = np.array([0.15, 1])  # of the rules' chance and the network's score
ENOUGH = (0.49, 0.41)  # what a place needs; then what it needs once the surest have joined the pattern
FREE = 0.15  # of a place, that another opening may overlap
MOST_WINDOWS = 1000  # on one façade; the work grows with their square
RULES = ("next row", "further row", "step across", "step down", "mirror", "central mirror")
WEIGHTS = Path(__file__).parents[1] / "weights" / "hidden.npz"

IsCovered = Callable[[Boxes], Bools]
Proposal = tuple[str, Boxes, float]  # a rule, its boxes and its vote


def _agreement(proposed: Boxes, windows: Boxes, covered: IsCovered) -> float:
    """The share of the proposals in plain sight that meet a window, doubted while they are few."""
    met = (iou(proposed, windows) > 0.5).any(1)
    return float(met.sum() / ((met | ~covered(proposed)).sum() + 0.5))


def _copied_rows(windows: Boxes, covered: IsCovered) -> Iterator[Proposal]:
    rows = sorted((windows[row] for row in lines(windows, 1)), key=lambda row: row[0, 1])
    for number, row in enumerate(rows):
        for place in range(max(number - 3, 0), min(number + 4, len(rows))):
            other = rows[place]
            there, back = other.copy(), row.copy()
            there[:, 1::2] = row[np.abs(centres(other)[:, :1] - centres(row)[:, 0]).argmin(1), 1::2]
            back[:, 1::2] = np.median(other[:, 1::2], 0)
            if place != number:
                vote = min(_agreement(there, row, covered), _agreement(back, other, covered)) ** 2
                yield "next row" if abs(place - number) == 1 else "further row", there, vote


def _repeats(windows: Boxes, covered: IsCovered) -> Iterator[Proposal]:
    for axis, rule in enumerate(("step across", "step down")):
        for line in lines(windows, 1 - axis):
            steps = np.diff(np.sort(centres(windows[line])[:, axis]))
            if not (steps := steps[steps > np.median(sizes(windows[line])[:, axis])]).size:
                continue
            step = steps[(np.abs(steps[:, None] - steps) < 0.08 * steps).sum(1).argmax()]
            even = np.abs(steps - step) < 0.08 * step
            for sign in (-1, 1):
                moved = windows[line].copy()
                moved[:, axis::2] += sign * steps[even].mean()
                yield rule, moved, float(even.sum() / (len(steps) + 1))


def _mirrored(windows: Boxes, covered: IsCovered, width: float) -> Iterator[Proposal]:
    x, reach = centres(windows)[:, 0], float(np.median(sizes(windows)[:, 0])) / 3
    sums = np.sort((x[:, None] + x)[in_line(windows, windows, 1)])  # each is twice a possible axis
    crowd = np.searchsorted(sums, sums + reach) - np.searchsorted(sums, sums - reach)
    for rule, spread in (("mirror", 0.5), ("central mirror", 0.06)):
        best = sums[(crowd * np.exp(-0.5 * ((sums / width - 1) / spread) ** 2)).argmax()]
        doubled = float(np.median(sums[np.abs(sums - best) <= reach]))
        mirror = windows[:, [2, 1, 0, 3]] * [-1, 1, -1, 1] + [doubled, 0, doubled, 0]
        yield rule, mirror, _agreement(mirror, windows, covered) ** 3 * float(np.exp(-abs(doubled / width - 1)))


def proposals(windows: Boxes, size: tuple[float, float], covered: IsCovered) -> tuple[Boxes, Floats]:
    """Each free, covered place that some rule proposes, and the evidence for it."""
    made = [*_copied_rows(windows, covered), *_repeats(windows, covered), *_mirrored(windows, covered, size[0])]
    boxes = np.vstack([boxes for _, boxes, _ in made])
    votes = np.vstack(
        [np.tile(np.eye(len(RULES))[RULES.index(rule)] * (vote + 0.02), (len(own), 1)) for rule, own, vote in made]
    )
    kept = np.flatnonzero((boxes >= 0).all(1) & (boxes <= size * 2).all(1) & covered(boxes))
    kept = kept[(overlap(boxes[kept], windows) < FREE * areas(boxes[kept])[:, None]).all(1)]
    boxes, votes = boxes[kept], votes[kept]
    agreeing = iou(suppress(Scored(boxes, votes.sum(1)), 0.6).boxes, boxes) > 0.5
    weights = agreeing * votes.sum(1)
    places = weights @ boxes / weights.sum(1, keepdims=True)
    total, side = weights.sum(1), sizes(places)
    rivals = ((overlap(places, places) > 0) & (iou(places, places) < 0.5)) * total
    row, column = in_line(places, windows, 1), in_line(places, windows, 0)
    gaps = np.abs(centres(places)[:, None] - centres(windows)) / side[:, None]
    evidence = np.c_[
        agreeing @ votes,
        (agreeing[..., None] * votes).max(1, initial=0),
        rivals.max(1, initial=0),
        row.sum(1),
        column.sum(1),
        np.where(row, gaps[..., 0], 20).min(1).clip(max=20),
        np.where(column, gaps[..., 1], 20).min(1).clip(max=20),
        (np.minimum(places[:, 0], size[0] - places[:, 2]) / side[:, 0]).clip(max=4),
        (np.c_[places[:, 1], size[1] - places[:, 3]] / side[:, 1:]).clip(max=4),
        side / np.median(sizes(windows), 0),
    ]
    return places, np.log1p(evidence.clip(0))


@cache
def _judge() -> dict[str, Floats]:
    with np.load(WEIGHTS) as stored:
        return dict(stored)


def _logits(evidence: Floats) -> Floats:
    judge = _judge()
    return (np.maximum(evidence @ judge["first"] + judge["first_bias"], 0) @ judge["second"] + judge["second_bias"])[
        :, 0
    ]


def coverage(cover: Floats, size: tuple[float, float]) -> IsCovered:
    means, to_cells = box_means((cover > 0.5).astype(np.float32)), np.divide(cover.shape[::-1] * 2, size * 2)
    return lambda boxes: means(boxes * to_cells) > COVERED


def _by_rules(windows: Boxes, size: tuple[float, float], covered: IsCovered) -> Scored:
    if not 3 <= len(windows) <= MOST_WINDOWS:
        return Scored(windows[:0], np.zeros(0))
    places, evidence = proposals(windows, size, covered)
    return Scored(places, sigmoid(_logits(evidence)))


def _opinions(ruled: Scored, guessed: Scored) -> tuple[Boxes, Floats]:
    """The places that either the rules or the network propose, with the score that each of them gives."""
    meeting = iou(ruled.boxes, guessed.boxes) > 0.5
    guesses = meeting * guessed.scores
    votes = ruled.scores[:, None] + 1e-9
    shared = (votes * ruled.boxes + guesses @ guessed.boxes) / (votes + guesses.sum(1, keepdims=True))
    alone = guessed[meeting.sum(0) == 0]
    scores = np.r_[np.c_[ruled.scores, guesses.max(1, initial=0)], np.c_[0 * alone.scores, alone.scores]]
    return np.vstack([shared, alone.boxes]), scores


def expected(windows: Boxes, guessed: Scored, others: Boxes, size: tuple[float, float], cover: Floats) -> Boxes:
    """All in a façade's pixels.

    `guessed` are the network's covered windows, `others` the doors and shops, and `cover` maps what stands before
    the wall.
    """
    if not (cover > 0.5).any():
        return windows[:0]
    covered, known = coverage(cover, size), windows
    guessed = guessed[covered(guessed.boxes)]
    for least in ENOUGH:
        places, scores = _opinions(_by_rules(known, size, covered), guessed)
        judged = Scored(places, scores @ SAY)
        free = (overlap(places, np.vstack([known, others])) < FREE * areas(places)[:, None]).all(1)
        known = np.vstack([known, suppress(judged[free & (judged.scores >= least)], 0.05).boxes])
    return known[len(windows) :]
