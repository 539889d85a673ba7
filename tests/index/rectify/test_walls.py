"""Walls drawn through known cameras."""

import cv2
import numpy as np
import pytest
from shapely import Point, Polygon

from index.geometry import corners, project, translation
from index.rectify import find_planes, view
from retrieval.crops import warp

SIZE, FOCAL = (960, 720), 850.0
CAMERA = np.array([[FOCAL, 0, SIZE[0] / 2], [0, FOCAL, SIZE[1] / 2], [0, 0, 1]])


def wall(width=900, height=600):
    picture = np.full((height, width, 3), 205, np.uint8)
    for y in range(40, height - 90, 110):
        for x in range(30, width - 70, 100):
            picture[y : y + 70, x : x + 50] = 40
    return picture


def seen(origin, heading, pitch=0.0):
    """From a wall that starts at `origin` in space, turned by `heading` about the vertical, to the photo."""
    across = [np.cos(np.radians(heading)), 0, np.sin(np.radians(heading))]
    tilt = cv2.Rodrigues(np.radians([-pitch, 0.0, 0.0]))[0]
    return CAMERA @ tilt @ np.column_stack([across, [0, 1, 0], origin])


def photo(*walls):
    canvas = np.full((2 * SIZE[1], 2 * SIZE[0], 3), 205, np.uint8)
    for picture, homography in walls:
        doubled = translation(-0.5, -0.5) @ np.diag([2, 2, 1]) @ homography @ translation(0.5, 0.5)
        cv2.warpPerspective(picture, doubled, canvas.shape[1::-1], canvas, borderMode=cv2.BORDER_TRANSPARENT)
    return cv2.resize(canvas, SIZE, interpolation=cv2.INTER_AREA)


def square_in_view(plane, homography, at=(300, 200)):
    """The sides of a square on the wall as complex numbers, turned so that all four should be equal."""
    square = project(plane.homography @ homography, corners(np.array([*at, at[0] + 200, at[1] + 200]))[0])
    return (np.roll(square, -1, 0) - square) @ [1, 1j] / [1, 1j, -1, -1j]


def assert_sound(planes, size=SIZE):
    for index, plane in enumerate(planes):
        outline = Polygon(plane.outline)
        assert outline.area == pytest.approx(outline.convex_hull.area)
        assert (plane.outline >= -1e-6).all() and (plane.outline <= np.add(size, 1e-6)).all()
        assert (plane.outline @ plane.homography[2, :2] + plane.homography[2, 2] > 0.3).all()
        assert np.prod(plane.size) <= 2.02 * np.prod(size)
        inside = project(plane.homography, plane.outline)
        assert (inside >= -1e-3).all() and (inside <= np.add(plane.size, 1e-3)).all()
        assert all(outline.intersection(Polygon(other.outline)).area < 1e-3 for other in planes[:index])


@pytest.mark.parametrize("focal", [FOCAL, None])
@pytest.mark.parametrize(("origin", "heading", "pitch"), [((-400, -550, 900), 35, 15), ((-350, -700, 1400), -40, 22)])
def test_an_oblique_wall_gets_right_angles_and_true_proportions(origin, heading, pitch, focal):
    homography = seen(origin, heading, pitch)
    planes = find_planes(photo((wall(), homography)), focal)
    assert len(planes) == 1 and planes[0].rectified
    sides = square_in_view(planes[0], homography)
    assert np.abs(np.angle(sides, deg=True)).max() < 0.5
    assert abs(sides[0]) / abs(sides[1]) == pytest.approx(1, abs=0.03)
    assert_sound(planes)


def test_the_view_shows_the_wall_where_the_homography_says():
    homography = seen((-400, -550, 900), 35, 15)
    rgb = photo((wall(), homography))
    (plane,) = find_planes(rgb, FOCAL)
    back = warp(view(rgb, plane), np.linalg.inv(plane.homography @ homography), (900, 600))
    assert np.abs(back[100:500, 100:800].astype(int) - wall()[100:500, 100:800]).mean() < 6
    assert plane.mask().mean() == pytest.approx(
        Polygon(project(plane.homography, plane.outline)).area / np.prod(plane.size), abs=0.01
    )


def test_a_corner_building_gives_two_planes_that_meet_at_the_corner():
    corner = np.array([20.0, -450, 1000])
    left, right = seen(corner + 600 * np.array([-np.sqrt(0.5), 0, np.sqrt(0.5)]), -45, 8), seen(corner, 45, 8)
    planes = find_planes(photo((wall(600), left), (wall(), right)), FOCAL)
    assert len(planes) == 2
    assert_sound(planes)
    planes.sort(key=lambda plane: -plane.outline[:, 0].mean())
    for plane, homography, xs in zip(planes, (right, left), ((60, 800), (100, 520)), strict=True):
        assert np.abs(np.angle(square_in_view(plane, homography), deg=True)).max() < 1
        assert all(Polygon(plane.outline).contains(Point(project(homography, np.array([x, 300])))) for x in xs)


def test_a_street_with_its_vanishing_point_in_the_picture_gives_both_sides_at_a_bounded_size():
    left, right = seen((-400, -400, 600), 90), seen((400, -400, 3000), -90)
    planes = find_planes(photo((wall(2400), left), (wall(2400), right)), FOCAL)
    assert len(planes) == 2
    assert_sound(planes)
    for plane in planes:
        homography, at = (left, (200, 200)) if plane.outline[:, 0].mean() < SIZE[0] / 2 else (right, (2000, 200))
        assert np.abs(np.angle(square_in_view(plane, homography, at), deg=True)).max() < 1.5


def test_a_frontal_photo_stays_as_it_is():
    (plane,) = find_planes(rgb := wall(), None)
    assert not plane.rectified and plane.size == (900, 600)
    assert np.array_equal(plane.homography, np.eye(3)) and np.array_equal(view(rgb, plane), rgb)


def twigs():
    rng, picture = np.random.default_rng(0), np.full((600, 800, 3), 220, np.uint8)
    for start in rng.integers(0, [800, 600], (700, 2)):
        cv2.line(picture, start.tolist(), (start + rng.integers(-40, 40, 2)).tolist(), (30, 40, 30), 2, cv2.LINE_AA)
    return picture


@pytest.mark.parametrize(
    "rgb",
    [
        np.zeros((300, 400, 3), np.uint8),
        np.zeros((1, 1, 3), np.uint8),
        np.zeros((3, 5000, 3), np.uint8),
        np.random.default_rng(0).integers(0, 256, (400, 500, 3), dtype=np.uint8),
        twigs(),
    ],
    ids=["blank", "one pixel", "sliver", "noise", "twigs"],
)
def test_a_picture_without_a_wall_stays_as_it_is(rgb):
    (plane,) = find_planes(rgb, None)
    assert not plane.rectified and plane.size == rgb.shape[1::-1]
