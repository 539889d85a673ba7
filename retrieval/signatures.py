"""A window's signature: its K_struct against fixed landmark graphs."""

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from retrieval.arrays import Floats
from retrieval.graph import Graph

WEIGHTS = Path(__file__).parent / "weights"
_LANDMARKS = WEIGHTS / "landmarks.npz"
SIGNATURE_SIZE = 64
STRUCTURE_SIZE = 64
SIGNATURE_VERSION = hashlib.sha256(_LANDMARKS.read_bytes()).hexdigest()[:12]


@cache
def _landmarks() -> list[Graph]:
    with np.load(_LANDMARKS) as stored:
        return [Graph.from_bytes(row.tobytes()) for row in stored["graphs"]]


def signatures(graphs: Sequence[Graph]) -> Floats:
    from retrieval.kernels import kernel_matrix

    return kernel_matrix(graphs, _landmarks(), jobs=1).astype(np.float32)


def embed(signatures: Floats) -> Floats:
    centred = signatures - signatures.mean(1, keepdims=True)
    return (centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-6)).astype(np.float32)
