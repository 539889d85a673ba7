"""The crop: one window seen head-on with its surroundings, which graphs and appearance are both made from."""

import cv2
import numpy as np

from retrieval.arrays import Floats, Picture

MARGIN = 0.25  # of the window's width or height, on each side: enough for a cornice or a balcony
LONGEST = 192  # pixels; a glazing bar of a window this large is still two wide


def warp(picture: Picture, homography: Floats, size: tuple[int, int]) -> Picture:
    """The picture under a homography of continuous coordinates. Its border is repeated outwards."""
    half = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])  # OpenCV counts from pixel centres
    return cv2.warpPerspective(picture, np.linalg.inv(half) @ homography @ half, size, borderMode=cv2.BORDER_REPLICATE)


def cut_window(picture: Picture, quad: Floats, aspect: float | None = None, longest: int = LONGEST) -> Picture:
    """Cut out a quadrilateral, (4, 2) clockwise from top left. `aspect` is its true width over height, if known."""
    top, right, bottom, left = np.linalg.norm(np.roll(quad, -1, 0) - quad, axis=1).tolist()
    height = max((left + right) / 2, 1)
    width = height * aspect if aspect else max((top + bottom) / 2, 1)
    whole = np.array([width, height]) * (1 + 2 * MARGIN)
    shrink = max(whole.max() / longest, 1)
    size = np.maximum(np.round(whole / shrink), 4).astype(int)
    samples = min(int(np.ceil(shrink - 0.25)), 6)  # warp larger and average, or thin bars alias
    inner = (np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) + MARGIN) / (1 + 2 * MARGIN) * size * samples
    homography = cv2.getPerspectiveTransform(quad.astype(np.float32), inner.astype(np.float32))
    crop = warp(picture, homography.astype(float), (int(size[0] * samples), int(size[1] * samples)))
    return cv2.resize(crop, size.tolist(), interpolation=cv2.INTER_AREA) if samples > 1 else crop
