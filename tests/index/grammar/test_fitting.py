import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.grammar import random_model
from index.geometry import iou
from index.grammar import fit, parse


def grid(bays, floors, jitter=0.0):
    cells = np.array([[x, y, x, y] for y in range(floors) for x in range(bays)]) + np.array([0.25, 0.2, 0.75, 0.8])
    return (cells + np.random.default_rng(0).uniform(-jitter, jitter, cells.shape)) / [bays, floors, bays, floors]


def share_kept(boxes):
    model = fit(boxes)
    assert parse(str(model)) == model
    assert len(model.windows()) <= len(boxes)
    return (iou(boxes, model.windows()).max(1) >= 0.5).mean()


@pytest.mark.parametrize(("bays", "floors"), [(5, 4), (2, 2), (12, 42)])
def test_a_grid_takes_three_nodes(bays, floors):
    model = fit(boxes := grid(bays, floors, jitter=0.02))
    assert (model.size, model.bays, model.floors) == (3, bays, floors)
    assert share_kept(boxes) == 1


def test_no_window_is_wall():
    assert str(fit(np.zeros((0, 4)))) == str(fit(np.array([[0.5, 0.5, 0.5, 0.7], [2, 2, 3, 3]]))) == "wall"


def test_a_gap_in_the_grid_stays_a_gap():
    model = fit(boxes := np.delete(grid(7, 5), 16, 0))
    assert len(model.windows()) == 34 and share_kept(boxes) == 1 and model.size <= 12


def test_a_symmetric_row_is_one_half_and_its_mirror():
    left = np.array([[0.05, 0.2, 0.1, 0.8], [0.15, 0.3, 0.3, 0.8], [0.36, 0.1, 0.45, 0.6]])
    model = fit(np.vstack([left, left[:, [2, 1, 0, 3]] * [-1, 1, -1, 1] + [1, 0, 1, 0]]))
    assert str(model).endswith("(1,~1) (1.0)") and model.symmetry == pytest.approx(1, abs=0.01)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0, 10**6))
def test_every_window_of_a_derivation_gets_a_terminal(seed):
    assert share_kept(random_model(np.random.default_rng(seed), 4).windows()) == 1


def test_an_irregular_tower_keeps_its_windows():
    boxes = grid(16, 45, jitter=0.15)[np.random.default_rng(1).random(720) < 0.7]
    assert share_kept(boxes) == 1


def test_slanted_rows_that_no_gap_separates_keep_their_windows():
    boxes = grid(20, 25) * 0.7
    boxes += 0.3 * boxes[:, [1, 0, 1, 0]]
    assert share_kept(boxes) > 0.97


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.tuples(*[st.floats(-0.2, 1.2)] * 4), max_size=12))
def test_any_boxes_give_a_model_that_reads_back(boxes):
    model = fit(np.sort(np.reshape(boxes, (-1, 2, 2)), 1).reshape(-1, 4))
    assert parse(str(model)) == model and len(model.windows()) <= len(boxes)
