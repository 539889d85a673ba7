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

from retrieval.arrays import Floats
from retrieval.kernels.lanes import WIDTH, greater, lesser, load, spread, store
from retrieval.kernels.layout import BLOCK, HEAD_X, HEAD_Y, INVERSE, OFFSET_X, OFFSET_Y, SIZE, WEIGHT, Bundle, Edges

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
    shape = (kept + 1, len(edges.head), len(others.reverse), 2)
    tables = _aligned(shape) if keep_steps else _reused(shape)
    starts = np.empty((len(edges.directions), others.directions.shape[1], 2), np.float32)
    term, rest = tables[0], tables[1:]
    rest[0] = 0
    scratch = _aligned((len(others.reverse) + BLOCK, 2))
    _solve(edges, others, length, term, rest, starts, scratch, scratch.view(np.uint64), rest.view(np.uint64))
    return Tables(term, rest, starts)


def _reused(shape: tuple[int, ...]) -> Floats:
    """This thread's tables. Fresh memory for each pair would cost more in page faults than the programme itself."""
    size = math.prod(shape)
    if len(getattr(_thread, "memory", ())) <= size:
        _thread.memory = _aligned((2 * size + 1,))
    return _thread.memory[:size].reshape(shape)


def _aligned(shape: tuple[int, ...]) -> Floats:
    """An empty table whose vectors don't straddle cache lines."""
    size = math.prod(shape)
    memory = np.empty(size + WIDTH, np.float32)
    start = -memory.ctypes.data // 4 % WIDTH
    return memory[start : start + size].reshape(shape)


@njit(nogil=True, cache=True)
def _solve(
    edges: Edges,
    others: Bundle,
    length: int,
    term: Floats,
    rest: Floats,
    starts: Floats,
    scratch: Floats,
    scratch_pairs,
    rest_pairs,
) -> None:
    _terms(edges, others, term, scratch)
    store(scratch, others.first[-1], spread(0))
    for step in range(1, length):
        _step(edges, others, term, rest[(step - 1) % len(rest)], rest_pairs[step % len(rest)], scratch, scratch_pairs)
    _starts(edges, others, term, rest[(length - 1) % len(rest)], starts)


@njit(nogil=True, cache=True)
def _terms(edges: Edges, others: Bundle, term: Floats, scratch: Floats) -> None:
    """O · Ke · Kv of every pair of edges."""
    ours, theirs, vectors, one = edges.attributes, others.attributes, others.first[-1], spread(1)
    for e in range(len(edges.head)):
        for lane in range(BLOCK):
            scratch[lane, 0], scratch[lane, 1] = ours[WEIGHT, e], 1
        weight = load(scratch, 0)
        for i in range(vectors):
            ke = spread(ours[OFFSET_X, e]) * load(theirs, OFFSET_X * vectors + i) + one
            ke = spread(ours[OFFSET_Y, e]) * load(theirs, OFFSET_Y * vectors + i) + ke
            kv = spread(ours[HEAD_X, e]) * load(theirs, HEAD_X * vectors + i) + one
            kv = spread(ours[HEAD_Y, e]) * load(theirs, HEAD_Y * vectors + i) + kv
            store(term, e * vectors + i, weight * load(theirs, WEIGHT * vectors + i) * load(others.real, i) * ke * kv)


@njit(nogil=True, cache=True)
def _step(edges: Edges, others: Bundle, term: Floats, rest: Floats, longer, row: Floats, row_pairs) -> None:
    """`rest` for one more step. An edge that enters a vertex is named by `back`, its opposite, which leaves it."""
    ours, theirs, vectors = edges.attributes, others.attributes, others.first[-1]
    first, blocks, opposite = edges.first, others.first, others.reverse
    sizes, inverses = SIZE * vectors, INVERSE * vectors
    for vertex in range(len(first) - 1):
        low, high = first[vertex], first[vertex + 1]
        for back in range(low, high):
            for block in range(len(blocks) - 1):
                low2, high2 = blocks[block], blocks[block + 1]
                for back2 in range(low2, high2):
                    best = spread(0)
                    size2, inverse2 = load(theirs, sizes + back2), load(theirs, inverses + back2)
                    for f in range(low, high):
                        if f == back:
                            continue
                        growth = spread(ours[SIZE, f] * ours[INVERSE, back]) * size2
                        shrinkage = spread(ours[INVERSE, f] * ours[SIZE, back]) * inverse2
                        for f2 in range(low2, high2):
                            if f2 == back2:
                                continue
                            scale_weight = lesser(
                                growth * load(theirs, inverses + f2), shrinkage * load(theirs, sizes + f2)
                            )
                            best = greater(
                                scale_weight * load(term, f * vectors + f2) + load(rest, f * vectors + f2), best
                            )
                    store(row, back2, best)
            e = edges.reverse[back]
            for place in range(len(opposite)):
                longer[e, place, 0] = row_pairs[opposite[place], 0]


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
