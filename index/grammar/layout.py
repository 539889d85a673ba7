"""A model as a vector, so that façades with the same floors, bays, rhythm and symmetry lie close together."""

import numpy as np

from index.geometry import centres, sizes
from index.grammar.model import Model
from retrieval.arrays import Floats

LAYOUT_VERSION = 1
GRID = 12
LAYOUT_SIZE = GRID * GRID + 4


def layout_vector(model: Model, aspect: float) -> Floats:
    """`aspect` is the façade's true width over its height."""
    boxes = model.windows() * [aspect, 1, aspect, 1]
    if not len(boxes):
        return np.zeros(LAYOUT_SIZE, np.float32)
    low, high = boxes[:, :2].min(0), boxes[:, 2:].max(0)
    places = (centres(boxes) - low) / (high - low) * GRID - 0.5
    near = np.exp(-0.5 * (places[..., None] - np.arange(GRID)) ** 2 / 0.5)
    picture = (near[:, 1].T @ near[:, 0]).ravel()
    width, height = np.median(sizes(boxes), 0)
    figures = [*np.log([model.floors, model.bays, width / height]), model.symmetry]
    return np.concatenate([picture / np.linalg.norm(picture), np.multiply(figures, 0.3)]).astype(np.float32)
