import cv2
import numpy as np
import pytest

from index.detect.vracar.cascade import BINS, FLAT, PATCH, Cascade, passing, scan
from index.detect.vracar.heuristics import merged
from index.geometry import iou
from training.vracar.cascade import random_features, train
from training.vracar.views import View


def plain_score(cascade, gray, x, y):
    """One patch's score from its pixels, or None if a stage rejects it."""
    padded = np.pad(gray.astype(float), 1, mode="reflect")
    channels = gray, np.abs(padded[1:-1, 2:] - padded[1:-1, :-2]), np.abs(padded[2:, 1:-1] - padded[:-2, 1:-1])
    patch = np.array(channels, float)[:, y : y + PATCH, x : x + PATCH]
    score = 0.0
    for pair, gains, votes, floor in zip(cascade.rectangles, cascade.gains, cascade.votes, cascade.floors, strict=True):
        sums = [patch[channel, y0:y1, x0:x1].sum() for channel, x0, y0, x1, y1 in pair]
        score += votes[int(np.clip(gains[:2] @ sums / (patch[0].std() + FLAT) + gains[2], 0, BINS - 1))]
        if score < floor:
            return None
    return score


def test_scores_from_tables_are_those_from_pixels():
    rng = np.random.default_rng(0)
    rectangles, gains = random_features(rng, 12)
    floors = np.float32([-np.inf, -np.inf, -0.5] * 4)
    cascade = Cascade(
        rectangles,
        gains * np.float32(0.1) + np.float32([0, 0, 8]),
        rng.normal(size=(12, BINS)).astype(np.float32),
        floors,
    )
    gray = rng.integers(0, 256, (50, 60), dtype=np.uint8)
    ys, xs = np.mgrid[:27:3, :37:3].reshape(2, -1)
    expected = [plain_score(cascade, gray, x, y) for x, y in zip(xs, ys, strict=True)]
    passed, scores = passing(cascade, gray, xs, ys)
    assert 0 < len(passed) < len(xs)
    assert passed.tolist() == [index for index, score in enumerate(expected) if score is not None]
    assert scores == pytest.approx([score for score in expected if score is not None], abs=1e-4)


def test_training_learns_planted_windows(tmp_path):
    def planted(seed):
        rng = np.random.default_rng(seed)
        gray = cv2.GaussianBlur(rng.integers(100, 256, (130, 170), dtype=np.uint8), (0, 0), 1)
        lows = np.array([[x, y] for x in (15, 70, 125) for y in (15, 75)])
        boxes = np.hstack([lows, lows + rng.integers(16, 34, lows.shape)])
        for x0, y0, x1, y1 in boxes:
            gray[y0:y1, x0:x1] //= 3
        return View(gray, np.ones(gray.shape, bool), boxes.astype(float))

    train([planted(seed) for seed in range(20)], stages=(2, 4, 8), negatives=1500).save(tmp_path / "cascade.npz")
    unseen = planted(99)
    levels = list(scan(Cascade.load(tmp_path / "cascade.npz"), unseen.gray))
    boxes, _ = merged(*(np.concatenate([getattr(level, name) for level in levels]) for name in ("boxes", "margins")))
    assert iou(unseen.windows, boxes[:6]).max(1).min() > 0.6
