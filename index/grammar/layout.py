"""A model as a vector, so that façades with the same floors, bays, rhythm and symmetry lie close together.

Everything is measured from the windows themselves and never from the façade's border, which differs from photo to
photo. Every part is a sum over windows, so one missed window moves it by little.
"""

import numpy as np

from index.geometry import Boxes, centres, sizes
from index.grammar.model import Model
from retrieval.arrays import Floats

LAYOUT_VERSION = 3

# The bins of the histograms. Places are in standard deviations from the windows' centroid; the rest are logarithms.
PLACES = np.linspace(-2, 2, 14)
COARSE_PLACES = np.linspace(-1.8, 1.8, 7)
SIZES = np.linspace(-0.8, 0.6, 6)  # a side, over the typical window's
PITCHES = np.linspace(0, 1.5, 10)  # the step to the next window, over the typical window's side
SHAPES = np.linspace(-1.3, 0.9, 10)  # width over height
CELL_SHAPES = np.linspace(-1.1, 0.7, 12)  # bay's width over floor's height
# Rounded from the weights that best found the originals of relit and oblique copies of CMP photos.
HISTOGRAM_WEIGHTS = (0.5, 0.5, 0.7, 0.9, 0.6, 1.0, 0.65)  # in the order of `histograms`
FIGURE_WEIGHTS = (0.5, 0.6, 0.8, 1.1, 0.6, 0.3)  # floors, bays, windows, height in windows, aspect, symmetry
LAYOUT_SIZE = (
    len(PLACES) ** 2
    + len(COARSE_PLACES) * (3 * len(SIZES) + 2 * len(PITCHES))
    + len(SHAPES) * len(CELL_SHAPES)
    + len(FIGURE_WEIGHTS)
)


def layout_vector(model: Model, aspect: float) -> Floats:
    """`aspect` is the façade's true width over its height. A model without windows gives zeros."""
    boxes = model.windows() * [aspect, 1, aspect, 1]
    if not len(boxes):
        return np.zeros(LAYOUT_SIZE, np.float32)
    # Under the root, a rare kind of window says as much as a common one, and it is what tells two grids apart.
    parts = [
        weight * np.sqrt(counts.ravel() / max(float(counts.sum()), 1e-9))
        for weight, counts in zip(HISTOGRAM_WEIGHTS, histograms(boxes).values(), strict=True)
    ]
    return np.concatenate([*parts, figures(model, boxes) * FIGURE_WEIGHTS]).astype(np.float32)


def histograms(boxes: Boxes) -> dict[str, Floats]:
    middles, extents, weights = centres(boxes), sizes(boxes), _weights(boxes)
    x, y = ((middles - np.average(middles, 0, weights)) / _spread(boxes)).T
    width, height = np.log(extents / _typical(boxes)).T
    steps = np.column_stack([_steps(boxes, axis) for axis in (0, 1)])
    across, down = np.log(steps / _typical(boxes)).T

    def joint(first: Floats, first_bins: Floats, second: Floats, second_bins: Floats) -> Floats:
        return (_soft(first, first_bins).T * weights) @ _soft(second, second_bins)

    return {
        "places": joint(y, PLACES, x, PLACES),
        "bay rhythm": joint(x, COARSE_PLACES, across, PITCHES),
        "floor rhythm": joint(y, COARSE_PLACES, down, PITCHES),
        "widths by bay": joint(x, COARSE_PLACES, width, SIZES),
        "widths by floor": joint(y, COARSE_PLACES, width, SIZES),
        "heights by floor": joint(y, COARSE_PLACES, height, SIZES),
        "cells": joint(np.log(np.divide(*steps.T)), CELL_SHAPES, np.log(np.divide(*extents.T)), SHAPES),
    }


def figures(model: Model, boxes: Boxes) -> Floats:
    width, height = _spread(boxes)
    counts = np.array([model.floors, model.bays, _weights(boxes).sum(), height / _typical(boxes)[1], width / height])
    return np.array([*np.log(counts), model.symmetry])


def _typical(boxes: Boxes) -> Floats:
    """Width and height: the mean of the middle half, which unlike the median doesn't jump between two kinds."""
    ordered = np.sort(np.log(sizes(boxes)), 0)
    return np.exp(ordered[len(boxes) // 4 : len(boxes) - len(boxes) // 4].mean(0))


def _weights(boxes: Boxes) -> Floats:
    """Small windows, in attics and cellars, count for less: they are the ones that get missed."""
    return np.minimum((sizes(boxes) / _typical(boxes)).prod(1), 1)


def _spread(boxes: Boxes) -> Floats:
    """The standard deviation of the window area along x and y."""
    middles, weights = centres(boxes), _weights(boxes)
    return np.sqrt(np.average((middles - np.average(middles, 0, weights)) ** 2 + sizes(boxes) ** 2 / 12, 0, weights))


def _steps(boxes: Boxes, axis: int) -> Floats:
    """From each window to the next one in its row, or in its column. NaN for the last."""
    middles, extents = centres(boxes), sizes(boxes)
    steps = np.full(len(boxes), np.nan)
    for index, (middle, extent) in enumerate(zip(middles, extents, strict=True)):
        offsets = (middles - middle) / extent
        beyond = offsets[(np.abs(offsets[:, 1 - axis]) < 0.5) & (offsets[:, axis] > 0.5), axis]
        if len(beyond):
            steps[index] = beyond.min() * extent[axis]
    if np.isfinite(steps).any():  # a step of twice the usual one most likely skips a missed window
        steps[np.abs(steps / np.nanmedian(steps) - 2) < 0.15] /= 2
    return steps


def _soft(values: Floats, bins: Floats) -> Floats:
    """(values, bins): each value shared among the bins near it. NaN goes to none."""
    return np.nan_to_num(np.exp(-(((values.clip(bins[0], bins[-1])[:, None] - bins) / (bins[1] - bins[0])) ** 2)))
