import cv2
import numpy as np
import pytest

from index.detect.vracar import HEURISTICS, detect, maps
from index.detect.vracar.candidates import candidate_tree, edges
from index.geometry import areas, iou
from training.vracar.tune import fitted_weights, window_pixels
from training.vracar.views import View

WINDOWS = np.array([[x, y, x + 44, y + 72] for y in range(50, 400, 135) for x in range(45, 600, 115)])


@pytest.fixture(scope="module")
def facade():
    rgb = np.full((480, 600, 3), (205, 190, 165), np.uint8)
    for x0, y0, x1, y1 in WINDOWS.tolist():
        rgb[y0:y1, x0:x1] = (45, 55, 70)
        rgb[y0:y1, x0 + 21 : x0 + 23] = rgb[y0 + 22 : y0 + 24, x0:x1] = 225
        rgb[y1 : y1 + 4, x0 - 4 : x1 + 4] = 235
    grain = np.random.default_rng(0).normal(0, 4, rgb.shape)
    return np.clip(cv2.GaussianBlur(rgb, (0, 0), 0.8) + grain, 0, 255).astype(np.uint8)


def test_children_tile_their_parent_and_every_window_is_a_candidate(facade):
    tree = candidate_tree(*edges(facade[..., 1], np.ones(facade.shape[:2], bool)))
    for parent in np.unique(tree.parents[1:]):
        children = tree.parents == parent
        assert areas(tree.boxes[children]).sum() == areas(tree.boxes[parent])
        assert tree.central[children].sum() == 1 and not tree.central[parent]
    assert iou(WINDOWS, tree.boxes[~tree.central]).max(1).min() > 0.6


def test_every_map_is_brighter_on_windows_than_on_the_wall(facade):
    found = maps(facade)
    assert list(found) == [*HEURISTICS, "likelihood"]
    for name, values in found.items():
        true = window_pixels(WINDOWS * values.shape[1] / 600, np.ones(values.shape, bool))
        assert values.min() >= 0 and values.max() <= 1
        assert values[true].mean() > 2 * values[~true].mean(), name


def test_planted_windows_are_found_in_a_model_of_three_nodes(facade):
    boxes, model = detect(facade)
    assert len(boxes) == len(WINDOWS) and iou(WINDOWS, boxes).max(1).min() > 0.6
    assert (model.size, model.floors, model.bays) == (3, 3, 5)


def test_nothing_is_found_outside_the_mask_or_over_the_threshold(facade):
    mask = np.zeros(facade.shape[:2], bool)
    mask[:, :355] = True
    boxes, _ = detect(facade, mask=mask)
    assert len(boxes) == 9 and boxes[:, 2].max() < 355
    assert len(detect(facade, threshold=1)[0]) == len(detect(facade, mask=mask & False)[0]) == 0


@pytest.mark.parametrize("shape", [(1, 1), (5, 7), (2, 3000), (300, 400)])
def test_a_blank_view_is_wall(shape):
    boxes, model = detect(np.full((*shape, 3), 128, np.uint8))
    assert boxes.shape == (0, 4) and str(model) == "wall"


def test_least_squares_finds_the_weights_that_made_the_truth():
    rng, valid = np.random.default_rng(0), np.ones((480, 600), bool)
    found = dict(zip(HEURISTICS[:3], rng.random((3, *valid.shape)), strict=True))
    found["cascade"] = (window_pixels(WINDOWS, valid) - 0.1 * found["tree"] - 0.3 * found["similarity"]) / 0.6
    weights = fitted_weights([View(valid, valid, WINDOWS)], [found])
    assert list(weights.values()) == pytest.approx([0.1, 0, 0.3, 0.6])
