"""Shen and Castan's smoothing and derivative (1992), whose filter is exp(-β|x|). A small β smooths strongly."""

import cv2
import numpy as np
from numba import njit

from retrieval.arrays import Floats


def gradient(picture: Floats, beta: float, axis: int) -> Floats:
    """The derivative of a grey picture along an axis, smoothed along both, in grey levels a pixel."""
    decay = np.float32(np.exp(-beta))
    picture = np.ascontiguousarray(picture, np.float32)
    down, up = _sweeps(picture if axis else _transposed(picture), decay)
    smooth = (down + up - (1 - decay) * (picture if axis else picture.T)) / (1 + decay)  # both sweeps hold the centre
    down, up = _sweeps(_transposed(smooth), decay)
    derivative = (up - down) * ((1 - decay) / (2 * decay))
    return derivative.T if axis else derivative


def _transposed(picture: Floats) -> Floats:
    """A contiguous copy, which OpenCV makes faster than NumPy."""
    return np.asarray(cv2.transpose(picture), np.float32)


def _sweeps(picture: Floats, decay: np.float32) -> tuple[Floats, Floats]:
    down, up = picture.copy(), picture.copy()
    _recurse(down, up, decay)
    return down, up


@njit(nogil=True, cache=True)
def _recurse(down: Floats, up: Floats, decay: np.float32) -> None:
    """The one-sided filters, in place, down the rows and up them. The border is repeated outwards."""
    height, width = down.shape
    for row in range(1, height):
        before, after = down[row - 1], down[row]
        for column in range(width):
            after[column] += decay * (before[column] - after[column])
        before, after = up[height - row], up[height - row - 1]
        for column in range(width):
            after[column] += decay * (before[column] - after[column])
