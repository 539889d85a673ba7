"""The best pair of paths from every pair of vertices, by a dynamic programme over pairs of directed edges.

A path may return to a vertex, but not straight back along the edge that it came by. What it can still gain
then depends only on its last edge, so with `rest` for the gain of the steps that remain, eq. 2 becomes

    rest[k + 1](e, e') = max over f after e, f' after e' of  Se(e, e', f, f') · term(f, f') + rest[k](f, f')

where term = O · Ke · Kv. It is exact, with no search. Tables have a row for each directed edge of one graph and
a column for each place of a bundle, and hold both directions of eq. 1.
"""

import math
import threading
from dataclasses import dataclass

import numpy as np
from numba import njit

from retrieval.arrays import Floats, Ints
from retrieval.kernels.lanes import aligned, greater, load, spread, store
from retrieval.kernels.layout import BLOCK, HEAD_X, HEAD_Y, INVERSE, OFFSET_X, OFFSET_Y, SIZE, WEIGHT, Bundle, Edges
from retrieval.kernels.turns import best_turns

_thread = threading.local()


@dataclass(frozen=True)
class Tables:
    term: Floats  # (edges, places, 2)
    rest: Floats  # (steps kept, edges, places, 2)
    starts: Floats  # (vertices, seats, 2): the largest K_C of paths from each pair of vertices


def solve(edges: Edges, others: Bundle, length: int, keep_steps: bool = False) -> Tables:
    """Run the programme. `keep_steps` keeps `rest` for every number of steps, to trace paths from.

    Without it, only `starts` outlasts the next call.
    """
    kept = length if keep_steps else 2
    shape = (3 + kept, len(edges.head), len(others.reverse), 2)
    tables = aligned(shape) if keep_steps else _reused(shape)
    term, rising, falling, rest = tables[0], tables[1], tables[2], tables[3:]
    rest[0] = 0
    best = aligned((edges.degree + 1, len(others.reverse) + BLOCK, 2))
    best[:, -BLOCK:] = 0  # what padding reads
    starts = np.empty((len(edges.directions), others.directions.shape[1], 2), np.float32)
    _solve(edges, others, length, term, rising, falling, rest, rest.view(np.uint64), best, best.view(np.uint64), starts)
    return Tables(term, rest, starts)


def _reused(shape: tuple[int, ...]) -> Floats:
    """This thread's tables. Fresh memory for each pair would cost more in page faults than the programme itself."""
    size = math.prod(shape)
    if len(getattr(_thread, "memory", ())) <= size:
        _thread.memory = aligned((2 * size + 1,))
    return _thread.memory[:size].reshape(shape)


@njit(nogil=True, cache=True)
def _solve(
    edges: Edges,
    others: Bundle,
    length: int,
    term: Floats,
    rising: Floats,
    falling: Floats,
    rest: Floats,
    rest_pairs: Ints,
    best: Floats,
    best_pairs: Ints,
    starts: Floats,
) -> None:
    """In one call, since handing the tuples to Numba takes as long as a step."""
    _terms(edges, others, term, rising, falling, best[0])
    for step in range(1, length):
        _step(
            edges, others, rising, falling, rest[(step - 1) % len(rest)], rest_pairs[step % len(rest)], best, best_pairs
        )
    _starts(edges, others, term, rest[(length - 1) % len(rest)], starts)


@njit(nogil=True, cache=True)
def _terms(edges: Edges, others: Bundle, term: Floats, rising: Floats, falling: Floats, weights: Floats) -> None:
    """O · Ke · Kv of every pair of edges, and that times and over the ratio of their lengths."""
    ours, theirs, vectors, one = edges.attributes, others.attributes, others.first[-1], spread(1)
    for e in range(len(edges.head)):
        for lane in range(BLOCK):
            weights[lane, 0], weights[lane, 1] = ours[WEIGHT, e], 1
        weight, size, inverse = load(weights, 0), spread(ours[SIZE, e]), spread(ours[INVERSE, e])
        offset_x, offset_y = spread(ours[OFFSET_X, e]), spread(ours[OFFSET_Y, e])
        head_x, head_y = spread(ours[HEAD_X, e]), spread(ours[HEAD_Y, e])
        for i in range(vectors):
            ke = offset_x * load(theirs, OFFSET_X * vectors + i) + offset_y * load(theirs, OFFSET_Y * vectors + i) + one
            kv = head_x * load(theirs, HEAD_X * vectors + i) + head_y * load(theirs, HEAD_Y * vectors + i) + one
            value = weight * load(theirs, WEIGHT * vectors + i) * ke * kv
            store(term, e * vectors + i, value)
            store(rising, e * vectors + i, value * size * load(theirs, INVERSE * vectors + i))
            store(falling, e * vectors + i, value * inverse * load(theirs, SIZE * vectors + i))


@njit(nogil=True, cache=True)
def _step(
    edges: Edges, others: Bundle, rising: Floats, falling: Floats, rest: Floats, longer: Ints, best: Floats, pairs: Ints
) -> None:
    """`rest` for one more step. `longer` takes it, and `pairs` is `best`, with a place's two lanes as one number.

    An edge that arrives at a vertex is worked on as its opposite, which leaves it, and turned round afterwards.
    """
    ours, first, blocks, opposite = edges.attributes, edges.first, others.first, others.reverse
    arrays = (
        rising,
        falling,
        rest,
        others.attributes[SIZE],
        others.attributes[INVERSE],
        best,
        ours[SIZE],
        ours[INVERSE],
    )
    vectors = blocks[-1]
    for vertex in range(len(first) - 1):
        low, high = first[vertex], first[vertex + 1]
        for block in range(len(blocks) - 1):
            best_turns(arrays, (low, high, vectors), (blocks[block], blocks[block + 1]))
        for a in range(low, high):
            e, source = np.uintp(edges.reverse[a]), np.uintp(a - low)
            for place in range(len(opposite)):
                longer[e, place, 0] = pairs[source, opposite[place], 0]


@njit(nogil=True, cache=True)
def _starts(edges: Edges, others: Bundle, term: Floats, rest: Floats, starts: Floats) -> None:
    """Kv of two vertices, and the best that can follow them. A first edge has no scale weight."""
    vectors, blocks = others.first[-1], len(others.first) - 1
    for vertex in range(len(edges.first) - 1):
        x, y = spread(edges.directions[vertex, 0]), spread(edges.directions[vertex, 1])
        for block in range(blocks):
            best = spread(0)
            for e in range(edges.first[vertex], edges.first[vertex + 1]):
                for i in range(e * vectors + others.first[block], e * vectors + others.first[block + 1]):
                    best = greater(load(term, i) + load(rest, i), best)
            kv = x * load(others.directions, block) + y * load(others.directions, blocks + block) + spread(1)
            store(starts, vertex * blocks + block, kv + best)
