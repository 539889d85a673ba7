"""Trains the cascade on cmp-train and street-train: gentle boosting, with hard negatives mined before each stage.

python -m training.vracar.cascade --data DIR
"""

import argparse
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np
from numba import njit

from index.detect.vracar import CASCADE_FILE
from index.detect.vracar.cascade import (
    BINS,
    CHANNELS,
    INNER,
    PATCH,
    Cascade,
    haar,
    offsets,
    passing,
    scan,
    tables,
)
from index.geometry import centres, iou, sizes
from retrieval.arrays import Floats, Ints, Picture
from training.sets import read_set
from training.vracar.views import View, views

STAGES = (2, 2, 3, 4, 6, 8, 11, 15, 20, 26, 34, 44, 55, 70, 85, 105, 130, 160)  # weak learners; 18 stages as the paper
MISSED = 0.012  # the share of the remaining windows that a stage may reject
FEATURES = 3600  # drawn afresh for each stage
TRIED = 900  # of those, for each weak learner
NEGATIVES = 30_000
NEGATIVES_A_VIEW = 250
MOST_VIEWS = 90  # scanned for one stage
NOT_A_WINDOW = 0.33  # the IoU under which a box is a negative
LEARNING_RATE = 0.6
CELL = PATCH + 2  # a sample keeps one more pixel all round, for its edges


def positives(view: View, rng: np.random.Generator) -> Iterator[Picture]:
    """Each window and its mirror image, off centre and off scale by as much as the scan's steps allow."""
    for box in view.windows[(sizes(view.windows) >= 7).all(1)]:
        for flip in (1, -1):
            step = sizes(box) / INNER * np.exp(rng.uniform(-0.12, 0.12, 2)) * [flip, 1]
            origin = centres(box) + step * (rng.uniform(-1, 1, 2) - CELL / 2)
            fine = step / 4
            affine = np.column_stack([np.diag(fine), origin + fine / 2 - 0.5])
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            patch = cv2.warpAffine(view.gray, affine, (4 * CELL, 4 * CELL), None, flags, cv2.BORDER_REPLICATE)
            yield cv2.resize(patch, (CELL, CELL), interpolation=cv2.INTER_AREA)


def false_alarms(cascade: Cascade, view: View, rng: np.random.Generator) -> Iterator[Picture]:
    levels = list(scan(cascade, view.gray))
    # Small patches far outnumber large ones, and would crowd them out.
    counts = np.array([len(level.boxes) for level in levels])
    shares = counts**0.75 / max((counts**0.75).sum(), 1)
    for level, share in zip(levels, shares, strict=True):
        drawn = rng.permutation(len(level.boxes))[: int(share * NEGATIVES_A_VIEW * 4 + 20)]
        boxes = level.boxes[drawn]
        wrong = iou(boxes, view.windows).max(1, initial=0) < NOT_A_WINDOW
        wrong &= view.valid[tuple(centres(boxes).astype(int).T[::-1])]
        padded = np.pad(level.gray, 1, mode="edge")
        for x, y in level.corners[drawn[wrong][: int(share * NEGATIVES_A_VIEW + rng.random())]]:
            yield padded[y : y + CELL, x : x + CELL].copy()


def random_features(rng: np.random.Generator, count: int) -> tuple[Ints, Floats]:
    """Rectangles and gains of Haar features: edges, lines, centre against surround, and plain sums of edges."""
    rectangles, gains = np.zeros((count, 2, 5), np.int8), np.zeros((count, 3), np.float32)
    for index in range(count):
        channel, axis = rng.integers(CHANNELS), rng.integers(2)
        kind = rng.choice(["edge", "line", "surround", "sum"][: 4 if channel else 3])
        parts = np.full(2, 3 if kind == "surround" else 1)
        parts[axis] = {"edge": 2, "line": 3}.get(kind, parts[axis])
        part = np.exp(rng.uniform(0, np.log(PATCH // parts + 1))).astype(int)
        low = rng.integers(0, PATCH - part * parts + 1)
        inner = low + part * (parts > 1)
        rectangles[index] = [channel, *low, *(low + part * parts)], [channel, *inner, *(inner + part)]
        gains[index, :2] = (1, 0) if kind == "sum" else (1, -parts.prod())
    return rectangles, gains


def _stacked(patches: Picture) -> tuple[Picture, Ints, Ints]:
    return patches.reshape(-1, CELL), np.ones(len(patches), int), 1 + CELL * np.arange(len(patches))


@njit(nogil=True)
def _values(table: Ints, origins: Ints, contrasts: Floats, corners: Ints, gains: Floats, out: Floats) -> None:
    for block in range(0, len(origins), 32):  # a few patches' tables stay in the cache while all features read them
        for index in range(len(corners)):
            for patch in range(block, min(block + 32, len(origins))):
                value = haar(table, origins[patch], corners, gains, index, contrasts[patch])
                out[index, patch] = min(max(value, 0), BINS - 1) if out.itemsize == 1 else value


def feature_values(rectangles: Ints, gains: Floats, patches: Picture, dtype: type) -> Floats:
    """(features, patches): raw as float32, or the bins as uint8."""
    gray, xs, ys = _stacked(patches)
    table, contrasts = tables(gray)
    out: Floats = np.empty((len(rectangles), len(patches)), dtype)
    origins = ((ys * table.shape[1] + xs) * CHANNELS).astype(np.uint32)
    _values(table.ravel(), origins, contrasts[ys, xs], offsets(rectangles, table), gains, out)
    return out


@njit(nogil=True)
def _histograms(bins: Ints, features: Ints, weights: Floats, boundary: int) -> Floats:
    """For each feature, the weight in each bin of the patches before the boundary, and of those after it."""
    sums = np.zeros((len(features), 2, 2, BINS), np.float32)  # two of each, so that successive sums don't wait
    for row, feature in enumerate(features):
        for side, (start, stop) in enumerate(((0, boundary), (boundary, len(weights)))):
            values, amounts = bins[feature, start:stop], weights[start:stop]
            even, odd = sums[row, side, 0], sums[row, side, 1]
            for pair in range(len(values) // 2):
                even[values[2 * pair]] += amounts[2 * pair]
                odd[values[2 * pair + 1]] += amounts[2 * pair + 1]
    return sums[:, :, 0] + sums[:, :, 1]


def survivors(cascade: Cascade, patches: Picture) -> tuple[Picture, Floats]:
    passed, scores = passing(cascade, *_stacked(patches))
    return patches[passed], scores


def with_stage(cascade: Cascade, windows: Picture, others: Picture, learners: int, rng: np.random.Generator) -> Cascade:
    patches = np.concatenate([windows, others])
    scores = survivors(replace(cascade, floors=np.full_like(cascade.floors, -np.inf)), patches)[1]
    signs = np.repeat(np.float32([1, -1]), [len(windows), len(others)])
    rectangles, gains = random_features(rng, FEATURES)
    sample = feature_values(rectangles, gains, patches[rng.choice(len(patches), 1500)], np.float32)
    low, high = np.quantile(sample, [0.015, 0.985], axis=1)
    gains[:, 2] = -low
    gains *= (BINS / np.maximum(high - low, 1e-6))[:, None]
    bins = feature_values(rectangles, gains, patches, np.uint8)

    chosen, votes = [], []
    for _ in range(learners):
        weights = np.exp(np.minimum(-signs * scores, 4))  # capped, since some labels are wrong or missing
        for side in np.split(weights, [len(windows)]):
            side /= side.sum()
        tried = rng.permutation(FEATURES)[: FEATURES if learners < 10 else TRIED]
        yes, no = _histograms(bins, tried, weights, len(windows)).transpose(1, 0, 2)
        steps = (yes - no) / (yes + no + 0.01)
        best = ((yes - no) * steps).sum(1).argmax()
        chosen.append(tried[best])
        votes.append(steps[best] * (1 if learners < 10 else LEARNING_RATE))
        scores += votes[-1][bins[chosen[-1]]]
    floors = np.full(learners, -np.inf, np.float32)
    floors[-1] = np.quantile(scores[: len(windows)], MISSED) - 1e-4
    return Cascade(
        np.concatenate([cascade.rectangles, rectangles[chosen]]),
        np.concatenate([cascade.gains, gains[chosen]]),
        np.concatenate([cascade.votes, np.float32(votes)]),
        np.concatenate([cascade.floors, floors]),
    )


def train(labelled: list[View], stages: tuple[int, ...] = STAGES, negatives: int = NEGATIVES) -> Cascade:
    rng = np.random.default_rng(0)
    cascade = Cascade(*random_features(rng, 0), np.zeros((0, BINS), np.float32), np.zeros(0, np.float32))
    windows = np.array([patch for view in labelled for patch in positives(view, rng)])
    others = np.zeros((0, CELL, CELL), np.uint8)
    queue = cycle(rng.permutation(len(labelled)))
    for number, learners in enumerate(stages, 1):
        mined: list[Picture] = []
        for _ in range(min(MOST_VIEWS, 15 * number)):
            if len(others) + len(mined) < negatives:
                mined += false_alarms(cascade, labelled[next(queue)], rng)
        others = np.concatenate([others, np.array(mined, np.uint8).reshape(-1, CELL, CELL)])
        if len(others) < 100:  # nothing left to learn from
            break
        cascade = with_stage(cascade, windows, others, learners, rng)
        before = len(others)
        windows, others = survivors(cascade, windows)[0], survivors(cascade, others)[0]
        print(
            f"stage {number}: {len(windows)} windows and {len(others)} of {before} others pass, "
            f"{time.process_time():.0f} s",
            flush=True,
        )
    return cascade


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds the labelled sets")
    parser.add_argument("--output", type=Path, default=CASCADE_FILE)
    options = parser.parse_args()
    sets = [
        (photo, name != "cmp-train")
        for name in ("cmp-train", "street-train")
        for photo in read_set(options.data / name)
    ]
    train([view for pair in sets for view in views(*pair) if len(view.windows)]).save(options.output)
