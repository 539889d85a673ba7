"""Why two windows are alike: the pairs of paths that K_struct is the sum of."""

from dataclasses import dataclass

from retrieval.graph import Graph
from retrieval.kernels import LENGTH, check_length


@dataclass(frozen=True)
class PathPair:
    """Two paths matched step by step, as indices into each graph's `segments`."""

    path: tuple[int, ...]  # in the first graph, whichever direction the pair belongs to
    other_path: tuple[int, ...]
    score: float  # its share of the kernel: K_C over the number of vertices in the graph that it starts from


@dataclass(frozen=True)
class Explanation:
    value: float  # K_struct, and the sum of all the scores
    forward: tuple[PathPair, ...]  # one for each vertex of the first graph, in their order
    backward: tuple[PathPair, ...]  # and for each of the other

    def strongest(self, count: int) -> list[PathPair]:
        """The best pairs to draw. Many vertices lead into one good circuit, so each pair must add new segments."""
        chosen: list[PathPair] = []
        drawn: set[int] = set()
        for pair in sorted(self.forward, key=lambda pair: -pair.score):
            if len(chosen) < count and 2 * len(set(pair.path) - drawn) >= len(set(pair.path)):
                chosen.append(pair)
                drawn.update(pair.path)
        return chosen


def explain(
    graph: Graph, other: Graph, length: int = LENGTH, scale: bool = True, orientation: bool = True
) -> Explanation:
    from retrieval.kernels.paths import BestPaths, best_paths  # Numba loads only when a kernel is computed

    def pairs(best: BestPaths, side: int) -> tuple[PathPair, ...]:
        steps = [path[path[:, 0] >= 0].T.tolist() for path in best.paths]
        shares = (best.scores / len(steps)).tolist()
        return tuple(
            PathPair(tuple(s[side]), tuple(s[1 - side]), share) for s, share in zip(steps, shares, strict=True)
        )

    check_length(length)
    if not len(graph.segments) or not len(other.segments):
        return Explanation(0.0, (), ())
    forth, back = best_paths(graph, other, length, scale, orientation, simple=False)
    return Explanation(float(forth.scores.mean() + back.scores.mean()), pairs(forth, 0), pairs(back, 1))
