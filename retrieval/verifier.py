"""The shipped SVM that sorts profile candidates into windows and false ones (Haugeard et al. 2009, §4.2)."""

from functools import cache

import numpy as np

from retrieval.arrays import Floats
from retrieval.signatures import WEIGHTS, hidden_layer, read_weights, shipped_embedding, standardise

VERIFIER_FILE = WEIGHTS / "verifier.npz"
LENIENCY = 0.2  # added to the margin; it gives the best F1 on cmp-dev


def window_scores(signatures: Floats) -> Floats:
    """Above 0 for a window. A crop with no contours is none."""
    embedding, machine = shipped_embedding(), _machine()
    scores = hidden_layer(standardise(signatures, embedding), embedding) @ machine["normal"] + machine["bias"]
    return np.where(np.any(signatures, axis=1), scores + LENIENCY, np.float32(-1))


@cache
def _machine() -> dict[str, Floats]:
    return read_weights(VERIFIER_FILE)
