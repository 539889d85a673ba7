"""A window's appearance: what a small network sees in its crop, with its colours and its shape."""

import zlib
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from retrieval.arrays import Floats, Picture

SIDE = 96  # pixels of the network's square input; the median crop of a façade photo is 56 × 87
TRAITS = (
    *("window", "door", "shop"),
    *("balcony", "blind", "shutters", "cornice", "sill", "ornament above", "ornament below", "pillar", "moulding"),
    *("arched", "brick"),
    *("one column", "two columns", "three columns", "one row", "two rows", "three rows"),
    *("small panes", "whole top light"),
)
# The parts of the vector, in order. Traits are probabilities, and each other part has unit length.
PART_SIZES = {"twin": 56, "general": 80, "traits": len(TRAITS), "colour": 7, "shape": 2}
APPEARANCE_SIZE = sum(PART_SIZES.values())

NETWORK = Path(__file__).parent / "weights" / "appearance.onnx"
APPEARANCE_VERSION = f"{zlib.crc32(NETWORK.read_bytes()):08x}"
BATCH = 8  # larger batches leave the processor's cache, and are no faster


def appearance(crops: Sequence[Picture]) -> Floats:
    """A vector for each crop from `cut_window`: (n, APPEARANCE_SIZE) float32."""
    from retrieval.network import run_network  # a search by an indexed window never needs the runtime

    vectors = np.empty((len(crops), APPEARANCE_SIZE), np.float32)
    for start in range(0, len(crops), BATCH):
        batch = crops[start : start + BATCH]
        squares = np.array([square(crop) for crop in batch], np.float32)
        learned = run_network(NETWORK, squares)[0]
        vectors[start : start + BATCH] = np.hstack([learned, _colours(squares), _shapes(batch)])
    return vectors


def square(crop: Picture) -> Picture:
    shrinks = min(crop.shape[:2]) > SIDE
    return cv2.resize(crop, (SIDE, SIDE), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)


def _colours(squares: Floats) -> Floats:
    """Lightness and two opponent colours of the wall and of the window, bent onto a sphere."""
    sixth = SIDE // 6
    cells = squares.reshape(-1, 6, sixth, 6 * sixth * 3).mean(2).reshape(-1, 6, 6, sixth, 3).mean(3)
    means = np.stack([cells[:, :, [0, 5]].mean((1, 2)), cells[:, 1:5, 1:5].mean((1, 2))], 1)
    opponents = np.array([[0.2, 0.2, 0.2], [1.5, -1.5, 0], [0.75, 0.75, -1.5]])  # light varies most, so counts least
    colours = (np.log((means + 20) / 128) @ opponents.T).reshape(-1, 6)
    lifted = np.c_[colours, np.ones(len(colours))]
    return lifted / np.linalg.norm(lifted, axis=1, keepdims=True)


def _shapes(crops: Sequence[Picture]) -> Floats:
    """The aspect ratio, which the square loses, as a point on a circle."""
    angles = np.log([crop.shape[1] / crop.shape[0] for crop in crops]).clip(-2, 2)
    return np.c_[np.cos(angles), np.sin(angles)]
