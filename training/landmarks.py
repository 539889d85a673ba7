"""Chooses the landmark graphs: small fragments of real windows whose kernel values say most about a crop."""

import numpy as np

from retrieval.arrays import Floats
from retrieval.graph import Graph
from retrieval.signatures import LANDMARKS, Landmarks, signatures
from training.structure_samples import Samples

POOL = 192  # of each kind
JUDGED_ON = 6000  # graphs


def choose_landmarks(samples: Samples, seed: int = 0) -> Landmarks:
    rng = np.random.default_rng(seed)
    windows = [i for i in np.flatnonzero(samples.twins >= 0) if len(samples.graphs[i].edges) >= 30]
    weighted, unweighted = (
        [fragment(samples.graphs[i], int(rng.integers(3, 7)), turns, rng) for i in rng.choice(windows, POOL)]
        for turns in (True, False)
    )
    judged = rng.choice(len(samples.graphs), min(JUDGED_ON, len(samples.graphs)), replace=False)
    graphs = [samples.graphs[i] for i in judged]
    is_window, aspect = samples.overlap[judged] >= 0.5, np.log([graph.size[0] / graph.size[1] for graph in graphs])
    targets = np.c_[is_window, samples.fittings[judged] & is_window[:, None], aspect]
    chosen = forward_selection(signatures(graphs, Landmarks(weighted, unweighted)).astype(float), targets, LANDMARKS)
    return Landmarks([weighted[i] for i in chosen if i < POOL], [unweighted[i - POOL] for i in chosen if i >= POOL])


def fragment(graph: Graph, size: int, turns: bool, rng: np.random.Generator) -> Graph:
    """The subgraph on a random walk. With `turns` it prefers corners, for the orientation weight's sake."""
    directions = graph.directions
    walk = [int(rng.choice(graph.edges.ravel()))]
    while len(walk) < size:
        near = np.setdiff1d(graph.edges[(graph.edges == walk[-1]).any(1)], walk)
        if not len(near):
            break
        odds = 1.2 - turns * directions[near] @ directions[walk[-1]]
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
