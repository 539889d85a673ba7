import numpy as np
import pytest
from scipy.ndimage import correlate1d

from index.detect import haugeard, lee
from index.detect.shen_castan import gradient
from index.geometry import iou


def facade(stagger=0, zoom=1):
    boxes = [(x + stagger * (floor % 2), 50 + 150 * floor) for floor in range(4) for x in range(40, 400, 110)]
    boxes = np.array([(x, y, x + 44, y + 76) for x, y in boxes])
    picture = np.random.default_rng(0).normal(190, 2, (640, 520, 3))
    for x0, y0, x1, y1 in boxes:
        picture[y0:y1, x0:x1] -= 130
    return np.uint8(picture).repeat(zoom, 0).repeat(zoom, 1), boxes * float(zoom)


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("beta", [0.1, 0.6])
def test_the_recursive_filter_equals_its_convolution(axis, beta):
    picture, x = np.random.default_rng(0).uniform(0, 255, (30, 40)), np.arange(-200, 201)
    fall = np.exp(-beta * np.abs(x))
    smooth = correlate1d(picture, fall / fall.sum(), 1 - axis, mode="nearest")
    expected = correlate1d(smooth, np.sign(x) * fall / (np.abs(x) * fall).sum(), axis, mode="nearest")
    np.testing.assert_allclose(gradient(picture, beta, axis), expected, atol=1e-3)


@pytest.mark.parametrize("method", [haugeard, lee])
@pytest.mark.parametrize("zoom", [1, 3])
def test_a_grid_of_windows_is_found_in_the_pictures_pixels(method, zoom):
    picture, planted = facade(zoom=zoom)
    found = method.candidates(picture)
    assert len(found) == len(planted)
    assert iou(planted, found).max(1).min() > 0.85


def test_only_haugeard_follows_windows_that_are_not_above_each_other():
    picture, planted = facade(stagger=55)
    right = {method: iou(method.candidates(picture), planted).max(1) > 0.7 for method in (haugeard, lee)}
    assert right[haugeard].tolist() == [True] * len(planted)
    assert right[lee].mean() <= 0.5


def test_the_scale_score_is_the_papers():
    assert haugeard.scale_score([2, 4, 6], peaks_before=2) == pytest.approx(2 / 3 * 12 / 3)
    assert haugeard.scale_score([2, 4, 6], peaks_before=5) == pytest.approx(12 / 5)
    assert haugeard.scale_score([], peaks_before=0) == 0


@pytest.mark.parametrize("method", [haugeard, lee])
@pytest.mark.parametrize("shape", [(1, 1), (2, 3000), (700, 3), (64, 64)])
def test_a_blank_picture_has_no_candidates(method, shape):
    assert method.candidates(np.full((*shape, 3), 77, np.uint8)).shape == (0, 4)
