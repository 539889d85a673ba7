import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from index.geometry import corners, project
from index.rectify import plane_from_corners

SIZE, FOCAL = (1200, 900), 1400.0


def quad_of(aspect, yaw, pitch):
    """A rectangle of this width over height, through a known camera."""
    rotation = cv2.Rodrigues(np.radians([pitch, 0.0, 0.0]))[0] @ cv2.Rodrigues(np.radians([0.0, yaw, 0.0]))[0]
    camera = np.array([[FOCAL, 0, 600], [0, FOCAL, 450], [0, 0, 1]])
    homography = camera @ np.column_stack([rotation[:, :2], [0.2, -0.1, 5]])
    return project(homography, corners(np.array([-aspect, -1, aspect, 1]) / 2)[0])


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.floats(0.4, 3), st.floats(-55, 55), st.floats(-30, 30), st.integers(0, 3), st.booleans())
def test_corners_in_any_order_around_give_the_true_rectangle(aspect, yaw, pitch, first, backwards):
    quad = quad_of(aspect, yaw, pitch)
    plane = plane_from_corners(np.roll(quad, first, 0)[:: -1 if backwards else 1], SIZE, FOCAL)
    assert plane.size[0] / plane.size[1] == pytest.approx(aspect, rel=0.015)
    assert project(plane.homography, quad) == pytest.approx(corners(np.array([0, 0, *plane.size]))[0], abs=0.01)


def test_the_focal_length_follows_from_two_finite_vanishing_points():
    plane = plane_from_corners(quad_of(2, 40, 25), SIZE, None)
    assert plane.size[0] / plane.size[1] == pytest.approx(2, rel=0.02)


@pytest.mark.parametrize(
    ("quad", "problem"),
    [
        ([[0, 0], [100, 100], [100, 0], [0, 100]], "twist"),
        ([[0, 0], [100, 0], [30, 30], [0, 100]], "dent"),
        ([[0, 0], [50, 0], [100, 0], [0, 100]], "one line"),
        ([[0, 0], [0, 0], [100, 100], [0, 100]], "same place"),
        ([[0, 0], [100, 0], [100, 100]], "four corners"),
        ([[0, 0], [100, 0], [100, np.nan], [0, 100]], "finite"),
    ],
)
def test_corners_that_make_no_rectangle_are_refused(quad, problem):
    with pytest.raises(ValueError, match=problem):
        plane_from_corners(np.array(quad), SIZE, None)
