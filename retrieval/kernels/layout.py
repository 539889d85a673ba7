"""Graphs laid out for the dynamic programme: their directed edges, with all that eq. 2 asks of each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from retrieval.arrays import Floats, Ints
from retrieval.graph import Graph
from retrieval.kernels.lanes import WIDTH, aligned

BLOCK = WIDTH // 2  # vertices in a vector; each takes two lanes, one for either direction of eq. 1

# What is known of a directed edge: its unit offset, its head's v, its orientation weight, its length and 1 / length.
OFFSET_X, OFFSET_Y, HEAD_X, HEAD_Y, WEIGHT, SIZE, INVERSE = range(7)


class Edges(NamedTuple):
    """One graph's directed edges, by the vertex that they leave and then by length. A tuple, for Numba's sake."""

    first: Ints  # (n + 1,): vertex v is left by the edges first[v] to first[v + 1]
    head: Ints
    reverse: Ints
    attributes: Floats  # (7, edges)
    directions: Floats  # (n, 2)
    degree: int  # the highest


class Bundle(NamedTuple):
    """Several graphs side by side in the vector lanes.

    Vertices go in blocks of like degree. A block has one vector for each edge that leaves its vertices, and the
    vertices with fewer edges are padded with edges that score nothing. A *place* is an edge's pair of lanes.
    """

    first: Ints  # (blocks + 1,): block b has the vectors first[b] to first[b + 1]
    reverse: Ints  # for each place, that of the opposite edge; for padding, the place after the last
    attributes: Floats  # (7, places, 2)
    directions: Floats  # (2, blocks × BLOCK, 2)
    seat: Ints  # each vertex's position in the blocks
    place: Ints  # each directed edge's
    bounds: Ints  # (graphs + 1,): graph g has the vertices bounds[g] to bounds[g + 1]


def orientation_weight(a: Floats, b: Floats) -> Floats:
    """O of Haugeard et al.: 0 between parallel segments, 1 between perpendicular ones."""
    return np.sqrt(np.maximum(0.5 * (1 - np.vecdot(a, b)), 0))


def directed_edges(graph: Graph, scale: bool = True, orientation: bool = True) -> Edges:
    centres, directions = graph.centres, graph.directions
    pairs = graph.edges[(centres[graph.edges[:, 0]] != centres[graph.edges[:, 1]]).any(1)]
    both = np.concatenate([pairs, pairs[:, ::-1]])
    offset = centres[both[:, 1]] - centres[both[:, 0]]
    size = np.hypot(offset[:, 0], offset[:, 1])
    order = np.lexsort((size, both[:, 0]))
    tail, head, offset, size = both[order, 0], both[order, 1], offset[order], size[order]
    attributes = np.ones((7, len(both)), np.float32)  # a weight that is switched off stays 1
    attributes[[OFFSET_X, OFFSET_Y]] = offset.T / size
    attributes[[HEAD_X, HEAD_Y]] = directions[head].T
    if orientation:
        attributes[WEIGHT] = orientation_weight(directions[tail], directions[head])
    if scale:
        attributes[[SIZE, INVERSE]] = size, 1 / size
    reverse = np.roll(np.argsort(order), len(pairs))[order]
    first = np.searchsorted(tail, np.arange(len(centres) + 1))
    return Edges(first, head, reverse, attributes, directions.astype(np.float32), int(np.diff(first).max(initial=0)))


def bundle(graphs: Sequence[Graph], scale: bool = True, orientation: bool = True) -> Bundle:
    bounds = np.cumsum([0] + [len(graph.segments) for graph in graphs])
    union = Graph(
        np.concatenate([graph.segments for graph in graphs]),
        np.concatenate([graph.edges + start for graph, start in zip(graphs, bounds, strict=False)]),
    )
    edges = directed_edges(union, scale, orientation)
    degree = np.diff(edges.first)
    order = np.argsort(-degree, kind="stable")
    seat = np.argsort(order)
    first = np.concatenate([[0], np.cumsum(degree[order[::BLOCK]])])
    tail = edges.head[edges.reverse]
    place = (first[seat[tail] // BLOCK] + np.arange(len(tail)) - edges.first[tail]) * BLOCK + seat[tail] % BLOCK

    places = first[-1] * BLOCK
    reverse = np.full(places, places, np.uint32)
    reverse[place] = place[edges.reverse]
    attributes = aligned((7, places, 2))
    attributes[:] = 1
    attributes[WEIGHT] = 0
    attributes[:, place] = edges.attributes[..., None]
    attributes[WEIGHT, place, 0] = 1  # in the first direction, the weight is the other graph's
    directions = np.zeros((2, (len(first) - 1) * BLOCK, 2), np.float32)
    directions[:, seat] = edges.directions.T[..., None]
    return Bundle(first, reverse, attributes, directions, seat, place, bounds)
