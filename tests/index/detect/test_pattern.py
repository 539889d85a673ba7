"""The grammar's part in the default method, on boxes alone."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from index.detect.fused.hidden import expected
from index.detect.fused.network import Scored, unnested
from index.detect.fused.regularity import THRESHOLD, regularise
from index.geometry import areas, iou, overlap

NOTHING = np.zeros((0, 4))


def grid(rows, columns):
    return np.array(
        [(40 + 100 * x, 40 + 120 * y, 90 + 100 * x, 120 + 120 * y) for y, x in np.ndindex(rows, columns)], float
    )


def bays(lefts, floors=5):
    return np.array([(x, 40 + 120 * y, x + 50, 120 + 120 * y) for y in range(floors) for x in lefts], float)


def behind(windows, tree, size):
    """The windows that the tree touches, and those that the grammar expects there, with no word from the network."""
    cover = np.zeros((size[1] // 10, size[0] // 10), np.float32)
    cover[tree[1] // 10 : tree[3] // 10, tree[0] // 10 : tree[2] // 10] = 1
    gone = overlap(windows, np.array([tree], float))[:, 0] > 0
    return windows[gone], expected(windows[~gone], Scored(NOTHING, np.zeros(0)), NOTHING, size, cover)


@pytest.mark.parametrize(
    ("windows", "tree", "size"),
    [
        (grid(5, 7), (220, 140, 410, 380), (730, 640)),
        (bays([40, 105, 240, 305, 440, 505, 640, 705]), (220, 140, 380, 380), (795, 640)),
        (bays([40, 120, 270, 390, 540, 620]), (100, 140, 200, 380), (710, 640)),
        (grid(25, 20), (620, 980, 1010, 1460), (2030, 3040)),
        (grid(25, 20), (420, 620, 1610, 2420), (2030, 3040)),
    ],
    ids=["even bays", "pairs", "uneven bays", "tower", "tower behind a wood"],
)
def test_the_pattern_alone_fills_what_a_tree_covers(windows, tree, size):
    gone, found = behind(windows, tree, size)
    assert len(found) == len(gone) > 1
    assert iou(gone, found).max(1).min() > 0.85


def test_a_blank_bay_stays_blank_behind_a_tree():
    _, found = behind(bays([40, 140, 240, 440, 540, 640]), (310, 140, 420, 380), (730, 640))
    assert not len(found)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.tuples(*[st.integers(0, 500)] * 2, *[st.integers(2, 200)] * 2), max_size=12), st.integers(1, 3))
def test_hidden_windows_lie_under_cover_and_clear_of_the_rest(placed, floors):
    row = np.array([(x, y, x + width, y + height) for x, y, width, height in placed], float).reshape(-1, 4)
    windows, tree = np.vstack([row + [0, 210 * floor] * 2 for floor in range(floors)]), (100, 100, 400, 500)
    gone, found = behind(windows, tree, (700, 1200))
    seen = windows[iou(windows, gone).max(1, initial=0) < 1]
    assert (overlap(found, np.array([tree], float))[:, 0] > 0.3 * areas(found)).all()
    assert (iou(found, seen) < 0.15).all()


def test_plain_wall_gets_no_hidden_window():
    cover = np.zeros((56, 64), np.float32)
    cover[50:, :6] = 1
    gap = Scored(grid(4, 6)[[8]], np.array([0.9]))
    assert not len(expected(np.delete(grid(4, 6), 8, 0), gap, np.zeros((0, 4)), (640, 560), cover))


def test_the_network_alone_may_expect_a_window_under_cover():
    guessed = Scored(grid(1, 3), np.array([0.7, 0.1, 0.7]))
    found = expected(np.zeros((0, 4)), guessed, grid(1, 3)[[2]], (400, 200), np.ones((20, 40), np.float32))
    assert found.tolist() == grid(1, 1).tolist()  # the second is too faint, and the third is a door


def test_the_pattern_promotes_and_demotes():
    scores = np.r_[np.full(12, 0.8), THRESHOLD + 0.01]
    scores[5] = THRESHOLD - 0.05
    weighed = regularise(Scored(np.vstack([grid(3, 4), [100, 125, 125, 150]]), scores))
    assert (weighed.scores >= THRESHOLD).tolist() == [True] * 12 + [False]


def test_a_pane_inside_a_window_does_not_count_again():
    weighed = unnested(Scored(np.vstack([grid(1, 2), [42, 42, 60, 80]]), np.array([0.8, 0.6, 0.7])))
    assert (weighed.scores >= THRESHOLD).tolist() == [True, True, False]


def test_the_pattern_aligns():
    rough = grid(4, 5) + np.random.default_rng(0).normal(0, 1, (20, 4))
    assert (
        np.abs(regularise(Scored(rough, np.full(20, 0.8))).boxes - grid(4, 5)).mean()
        < 0.7 * np.abs(rough - grid(4, 5)).mean()
    )


def test_an_irregular_facade_keeps_its_windows():
    rng = np.random.default_rng(0)
    starts = rng.uniform(0, 1000, (15, 2))
    boxes = np.c_[starts, starts + rng.uniform(20, 120, (15, 2))]
    assert (regularise(Scored(boxes, np.full(15, THRESHOLD + 0.01))).scores >= THRESHOLD).all()
