"""Line segments of contours: edges are extracted, extended and polygonalised (Haugeard et al. 2009, §2.2).

Upright and level edges are followed separately. Each is smoothed along its own run, which lifts a faint glazing
bar out of the noise, and neither stops where the other crosses it.
"""

import cv2
import numpy as np
from numba import njit

from retrieval.arrays import Bools, Floats, Ints, Picture

# In pixels of the grey picture that is traced. Tuned on cmp-dev for finding a window's twins.
ACROSS = 0.6  # smoothing across an edge
ALONG = 3.0  # and along it
GAP = 4  # an edge is extended over a break this long
BEND = 2.0  # a contour is cut where it strays this far from its chord
SHORTEST = 6
FAINTEST = 0.6  # grey levels a pixel; below it lies the noise of JPEG
FADE = 0.2  # a contour ends where it falls to this share of its contrast so far


def grey(rgb: Picture, size: tuple[int, int]) -> Floats:
    """The picture's brightness at the size (width, height) at which it is traced."""
    brightness = cv2.cvtColor(np.ascontiguousarray(rgb), cv2.COLOR_RGB2GRAY).astype(np.float32)
    interpolation = cv2.INTER_AREA if size[0] < rgb.shape[1] else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(brightness, size, interpolation=interpolation), np.float32)


def find_segments(brightness: Floats) -> tuple[Floats, Floats]:
    """Every segment, (n, 4) as x0 y0 x1 y1, and its strength, the sum of its contrast. The strongest comes first.

    A segment runs with its brighter side on the left, so that `find_in` can tell a dark pane from a light one.
    """
    upright = _upright_segments(brightness)
    level = _upright_segments(np.ascontiguousarray(brightness.T))[:, [3, 2, 1, 0, 4]]  # a mirror image, so turned round
    found = np.concatenate([upright, level])
    found = found[np.argsort(-found[:, 4], kind="stable")]
    return found[:, :4], found[:, 4]


def cut_at_crossings(segments: Floats, strengths: Floats) -> Floats:
    """The pieces left when each segment stops a pixel short of the stronger ones that it crosses, strongest first."""
    start, run = segments[:, :2], segments[:, 2:] - segments[:, :2]
    apart, normal = start - start[:, None], run[:, ::-1] * (1, -1)
    with np.errstate(divide="ignore", invalid="ignore"):  # parallel segments meet nowhere
        along = np.vecdot(apart, normal) / np.vecdot(run[:, None], normal)  # where i meets j's line, as a share of i
    inside = (along > 0) & (along < 1)
    cuts = np.sort(np.where(np.tril(inside & inside.T, -1), along, 1), 1)
    lengths = np.hypot(run[:, 0], run[:, 1])[:, None]
    begins = np.pad(cuts[:, :-1] + 1 / lengths, ((0, 0), (1, 0)))
    ends = cuts - (cuts < 1) / lengths
    owner, piece = np.nonzero((ends - begins) * lengths >= SHORTEST - 1e-6)
    begin, end = begins[owner, piece, None], ends[owner, piece, None]
    pieces = np.concatenate([start[owner] + begin * run[owner], start[owner] + end * run[owner]], 1)
    return pieces[np.argsort(-strengths[owner] * (end - begin)[:, 0], kind="stable")]


def _upright_segments(brightness: Floats) -> Floats:
    smooth = cv2.GaussianBlur(brightness, (0, 0), sigmaX=ACROSS, sigmaY=ALONG, borderType=cv2.BORDER_REPLICATE)
    across = cv2.Sobel(smooth, cv2.CV_32F, 1, 0, ksize=1, scale=0.5, borderType=cv2.BORDER_REPLICATE)
    along = cv2.Sobel(smooth, cv2.CV_32F, 0, 1, ksize=1, scale=0.5, borderType=cv2.BORDER_REPLICATE)
    left, middle, right = np.abs(across[:, :-2]), np.abs(across[:, 1:-1]), np.abs(across[:, 2:])
    peaks = (middle > left) & (middle >= right) & (middle > FAINTEST) & (middle >= 0.9 * np.abs(along[:, 1:-1]))
    rows, columns = np.nonzero(peaks)
    order = np.argsort(-middle[rows, columns], kind="stable")
    free = np.zeros(across.shape, bool)
    free[:, 1:-1] = peaks
    found = np.empty((len(rows), 5))
    points = np.empty((len(across), 2))
    return found[: _trace(np.asarray(across, np.float32), free, rows[order], columns[order] + 1, points, found)]


@njit(nogil=True, cache=True)
def _trace(gradient: Floats, free: Bools, rows: Ints, columns: Ints, points: Floats, found: Floats) -> int:
    """Follow a contour up and down from each edge pixel that is still free, and count the segments found."""
    count = 0
    for seed in range(len(rows)):
        if free[rows[seed], columns[seed]]:
            brighter_right = gradient[rows[seed], columns[seed]] > 0
            first = _follow(gradient, free, rows[seed], columns[seed], -1, points)
            last = _follow(gradient, free, rows[seed], columns[seed], 1, points)
            while last - first >= SHORTEST:
                corner = _next_corner(points, first, last)
                if corner - first >= SHORTEST:
                    _fit(points, first, corner, brighter_right, found[count])
                    count += 1
                first = corner
    return count


@njit(nogil=True, cache=True)
def _follow(gradient: Floats, free: Bools, row: int, column: int, step: int, points: Floats) -> int:
    """Fill `points[row]` with x, contrast along one way of a contour. Returns its last row."""
    sign = 1.0 if gradient[row, column] > 0 else -1.0
    total, taken, last = 0.0, 0, row
    best = column
    while True:
        if best >= 0:
            column, last = best, row
            left, peak, right = gradient[row, column - 1], gradient[row, column], gradient[row, column + 1]
            points[row, 0] = column + 0.5 + 0.5 * (left - right) / (left - 2 * peak + right)
            points[row, 1] = sign * peak
            free[row, column] = False
            total += sign * peak
            taken += 1
        row += step
        if not 0 <= row < len(gradient) or abs(row - last) > GAP + 1:
            return last
        points[row, 0], points[row, 1] = points[last, 0], 0.0
        best, contrast = -1, FADE * total / taken
        for near in range(column - 1, column + 2):
            if free[row, near] and sign * gradient[row, near] > contrast:
                best, contrast = near, sign * gradient[row, near]


@njit(nogil=True, cache=True)
def _next_corner(points: Floats, first: int, last: int) -> int:
    """The end of the first side of the contour's polygon, by Ramer's splitting."""
    while True:
        slope = (points[last, 0] - points[first, 0]) / (last - first)
        corner, furthest = last, BEND
        for row in range(first + 1, last):
            away = abs(points[row, 0] - points[first, 0] - slope * (row - first))
            if away > furthest:
                corner, furthest = row, away
        if corner == last:
            return last
        last = corner


@njit(nogil=True, cache=True)
def _fit(points: Floats, first: int, last: int, downwards: bool, segment: Floats) -> None:
    """The line of least squares through the points, each weighted by its contrast."""
    weight = x = y = xy = yy = 0.0
    for row in range(first, last + 1):
        contrast = points[row, 1] + 1e-6
        weight += contrast
        x += contrast * points[row, 0]
        y += contrast * row
        xy += contrast * points[row, 0] * row
        yy += contrast * row * row
    x, y = x / weight, y / weight
    slope = (xy / weight - x * y) / (yy / weight - y * y)
    start, end = (first, last) if downwards else (last, first)
    segment[0], segment[1] = x + slope * (start - y), start + 0.5
    segment[2], segment[3] = x + slope * (end - y), end + 0.5
    segment[4] = weight
