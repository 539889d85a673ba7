import numpy as np
import pytest

from index.grammar import LAYOUT_SIZE, fit, layout_vector


def windows(xs, floors, size=(1.0, 1.6), pitch=3.0):
    return np.array([[x, y, x + size[0], y + size[1]] for y in pitch * np.arange(floors) for x in xs], float)


def vector(boxes, margins=(1, 1, 1, 1)):
    low, high = boxes[:, :2].min(0) - margins[:2], boxes[:, 2:].max(0) + margins[2:]
    return layout_vector(fit((boxes - np.tile(low, 2)) / np.tile(high - low, 2)), np.divide(*(high - low)))


EVEN = 2.4 * np.arange(6)
FACADE = windows(EVEN, 4)


def test_neither_scale_nor_the_facades_extent_matters():
    assert vector(3 * FACADE, (1, 9, 5, 2)) == pytest.approx(vector(FACADE), abs=0.01)


@pytest.mark.parametrize(
    "other",
    [
        windows(EVEN, 5),
        windows(2.4 * np.arange(8), 4),
        windows([0, 1.4, 5.3, 6.7, 10.6, 12], 4),
        windows([0, 1.5, 3, 4.5, 8.5, 12], 4),
        windows(EVEN, 4, size=(1.8, 1.2)),
    ],
    ids=["a floor more", "two bays more", "in pairs", "lopsided", "lying windows"],
)
def test_another_photo_is_nearer_than_another_layout(other):
    rng = np.random.default_rng(0)
    again = np.delete(FACADE + rng.normal(0, 0.02, FACADE.shape), 9, 0) * [1.03, 1, 1.03, 1]
    own = vector(FACADE)
    assert np.linalg.norm(vector(again, (2, 3, 1, 1)) - own) < np.linalg.norm(vector(other) - own)


@pytest.mark.parametrize("count", [0, 1, 2, 6, 24])
def test_every_model_has_a_finite_vector(count):
    found = layout_vector(fit(FACADE[:count] / 15), 1.3)
    assert found.shape == (LAYOUT_SIZE,) and found.dtype == np.float32 and np.isfinite(found).all()
