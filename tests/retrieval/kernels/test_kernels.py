"""Every kernel against eq. 1 and 2 written out over all pairs of paths."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retrieval.explain import explain
from retrieval.graph import Graph
from retrieval.kernels import KERNELS, kernel_matrix

EMPTY = Graph(np.empty((0, 4)), np.empty((0, 2), int))


def random_graph(seed, count, density=0.5):
    rng = np.random.default_rng(seed)
    pairs = [pair for pair in itertools.combinations(range(count), 2) if rng.random() < density]
    return Graph(rng.uniform(0, 100, (count, 4)), pairs)


def all_paths(graph, length, simple):
    near = {v: [a + b - v for a, b in graph.edges.tolist() if v in (a, b)] for v in range(len(graph.segments))}
    levels = [[(v,) for v in near]]
    for _ in range(length):
        levels.append([(*p, v) for p in levels[-1] for v in near[p[-1]] if v not in (p if simple else p[-2:])])
    return levels


def angle(graph, vertex):
    x0, y0, x1, y1 = graph.segments[vertex]
    return math.atan2(y1 - y0, x1 - x0)


def offset(graph, tail, head):
    x0, y0, x1, y1 = graph.segments[head] - graph.segments[tail]
    return complex(x0 + x1, y0 + y1) / 2


def path_kernel(graph, other, path, other_path, scale=True, orientation=True):
    kv = [math.cos(2 * (angle(graph, v) - angle(other, w))) + 1 for v, w in zip(path, other_path, strict=True)]
    total, before = kv[0], None
    for j in range(1, len(path)):
        ratio = offset(graph, *path[j - 1 : j + 1]) / offset(other, *other_path[j - 1 : j + 1])
        term = (ratio.real / abs(ratio) + 1) * kv[j]
        if scale and before:
            term *= min(abs(ratio) / before, before / abs(ratio))
        if orientation:
            term *= abs(math.sin(angle(graph, path[j]) - angle(graph, path[j - 1])))
        total, before = total + term, abs(ratio)
    return total


def one_way(graph, other, kernel, length, **weights):
    best = np.zeros(len(graph.segments))
    closest = (graph.directions @ other.directions.T).argmax(1)
    for ours, theirs in zip(*(all_paths(g, length, kernel == "paths") for g in (graph, other)), strict=True):
        for path, other_path in itertools.product(ours, theirs):
            if kernel != "lebrun" or other_path[0] == closest[path[0]]:
                best[path[0]] = max(best[path[0]], path_kernel(graph, other, path, other_path, **weights))
    return best.mean()


def brute_force(graph, other, kernel, length, **weights):
    return one_way(graph, other, kernel, length, **weights) + one_way(other, graph, kernel, length, **weights)


@pytest.mark.parametrize("kernel", KERNELS)
@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.integers(0, 999), st.integers(1, 5), st.integers(1, 5), st.integers(1, 4), st.booleans(), st.booleans())
def test_values_are_those_of_the_best_of_all_paths(kernel, seed, count, other_count, length, scale, orientation):
    graph, other = random_graph(seed, count, 0.6), random_graph(seed + 1, other_count, 0.6)
    value = kernel_matrix([graph], [other], kernel, length, scale, orientation)[0, 0]
    assert value == pytest.approx(brute_force(graph, other, kernel, length, scale=scale, orientation=orientation), 1e-4)


@pytest.mark.parametrize("degree", range(2, 16))
def test_every_unrolled_degree(degree):
    star = Graph(random_graph(degree, degree + 1).segments, [(0, i + 1) for i in range(degree)])
    other = random_graph(0, 4, 1)
    expected = brute_force(star, other, "struct", 2)
    assert kernel_matrix([star, other], [other, star], length=2).diagonal() == pytest.approx([expected] * 2, 1e-5)


@pytest.mark.parametrize("length", [8, 10])
def test_long_paths_circle_where_paths_without_repeats_end(length):
    ring, triangle = Graph(random_graph(1, 4).segments, [(0, 1), (1, 2), (2, 3), (0, 3)]), random_graph(2, 3, 1)
    values = [kernel_matrix([ring], [triangle], kernel, length)[0, 0] for kernel in ("struct", "paths")]
    assert values == pytest.approx(
        [brute_force(ring, triangle, kernel, length) for kernel in ("struct", "paths")], 1e-5
    )
    assert values[0] > values[1] + 1


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_batch_equals_its_pairs_in_either_order_on_any_number_of_threads(kernel):
    graphs = [random_graph(seed, 14) for seed in range(7)] + [EMPTY, random_graph(0, 3, 0), random_graph(0, 1)]
    matrix = kernel_matrix(graphs, kernel=kernel, length=3, jobs=3)
    singly = [[kernel_matrix([a], [b], kernel, 3, jobs=1)[0, 0] for b in graphs] for a in graphs]
    np.testing.assert_allclose(matrix, singly, 1e-5)
    assert (matrix == matrix.T).all()
    assert not matrix[7].any()
    assert matrix[8, 8] == pytest.approx(4)


def test_moving_and_enlarging_a_graph_changes_nothing():
    graph, other = random_graph(3, 12), random_graph(4, 12)
    same, moved = kernel_matrix([graph, Graph(3 * graph.segments + 40, graph.edges)], [other])[:, 0]
    assert moved == pytest.approx(same, 1e-5)


def test_an_edge_between_segments_with_one_centre_is_ignored():
    segments = [[0, 5, 10, 5], [5, 0, 5, 10], [20, 0, 20, 10]]
    values = kernel_matrix([Graph(segments, [(0, 1), (0, 2)]), Graph(segments, [(0, 2)])], [random_graph(0, 5)])
    assert values[0] == values[1]


def test_no_graphs_give_an_empty_matrix():
    assert kernel_matrix([]).shape == (0, 0)
    assert kernel_matrix([random_graph(0, 3)], []).shape == (1, 0)


@pytest.mark.parametrize(
    "wrong", [{"kernel": "rbf"}, {"length": 0}, {"length": 11}, {"length": 2.5}, {"jobs": 0}, {"others": [np.eye(4)]}]
)
def test_wrong_arguments_are_named(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong)).replace("others", "graphs")):
        kernel_matrix([EMPTY], **wrong)


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(0, 999), st.integers(1, 20), st.integers(1, 20))
def test_an_explanation_is_made_of_real_paths_that_add_up_to_the_kernel(seed, count, other_count):
    graph, other = random_graph(seed, count, 0.3), random_graph(seed + 1, other_count, 0.3)
    why = explain(graph, other)
    assert why.value == pytest.approx(kernel_matrix([graph], [other])[0, 0], 1e-5)
    assert sum(pair.score for pair in why.forward + why.backward) == pytest.approx(why.value)
    assert [pair.path[0] for pair in why.forward] == list(range(count))
    assert [pair.other_path[0] for pair in why.backward] == list(range(other_count))
    for pair in why.forward:
        assert pair.score * count == pytest.approx(path_kernel(graph, other, pair.path, pair.other_path), 1e-4)
    for pair in why.backward:
        assert pair.score * other_count == pytest.approx(path_kernel(other, graph, pair.other_path, pair.path), 1e-4)
    for pair in why.forward + why.backward:
        for owner, path in ((graph, pair.path), (other, pair.other_path)):
            assert all(sorted(step) in owner.edges.tolist() for step in itertools.pairwise(path))
            assert all(a != b for a, b in zip(path, path[2:], strict=False))
    assert why.strongest(3)[0].score == max(pair.score for pair in why.forward)


def test_an_empty_graph_explains_nothing():
    why = explain(EMPTY, random_graph(0, 5))
    assert (why.value, why.forward, why.backward, why.strongest(3)) == (0, (), (), [])
