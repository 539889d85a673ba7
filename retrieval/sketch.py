"""A graph's segments drawn on coarse grids: where each lies, how long it is, and which side is the brighter.

K_struct sees none of the three, and without them it can't tell a window's twins from other windows of their type.
"""

import numpy as np

from retrieval.arrays import Floats
from retrieval.graph import MOST_SEGMENTS, Graph

# Tuned on cmp-dev for finding a window's twins.
ACROSS, ALONG = 16, 5  # cells; a segment's place across its run is surer than its ends
SLANTED = 3  # cells a side for arches, pediments and branches
BLUR = 0.7  # of a cell
FADING = 1.5  # the weakest segment counts exp(-FADING) of the strongest

SKETCH_SIZE = 4 * ACROSS * ALONG + 2 * SLANTED**2 + 1
_STEPS = np.linspace(0, 1, 8)[:, None, None]


def sketch(graph: Graph) -> Floats:
    """Four grids for segments that run right, left, down and up, two for slanted ones, and the picture's aspect."""
    if not len(graph.segments):
        return np.zeros(SKETCH_SIZE)
    size = np.array(graph.size) if all(graph.size) else np.maximum(graph.segments.reshape(-1, 2).max(0), 1)
    start, run = graph.segments[:, :2] / size, (graph.segments[:, 2:] - graph.segments[:, :2]) / size
    x, y = (start + _STEPS * run).reshape(-1, 2).T
    run = run * np.exp(-FADING * np.arange(len(run)) / MOST_SEGMENTS)[:, None]
    slant = graph.directions[:, 1] ** 3 * np.hypot(run[:, 0], run[:, 1])
    grids = [
        _draw(run[:, 0], _cells(y, ACROSS), _cells(x, ALONG)),
        _draw(run[:, 1], _cells(x, ACROSS), _cells(y, ALONG)),
        _draw(slant, _cells(y, SLANTED), _cells(x, SLANTED)),
    ]
    return np.concatenate([*grids, [np.log(size[0] / size[1])]])


def _cells(positions: Floats, count: int) -> Floats:
    return np.exp(-0.5 * ((positions[:, None] * count - np.arange(count) - 0.5) / BLUR) ** 2)


def _draw(amounts: Floats, rows: Floats, columns: Floats) -> Floats:
    """One grid for the positive amounts and one for the negative. The root keeps a thick bundle from ruling."""
    ink = np.maximum(np.tile([amounts, -amounts], len(_STEPS)), 0)
    return np.sqrt((rows.T * ink[:, None]) @ columns).ravel()
