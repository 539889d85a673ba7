"""The paper's branch and bound for the best pair of paths from each vertex.

The bound is the dynamic programme's `rest`. For paths that repeat no vertex it is optimistic, and the search is real.
For those of K_struct it is exact, so the first descent finds the best pair: that is how explanations are traced.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit

from retrieval.arrays import Floats, Ints
from retrieval.graph import Graph
from retrieval.kernels.layout import SIZE, Edges, bundle, directed_edges
from retrieval.kernels.walks import solve

ROUNDING = 1e-5  # of 32-bit sums; a branch must promise more than this


@dataclass(frozen=True)
class BestPaths:
    scores: Floats  # (n,): K_C for each vertex of one graph
    paths: Ints  # (n, length + 1, 2): vertices of that graph and of the other, then -1


def best_paths(
    graph: Graph, other: Graph, length: int, scale: bool, orientation: bool, simple: bool
) -> tuple[BestPaths, BestPaths]:
    """Both directions of eq. 1, for graphs that aren't empty. A `simple` path repeats no vertex."""
    ours, theirs = directed_edges(graph, scale, orientation), directed_edges(other, scale, orientation)
    lanes = bundle([other], scale, orientation)
    tables = solve(ours, lanes, length, keep_steps=True)
    term, rest = tables.term[:, lanes.place], tables.rest[:, :, lanes.place]
    return (
        _search_all(ours, theirs, term[..., 0], rest[..., 0], simple),
        _search_all(theirs, ours, term[..., 1].T, rest[..., 1].swapaxes(1, 2), simple),
    )


def _search_all(ours: Edges, theirs: Edges, term: Floats, rest: Floats, simple: bool) -> BestPaths:
    term, rest, length = np.ascontiguousarray(term), np.ascontiguousarray(rest), len(rest)
    kv = np.vecdot(ours.directions[:, None], theirs.directions).astype(float) + 1
    scores = kv.max(1)  # of the paths without an edge
    paths = np.full((len(kv), length + 1, 2), -1)
    paths[:, 0] = np.stack([np.arange(len(kv)), kv.argmax(1)], 1)
    widest = np.diff(ours.first).max() * len(theirs.head)
    branches = np.empty((length, widest), [("bound", float), ("score", float), ("e", np.intp), ("e2", np.intp)])
    counts, path = np.zeros(length, np.intp), np.empty((length + 1, 2), np.intp)
    for vertex in range(len(kv)):
        scores[vertex] = _search(
            ours, theirs, term, rest, kv[vertex], vertex, simple, branches, counts, path, paths[vertex]
        )
    return BestPaths(scores, paths)


@njit(nogil=True, cache=True)
def _search(
    ours: Edges,
    theirs: Edges,
    term: Floats,
    rest: Floats,
    kv: Floats,
    vertex: int,
    simple: bool,
    branches: np.ndarray,
    counts: Ints,
    path: Ints,
    best_path: Ints,
) -> float:
    """Depth first, the most promising branch first. Depth d holds the choices for edge d + 1 of the paths."""
    length, best = len(rest), kv[best_path[0, 1]]
    size, size2 = ours.attributes[SIZE], theirs.attributes[SIZE]
    depth = counts[0] = 0
    for e in range(ours.first[vertex], ours.first[vertex + 1]):
        for e2 in range(len(theirs.head)):
            score = kv[theirs.head[theirs.reverse[e2]]] + term[e, e2]
            _add_branch(branches, counts, 0, score + rest[length - 1, e, e2], score, e, e2)
    while depth >= 0:
        taken, bound = -1, best + ROUNDING
        for i in range(counts[depth]):
            if branches[depth, i].bound > bound:
                taken, bound = i, branches[depth, i].bound
        if taken < 0:
            depth -= 1
            continue
        branch = branches[depth, taken]
        branch.bound = 0
        e, e2 = branch.e, branch.e2
        path[depth, 0], path[depth, 1] = ours.head[ours.reverse[e]], theirs.head[theirs.reverse[e2]]
        path[depth + 1, 0], path[depth + 1, 1] = ours.head[e], theirs.head[e2]
        if branch.score > best + ROUNDING:
            best = branch.score
            for step in range(length + 1):
                for side in range(2):
                    best_path[step, side] = path[step, side] if step <= depth + 1 else -1
        if depth + 1 == length:
            continue
        depth += 1
        counts[depth] = 0
        oldest = 0 if simple else depth - 1  # K_struct only forbids the step straight back
        for f in range(ours.first[ours.head[e]], ours.first[ours.head[e] + 1]):
            if _visited(path, 0, oldest, depth, ours.head[f]):
                continue
            for f2 in range(theirs.first[theirs.head[e2]], theirs.first[theirs.head[e2] + 1]):
                if not _visited(path, 1, oldest, depth, theirs.head[f2]):
                    growth = size[f] * size2[e2] / (size[e] * size2[f2])
                    score = branch.score + min(growth, 1 / growth) * term[f, f2]
                    _add_branch(branches, counts, depth, score + rest[length - 1 - depth, f, f2], score, f, f2)
    return best


@njit(nogil=True, cache=True)
def _add_branch(branches: np.ndarray, counts: Ints, depth: int, bound: float, score: float, e: int, e2: int) -> None:
    branch = branches[depth, counts[depth]]
    branch.bound, branch.score, branch.e, branch.e2 = bound, score, e, e2
    counts[depth] += 1


@njit(nogil=True, cache=True)
def _visited(path: Ints, side: int, start: int, stop: int, vertex: int) -> bool:
    found = False
    for step in range(start, stop):
        found |= path[step, side] == vertex
    return found
