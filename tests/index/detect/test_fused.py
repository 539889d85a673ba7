import cv2
import numpy as np
import pytest

from index.detect.fused.network import box_means
from index.figures import with_figures
from index.findings import quads_of
from index.geometry import areas, bounds, iou, pair_up
from index.methods import find_windows
from index.photos.pixels import Pixels
from index.recipe import Recipe
from muntin import demo


def look(picture):
    return with_figures(find_windows(Pixels(np.ascontiguousarray(picture), picture.shape[1::-1]), Recipe()))


def boxes_of(findings, state="window"):
    return bounds(quads_of([opening for opening in findings.openings if opening.state == state]))


def f1(truth, found):
    return 2 * len(pair_up(iou(truth, found), 0.5)) / (len(truth) + len(found))


def plant(picture, centre, rng):
    for _ in range(3000):
        place, leaf = centre + rng.uniform(-1, 1, 2) * (60, 75), np.array([60, 105, 45]) * rng.uniform(0.4, 1.5)
        cv2.circle(picture, place.astype(int).tolist(), 4, leaf.tolist(), -1)


@pytest.mark.parametrize(
    "change",
    [
        lambda p: p,
        lambda p: (p * 0.25).astype(np.uint8),
        lambda p: (60 + 0.6 * p.mean(2, keepdims=True)).astype(np.uint8).repeat(3, 2),
    ],
    ids=["day", "night", "faded print"],
)
def test_planted_windows_are_found(house, change):
    assert f1(bounds(house.quads), boxes_of(look(change(house.picture)))) > 0.95


def test_figures_of_a_whole_house(house):
    (wall,) = look(house.picture).walls
    true_wall = (4 * demo.BAY + 60) * (3 * demo.FLOOR + 70) / demo.FINE**2
    assert (wall.figures.floors, wall.figures.floors_at_least, wall.figures.bays) == (3, False, 4)
    assert wall.figures.window_to_wall == pytest.approx(areas(bounds(house.quads)).sum() / true_wall, abs=0.04)


def test_a_view_of_the_lowest_floors_gives_no_ratio(house):
    (wall,) = look(house.picture[int(house.quads[4, :, 1].mean()) :]).walls
    assert wall.figures.floors_at_least
    assert wall.figures.window_to_wall is None


def test_a_turned_house_gets_slanted_windows():
    drawn = demo.draw_facade(np.random.default_rng(2), demo.STYLES[0], 4, 5, turn=1)
    found = look(drawn.picture)
    quads = quads_of([opening for opening in found.openings if opening.state == "window"])
    pairs = pair_up(iou(bounds(drawn.quads), bounds(quads)), 0.5)
    slope = lambda quad: (quad[1, 1] - quad[0, 1]) / (quad[1, 0] - quad[0, 0])  # noqa: E731
    assert len(pairs) == len(drawn.quads)
    assert max(abs(slope(drawn.quads[true]) - slope(quads[own])) for true, own in pairs.items()) < 0.02


def test_terraced_neighbours_come_apart():
    houses = [demo.draw_facade(np.random.default_rng(n), demo.STYLES[n], 4, bays) for n, bays in ((0, 4), (2, 3))]
    beside = 130 // demo.FINE  # the sky on each side of a drawn house
    walls = look(np.hstack([houses[0].picture[:, :-beside], houses[1].picture[:, beside:]])).walls
    assert [(wall.figures.floors, wall.figures.bays) for wall in walls] == [(4, 4), (4, 3)]


def test_small_windows_under_the_eaves_are_found(house):
    picture, boxes = house.picture.copy(), bounds(house.quads).astype(int)
    x0, y0, x1, y1 = boxes[0]
    small = cv2.resize(picture[y0 - 4 : y1 + 4, x0 - 4 : x1 + 4], (26, 24), interpolation=cv2.INTER_AREA)
    planted = np.array([(x - 11, 127, x + 11, 149) for x in boxes[:4, ::2].sum(1) // 2])
    for left, top, *_ in planted:
        picture[top - 1 : top + 23, left - 2 : left + 24] = small
    assert f1(np.vstack([boxes, planted]), boxes_of(look(picture))) == 1


def test_one_window_that_fills_the_frame(house):
    x0, y0, x1, y1 = bounds(house.quads)[5].astype(int)
    close = cv2.resize(house.picture[y0 - 12 : y1 + 12, x0 - 12 : x1 + 12], None, fx=10, fy=10)
    assert f1(np.array([[120, 120, close.shape[1] - 120, close.shape[0] - 120.0]]), boxes_of(look(close))) == 1


@pytest.mark.parametrize(("down", "across"), [(25, 20), (3, 120)], ids=["tower", "panorama"])
def test_hundreds_of_windows(house, down, across):
    x0, y0, x1, y1 = bounds(house.quads)[5].astype(int)
    cell = house.picture[y0 - 40 : y1 + 26, x0 - 34 : x1 + 34]
    height, width = cell.shape[:2]
    truth = np.array(
        [np.add((34, 40, width - 34, height - 26), [x * width, y * height] * 2) for y, x in np.ndindex(down, across)]
    )
    assert f1(truth, boxes_of(look(np.tile(cell, (down, across, 1))))) > 0.97


@pytest.mark.parametrize("cells", [(1, 1), (6, 8), (300, 400)])
def test_no_building_gives_no_windows(cells):
    found = look(cv2.resize(np.random.default_rng(0).integers(0, 256, (*cells, 3), np.uint8), (800, 600)))
    assert not len(boxes_of(found))
    assert not found.walls


def chessboard(rng):
    return np.kron(np.indices((8, 8)).sum(0) % 2 * 255.0, np.ones((50, 50)))


def bricks(rng):
    wall = np.full((600, 800), 200.0)
    for row, column in np.ndindex(20, 10):
        left = 90 * column - 45 * (row % 2)
        wall[30 * row : 30 * row + 25, max(left, 0) : left + 85] = rng.uniform(70, 120)
    return wall + rng.normal(0, 6, wall.shape)


def charts(rng):
    page = np.full((600, 900), 255.0)
    for corner in np.argwhere(np.ones((3, 2))) * (290, 280) + 40:
        curve = np.c_[np.linspace(10, 230, 12), np.sort(rng.uniform(10, 200, 12))]
        cv2.rectangle(page, corner.tolist(), np.add(corner, (240, 210)).tolist(), 0)
        cv2.polylines(page, [(corner + curve).astype(np.int32)], False, 90, 2)
    return page


KNOWN_FAULT = pytest.mark.xfail(reason="a grid of framed charts still passes for a drawn façade", strict=True)


@pytest.mark.parametrize("draw", [chessboard, bricks, pytest.param(charts, marks=KNOWN_FAULT)])
def test_other_rectangles_are_no_windows(draw):
    grey = draw(np.random.default_rng(0)).clip(0, 255).astype(np.uint8)
    assert not len(boxes_of(look(np.dstack([grey] * 3))))


def test_specks_are_no_windows():
    drawn = demo.draw_facade(np.random.default_rng(3), demo.STYLES[0], 5, 6)
    shrink = 4 / np.sqrt(areas(bounds(drawn.quads))).max()
    speck = cv2.resize(drawn.picture, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    assert not len(boxes_of(look(speck)))


def test_a_window_behind_a_tree_is_hidden():
    drawn, rng = demo.draw_facade(np.random.default_rng(3), demo.STYLES[0], 5, 6), np.random.default_rng(0)
    picture, behind = drawn.picture.copy(), bounds(drawn.quads)[[14]]
    plant(picture, behind.reshape(2, 2).mean(0), rng)
    found = look(picture)
    assert f1(behind, boxes_of(found, "hidden")) == 1
    assert found.walls[0].figures.window_count == look(drawn.picture).walls[0].figures.window_count


def test_a_tree_before_a_blank_wall_hides_nothing():
    drawn, rng = demo.draw_facade(np.random.default_rng(3), demo.STYLES[0], 4, 4), np.random.default_rng(0)
    between = int(bounds(drawn.quads)[1, 2]) + 35
    blank = drawn.picture[:, between - 4 : between + 4]
    picture = np.hstack([drawn.picture[:, :between], *[blank] * 40, drawn.picture[:, between:]])
    plant(picture, np.array([between + 160, len(picture) / 2]), rng)
    assert not len(boxes_of(look(picture), "hidden"))


def test_box_means_agree_with_slicing():
    rng = np.random.default_rng(0)
    layer, starts = rng.random((30, 40), np.float32), rng.integers(0, 20, (25, 2))
    boxes = np.c_[starts, starts + rng.integers(1, 10, (25, 2))]
    assert box_means(layer)(boxes + 0.2) == pytest.approx([layer[y0:y1, x0:x1].mean() for x0, y0, x1, y1 in boxes])


@pytest.mark.parametrize("side", ["left", "right"])
def test_a_slanted_wall_that_runs_out_of_the_frame_gives_no_ratio(side):
    drawn = demo.draw_facade(np.random.default_rng(2), demo.STYLES[0], 4, 7, turn=1)
    boxes = bounds(drawn.quads)
    pier = int(boxes[1, 2] + boxes[2, 0]) // 2 if side == "left" else int(boxes[4, 2] + boxes[5, 0]) // 2
    (whole,), (part,) = (
        look(picture).walls
        for picture in (drawn.picture, drawn.picture[:, pier:] if side == "left" else drawn.picture[:, :pier])
    )
    assert (whole.cut, part.cut, part.figures.window_to_wall) == ((), (side,), None)
