import itertools

import cv2
import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import Voronoi

from retrieval.graph import Graph, connect, crop_graph, window_graph


def pane(zoom=1):
    picture = np.full((120, 80, 3), 200, np.uint8)
    picture[20:100, 20:60] = 50
    return picture.repeat(zoom, 0).repeat(zoom, 1)


def grid():
    picture = np.full((160, 120, 3), 40, np.uint8)
    picture[:, np.arange(120) % 24 // 6 == 2] = 220
    picture[np.arange(160) % 40 // 6 == 3] = 220
    return picture


@pytest.mark.parametrize("make", [window_graph, crop_graph])
@pytest.mark.parametrize("zoom", [1, 5])
def test_a_rectangle_gives_its_four_sides_in_the_pictures_pixels(make, zoom):
    graph = make(pane(zoom))
    centres = np.array(sorted((graph.centres / zoom).round().tolist()))
    np.testing.assert_allclose(centres, [[20, 60], [40, 20], [40, 100], [60, 60]], atol=1)
    assert len(graph.edges) >= 4


@pytest.mark.parametrize("degrees", [20, 35, 70, 120])
def test_a_slanted_edge_keeps_its_angle(degrees):
    y, x = np.mgrid[-50:50, -50:50]
    across = y * np.cos(np.radians(degrees)) - x * np.sin(np.radians(degrees))
    graph = window_graph(np.uint8(50 + 150 * across.clip(0, 1))[..., None].repeat(3, 2))
    assert graph.directions[0] @ [np.cos(np.radians(2 * degrees)), np.sin(np.radians(2 * degrees))] > 0.99


def test_an_edge_is_extended_over_a_break():
    picture = pane()
    picture[59:62, 20:30] = 200
    graph = crop_graph(picture)
    left = graph.segments[np.abs(graph.centres[:, 0] - 20) < 1.5]
    assert len(left) == 1
    assert abs(left[0, 3] - left[0, 1]) > 70


def test_an_arch_becomes_several_chords():
    graph = crop_graph(cv2.circle(np.full((100, 100, 3), 200, np.uint8), (50, 50), 36, (40, 40, 40), -1, cv2.LINE_AA))
    assert len(graph.segments) >= 6
    np.testing.assert_allclose(np.hypot(*(graph.centres - 50.5).T), 36, atol=3)


def test_segments_cross_only_in_the_stored_graph():
    def crossings(graph):
        lines = shapely.linestrings(graph.segments.reshape(-1, 2, 2))
        return sum(a.crosses(b) for a, b in itertools.combinations(lines, 2))

    lines = np.full((80, 80, 3), 40, np.uint8)
    lines[:, 40:] += 60
    lines[40:] += 90
    assert crossings(crop_graph(lines)) == 1
    assert (len(window_graph(lines).segments), crossings(window_graph(lines))) == (3, 0)
    assert (len(window_graph(grid()).segments), len(window_graph(grid(), most=20).segments)) == (16, 20)


def test_the_regions_are_those_of_whole_segments_and_not_of_their_centres():
    wall = [0, 50, 100, 50]
    graph = connect(np.array([wall, [4, 40, 10, 40], [4, 60, 10, 60]], float), (100, 100))
    assert graph.edges.tolist() == [[0, 1], [0, 2]]


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.integers(0, 999))
def test_edges_agree_with_a_voronoi_diagram_of_points_along_the_segments(seed):
    rng = np.random.default_rng(seed)
    starts = 12 + 25 * np.array(list(np.ndindex(4, 4)))[rng.permutation(16)[:10]] + rng.uniform(-2, 2, (10, 2))
    half = rng.uniform(-8, 8, (10, 2))
    graph = connect(np.c_[starts - half, starts + half], (100, 100))
    points = np.linspace(graph.segments[:, :2], graph.segments[:, 2:], 40, axis=1).reshape(-1, 2)
    diagram = Voronoi(np.r_[points, [[-999, -999], [-999, 999], [999, -999], [999, 999]]])
    border = np.zeros((11, 11))
    for pair, ends in zip(diagram.ridge_points // 40, diagram.ridge_vertices, strict=True):
        if -1 not in ends and pair[0] != pair[1]:
            ridge = shapely.clip_by_rect(shapely.LineString(diagram.vertices[ends]), 0, 0, 100, 100)
            border[pair.min(), pair.max()] += ridge.length
    assert all(pair in graph.edges.tolist() for pair in np.argwhere(border > 3).tolist())
    assert np.count_nonzero(border[tuple(graph.edges.T)] == 0) <= 1  # regions that miss by less than a cell


def test_segments_with_one_centre_are_not_joined():
    assert not len(connect(np.array([[0, 5, 10, 5], [5, 0, 5, 10.0]]), (10, 10)).edges)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.integers(1, 200), st.integers(1, 200), st.sampled_from([window_graph, crop_graph]))
def test_any_picture_gives_a_graph_that_survives_storage(height, width, make):
    graph = make(np.random.default_rng(height).integers(0, 256, (height, width, 3), np.uint8))
    assert len(graph.to_bytes()) <= 301
    assert Graph.from_bytes(graph.to_bytes()) == graph
    assert (graph.edges[:, 0] < graph.edges[:, 1]).all()


@pytest.mark.parametrize("shape", [(0, 0), (1, 1), (60, 40)])
def test_a_blank_picture_gives_an_empty_graph(shape):
    graph = window_graph(np.full((*shape, 3), 90, np.uint8))
    assert (graph.segments.shape, graph.edges.shape) == ((0, 4), (0, 2))
    assert Graph.from_bytes(graph.to_bytes()) == graph


def test_wrong_input_is_refused():
    with pytest.raises(ValueError, match="uint8"):
        window_graph(np.zeros((9, 9)))
    with pytest.raises(ValueError, match="most"):
        window_graph(pane(), most=0)
    with pytest.raises(ValueError, match="indices"):
        Graph([[0, 0, 1, 1]], [[0, 1]])
