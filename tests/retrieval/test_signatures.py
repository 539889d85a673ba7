import subprocess
import sys

import numpy as np
import pytest

from index.geometry import corners
from muntin.demo import STYLES, draw_facade
from retrieval.crops import cut_window
from retrieval.graph import crop_graph
from retrieval.kernels import kernel_matrix
from retrieval.signatures import LANDMARK_LENGTH, SIGNATURE_SIZE, STRUCTURE_SIZE, embed, shipped_landmarks, signatures
from retrieval.verifier import window_scores


@pytest.fixture(scope="module")
def drawn():
    return [draw_facade(np.random.default_rng(seed), style, 4, 4) for seed, style in enumerate(STYLES[:4])]


def graphs_of(facade, shift=(0, 0)):
    return [crop_graph(cut_window(facade.picture, quad + shift)) for quad in facade.quads[:8]]


def test_a_signature_is_k_struct_against_the_landmarks(drawn):
    graphs, landmarks = graphs_of(drawn[0]), shipped_landmarks()
    rows = signatures(graphs)
    assert (rows.shape, rows.dtype) == ((8, SIGNATURE_SIZE), np.float32)
    expected = np.c_[
        kernel_matrix(graphs, landmarks.weighted, length=LANDMARK_LENGTH),
        kernel_matrix(graphs, landmarks.unweighted, length=LANDMARK_LENGTH, orientation=False),
    ]
    np.testing.assert_allclose(rows.reshape(8, -1, 2).sum(2), expected, 1e-5)


def test_windows_of_one_style_lie_nearest_each_other(drawn):
    vectors = embed(signatures([graph for facade in drawn for graph in graphs_of(facade)]))
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, 1e-5)
    nearest = (vectors @ vectors.T - 2 * np.eye(32)).argmax(1)
    assert np.mean(nearest // 8 == np.arange(32) // 8) >= 0.75


def test_the_verifier_tells_windows_from_the_wall_between_them(drawn):
    def accepted(shift):
        return np.mean(window_scores(signatures([graph for facade in drawn for graph in graphs_of(facade, shift)])) > 0)

    between = (drawn[0].quads[5].mean(0) - drawn[0].quads[0].mean(0)) / 2
    assert accepted((0, 0)) >= 0.8
    assert accepted(between) <= 0.3


def test_a_blank_crop_and_no_crops_go_all_the_way():
    blank = signatures([crop_graph(cut_window(np.zeros((50, 50, 3), np.uint8), corners([10, 10, 30, 40])[0]))])
    assert not blank.any()
    assert np.isfinite(embed(blank)).all()
    assert window_scores(blank)[0] < 0
    assert embed(signatures([])).shape == (0, STRUCTURE_SIZE)
    assert window_scores(signatures([])).shape == (0,)


def test_embedding_does_not_load_numba():
    code = "import sys; from retrieval.signatures import *; embed(np.ones((1, SIGNATURE_SIZE)))"
    code += "; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
