"""The window detector of Vračar, Kononenko and Robnik-Šikonja, 2016: candidates, heuristics, likelihood map, model.

Departure: the likelihood map is the weighted sum of the four maps of their figure 5, pixel by pixel. The paper first
averages f2 and f4 over each candidate, which loses every window that the tree has cut in two or left with another.
"""

import json
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from index.detect.vracar.candidates import candidate_tree, edges
from index.detect.vracar.cascade import Cascade
from index.detect.vracar.heuristics import appearance, place_in_tree, profile_peaks, similarity
from index.geometry import Boxes, centres
from index.grammar import Model, search
from retrieval.arrays import Bools, Floats, Picture

CASCADE_FILE = Path(__file__).parent.parent / "weights" / "vracar-cascade.npz"
WEIGHTS_FILE = CASCADE_FILE.with_name("vracar-heuristics.json")
HEURISTICS = ("tree", "profiles", "similarity", "cascade")  # f1 to f4
WORKING_PIXELS = 230_000  # the median CMP window is then 24 pixels wide
MOST_ENLARGED = 2.0
ASPECT_OF_A_PANORAMA = 2.5  # a longer view keeps the short side that it would have at this aspect, up to a limit
MOST_PIXELS = 4 * WORKING_PIXELS


def detect(rgb: Picture, threshold: float | None = None, mask: Bools | None = None) -> tuple[Boxes, Model]:
    """The windows of a rectified view, in its pixels, and the model that they come from.

    Likelihoods under `threshold` count as 0; it is automatic by default. `mask` marks the pixels that show the wall.
    """
    gray, valid = working_view(rgb, mask)
    model = search(likelihood(heuristic_maps(gray, valid)), threshold=threshold)
    return shown_windows(model, valid) * np.tile(rgb.shape[1::-1], 2), model


def maps(rgb: Picture, mask: Bools | None = None) -> dict[str, Floats]:
    """The map of each of HEURISTICS and then the "likelihood", from 0 to 1. They span the view, at a working size."""
    found = heuristic_maps(*working_view(rgb, mask))
    return {**found, "likelihood": likelihood(found)}


def working_view(rgb: Picture, mask: Bools | None) -> tuple[Picture, Bools]:
    """The view in gray and its mask, at the scale that the cascade scans."""
    height, width = rgb.shape[:2]
    mask = np.ones((height, width), bool) if mask is None else mask
    pixels = min(max(int(mask.sum()), 1), ASPECT_OF_A_PANORAMA * min(width, height) ** 2)
    scale = min(np.sqrt(WORKING_PIXELS / pixels), np.sqrt(MOST_PIXELS / (width * height)), MOST_ENLARGED)
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    gray = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    return (
        cv2.resize(gray, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR),
        cv2.resize(mask.astype(np.uint8), size, interpolation=cv2.INTER_NEAREST) > 0,
    )


def heuristic_maps(gray: Picture, valid: Bools) -> dict[str, Floats]:
    vertical, horizontal = edges(gray, valid)
    candidates = candidate_tree(vertical, horizontal)
    found = (
        place_in_tree(candidates, valid),
        profile_peaks(vertical, horizontal, valid),
        similarity(gray, candidates, valid),
        appearance(gray, _cascade(), valid),
    )
    return {name: values.astype(np.float32) for name, values in zip(HEURISTICS, found, strict=True)}


def likelihood(found: dict[str, Floats], weights: dict[str, float] | None = None) -> Floats:
    """Equation 1, with the fitted weights unless others are given."""
    return np.clip(sum(weight * found[name] for name, weight in (weights or _weights()).items()), 0, 1)


def shown_windows(model: Model, valid: Bools) -> Boxes:
    """A model's windows, without those that its pattern continues beyond the mask."""
    boxes = model.windows()
    xs, ys = (centres(boxes) * valid.shape[::-1]).astype(int).T
    return boxes[valid[ys, xs]]


@cache
def _cascade() -> Cascade:
    return Cascade.load(CASCADE_FILE)


@cache
def _weights() -> dict[str, float]:
    return dict(json.loads(WEIGHTS_FILE.read_text(encoding="utf-8")))
