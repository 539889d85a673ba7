"""Where each façade of one plane begins and ends, and which of its edges the frame cuts off."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from index.geometry import Boxes, areas, centres, lines, sizes
from retrieval.arrays import Bools, Floats

SEAM = 0.42  # mean of the seam map down a column, above which two houses meet there
OUTER_SEAM = 0.13  # beyond the last window a faint seam is enough, since no façade is cut in two by it
AT_FRAME = 0.3  # the share of an edge that must lie on the frame, for the frame to cut it
# There the eaves or seam map must reach this for the wall to end. It needs more in a view of only one or two floors,
# which is mostly a close view of a taller house, and in a slanted view, which nobody can crop to a wall's edge.
# Tuned on the three dev sets.
ENDS, ENDS_IN_DOUBT = 0.03, 0.6
THROUGH_WINDOWS = 0.25  # share of an edge that is glazing, above which the frame cuts windows


@dataclass(frozen=True)
class Extent:
    box: Floats
    fill: float
    cut: tuple[str, ...]


def _at_frame(wall: Bools, maps: dict[str, Floats]) -> Bools:
    return wall & (maps["inside"] < 0.9)


def _strips(seam: Floats, wall: Bools, needs_a_clear_seam: Bools, windows: Boxes) -> list[tuple[int, int]]:
    """Ranges of columns between seams and gaps, none of which runs through a window."""
    height = wall.sum(0)
    strength = np.where(height > 0, (seam * wall).sum(0) / np.maximum(height, 1), 1)
    columns = np.arange(len(height))[:, None] + 0.5
    inset = 0.15 * sizes(windows)[:, 0]
    strength[((columns > windows[:, 0] + inset) & (columns < windows[:, 2] - inset)).any(1)] = 0
    beyond = (columns[:, 0] < windows[:, 0].min(initial=np.inf)) | (columns[:, 0] > windows[:, 2].max(initial=0))
    runs = np.flatnonzero(np.diff(np.r_[0, strength > np.where(beyond, OUTER_SEAM, SEAM), 0])).reshape(-1, 2)
    runs = runs[[strength[a:b].max() > SEAM or not needs_a_clear_seam[a:b].any() for a, b in runs]]
    cuts = [round(float(np.average(np.arange(a, b) + 0.5, weights=strength[a:b]))) for a, b in runs]
    return [(a, b) for a, b in pairwise([0, *cuts, len(height)]) if b > a]


def _span(share: Floats, low: float, high: float) -> tuple[int, int]:
    """From low to high, and outwards for as long as a line is mostly wall."""
    thin = np.flatnonzero(share < 0.5)
    return int(thin[thin < int(low)].max(initial=-1)) + 1, int(thin[thin >= np.ceil(high)].min(initial=len(share)))


def _cut_edges(
    box: tuple[int, int, int, int], maps: dict[str, Floats], wall: Bools, windows: Boxes, is_slanted: bool
) -> tuple[str, ...]:
    x0, y0, x1, y1 = box
    side = float(np.median(np.sqrt(areas(windows))))
    open_wall = _at_frame(wall, maps)
    inner, cut, is_close = np.s_[y0:y1, x0:x1], [], len(lines(windows, 1)) <= 2
    for name, turns, marker in (("top", 0, "eaves"), ("right", 1, "seam"), ("bottom", 2, None), ("left", 3, "seam")):
        # Each edge is turned to the top, and judged where the wall begins in each column.
        turned = np.rot90(wall[inner], turns)
        columns = np.flatnonzero(turned.any(0))
        first = turned.argmax(0)[columns]
        at_frame = np.rot90(open_wall[inner], turns)[first, columns]
        if at_frame.mean() < AT_FRAME:
            continue
        band = (first + np.arange(max(round(side / 2), 2))[:, None]).clip(0, len(turned) - 1)
        through_windows = np.rot90(maps["glazing"][inner], turns)[band[1], columns].mean() > THROUGH_WINDOWS
        needed = ENDS_IN_DOUBT if is_slanted or (name == "top" and is_close) else ENDS
        band, columns = band[:, at_frame], columns[at_frame]
        ends = marker is None or np.rot90(maps[marker][inner], turns)[band, columns].max(0).mean() > needed
        if through_windows or not ends:
            cut.append(name)
    return tuple(cut)


def extents(maps: dict[str, Floats], shown: Bools, windows: Boxes, is_slanted: bool) -> list[Extent]:
    """All in the cells of a head-on view. `shown` marks the plane's cells, and the map `inside` those off the frame."""
    wall = (maps["wall"] > 0.5) & shown
    for left, top, right, bottom in windows.clip(0):
        wall[int(top) : int(np.ceil(bottom)), int(left) : int(np.ceil(right))] = True
    # A faint seam beside the frame must not end a slanted wall, which would then pass for whole.
    needs_a_clear_seam, found = is_slanted & (_at_frame(wall, maps).sum(0) > AT_FRAME * wall.sum(0)), []
    for start, end in _strips(maps["seam"], wall, needs_a_clear_seam, windows):
        own = windows[(centres(windows)[:, 0] >= start) & (centres(windows)[:, 0] < end)]
        if not len(own):
            continue
        low, high = own[:, :2].min(0).clip(0), own[:, 2:].max(0)
        core = np.s_[max(int(low[0]), start) : min(int(high[0]) + 1, end)]
        y0, y1 = _span(wall[:, core].sum(1) / np.maximum(shown[:, core].sum(1), 1), low[1], high[1])
        share = wall[y0:y1, start:end].sum(0) / np.maximum(shown[y0:y1, start:end].sum(0), 1)
        x0, x1 = (start + x for x in _span(share, low[0] - start, high[0] - start))
        if wall[y0:y1, x0:x1].any():
            cut = _cut_edges((x0, y0, x1, y1), maps, wall, own, is_slanted)
            found.append(Extent(np.array([x0, y0, x1, y1], float), float(wall[y0:y1, x0:x1].mean()), cut))
    return found
