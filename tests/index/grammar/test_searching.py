import cv2
import numpy as np
import pytest

from benchmarks.grammar import found_again, noisy_map, recovery
from index.grammar import parse, search
from index.grammar.lookahead import correlation
from index.grammar.productions import peaks

CELL = "window(0.25,0.25,0.5,0.5)"
WIDE = "window(0.1,0.4,0.8,0.45)"


def test_correlation_from_sums_is_that_of_the_painted_tree():
    values = np.random.default_rng(0).random((20, 30))
    painted = np.zeros_like(values)
    painted[3:9, 4:20] = painted[12:18, 1:7] = 1
    from_sums = correlation(painted.sum(), (painted * values).sum(), 600.0, values.sum(), (values**2).sum())
    assert from_sums == pytest.approx(np.corrcoef(values.ravel(), painted.ravel())[0, 1])


@pytest.mark.parametrize(("area", "level", "expected"), [(0, 0, 1), (100, 1, 1), (100, 0, 0), (0, 1, 0), (40, 1, 0)])
def test_correlation_on_a_constant_map(area, level, expected):
    assert correlation(float(area), float(area * level), 100.0, 100.0 * level, 100.0 * level) == expected


def test_peaks_lie_between_valleys():
    profile = np.array([0, 0, 4, 4, 4, 0, 0, 2, 8, 8, 7, 8, 0, 0.3, 0, 5, 5])
    assert peaks(profile, 0.8)[:, :2] == pytest.approx(np.array([[2, 5], [7.75, 12], [15, 17]]))


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        (f"vsplit (hsplit ({CELL}) (1,1,1,1,1) (1.0)) (1,1,1) (1.0)", "(1,1,1,1,1)"),
        (f"roi(0.4,0.1,0.5,0.5) hsplit ({CELL}) (1,1,1,1) (1.0)", "(1,1,1,1)"),
        (f"hsplit (hsplit ({CELL}, vsplit ({WIDE}) (1,1,1) (1.0)) (1,2) (0.3,0.7)) (1,~1) (1.0)", "(1,~1)"),
        (f"vsplit (hsplit ({CELL}) (1,1,1,1) (1.0), hsplit ({WIDE}) (1,1,1) (1.0)) (1,2) (0.4,0.6)", "(1,2)"),
        (f"hsplit (vsplit ({CELL}) (1,1,1,1) (1.0), vsplit ({WIDE}) (1,1) (1.0)) (1,2,1) (0.6,0.4)", "(1,2,1)"),
    ],
)
def test_the_search_finds_each_rule_in_noise(text, rule):
    true = parse(text)
    model = search(noisy_map(np.random.default_rng(0), true.windows()))
    assert found_again(true.windows(), model) == len(true.windows()) == len(model.windows())
    assert model.size <= true.size and rule in str(model)
    assert parse(str(model)) == model


def test_random_derivations_are_recovered():
    assert all(figure.holds for figure in recovery(60, seed=5))


def test_a_pattern_continues_behind_a_tree():
    true = parse(f"vsplit (hsplit ({CELL}) (1,1,1,1,1,1) (1.0)) (1,1,1,1,1) (1.0)").windows()
    assert found_again(true, search(noisy_map(np.random.default_rng(0), np.delete(true, 14, 0)))) == 30


def test_a_tower_of_500_windows():
    model = search(np.kron(np.ones((50, 10)), np.pad(np.ones((14, 12)), 6)))
    assert (model.size, model.floors, model.bays) == (3, 50, 10)


def test_a_low_alpha_prefers_a_short_model():
    true = parse(f"vsplit (hsplit ({CELL}) (1,1,1,1) (1.0), hsplit ({WIDE}) (1,1,1) (1.0)) (1,2) (0.4,0.6)")
    likelihood = noisy_map(np.random.default_rng(0), true.windows())
    assert search(likelihood, alpha=0.2).size == 1 < search(likelihood).size


@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (900, 3), (200, 300), (0, 5)])
def test_constant_maps_of_any_shape(shape):
    assert str(search(np.zeros(shape))) == str(search(np.full(shape, np.nan))) == "wall"
    assert str(search(np.ones(shape))) == ("window(0.0,0.0,1.0,1.0)" if all(shape) else "wall")


def test_faint_noise_is_wall_and_strong_noise_still_gives_a_model():
    rng = np.random.default_rng(0)
    assert str(search(rng.random((200, 300)) * 0.08)) == "wall"
    model = search(cv2.resize(rng.random((30, 40)), (320, 240)))
    assert parse(str(model)) == model


def test_a_threshold_can_be_set():
    likelihood = np.kron([[0.9, 0.3]], np.pad(np.ones((40, 40)), 20))
    assert [len(search(likelihood, threshold=level).windows()) for level in (0.5, 0.95)] == [1, 0]
    assert len(search(likelihood, threshold=0.2).windows()) == 2
