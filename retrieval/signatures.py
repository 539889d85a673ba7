"""A window's signature, made from its graph alone, and the short vector that searches compare.

The kernel's Gram matrix is indefinite, so an SVM can't take it as it is. A signature holds instead K_struct against
fixed landmark graphs, with the two sums of eq. 1 kept apart.
"""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from retrieval.arrays import Floats
from retrieval.graph import Graph

if TYPE_CHECKING:
    from retrieval.kernels.layout import Bundle

WEIGHTS = Path(__file__).parent / "weights"
LANDMARKS_FILE = WEIGHTS / "landmarks.npz"
EMBEDDING_FILE = WEIGHTS / "embedding.npz"

LANDMARKS = 96
LANDMARK_LENGTH = 4  # a landmark has at most six segments; paths of 8 took three times as long as 3, and found no more
SIGNATURE_SIZE = 2 * LANDMARKS
STRUCTURE_SIZE = 40

# Tuned on simulated sessions over cmp-dev.
TRAIT_WEIGHTS = np.array([1.3, 0.6, 0.6, 0.6], np.float32)  # beside a projection of length 1
SOFTNESS = np.array([3.5, 2, 2, 2], np.float32)  # 2 would give probabilities; more keeps sure cases in their order

SIGNATURE_VERSION = hashlib.sha256(LANDMARKS_FILE.read_bytes() + EMBEDDING_FILE.read_bytes()).hexdigest()[:12]


@dataclass(frozen=True)
class Landmarks:
    weighted: list[Graph]  # met with both weights of eq. 2
    unweighted: list[Graph]  # met without the orientation weight, which hides the spacing of parallel segments

    @cached_property
    def bundles(self) -> dict[bool, list[Bundle]]:
        from retrieval.kernels.struct import bundles

        return {True: bundles(self.weighted), False: bundles(self.unweighted, orientation=False)}


def signatures(graphs: Sequence[Graph], landmarks: Landmarks | None = None) -> Floats:
    """One row for each graph, computed on this thread. An empty graph gives zeros."""
    from retrieval.kernels.layout import directed_edges  # searches import this module, and must not wait for Numba
    from retrieval.kernels.struct import struct_halves

    landmarks = landmarks or shipped_landmarks()
    rows = np.zeros((len(graphs), 2 * len(landmarks.weighted + landmarks.unweighted)), np.float32)
    for row, graph in zip(rows, graphs, strict=True):
        if len(graph.segments):
            halves = []
            for orientation, groups in landmarks.bundles.items():
                edges = directed_edges(graph, orientation=orientation)
                halves += [struct_halves(edges, group, LANDMARK_LENGTH) for group in groups]
            row[:] = np.concatenate(halves).ravel()
    return rows


def embed(signatures: Floats, weights: Mapping[str, Floats] | None = None) -> Floats:
    """Unit vectors, (n, STRUCTURE_SIZE), that lie close for windows of like build.

    Most of a vector is a projection in which a façade's twins agree. The rest are a small network's odds of a
    window, a balcony, a blind and a cornice. They are only axes: labels decide which way along each is wanted.
    """
    weights = shipped_embedding() if weights is None else weights
    standard = standardise(signatures, weights)
    build = _unit(standard @ weights["projection"] + weights["projection_bias"])
    traits = np.tanh((hidden_layer(standard, weights) @ weights["traits"] + weights["traits_bias"]) / SOFTNESS)
    axes = (traits - weights["traits_mean"]) * TRAIT_WEIGHTS
    axes[:, 1:] *= (traits[:, :1] + 1) / 2  # the fittings were learned on windows, and mean nothing elsewhere
    return _unit(np.concatenate([build, axes], 1))


def standardise(signatures: Floats, weights: Mapping[str, Floats]) -> Floats:
    """Clipped, since a graph of two or three segments lies far outside all that was learned from."""
    return np.clip((np.asarray(signatures, np.float32) - weights["mean"]) / weights["deviation"], -5, 5)


def hidden_layer(standard: Floats, weights: Mapping[str, Floats]) -> Floats:
    first = np.maximum(standard @ weights["first"] + weights["first_bias"], 0)
    return np.maximum(first @ weights["second"] + weights["second_bias"], 0)


def read_weights(path: Path) -> dict[str, Floats]:
    with np.load(path) as stored:
        return {name: stored[name].astype(np.float32) for name in stored}


@cache
def shipped_landmarks() -> Landmarks:
    with np.load(LANDMARKS_FILE) as stored:
        return Landmarks(
            *([Graph.from_bytes(row.tobytes()) for row in stored[kind]] for kind in ("weighted", "unweighted"))
        )


@cache
def shipped_embedding() -> dict[str, Floats]:
    return read_weights(EMBEDDING_FILE)


def _unit(rows: Floats) -> Floats:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-6)
