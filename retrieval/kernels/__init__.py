"""Kernels on graphs of contours (Haugeard et al. 2009, §3.1)."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from numbers import Integral

import numpy as np

from retrieval.arrays import Floats
from retrieval.graph import Graph

KERNELS = ("struct", "paths", "lebrun")
LENGTH = 8  # the paper's choice
LONGEST = 10


def kernel_matrix(
    graphs: Iterable[Graph],
    others: Iterable[Graph] | None = None,
    kernel: str = "struct",
    length: int = LENGTH,
    scale: bool = True,
    orientation: bool = True,
    jobs: int | None = None,
) -> Floats:
    """The kernel between each of `graphs` and each of `others`, which are the same graphs unless given.

    kernel: "struct" is K_struct, "paths" the same over paths that repeat no vertex (by branch and bound, and far
        slower), "lebrun" is K_Lebrun.
    length: the most edges in a path, 1 to 10.
    scale, orientation: whether to use the weights Se and O of eq. 2.
    jobs: threads; one for each core unless given.

    An empty graph scores 0 against any other. The matrix is not positive definite.
    """
    from retrieval.kernels.layout import directed_edges  # Numba loads only when a kernel is computed
    from retrieval.kernels.paths import best_paths
    from retrieval.kernels.struct import bundles, lebrun_halves, struct_halves

    if kernel not in KERNELS:
        raise ValueError(f"kernel must be one of {', '.join(KERNELS)}, not {kernel!r}")
    check_length(length)
    if jobs is not None and not (isinstance(jobs, Integral) and jobs >= 1):
        raise ValueError(f"jobs must be a whole number of at least 1, not {jobs!r}")
    rows = _checked(graphs)
    columns = rows if others is None else _checked(others)
    matrix = np.zeros((len(rows), len(columns)))
    filled = np.flatnonzero([len(graph.segments) for graph in columns])
    if not len(filled):
        return matrix
    groups = bundles([columns[j] for j in filled], scale, orientation)
    members = np.split(filled, np.cumsum([len(group.bounds) - 1 for group in groups])[:-1])
    halves = lebrun_halves if kernel == "lebrun" else struct_halves

    def fill(i: int) -> None:
        needed = i if others is None else 0  # the rest is mirrored
        if kernel == "paths":
            for j in filled[filled >= needed]:
                both = best_paths(rows[i], columns[j], int(length), scale, orientation, simple=True)
                matrix[i, j] = sum(best.scores.mean() for best in both)
            return
        edges = directed_edges(rows[i], scale, orientation)
        for group, js in zip(groups, members, strict=True):
            if js[-1] >= needed:
                matrix[i, js] = halves(edges, group, int(length)).sum(1)

    with ThreadPoolExecutor(jobs or _cores()) as pool:
        list(pool.map(fill, [i for i, graph in enumerate(rows) if len(graph.segments)]))
    return np.triu(matrix) + np.triu(matrix, 1).T if others is None else matrix


def check_length(length: int) -> None:
    if not (isinstance(length, Integral) and 1 <= length <= LONGEST):
        raise ValueError(f"length must be a whole number from 1 to {LONGEST}, not {length!r}")


def _checked(graphs: Iterable[Graph]) -> list[Graph]:
    listed = list(graphs) if isinstance(graphs, Iterable) else None
    if listed is None or not all(isinstance(graph, Graph) for graph in listed):
        raise ValueError("expected a list of graphs, such as window_graph makes")
    return listed


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
