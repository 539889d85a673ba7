"""A wall's plane, and its true proportions from two vanishing points (Liebowitz and Zisserman, 1998)."""

from dataclasses import dataclass

import cv2
import numpy as np

from index.geometry import bounds, corners, project, scaling, translation
from retrieval.arrays import Bools, Floats, Picture
from retrieval.crops import warp

USUAL_FOCAL = 0.9  # in long sides of the photo: a 32 mm lens, between a phone's and a zoom's middle
FOCAL_SPREAD = 0.4  # standard deviation of its logarithm: two of them reach from 15 to 72 mm
SQUARENESS = np.radians(0.7)  # how far from a right angle a wall's two measured directions usually are
LARGEST_AREA = 2.0  # of a view, in photos
LONGEST_SIDE = 2.0  # of a view, in long sides of the photo


@dataclass(frozen=True, eq=False)
class Plane:
    homography: Floats  # (3, 3), from the photo's pixels to the view's
    size: tuple[int, int]  # of the view: width, height
    outline: Floats  # (k, 2), clockwise: the convex part of the photo that belongs to this plane
    rectified: bool  # False when the view is the photo as it is

    def mask(self) -> Bools:
        """The pixels of the view that lie inside the outline."""
        if not self.rectified:
            return np.ones(self.size[::-1], bool)
        sixteenths = np.round((project(self.homography, self.outline) - 0.5) * 16).astype(np.int32)
        return cv2.fillConvexPoly(np.zeros(self.size[::-1], np.uint8), sixteenths, 1, shift=4).astype(bool)


def flat_plane(size: tuple[int, int]) -> Plane:
    """The plane that leaves a photo of this width and height as it is."""
    return Plane(np.eye(3), (int(size[0]), int(size[1])), corners(np.array([0, 0, *size]))[0], False)


def view(rgb: Picture, plane: Plane) -> Picture:
    """The wall seen head-on. Beyond the photo, its border is repeated."""
    return warp(rgb, plane.homography, plane.size) if plane.rectified else rgb


def centring(size: tuple[int, int]) -> Floats:
    """From pixels to camera coordinates: the origin at the photo's centre, its long side as the unit."""
    return scaling(1 / max(size)) @ translation(-size[0] / 2, -size[1] / 2)


def rays(points: Floats, focal: float | Floats) -> Floats:
    """Unit directions in space of homogeneous points in camera coordinates."""
    directions = np.stack(np.broadcast_arrays(points[..., 0], points[..., 1], points[..., 2] * focal), -1)
    return directions / np.maximum(np.linalg.norm(directions, axis=-1, keepdims=True), 1e-12)


def likeliest_focal(across: Floats, down: Floats) -> float:
    """The focal length that puts two vanishing points at a right angle; near the usual one where they say little."""
    deviations = np.linspace(-2.5, 3.5, 601)
    focals = USUAL_FOCAL * np.exp(FOCAL_SPREAD * deviations)
    skew = np.vecdot(rays(across, focals), rays(down, focals)) / SQUARENESS
    # Heavy tails, since a cropped photo has no right angle about its centre at any focal length.
    return float(focals[np.argmin(deviations**2 + 5 * np.log1p(skew**2 / 4))])


def metric_homography(across: Floats, down: Floats, inside: Floats, focal: float | None) -> Floats:
    """From camera coordinates to the wall, with x to the right, y down and one unit for both.

    Both vanishing points go to infinity exactly, so the focal length decides only the proportions. The point
    `inside`, which lies on the wall, becomes the origin and has a positive third coordinate.
    """
    focal = focal or likeliest_focal(across, down)
    axes = [rays(point, focal) * [focal, focal, 1] for point in (across, down)]
    for index, axis in enumerate(axes):
        axis *= np.copysign(1, (axis[:2] - inside * axis[2])[index])
    return np.linalg.inv(np.column_stack([*axes, [*inside, 1]]))


def framed(homography: Floats, outline: Floats, inside: Floats, photo_size: tuple[int, int]) -> Plane:
    """The plane whose view just holds the outline, as sharp at `inside` as the photo unless that grows too large."""
    homography = homography / (homography[2] @ [*inside, 1])
    box = bounds(project(homography, outline))
    extent = box[2:] - box[:2]
    scale = min(
        abs(np.linalg.det(homography)) ** -0.5,
        np.sqrt(LARGEST_AREA * np.prod(photo_size, dtype=float) / extent.prod()),
        LONGEST_SIDE * max(photo_size) / extent.max(),
    )
    width, height = np.maximum(np.round(extent * scale), 1)
    placed = scaling(width / extent[0], height / extent[1]) @ translation(-box[0], -box[1]) @ homography
    return Plane(placed, (int(width), int(height)), outline, True)


def plane_from_corners(quad: Floats, photo_size: tuple[int, int], focal: float | None = None) -> Plane:
    """The plane of a rectangle on the wall, from its four corners in order around it. The view is that rectangle."""
    quad = _clockwise_from_top_left(np.asarray(quad, float))
    centre = centring(photo_size)
    points = np.column_stack([project(centre, quad), np.ones(4)])
    top, right, bottom, left = np.cross(points, np.roll(points, -1, 0))
    metric = metric_homography(
        np.cross(top, bottom), np.cross(left, right), points[:, :2].mean(0), focal / max(photo_size) if focal else None
    )
    width, height = np.ptp(project(metric @ centre, quad), axis=0)
    # Through the corners themselves, so that their order and not the photo's axes says which way is up.
    upright = corners(np.array([0, 0, width / height, 1]))[0]
    homography = cv2.getPerspectiveTransform(quad.astype(np.float32), upright.astype(np.float32))
    return framed(np.asarray(homography, float), quad, quad.mean(0), photo_size)


def _clockwise_from_top_left(quad: Floats) -> Floats:
    if quad.shape != (4, 2) or not np.isfinite(quad).all():
        raise ValueError("a façade needs four corners, each a finite x and y")
    sides = np.roll(quad, -1, 0) - quad
    lengths = np.linalg.norm(sides, axis=1)
    if lengths.min() < 2:
        raise ValueError("two of the corners are at the same place")
    headings = sides / lengths[:, None]
    turns = np.linalg.det(np.stack([headings, np.roll(headings, -1, 0)], 1))
    if np.abs(turns).min() < np.sin(np.radians(3)):
        raise ValueError("three of the corners lie on one line")
    if turns.min() < 0 < turns.max():
        raise ValueError("the corners must go around the façade in order, without a twist or a dent")
    if turns[0] < 0:
        return _clockwise_from_top_left(quad[::-1])
    rightward = headings[:, 0] - np.roll(headings, 2, 0)[:, 0] + np.roll(headings, -1, 0)[:, 1]
    return np.roll(quad, -np.argmax(rightward - np.roll(headings, 1, 0)[:, 1]), 0)
