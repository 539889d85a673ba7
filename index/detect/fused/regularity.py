"""Weighs and aligns a façade's boxes by the grammar's uniform splits: copies of one window along a row or a column."""

import numpy as np

from index.detect.fused.network import Scored, logit, sigmoid
from index.geometry import Boxes, sizes
from retrieval.arrays import Floats

# All tuned together, for the best F1 on the three dev sets.
THRESHOLD = 0.44
PROMOTION, DEMOTION = 0.7, 0.3  # in logits
TOLERANCE = 0.14  # of a window's size: how far a copy's edges may be off
SNAP = 0.05  # the same, for edges to be drawn together
CERTAIN = 0.55  # a box with this score stays a window, whatever stands around it
MOST_BOXES = 1500  # weighed together; more are taken in bands, since each pair is compared


def copies(boxes: Boxes, others: Boxes, axis: int, tolerance: float) -> Floats:
    """From 0 to 1, how nearly each pair is one window repeated in a column (axis 0) or a row (axis 1)."""
    spans = (sizes(boxes)[:, None] + sizes(others)) / 2
    off = np.abs(boxes[:, None, axis::2] - others[:, axis::2]).max(2) / spans[..., axis]
    unlike = np.abs(sizes(boxes)[:, None, 1 - axis] - sizes(others)[:, 1 - axis]) / spans[..., 1 - axis]
    return np.exp(-0.5 * (off / tolerance) ** 2 - 0.5 * (unlike / (2 * TOLERANCE)) ** 2)


def _weigh(found: Scored) -> Scored:
    boxes, scores = found.boxes.copy(), found.scores
    belief = ((scores - 0.3) / 0.3).clip(0, 1)
    support = np.zeros(len(boxes))
    for axis in (0, 1):
        vouched = copies(found.boxes, found.boxes, axis, TOLERANCE) * belief
        np.fill_diagonal(vouched, 0)
        support += 1 - np.prod(1 - 0.7 * vouched, axis=1)
        pull = copies(found.boxes, found.boxes, axis, SNAP) * scores**2
        boxes[:, axis::2] = pull @ found.boxes[:, axis::2] / pull.sum(1, keepdims=True)
    # Standing alone counts against a box only as far as the façade's sure windows stand together.
    regular = float(np.sum(support * belief) / 2 / (belief.sum() + 1))
    weighed = sigmoid(logit(scores) + PROMOTION * support - DEMOTION * 2 * regular)
    return Scored(boxes, np.where(scores >= CERTAIN, np.maximum(weighed, scores), weighed))


def regularise(found: Scored) -> Scored:
    """The same boxes in the same order, in a head-on view: aligned, and scored up or down by the pattern."""
    boxes, scores = found.boxes.copy(), found.scores.clip(1e-6, 1 - 1e-6)
    longer = int(np.ptp(boxes[:, 1]) > np.ptp(boxes[:, 0])) if len(boxes) else 0
    for band in np.array_split(np.argsort(boxes[:, longer]), len(boxes) // MOST_BOXES + 1):
        weighed = _weigh(Scored(boxes[band], scores[band]))
        boxes[band], scores[band] = weighed.boxes, weighed.scores
    return Scored(boxes, scores)
