"""A model as a vector, so that façades with the same floors, bays, rhythm and symmetry lie close together.

Everything is measured from the windows themselves and never from the façade's border, which differs from photo to
photo. Every part is a sum over windows or their pairs, so one missed window moves it by little.
"""

import numpy as np

from index.geometry import Boxes, centres, sizes
from index.grammar.model import Model
from retrieval.arrays import Floats

LAYOUT_VERSION = 2
PLACES = np.linspace(-2, 2, 12)  # standard deviations from the windows' centroid
STEPS = np.linspace(-0.4, 3.0, 28)  # logarithms of distances, in sides of the typical window
SHAPES = np.linspace(-1.5, 1.2, 16)  # logarithms of width over height
SIZES = np.linspace(-0.8, 0.6, 6)  # logarithms of a side, over the median's
LEVELS = np.linspace(-1.8, 1.8, 7)  # standard deviations below the centroid
FIGURES = 7
LAYOUT_SIZE = len(PLACES) ** 2 + 2 * len(STEPS) + len(SHAPES) + 2 * len(SIZES) * len(LEVELS) + FIGURES
MOST_PAIRED = 400  # windows whose distances to all others count

WEIGHTS = {"places": 1.0, "bay rhythm": 1.0, "floor rhythm": 1.0, "shapes": 1.0, "widths": 1.0, "heights": 1.0}
FIGURE_WEIGHTS = (0.3, 0.3, 0.3, 0.3, 0.3, 0.3, 0.3)


def layout_vector(model: Model, aspect: float) -> Floats:
    """`aspect` is the façade's true width over its height. A model without windows gives zeros."""
    boxes = model.windows() * [aspect, 1, aspect, 1]
    if not len(boxes):
        return np.zeros(LAYOUT_SIZE, np.float32)
    parts = [WEIGHTS[name] * _unit(histogram) for name, histogram in histograms(boxes).items()]
    return np.concatenate([*parts, figures(model, boxes) * FIGURE_WEIGHTS]).astype(np.float32)


def histograms(boxes: Boxes) -> dict[str, Floats]:
    middles, extents = centres(boxes), sizes(boxes)
    typical, weights = _typical(boxes), _weights(boxes)
    x, y = ((middles - np.average(middles, 0, weights)) / _spread(boxes)).T
    levels = _soft(y, LEVELS).T * weights
    return {
        "places": (_soft(y, PLACES).T * weights) @ _soft(x, PLACES),
        "bay rhythm": _rhythm(boxes, 0),
        "floor rhythm": _rhythm(boxes, 1),
        "shapes": weights @ _soft(np.log(extents[:, 0] / extents[:, 1]), SHAPES),
        "widths": levels @ _soft(np.log(extents[:, 0] / typical[0]), SIZES),
        "heights": levels @ _soft(np.log(extents[:, 1] / typical[1]), SIZES),
    }


def figures(model: Model, boxes: Boxes) -> Floats:
    spread = _spread(boxes)
    counts = [model.floors, model.bays, _weights(boxes).sum(), *(spread / _typical(boxes)), spread[0] / spread[1]]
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


def _rhythm(boxes: Boxes, axis: int) -> Floats:
    """How often each distance parts two windows of one row, or of one column."""
    middles, weights, typical = centres(boxes), _weights(boxes), _typical(boxes)
    some = slice(None, None, len(boxes) // MOST_PAIRED + 1)
    offsets = np.abs(middles[some, None] - middles)
    in_line = (1 - offsets[..., 1 - axis] / typical[1 - axis]).clip(0) * weights[some, None] * weights
    paired = (in_line > 0) & (offsets[..., axis] > typical[axis] / 4)
    return in_line[paired] @ _soft(np.log(offsets[paired][:, axis] / np.sqrt(typical.prod())), STEPS)


def _soft(values: Floats, bins: Floats) -> Floats:
    """(values, bins): each value shared among the bins near it."""
    return np.exp(-(((values.clip(bins[0], bins[-1])[:, None] - bins) / (bins[1] - bins[0])) ** 2))


def _unit(histogram: Floats) -> Floats:
    return histogram.ravel() / max(float(np.linalg.norm(histogram)), 1e-9)
