"""Rectification of cmp-dev photos as known cameras would see them, up to 45° of yaw and 25° of pitch."""

import time
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from benchmarks.figure import Figure, at_least, at_most
from index.geometry import bounds, corners, project, translation
from index.rectify import find_planes
from retrieval.arrays import Floats, Picture
from training.sets import read_set

FRAME = (1024, 768)
VIEWS = 3  # of each photo


@dataclass(frozen=True)
class Shot:
    picture: Picture
    homography: Floats  # from the frontal photo
    focal: float  # pixels


def shoot(frontal: Picture, yaw: float, pitch: float, roll: float, focal: float) -> Shot:
    """A camera with these angles, in degrees, aims at the wall's middle from just far enough to see all of it."""
    height, width = frontal.shape[:2]
    frame = FRAME if width >= height else FRAME[::-1]
    turns = [cv2.Rodrigues(vector)[0] for vector in np.diag(np.radians([-pitch, yaw, roll]))]
    rotation = turns[2] @ turns[0] @ turns[1]
    camera = np.array([[focal, 0, frame[0] / 2], [0, focal, frame[1] / 2], [0, 0, 1]])
    for distance in max(width, height) * 1.03 ** np.arange(-10, 90):
        pose = np.column_stack([rotation[:, :2], [0, 0, distance]])
        homography = camera @ pose @ translation(-width / 2, -height / 2)
        seen = bounds(project(homography, corners(np.array([0, 0, width, height]))[0]))
        if (seen[:2] >= 0).all() and (seen[2:] <= frame).all():
            break
    # Twice as large and averaged, as a sensor would. The border fades out, or it would give the answer away.
    fade = [np.minimum(np.minimum(np.arange(side), np.arange(side)[::-1]) / 20, 1) for side in (height, width)]
    faded = (128 + (frontal - 128.0) * np.outer(*fade)[..., None]).astype(np.uint8)
    large = translation(-0.5, -0.5) @ np.diag([2, 2, 1]) @ homography @ translation(0.5, 0.5)
    picture = cv2.warpPerspective(faded, large, (2 * frame[0], 2 * frame[1]), borderValue=(128, 128, 128))
    return Shot(cv2.resize(picture, frame, interpolation=cv2.INTER_AREA), homography, focal)


def random_shot(frontal: Picture, rng: np.random.Generator) -> Shot:
    """Through a lens of 26 to 50 mm."""
    return shoot(frontal, *rng.uniform([-45, -25, -3, 0.72 * FRAME[0]], [45, 25, 3, 1.4 * FRAME[0]]))


def errors(homography: Floats, size: tuple[int, int]) -> tuple[float, float]:
    """Of a map that should only scale and shift a wall: in degrees of direction, and in percent of proportions.

    The direction's is the mean over the four sides of the wall's central part, which spans 80% of it each way.
    """
    inner = corners(np.array([0.1, 0.1, 0.9, 0.9]) * np.tile(size, 2))[0]
    mapped = project(homography, inner)
    top, right, bottom, left = sides = (np.roll(mapped, -1, 0) - mapped) @ [1, 1j]
    aspect = (abs(top) + abs(bottom)) / (abs(left) + abs(right))
    direction = np.abs(np.angle(sides / [1, 1j, -1, -1j], deg=True)).mean()
    return float(direction), float(100 * abs(aspect * size[1] / size[0] - 1))


def measure(data: Path) -> list[Figure]:
    rng = np.random.default_rng(0)
    found: dict[str, list[tuple[float, float]]] = {"focal length known": [], "focal length unknown": []}
    left_alone, seconds = [], []
    for photo in read_set(data / "cmp-dev"):
        frontal = photo.picture()
        left_alone.append(not find_planes(frontal, None)[0].rectified)
        for shot in (random_shot(frontal, rng) for _ in range(VIEWS)):
            for results, focal in zip(found.values(), (shot.focal, None), strict=True):
                start = time.process_time()
                plane = find_planes(shot.picture, focal)[0]
                seconds.append(time.process_time() - start)
                results.append(errors(plane.homography @ shot.homography, photo.size))
    figures = []
    for case, results in found.items():
        direction, proportions = np.transpose(results)
        figures += [
            at_most(f"rectification, {case}: median error in direction, °", np.median(direction), 0.5),
            at_most(f"rectification, {case}: median error in proportions, %", np.median(proportions), 3),
            at_least(f"rectification, {case}: photos under 2°, %", 100 * np.mean(direction < 2), 95),
        ]
    return [
        *figures,
        at_least("rectification: frontal photos left as they are, %", 100 * np.mean(left_alone), 90),
        at_most("rectification: ms a photo", 1000 * np.mean(seconds), 60),
    ]
