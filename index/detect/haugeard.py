"""Window candidates of Haugeard et al. 2009, §2.1: choose the scale, cut into floors, then search each floor.

Departures from the paper: a profile is cut at its running mean and not its overall one, so that sky or a shop front
doesn't set the level for the whole wall; and sides move to the nearest strong edge.
"""

from collections.abc import Sequence

import numpy as np

from index.detect.profiles import peaks, smooth, snap, working_picture
from index.detect.shen_castan import gradient
from index.geometry import Boxes
from retrieval.arrays import Floats, Ints, Picture

BETAS = np.arange(2, 31) / 100  # algorithm 1

# In pixels of the working picture, tuned on cmp-dev.
FLOOR_SMOOTHING, FLOOR_LEVEL = 8.0, 120.0  # σ of the profile, and of its running mean
WINDOW_SMOOTHING, WINDOW_LEVEL = 3.0, 80.0
OVERHANG = 0.1  # of a floor's height: lintels and sills lie just outside its peak
SLANT = 0.5  # of the upright gradient is taken from the level one, which leaves little of foliage and ornament


def candidates(rgb: Picture) -> Boxes:
    """Rectangles that may be windows, in the pixels of a rectified façade."""
    grey, back = working_picture(rgb)
    beta = choose_beta(grey)
    upright = np.abs(gradient(grey, beta, 1))
    level = np.maximum(np.abs(gradient(grey, beta, 0)) - SLANT * upright, 0)
    boxes = []
    for y0, y1 in find_floors(upright)[0]:
        overhang = int(OVERHANG * (y1 - y0))
        profile = smooth(level[max(y0 - overhang, 0) : y1 + overhang].mean(0), WINDOW_SMOOTHING)
        boxes += [(x0, y0, x1, y1) for x0, x1 in peaks(profile, smooth(profile, WINDOW_LEVEL))]
    return snap(boxes, grey) * back


def find_floors(upright: Floats) -> tuple[Ints, list[float]]:
    """The rows that each floor spans, and the height of its peak, from the norms of the upright edges' gradient."""
    profile = smooth(upright.mean(1), FLOOR_SMOOTHING)
    floors = peaks(profile, smooth(profile, FLOOR_LEVEL))
    return floors, [float(profile[start:stop].max()) for start, stop in floors]


def choose_beta(grey: Floats) -> float:
    heights = [find_floors(np.abs(gradient(grey, beta, 1)))[1] for beta in BETAS]
    scores = [scale_score(now, len(before)) for before, now in zip([heights[0], *heights], heights, strict=False)]
    return float(BETAS[np.argmax(scores)])


def scale_score(heights: Sequence[float], peaks_before: int) -> float:
    """S_β: the mean height of the peaks, times how stable their number is since the β before."""
    if not heights:
        return 0.0
    stability = min(len(heights), peaks_before) / max(len(heights), peaks_before)
    return stability * sum(heights) / len(heights)
