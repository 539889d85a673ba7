"""Windows that the grammar expects behind a tree or a van.

The façade's symmetries propose places, and a small perceptron, which `training.hidden` fits, judges their evidence.
The network makes guesses of its own, from what shows around the cover, and the two opinions are added.
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np

from index.detect.fused.network import Scored, box_means, sigmoid, suppress
from index.detect.fused.symmetries import Pattern, is_free, proposals
from index.geometry import Boxes, areas, iou
from retrieval.arrays import Floats

# Tuned on cmp-dev behind generated foliage, for 90% precision, on other draws than those reported.
SAY = np.array([0.4, 0.56])  # of the judge's chance and the network's score
BLIND_SAY, SIGHT = 0.12, 2  # the judge's added say where the network sees only cover for this many windows around
ENOUGH = 0.39  # under either say, so that one sure opinion is enough
MOST_WINDOWS = 1000  # on one façade; the work grows with their square
WEIGHTS = Path(__file__).parents[1] / "weights" / "hidden.npz"


@cache
def _judge() -> dict[str, Floats]:
    with np.load(WEIGHTS) as stored:
        return dict(stored)


def coverage(cover: Floats, size: tuple[float, float]) -> Callable[[Boxes], Floats]:
    """Gives the share of each box that is out of sight."""
    means, to_cells = box_means((cover > 0.5).astype(np.float32)), np.divide(cover.shape[::-1] * 2, size * 2)
    return lambda boxes: means(boxes * to_cells)


def _by_rules(pattern: Pattern) -> Scored:
    if not 3 <= len(pattern.windows) <= MOST_WINDOWS:
        return Scored(pattern.windows[:0], np.zeros(0))
    (places, evidence), judge = proposals(pattern), _judge()
    inner = np.maximum(evidence @ judge["first"] + judge["first_bias"], 0)
    return Scored(places, sigmoid(inner @ judge["second"] + judge["second_bias"])[:, 0])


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
    pattern = Pattern(windows, size, coverage(cover, size))
    places, scores = _opinions(_by_rules(pattern), guessed[pattern.could_hide(guessed.boxes)])
    blind = pattern.cover(places + SIGHT * np.sqrt(areas(places))[:, None] * [-1, -1, 1, 1]) ** 3
    judged = Scored(places, scores @ SAY + BLIND_SAY * blind * scores[:, 0])
    return suppress(judged[is_free(places, np.vstack([windows, others])) & (judged.scores >= ENOUGH)], 0.05).boxes
