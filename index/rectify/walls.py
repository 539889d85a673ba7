"""Which part of a photo shows which wall.

Walls are upright, so they meet along lines through the vertical vanishing point. The photo is cut into thin
slices along such lines, and each run of slices goes to the horizontal vanishing point that its segments aim at.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from index.geometry import project
from index.rectify.plane import Plane, centring, flat_plane, framed, metric_homography
from index.rectify.vanishing import Segments, horizontal_point, line_segments, refined, vertical_point
from retrieval.arrays import Floats, Ints, Picture

SLICES = 64
DIRECTIONS = 3
# The next five were set by eye on street-dev and spb-dev. Lengths of segments are in long sides of the photo.
LEAST_SUPPORT = 0.6  # the length of segments that makes a direction
LEAST_SHARE = 0.2  # of all segments' length that a wall's two directions must explain; foliage stays under it
CORNER_COST = 0.14  # what a second wall must explain that the first doesn't, as a share of the best direction's length
LEAST_CORNER_COST = 0.5
LEAST_SPREAD = 0.025  # standard deviation of a wall's segments across their direction; one long line fixes no point
FRONTAL = np.radians(1.5)  # a wall whose lines are all this near the photo's axes is left alone
SAME_WALL = np.radians(4)  # directions that differ by less are one wall seen through a bending lens
# A view ends where the wall is this many times as far as its middle: at least, and at most if its lines go on.
FARTHEST = (1.6, 2.5)


@dataclass(frozen=True)
class Wall:
    point: Floats  # its horizontal vanishing point
    segments: Segments  # those that aim at it
    borders: list[Floats]  # lines with the wall on their positive side


def find_planes(rgb: Picture, focal: float | None = None) -> list[Plane]:
    """One plane for each wall, the main one first, or else the photo as it is. `focal` is in pixels."""
    size = rgb.shape[1], rgb.shape[0]
    focal = focal / max(size) if focal and np.isfinite(focal) and focal > 0 else None
    segments = line_segments(rgb)
    vertical = vertical_point(segments)
    if vertical is None:
        return [flat_plane(size)]
    is_upright = segments.agreement(vertical) > 0
    upright, others = segments[is_upright], segments[~is_upright]
    walls = _walls(others, vertical, focal) if _fixes(upright) else []
    explained = upright.lengths.sum() + sum(wall.segments.lengths.sum() for wall in walls)
    if not walls or explained < LEAST_SHARE * segments.lengths.sum():
        return [flat_plane(size)]
    if len(walls) == 1 and max(_slant(upright, vertical, 1), _slant(walls[0].segments, walls[0].point, 0)) < FRONTAL:
        return [flat_plane(size, frontal=True)]
    planes = [_plane(wall, vertical, focal, size) for wall in walls]
    return [plane for plane in planes if plane] or [flat_plane(size)]


def _fixes(segments: Segments) -> bool:
    """Whether these segments are enough, and far enough apart, to trust the point they aim at."""
    if len(segments) < 6 or segments.lengths.sum() < LEAST_SUPPORT:
        return False
    offsets = segments.middles - segments.middles.mean(0)
    return bool(np.sqrt(np.mean(np.vecdot(offsets, segments.lines[:, :2]) ** 2)) > LEAST_SPREAD)


def _headings(segments: Segments, point: Floats) -> Floats:
    return (point[:2] - point[2] * segments.middles) / segments.distances(point)[:, None]


def _slant(segments: Segments, point: Floats, axis: int) -> float:
    """How far the lines to a vanishing point turn from one of the photo's axes."""
    return float(np.quantile(np.abs(_headings(segments, point)[:, 1 - axis]), 0.9))


def _directions(segments: Segments, vertical: Floats, focal: float | None) -> list[Floats]:
    points: list[Floats] = []
    for _ in range(DIRECTIONS):
        point = horizontal_point(segments, vertical, focal)
        if point is None:
            break
        aiming = segments.agreement(point) > 0
        own, segments = segments[aiming], segments[~aiming]
        if _fixes(own) and all(_angle(own, point, known) > SAME_WALL for known in points):
            points.append(point)
    return points


def _angle(segments: Segments, first: Floats, second: Floats) -> float:
    cosines = np.abs(np.vecdot(_headings(segments, first), _headings(segments, second)))
    return float(np.arccos(min(np.median(cosines), 1)))


def _walls(segments: Segments, vertical: Floats, focal: float | None) -> list[Wall]:
    """The walls, best supported first."""
    points = _directions(segments, vertical, focal)
    if not points:
        return []
    vertical = vertical * np.sign(vertical[1])
    middles = np.column_stack([segments.middles, np.ones(len(segments))])
    through = np.cross(middles, vertical)
    places = -through[:, 2] / np.minimum(through[:, 0], -1e-3)  # where each one's slice crosses the middle row
    edges = np.quantile(places, np.linspace(0, 1, SLICES + 1))
    slices = np.searchsorted(edges[1:-1], places)
    # Both sides of a street share a vanishing point, yet are two walls.
    sides = [(point, side * np.cross(point, vertical)) for point in points for side in (1, -1)]
    support = np.array([segments.agreement(point) * (middles @ horizon > 0) for point, horizon in sides])
    votes = np.array([np.bincount(slices, row * segments.lengths, SLICES) for row in support])
    labels = _runs(votes, max(CORNER_COST * votes.sum(1).max(), LEAST_CORNER_COST))

    walls = []
    for start, stop in pairwise([0, *np.flatnonzero(np.diff(labels)) + 1, SLICES]):
        point, _ = sides[labels[start]]
        own = segments[(support[labels[start]] > 0) & (slices >= start) & (slices < stop)]
        borders = [
            side * np.cross(vertical, [edges[index], 0, 1])
            for index, side in ((start, 1), (stop, -1))
            if 0 < index < SLICES
        ]
        if _fixes(own):
            walls.append(Wall(refined(own, point), own, borders))
    return sorted(walls, key=lambda wall: -wall.segments.lengths.sum())


def _runs(votes: Floats, cost: float) -> Ints:
    """A label for each column of votes, with the greatest sum when every change of label has a cost (Viterbi)."""
    totals = np.zeros(len(votes))
    origins = []
    for column in votes.T:
        stays = totals >= totals.max() - cost
        origins.append(np.where(stays, np.arange(len(votes)), totals.argmax()))
        totals = np.maximum(totals, totals.max() - cost) + column
    labels = [totals.argmax()]
    for origin in origins[:0:-1]:
        labels.append(origin[labels[-1]])
    return np.array(labels[::-1])


def _plane(wall: Wall, vertical: Floats, focal: float | None, size: tuple[int, int]) -> Plane | None:
    """None for a wall seen so nearly edge-on that nothing of it can be shown."""
    inside = np.average(wall.segments.middles, 0, wall.segments.lengths)
    horizon = np.cross(wall.point, vertical)
    if abs(horizon @ [*inside, 1]) <= 0.03 * np.hypot(*horizon[:2]) + 1e-9:
        return None
    metric = metric_homography(wall.point, vertical, inside, focal)
    nearness = metric[2]  # as a function of the photo's points: 1 at `inside`, 0 on the horizon
    last_lines = np.quantile(wall.segments.middles @ nearness[:2] + nearness[2], 0.02)
    limit = np.clip(0.8 * last_lines, 1 / FARTHEST[1], 1 / FARTHEST[0])
    centre = centring(size)
    outline = flat_plane(size).outline
    for line in [*wall.borders, nearness - [0, 0, limit]]:
        outline = _clipped(outline, line @ centre)
    if len(outline) < 3 or np.linalg.det(metric) <= 0:
        return None
    return framed(metric @ centre, outline, project(np.linalg.inv(centre), inside), size)


def _clipped(polygon: Floats, line: Floats) -> Floats:
    """The part of a convex polygon on the positive side of a line."""
    heights = polygon @ line[:2] + line[2]
    kept = []
    for here, there in pairwise([*range(len(polygon)), 0] if len(polygon) else []):
        if heights[here] >= 0:
            kept.append(polygon[here])
        if heights[here] * heights[there] < 0:
            share = heights[here] / (heights[here] - heights[there])
            kept.append(polygon[here] + share * (polygon[there] - polygon[here]))
    return np.reshape(kept, (-1, 2))
