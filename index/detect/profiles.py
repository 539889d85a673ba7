"""What both profile methods share: the peaks of summed gradients, and boxes moved onto the edges near them.

Lengths are in pixels of the working picture, and were tuned on cmp-dev.
"""

import cv2
import numpy as np

from index.detect.shen_castan import gradient
from index.geometry import Boxes
from retrieval.arrays import Floats, Ints, Picture

SIDE = 1024  # the working picture's longer side, so that β means the same in every photo
NARROWEST = 10  # peak
FAINTEST = 0.01  # grey levels a pixel; a blank wall has peaks of rounding error
SHARP = 0.6  # β of the edges that sides move to
REACH = 0.15  # how far a side may move, as a share of the box


def working_picture(rgb: Picture) -> tuple[Floats, Floats]:
    """The grey picture, and the factors that take its boxes back to the pixels of `rgb`."""
    extent = np.array(rgb.shape[1::-1])
    size = np.maximum(np.round(extent * SIDE / extent.max()), 1).astype(int)
    interpolation = cv2.INTER_AREA if extent.max() > SIDE else cv2.INTER_LINEAR
    grey = cv2.resize(rgb.mean(2, dtype=np.float32), size.tolist(), interpolation=interpolation)
    return grey - grey.mean(), np.tile(extent / size, 2)


def smooth(profile: Floats, sigma: float) -> Floats:
    return cv2.GaussianBlur(profile[None], (2 * int(3 * sigma) + 1, 1), sigma, borderType=cv2.BORDER_REFLECT)[0]


def peaks(profile: Floats, level: Floats | float) -> Ints:
    """The stretches, (n, 2) as start and stop, in which a profile lies above a level."""
    above = np.concatenate([[False], profile > level + FAINTEST, [False]])
    stretches = np.flatnonzero(above[1:] != above[:-1]).reshape(-1, 2)
    return stretches[stretches[:, 1] - stretches[:, 0] >= NARROWEST]


def snap(boxes: list[tuple[int, int, int, int]], grey: Floats) -> Boxes:
    """Move each side to the strongest edge near it, as Lee and Nevatia do: a peak is wider than its window."""
    upright, level = np.abs(gradient(grey, SHARP, 1)), np.abs(gradient(grey, SHARP, 0))
    snapped = []
    for x0, y0, x1, y1 in boxes:
        x0, x1 = _snap_sides(upright[y0:y1], x0, x1)
        y0, y1 = _snap_sides(level[:, x0:x1].T, y0, y1)
        snapped.append((x0, y0, x1, y1))
    return np.array(snapped, float).reshape(-1, 4)


def _snap_sides(edges: Floats, start: int, stop: int) -> tuple[int, int]:
    reach = max(int(REACH * (stop - start)), 1)

    def strongest(side: int) -> int:
        near = np.arange(max(side - reach, 0), min(side + reach + 1, edges.shape[1]))
        closeness = 1 - 0.5 * ((near - side) / reach) ** 2
        return int(near[(edges[:, near].mean(0) * closeness).argmax()])

    return strongest(start), strongest(stop - 1) + 1
