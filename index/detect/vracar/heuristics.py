"""Section 3.2 of Vračar et al.: the four heuristics, each as its map of figure 5, with values from 0 to 1."""

import cv2
import numpy as np

from index.detect.vracar.candidates import SMALLEST, Candidates
from index.detect.vracar.cascade import SIDES, Cascade, scan
from index.geometry import Boxes, areas, centres, iou, overlap, sizes
from retrieval.arrays import Bools, Floats, Ints, Picture

THUMBNAIL = 12  # pixels a side, at which candidates are compared
MOST_COMPARED = 600
LOOKALIKES = 3
MOST_DETECTIONS = 12_000  # six times a usual façade's
SAME_WINDOW = 0.45  # the IoU at which detections are merged
HALF_SURE = 12.0  # the summed votes at which the confidence is one half; balances covered and valid on the dev sets
LEAST_VOTE = 0.1  # of a detection that only just passed
CLASH = 0.2  # of the smaller of two boxes
GAP = 1  # working pixels kept free around a window, so that the search can tell neighbours apart


def place_in_tree(candidates: Candidates, valid: Bools) -> Floats:
    """f1: 0 on middle children, which are wall, and 1 elsewhere."""
    walls = candidates.boxes[candidates.central]
    return valid * (1 - _mean_of_boxes(walls, np.ones(len(walls)), valid))


def profile_peaks(vertical: Floats, horizontal: Floats, valid: Bools) -> Floats:
    """f2: every peak of a profile votes for its strip, and windows are where two strips cross."""
    strips = []
    for strength, axis in ((vertical, 1), (horizontal, 0)):
        profile = strength.sum(axis, keepdims=True) / np.maximum(valid.sum(axis, keepdims=True), 1)
        # A peak stands above its surroundings, since lower floors often have more edges than upper ones.
        near, around = (cv2.GaussianBlur(profile.astype(np.float32), (0, 0), sigma) for sigma in (1.5, 20))
        strips.append(np.clip(0.5 + 2 * (near - around) / (around + 0.05), 0, 1))
    return valid * strips[0] * strips[1]


def similarity(gray: Picture, candidates: Candidates, valid: Bools) -> Floats:
    """f3: each candidate's correlation with its best lookalikes, among those of about its size elsewhere."""
    extents = sizes(candidates.boxes.astype(float))
    fitting = ~candidates.central & (extents >= SMALLEST).all(1) & (extents <= SIDES[-1]).all(1)
    boxes, extents = candidates.boxes[fitting][:MOST_COMPARED], extents[fitting][:MOST_COMPARED]
    if len(boxes) <= LOOKALIKES:
        return np.zeros(gray.shape)
    side = (THUMBNAIL, THUMBNAIL)
    looks = np.array([cv2.resize(gray[b:d, a:c], side, interpolation=cv2.INTER_AREA) for a, b, c, d in boxes], float)
    looks = looks.reshape(len(boxes), -1) - looks.mean((1, 2))[:, None]
    looks /= np.linalg.norm(looks, axis=1, keepdims=True) + THUMBNAIL
    comparable = (np.abs(np.log(extents[:, None] / extents)) < 0.3).all(2) & (overlap(boxes, boxes) == 0)
    best = np.sort((looks @ looks.T).clip(0) * comparable, axis=1)[:, -LOOKALIKES:]
    return valid * _mean_of_boxes(boxes, best.mean(1), valid)


def appearance(gray: Picture, cascade: Cascade, valid: Bools) -> Floats:
    """f4: the cascade's confidence, where it detects a window."""
    levels = list(scan(cascade, gray))
    boxes = np.concatenate([np.zeros((0, 4)), *(level.boxes for level in levels)])
    margins = np.concatenate([[], *(level.margins for level in levels)])
    inside = valid[tuple(centres(boxes).astype(int).T[::-1])]
    return valid * painted(*merged(boxes[inside], margins[inside]), valid)


def merged(boxes: Boxes, margins: Floats) -> tuple[Boxes, Floats]:
    """One box for each cluster of detections, surest first, and its confidence."""
    order = np.argsort(-margins, kind="stable")[:MOST_DETECTIONS]
    boxes, weights = boxes[order], margins[order] + LEAST_VOTE
    means, totals = [], []
    while len(boxes):
        members = iou(boxes[:1], boxes)[0] >= SAME_WINDOW
        means.append(np.average(boxes[members], 0, weights[members] ** 2))
        totals.append(weights[members].sum())
        boxes, weights = boxes[~members], weights[~members]
    order = np.argsort(-np.array(totals), kind="stable")
    sums = np.array(totals)[order]
    return np.reshape(means, (-1, 4))[order], sums / (sums + HALF_SURE)


def painted(boxes: Boxes, confidences: Floats, like: Bools) -> Floats:
    """The accumulator. Windows don't overlap, so a box that runs far into a surer one is left out."""
    kept: list[int] = []
    for index, box in enumerate(boxes):
        if (overlap(box[None], boxes[kept]) <= CLASH * np.minimum(areas(box), areas(boxes[kept]))).all():
            kept.append(index)
    accumulator = np.zeros(like.shape)
    for index in reversed(kept):
        x0, y0, x1, y1 = np.round(boxes[index]).astype(int)
        accumulator[max(y0 - GAP, 0) : y1 + GAP, max(x0 - GAP, 0) : x1 + GAP] = 0
        accumulator[y0:y1, x0:x1] = confidences[index]
    return accumulator


def _mean_of_boxes(boxes: Ints, values: Floats, like: Bools) -> Floats:
    """At each pixel the mean value of the boxes that cover it, and 0 where none does."""
    total, count = np.zeros((2, *like.shape))
    for (x0, y0, x1, y1), value in zip(boxes.tolist(), values.tolist(), strict=True):
        total[y0:y1, x0:x1] += value
        count[y0:y1, x0:x1] += 1
    return total / np.maximum(count, 1)
