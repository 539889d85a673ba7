"""K_struct (eq. 1) and K_Lebrun, from the best pair of paths that starts at each pair of vertices."""

from collections.abc import Sequence

import numpy as np

from retrieval.arrays import Floats
from retrieval.graph import Graph
from retrieval.kernels.layout import Bundle, Edges, bundle
from retrieval.kernels.walks import solve

BUNDLE_EDGES = 200  # fewer leave lanes empty, more outgrow the second-level cache


def bundles(graphs: Sequence[Graph], scale: bool = True, orientation: bool = True) -> list[Bundle]:
    """The graphs, in order, in bundles of about equal size. None of them may be empty."""
    number = np.cumsum([len(graph.edges) for graph in graphs]) // BUNDLE_EDGES
    groups = np.split(np.arange(len(graphs)), np.flatnonzero(np.diff(number)) + 1)
    return [bundle([graphs[i] for i in group.tolist()], scale, orientation) for group in groups]


def struct_halves(edges: Edges, others: Bundle, length: int) -> Floats:
    """The two sums of eq. 1, (graphs, 2): each vertex takes its best match wherever that starts."""
    starts = solve(edges, others, length).starts[:, others.seat]
    forth = np.maximum.reduceat(starts[..., 0], others.bounds[:-1], axis=1)
    return _means(forth, starts[..., 1].max(0), others)


def lebrun_halves(edges: Edges, others: Bundle, length: int) -> Floats:
    """The same for K_Lebrun: a vertex's match must start at the vertex most like it, the first if several are."""
    starts = solve(edges, others, length).starts[:, others.seat]
    likeness = np.vecdot(edges.directions[:, None], others.directions[:, others.seat, 0].T)
    parts = np.split(likeness, others.bounds[1:-1], axis=1)
    closest = np.stack([part.argmax(1) for part in parts], 1) + others.bounds[:-1]
    forth = np.take_along_axis(starts[..., 0], closest, 1)
    return _means(forth, np.take_along_axis(starts[..., 1], likeness.argmax(0)[None], 0)[0], others)


def _means(forth: Floats, back: Floats, others: Bundle) -> Floats:
    return np.stack([forth.mean(0), np.add.reduceat(back, others.bounds[:-1]) / np.diff(others.bounds)], 1)
