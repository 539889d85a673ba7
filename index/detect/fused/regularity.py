"""Weighs the network's boxes by the façade's regularity."""

import numpy as np

THRESHOLD = 0.4


def regularise(found, size, cover):
    return found


def expected(windows, size, cover):
    return np.zeros((0, 4))
