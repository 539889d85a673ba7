"""Which part of a photo shows which wall.

Walls are upright, so they meet along lines through the vertical vanishing point. The photo is cut into thin
slices along such lines, and each run of slices goes to the horizontal vanishing point that its segments aim at.
"""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from index.geometry import project
from index.rectify.plane import USUAL_FOCAL, Plane, centring, flat_plane, framed, metric_homography, rays
from index.rectify.vanishing import Segments, horizontal_point, line_segments, refined, vertical_point
from retrieval.arrays import Floats, Ints, Picture

SLICES = 64
DIRECTIONS = 3  # horizontal vanishing points tried
# These were set by eye on street-dev and spb-dev. Lengths of segments are in long sides of the photo.
LEAST_SUPPORT = 0.6  # the length of segments that makes a direction
LEAST_SHARE = 0.2  # of all segments' length that a wall's two directions must explain; foliage stays under it
CORNER_COST = 0.14  # what a second wall must explain that the first doesn't, as a share of the best direction's length
LEAST_CORNER_COST = 0.5
LEAST_SPREAD = 0.025  # standard deviation of a wall's segments across their direction; one long line fixes no point
FRONTAL = np.radians(1.5)  # a wall whose lines are all this near the photo's axes is left alone
LEAST_CORNER = np.radians(28)  # neighbours that turn by less are one wall, curved or seen through a wide lens
# A view ends where the wall is this many times as far as its middle: at least, and at most if its lines go on.
FARTHEST = (1.6, 2.5)


@dataclass(frozen=True)
class Wall:
    point: Floats  # its horizontal vanishing point
    segments: Segments  # those that aim at it
    start: float  # of its slices, along the photo's middle row
    stop: float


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
    walls = _walls(others, upright, vertical, focal) if _fixes(upright) else []
    explained = upright.lengths.sum() + sum(wall.segments.lengths.sum() for wall in walls)
    if not walls or explained < LEAST_SHARE * segments.lengths.sum():
        return [flat_plane(size)]
    if len(walls) == 1 and max(_slant(upright, vertical, 1), _slant(walls[0].segments, walls[0].point, 0)) < FRONTAL:
        return [flat_plane(size)]
    ranked = sorted(
        zip(walls, _borders(walls, vertical), strict=True), key=lambda pair: -pair[0].segments.lengths.sum()
    )
    planes = [_plane(wall, borders, vertical, focal, size) for wall, borders in ranked]
    return [plane for plane in planes if plane] or [flat_plane(size)]


def _fixes(segments: Segments) -> bool:
    """Whether these segments are enough, and far enough apart, to trust the point they aim at."""
    if len(segments) < 6 or segments.lengths.sum() < LEAST_SUPPORT:
        return False
    offsets = segments.middles - segments.middles.mean(0)
    return bool(np.sqrt(np.mean(np.vecdot(offsets, segments.lines[:, :2]) ** 2)) > LEAST_SPREAD)


def _slant(segments: Segments, point: Floats, axis: int) -> float:
    """How far the lines to a vanishing point turn from one of the photo's axes."""
    headings = (point[:2] - point[2] * segments.middles) / segments.distances(point)[:, None]
    return float(np.quantile(np.abs(headings[:, 1 - axis]), 0.9))


def _directions(segments: Segments, vertical: Floats, focal: float | None) -> list[Floats]:
    points = []
    for _ in range(DIRECTIONS):
        point = horizontal_point(segments, vertical, focal)
        if point is None:
            break
        aiming = segments.agreement(point) > 0
        if _fixes(segments[aiming]):
            points.append(point)
        segments = segments[~aiming]
    return points


def _places(segments: Segments, vertical: Floats) -> Floats:
    """Where the upright line through each segment's middle crosses the photo's middle row."""
    x, y = segments.middles.T
    return x - y * (vertical[0] - x * vertical[2]) / (vertical[1] - y * vertical[2])


def _walls(segments: Segments, upright: Segments, vertical: Floats, focal: float | None) -> list[Wall]:
    """The walls from left to right."""
    points = _directions(segments, vertical, focal)
    if not points:
        return []
    places, upright_places = _places(segments, vertical), _places(upright, vertical)
    edges = np.quantile(places, np.linspace(0, 1, SLICES + 1))
    slices = np.searchsorted(edges[1:-1], places)
    # Both sides of a street share a vanishing point, yet are two walls.
    sides = [(point, side * np.cross(point, vertical)) for point in points for side in (1, -1)]
    support = np.array(
        [segments.agreement(point) * (segments.middles @ horizon[:2] + horizon[2] > 0) for point, horizon in sides]
    )
    votes = np.array([np.bincount(slices, row * segments.lengths, SLICES) for row in support], float)
    labels = _runs(votes, max(CORNER_COST * votes.sum(1).max(), LEAST_CORNER_COST))

    walls: list[Wall] = []
    for start, stop in pairwise([0, *np.flatnonzero(np.diff(labels)) + 1, SLICES]):
        point, horizon = sides[labels[start]]
        own = (support[labels[start]] > 0) & (slices >= start) & (slices < stop)
        standing = upright.lengths[(upright_places >= edges[start]) & (upright_places <= edges[stop])].sum()
        if not _fixes(segments[own]) or standing < LEAST_SUPPORT / 2:  # without upright lines it is the ground
            continue
        wall = Wall(refined(segments[own], point), segments[own], edges[start], edges[stop])
        if walls and _continues(walls[-1], point, horizon, focal):
            wall = _merged(walls.pop(), wall)
        walls.append(wall)
    return walls


def _continues(wall: Wall, point: Floats, horizon: Floats, focal: float | None) -> bool:
    """Whether the next run of slices, with this vanishing point, is more of the same wall."""
    parallel = abs(rays(wall.point, focal or USUAL_FOCAL) @ rays(point, focal or USUAL_FOCAL)) > np.cos(LEAST_CORNER)
    return bool(parallel and horizon @ [*wall.segments.middles.mean(0), 1] > 0)


def _merged(left: Wall, right: Wall) -> Wall:
    """One wall, whose vanishing point is a compromise: with so much noise allowed, both halves count."""
    segments = left.segments + right.segments
    return Wall(refined(replace(segments, noise=segments.noise * 20), left.point), segments, left.start, right.stop)


def _borders(walls: list[Wall], vertical: Floats) -> list[list[Floats]]:
    """For each wall, the lines that part it from its neighbours, with the wall on their positive side."""
    downward = vertical * np.sign(vertical[1])
    lines = [np.cross(downward, [(left.stop + right.start) / 2, 0, 1]) for left, right in pairwise(walls)]
    return [lines[:index][-1:] + [-line for line in lines[index : index + 1]] for index in range(len(walls))]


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


def _plane(
    wall: Wall, borders: list[Floats], vertical: Floats, focal: float | None, size: tuple[int, int]
) -> Plane | None:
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
    for line in [*borders, nearness - [0, 0, limit]]:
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
