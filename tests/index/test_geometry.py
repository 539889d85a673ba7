import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from shapely import box

from index.figures import count_floors
from index.geometry import bounds, corners, inscribe, iou, project

quick = settings(derandomize=True, deadline=None, max_examples=50)
boxes = st.tuples(*[st.floats(0, 300)] * 2, *[st.floats(20, 60)] * 2).map(
    lambda b: np.array([[b[0], b[1], b[0] + b[2], b[1] + b[3]]])
)


@quick
@given(boxes, boxes)
def test_iou_agrees_with_shapely(first, second):
    a, b = box(*first[0]), box(*second[0])
    assert iou(first, second)[0, 0] == pytest.approx(a.intersection(b).area / a.union(b).area, abs=1e-9)


@quick
@given(boxes, st.floats(-0.15, 0.15), st.floats(-4e-4, 4e-4))
def test_a_rectangle_is_recovered_from_the_bounds_of_its_picture(rectangle, shear, tilt):
    camera = np.array([[1, 0.03, 5], [shear, 1.1, 9], [tilt, 1e-4, 1]])
    assert inscribe(bounds(project(camera, corners(rectangle))), np.linalg.inv(camera)) == pytest.approx(
        rectangle, abs=0.3
    )


def test_a_stair_window_adds_no_floor():
    floors = [(x, y, x + 10, y + 20) for x in (0, 40) for y in (0, 35, 70)]
    assert count_floors(np.array([*floors, (20, 15, 30, 42), (20, 50, 30, 77)], float)) == 3
