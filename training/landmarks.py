"""Chooses the landmark graphs: small fragments of real windows whose kernel values say most about a crop."""

import numpy as np

from retrieval.arrays import Floats
from retrieval.graph import Graph
from retrieval.signatures import LANDMARKS, signatures
from training.structure_samples import Samples

POOL = 384
JUDGED_ON = 6000  # graphs
LAYOUT_AXES = 4  # of the sketch, that the landmarks should also predict


def choose_landmarks(samples: Samples, seed: int = 0) -> list[Graph]:
    rng = np.random.default_rng(seed)
    windows = [i for i in np.flatnonzero(samples.twins >= 0) if len(samples.graphs[i].edges) >= 30]
    pool = [fragment(samples.graphs[i], int(rng.integers(3, 7)), rng) for i in rng.choice(windows, POOL)]
    judged = rng.choice(len(samples.graphs), min(JUDGED_ON, len(samples.graphs)), replace=False)
    values, sketches = np.split(signatures([samples.graphs[i] for i in judged], pool).astype(float), [2 * POOL], 1)
    layout = np.linalg.svd(sketches - sketches.mean(0), full_matrices=False)[0][:, :LAYOUT_AXES]
    is_window = samples.overlap[judged, None] >= 0.5
    targets = np.concatenate([is_window, samples.fittings[judged] & is_window, layout], 1)
    return [pool[i] for i in forward_selection(values, targets, LANDMARKS)]


def fragment(graph: Graph, size: int, rng: np.random.Generator) -> Graph:
    """The subgraph on a random walk that prefers to turn a corner, since parallel steps score nothing."""
    directions = graph.directions
    walk = [int(rng.choice(graph.edges.ravel()))]
    while len(walk) < size:
        near = np.setdiff1d(graph.edges[(graph.edges == walk[-1]).any(1)], walk)
        if not len(near):
            break
        odds = 1.2 - directions[near] @ directions[walk[-1]]
        walk.append(int(rng.choice(near, p=odds / odds.sum())))
    kept = np.sort(walk)
    return Graph(
        graph.segments[kept], np.searchsorted(kept, graph.edges[np.isin(graph.edges, kept).all(1)]), graph.size
    )


def forward_selection(values: Floats, targets: Floats, count: int) -> list[int]:
    """Take, one by one, the landmark whose two columns explain most of what is still unexplained."""
    values = (values - values.mean(0)) / (values.std(0) + 1e-9)
    targets = (targets - targets.mean(0)) / (targets.std(0) + 1e-9)
    noise = 1e-3 * len(values)  # a column that differs from the chosen ones by less is not trusted
    chosen: list[int] = []
    for _ in range(count):
        gain = (((values.T @ targets) ** 2).sum(1) / ((values**2).sum(0) + noise)).reshape(-1, 2).sum(1)
        gain[chosen] = -1
        chosen.append(int(gain.argmax()))
        basis = np.linalg.qr(values[:, 2 * chosen[-1] : 2 * chosen[-1] + 2])[0]
        values, targets = values - basis @ (basis.T @ values), targets - basis @ (basis.T @ targets)
    return chosen
