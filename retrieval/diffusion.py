"""Reorders the top of a search by example, by the company that each hit keeps.

A look-alike in poor light may be far from the example, yet near another look-alike. So each item is replaced by a
blend of the items that a short random walk over nearest neighbours reaches from it, and the blends are compared.
"""

import numpy as np

from retrieval.arrays import Floats, Ints
from retrieval.kernel_mix import Mix

# Tuned on searches by example over cmp-dev.
HEAD = 120  # hits that are reordered
NEIGHBOURS = 4
PERSISTENCE = 0.85  # the walk's probability of taking another step
SAME = 1 - 1e-4  # the nearness of an example to its own row of the index


def reorder(mix: Mix, examples: Floats, hits: Floats) -> Ints:
    """The hits' places, best first. A hit that is one of the examples comes before the rest."""
    is_example = mix.nearness(hits, examples).max(1) > SAME
    nodes = np.concatenate([examples, hits[~is_example]])
    nearness = mix.nearness(nodes, nodes)
    ranks = np.argsort(np.argsort(-nearness, axis=1, kind="stable"), axis=1)
    links = (np.minimum(ranks, ranks.T) <= NEIGHBOURS) / ((1 + ranks) * (1 + ranks.T))
    np.fill_diagonal(links, 1e-3)
    scale = links.sum(1) ** -0.5
    blends = np.linalg.inv(np.eye(len(nodes)) - PERSISTENCE * links * scale * scale[:, None])
    blends /= blends.sum(1, keepdims=True)
    blended = blends @ nearness @ blends.T
    closeness = np.full(len(hits), np.inf)
    closeness[~is_example] = (blended[: len(examples)].mean(0) - blended.diagonal() / 2)[len(examples) :]
    return np.argsort(-closeness, kind="stable")
