"""Vanishing points from line segments. Points are homogeneous, in camera coordinates (see `plane.centring`)."""

from dataclasses import astuple, dataclass

import cv2
import numpy as np

from index.geometry import project, scaling
from index.rectify.plane import centring, rays
from retrieval.arrays import Bools, Floats, Ints, Picture

WORKING_PIXELS = 330_000  # the segment detector's time grows with the area
SHORTEST = 9  # working pixels; shorter segments are mostly foliage
MOST_SEGMENTS = 900
END_NOISE = 0.35  # working pixels by which a segment's end misses its true line
BEND = np.radians(0.4)  # what lenses and builders add to that, whatever the length
HYPOTHESES = 400
STEEPEST = np.radians(40)  # from the photo's vertical, for a segment that may be upright
MOST_ROLL = np.radians(25)
NEAREST_ZENITH = 0.55  # long sides from the centre: a 28 mm lens pitched by 55°
MOST_SKEW = np.radians(9)  # from a right angle between a wall's directions; cropping a photo causes some
PLAUSIBLE_FOCALS = (0.45, 0.65, 0.9, 1.3, 2.0)  # in long sides


@dataclass(frozen=True)
class Segments:
    middles: Floats  # (n, 2)
    lines: Floats  # (n, 3), with unit normals
    lengths: Floats  # (n,)
    noise: Floats  # (n,), the expected error of each one's direction, in radians

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, chosen: Bools | Ints) -> Segments:
        return Segments(self.middles[chosen], self.lines[chosen], self.lengths[chosen], self.noise[chosen])

    def __add__(self, other: Segments) -> Segments:
        return Segments(*map(np.concatenate, zip(astuple(self), astuple(other), strict=True)))

    def distances(self, points: Floats) -> Floats:
        """From each middle to each point, times the point's third coordinate."""
        x, y = (points[..., axis, None] - points[..., 2, None] * self.middles[:, axis] for axis in (0, 1))
        return np.sqrt(x * x + y * y + 1e-18)

    def agreement(self, points: Floats) -> Floats:
        """Tukey's weight: 1 for a segment that aims at the point, down to 0 at three times its noise."""
        misses = points @ self.lines.T / (self.distances(points) * 3 * self.noise)
        return np.maximum(1 - misses * misses, 0) ** 2


def line_segments(rgb: Picture) -> Segments:
    height, width = rgb.shape[:2]
    shrink = min(np.sqrt(WORKING_PIXELS / (width * height)), 0.8)  # some averaging always, against jagged edges
    small = max(round(width * shrink), 1), max(round(height * shrink), 1)
    gray = cv2.resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), small, interpolation=cv2.INTER_AREA)
    gray = cv2.GaussianBlur(gray, (0, 0), 0.6)
    gain = float(np.clip(50 / (gray.std() + 1), 1, 3))  # the detector has a fixed threshold; dusk has little contrast
    gray = cv2.addWeighted(gray, gain, gray, 0, min(128 - gain * float(gray.mean()), 0))
    found = cv2.createLineSegmentDetector(cv2.LSD_REFINE_STD, 1.0).detect(gray)[0] if min(small) > SHORTEST else None
    ends = np.zeros((0, 2, 2)) if found is None else found.reshape(-1, 2, 2).astype(float) + 0.5
    pixels = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
    # A frame would vote for a frontal view.
    on_frame = np.any((ends.max(1) < 3) | (ends.min(1) > np.subtract(small, 3)), axis=1)
    kept = np.flatnonzero((pixels >= SHORTEST) & ~on_frame)
    kept = kept[np.argsort(-pixels[kept], kind="stable")[:MOST_SEGMENTS]]
    ends = project(centring((width, height)) @ scaling(width / small[0], height / small[1]), ends[kept])
    lengths = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
    homogeneous = np.concatenate([ends, np.ones((len(ends), 2, 1))], -1)
    lines = np.cross(homogeneous[:, 0], homogeneous[:, 1]) / lengths[:, None]
    return Segments(ends.mean(1), lines, lengths, np.hypot(BEND, END_NOISE / pixels[kept]))


def vertical_point(segments: Segments) -> Floats | None:
    """Where upright lines meet."""
    steep = segments[np.abs(segments.lines[:, 1]) < np.sin(STEEPEST)]
    points = _crossings(steep)
    x, y, w = np.abs(points.T)
    return _best(steep, points[(x < np.tan(MOST_ROLL) * y) & (y > NEAREST_ZENITH * w)])


def horizontal_point(segments: Segments, vertical: Floats, focal: float | None) -> Floats | None:
    """Where most of these segments meet, among the directions that could be level."""
    points = _crossings(segments)
    focals = np.array([focal] if focal else PLAUSIBLE_FOCALS)
    skew = np.abs(np.vecdot(rays(points[:, None], focals), rays(vertical, focals))).min(1)
    return _best(segments, points[skew < np.sin(MOST_SKEW)])


def refined(segments: Segments, point: Floats) -> Floats:
    """Reweighted least squares on the angles by which the segments miss the point."""
    for _ in range(8):
        weights = segments.agreement(point) * segments.lengths / (segments.noise * segments.distances(point)) ** 2
        if np.count_nonzero(weights) < 3:
            break
        point = np.linalg.eigh((segments.lines.T * weights) @ segments.lines)[1][:, 0]
    return point


def _crossings(segments: Segments) -> Floats:
    """Where random pairs meet, long segments being drawn more often."""
    if len(segments) < 2:
        return np.zeros((0, 3))
    chances = segments.lengths / segments.lengths.sum()
    points = np.cross(*segments.lines[np.random.default_rng(0).choice(len(segments), (2, HYPOTHESES), p=chances)])
    norms = np.linalg.norm(points, axis=1)
    return points[norms > 1e-9] / norms[norms > 1e-9, None]


def _best(segments: Segments, points: Floats) -> Floats | None:
    if not len(points):
        return None
    return refined(segments, points[np.argmax(segments.agreement(points) @ segments.lengths)])
