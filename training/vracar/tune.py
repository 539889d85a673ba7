"""Fits the heuristics' weights by least squares, then tries each alpha, on cmp-dev and street-dev.

    python -m training.vracar.tune --data DIR

It writes the weights. The alpha with the best mean F-measure goes into index/grammar/searching.py by hand.
"""

import argparse
import json
from pathlib import Path

import numpy as np

from index.detect.vracar import HEURISTICS, WEIGHTS_FILE, heuristic_maps, likelihood, shown_windows
from index.geometry import Boxes
from index.grammar import search
from retrieval.arrays import Bools, Floats
from training.sets import read_set
from training.vracar.views import View, views

PAPERS_WEIGHTS = (0.1, 0.51, 0.05, 0.34)
ALPHAS = (0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98)


def window_pixels(boxes: Boxes, valid: Bools) -> Bools:
    marked = np.zeros_like(valid)
    for x0, y0, x1, y1 in np.round(boxes).astype(int).clip(0):
        marked[y0:y1, x0:x1] = True
    return marked & valid


def fitted_weights(labelled: list[View], maps: list[dict[str, Floats]]) -> dict[str, float]:
    """Those that bring the likelihood maps nearest to the maps of the true windows."""
    gram, moments = np.zeros((len(HEURISTICS),) * 2), np.zeros(len(HEURISTICS))
    for view, found in zip(labelled, maps, strict=True):
        values = np.array([found[name][view.valid] for name in HEURISTICS], float)
        gram += values @ values.T
        moments += values @ window_pixels(view.windows, view.valid)[view.valid]
    return dict(zip(HEURISTICS, np.linalg.solve(gram, moments).round(3).tolist(), strict=True))


def f_measure(view: View, values: Floats, alpha: float) -> float:
    """The harmonic mean of the model's pixel sensitivity and precision."""
    boxes = shown_windows(search(values, alpha), view.valid) * np.tile(view.valid.shape[::-1], 2)
    true, found = window_pixels(view.windows, view.valid), window_pixels(boxes, view.valid)
    return float(2 * (true & found).sum() / max(true.sum() + found.sum(), 1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds the labelled sets")
    data = parser.parse_args().data
    photos = [*read_set(data / "cmp-dev"), *read_set(data / "street-dev")]
    labelled = [view for photo in photos for view in views(photo, rectify=True) if len(view.windows)]
    maps = [heuristic_maps(view.gray, view.valid) for view in labelled]
    weights = fitted_weights(labelled, maps)
    WEIGHTS_FILE.write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")
    for (name, weight), papers in zip(weights.items(), PAPERS_WEIGHTS, strict=True):
        print(f"{name:12}{weight:7.3f}   the paper's: {papers}")
    likelihoods = [likelihood(found, weights) for found in maps]
    for alpha in ALPHAS:
        scores = [f_measure(view, values, alpha) for view, values in zip(labelled, likelihoods, strict=True)]
        print(f"alpha {alpha:4}: mean F-measure {100 * np.mean(scores):.1f}", flush=True)


if __name__ == "__main__":
    main()
