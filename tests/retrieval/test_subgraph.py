import cv2
import numpy as np
import pytest

from index.geometry import corners, iou
from retrieval.contours import Contours
from retrieval.crops import cut_window
from retrieval.subgraph import find_in

SIZE = (40, 70)
PLANTED = np.array([(x, y, x + 40, y + 70) for y in (40, 170) for x in (2, 110, 290)], float)  # the first at the edge


def facade():
    picture = np.full((300, 400, 3), 190, np.uint8)
    for number, (x0, y0, x1, y1) in enumerate(PLANTED.astype(int)):
        picture[y0:y1, x0:x1] = 40 + 12 * number
        picture[y0:y1, x0 + 18 : x0 + 22] = picture[y0 + 20 : y0 + 24, x0:x1] = 240
        picture[y1 : y1 + 5, max(x0 - 4, 0) : x1 + 4] = 120
    for y in (75, 205):
        cv2.circle(picture, (220, y), 26, (50, 50, 50), -1)
    return np.uint8(picture + np.random.default_rng(0).normal(0, 2, picture.shape))


def example():
    return cut_window(facade(), corners(PLANTED[1])[0])


@pytest.mark.parametrize(("zoom", "hint"), [(1, SIZE), (1, None), (1.6, None)])
def test_the_planted_windows_are_found_and_the_round_ones_are_not(zoom, hint):
    boxes, scores = find_in(cv2.resize(facade(), None, fx=zoom, fy=zoom), example(), hint)
    assert len(boxes) == len(PLANTED)
    assert iou(PLANTED * zoom, boxes).max(1).min() > 0.75
    assert (np.diff(scores) <= 0).all()


@pytest.mark.parametrize("hint", [SIZE, None, (0.5, 0.5)])
@pytest.mark.parametrize("shape", [(1, 1), (3, 500), (200, 200)])
def test_a_blank_picture_holds_nothing(shape, hint):
    boxes, scores = find_in(np.full((*shape, 3), 128, np.uint8), example(), hint)
    assert (boxes.shape, scores.shape) == ((0, 4), (0,))


def test_a_blank_example_is_nowhere():
    assert not len(find_in(facade(), np.zeros((90, 60, 3), np.uint8))[0])


@pytest.mark.parametrize("hint", [(0, 10), (10, np.nan), (10,)])
def test_a_wrong_size_is_refused(hint):
    with pytest.raises(ValueError, match="size_hint"):
        find_in(facade(), example(), hint)


def test_a_subgraph_is_cut_off_at_its_box():
    segments = np.array([[0, 30, 100, 30], [40, 100, 40, 0], [90, 0, 90, 100.0]])
    graph = Contours(segments, np.array([3.0, 2, 9]), np.array([100, 100])).subgraph(
        np.array([20, 20]), np.array([40, 40])
    )
    assert graph.segments.tolist() == [[0, 10, 40, 10], [20, 40, 20, 0]]
    assert graph.edges.tolist() == [[0, 1]]
