"""Algorithm 1 of Vračar et al.: the greedy search for the model of a likelihood map.

Each symbol looks at all trees of depth 3 on the mean of its regions (see `lookahead`), keeps the first production
of the best one, and hands the parts on. Departures from the paper:

- A region without a patch of window as large as SPECK is wall. Correlation alone would find windows in any noise.
- A larger tree must win by MARGIN for each further node, since 1 / size hardly tells 7 nodes from 15.
- The region of interest may overhang the region, so that an even row of windows stays even when it is cropped tight.
"""

import cv2
import numpy as np

from index.grammar.model import Model
from index.grammar.rules import MARGINS, MIRROR, Node, Split, Wall, split, window
from retrieval.arrays import Bools, Floats, Ints

ALPHA = 0.9  # of equation 2; the best mean F-measure in training.vracar.tune. The paper's is 0.8.
MARGIN = 0.005  # of Q for each node; about what rounding to pixels gains a tree that shares less
LONGEST = 640  # pixels of the map that the search keeps
LEAST_THRESHOLD = 0.3  # so that a map of nothing but noise stays empty
FAINTEST = 0.55  # what a likelihood just over the threshold becomes: a window, but only just
SPECK = 3  # pixels across
PIXELS_A_PEAK = 24  # at which the look-ahead sees a region
LOOKAHEAD_SIDE = 96  # pixels, at least
LOOKAHEAD_PIXELS = 160_000  # at most, which bounds the time on a map full of clutter
DEEPEST = 40  # levels, well within what the notation reads back


def automatic_threshold(likelihood: Floats) -> float:
    """Otsu's threshold, for likelihoods from 0 to 1."""
    levels = np.round(np.clip(likelihood, 0, 1) * 255).astype(np.uint8).reshape(1, -1)
    level = cv2.threshold(levels, 0, 255, cv2.THRESH_OTSU)[0] if levels.size else 0
    return max((level + 0.5) / 255, LEAST_THRESHOLD)


def search(likelihood: Floats, alpha: float = ALPHA, threshold: float | None = None) -> Model:
    """The model of a map of values from 0 to 1. Values under the threshold, automatic by default, count as 0."""
    likelihood = np.nan_to_num(np.asarray(likelihood, np.float32)).clip(0, 1)
    if likelihood.ndim != 2:
        raise ValueError("a likelihood map has two dimensions")
    if not 0 <= alpha <= 1:
        raise ValueError("alpha lies between 0 and 1")
    if not likelihood.size:
        return Model(Wall())
    height, width = np.clip(likelihood.shape, 32 * SPECK, LONGEST).tolist()
    resized = cv2.resize(likelihood, (width, height), interpolation=cv2.INTER_AREA)
    likelihood = np.asarray(cv2.medianBlur(resized, SPECK), np.float32)
    threshold = automatic_threshold(likelihood) if threshold is None else threshold
    kept = _without_specks(likelihood > max(threshold, 0))
    if not kept.any():
        return Model(Wall())
    # Stretched so that a typical window is 1, whatever the map's own scale.
    rise = (likelihood - threshold) / (np.median(likelihood[kept]) - threshold)
    stretched = kept * np.minimum(FAINTEST + (1 - FAINTEST) * rise, 1)
    return Model(_derive(stretched.astype(np.float32), alpha, 0))


def _without_specks(marked: Bools) -> Bools:
    return cv2.morphologyEx(marked.astype(np.uint8), cv2.MORPH_OPEN, np.ones((SPECK, SPECK), np.uint8)) > 0


def _derive(local: Floats, alpha: float, depth: int) -> Node:
    """Lines 5 to 23 for one symbol, whose local map is I_V."""
    from index.grammar import lookahead, productions  # Numba takes a while to import, and most commands never search

    def best_production(values: Floats, depth: int) -> tuple[Floats, Ints]:
        table = np.ascontiguousarray(cv2.integral(values, sdepth=cv2.CV_64F).T, float)
        return lookahead.best_production(
            table, float(np.square(values, dtype=float).sum()), float(alpha), MARGIN, depth
        )

    if not _without_specks(local > lookahead.LEVEL).any():
        return Wall()
    shape = np.array(local.shape[::-1])
    origin, extent, small = _region_of_interest(local)
    kind, axis, copies, *places = best_production(small, lookahead.DEPTH if depth < DEEPEST else 0)[0].tolist()
    if kind == productions.TERMINAL:
        box = best_production(local, 0)[1]
        return window(*(box / np.tile(shape, 2))) if (box[2:] > box[:2]).all() else Wall()

    axis, copies = int(axis), int(copies)
    start, cut, end = (origin[axis] + np.multiply(places, extent[axis] / small.shape[1 - axis])) / shape[axis]
    pattern, edges = {
        productions.UNIFORM: ((1,) * copies, np.linspace(start, end, copies + 1).tolist()),
        productions.MIRRORED: (MIRROR, [start, cut, end]),
        productions.BINARY: ((1, 2), [0, cut, 1]),
        productions.MARGINAL: (MARGINS, [start, cut, end - (cut - start), end]),
    }[int(kind)]
    rule = split(axis, [Wall()] * max(pattern), pattern, edges)
    children = [_derive(_mean_region(local, rule, child), alpha, depth + 1) for child in range(max(pattern))]
    return split(axis, children, pattern, edges)


def _region_of_interest(local: Floats) -> tuple[Floats, Floats, Floats]:
    """The part of a map that isn't empty, with a rim of wall: its origin, its extent, and a small copy of it."""
    spans, sides = [], []
    for axis in (0, 1):
        used = np.flatnonzero(local.max(axis) > 0)
        rim = 1 + len(used) // 20
        spans.append((max(used[0] - rim, 0), min(used[-1] + 1 + rim, local.shape[1 - axis])))
        peaks = np.count_nonzero(np.diff(local > 0.5, axis=1 - axis, prepend=False), 1 - axis).max() / 2
        sides.append(min(max(PIXELS_A_PEAK * peaks, LOOKAHEAD_SIDE), spans[-1][1] - spans[-1][0]))
    (x0, x1), (y0, y1) = spans
    size = np.ceil(np.multiply(sides, min(np.sqrt(LOOKAHEAD_PIXELS / np.prod(sides)), 1))).astype(int).tolist()
    small = cv2.resize(local[y0:y1, x0:x1], size, interpolation=cv2.INTER_AREA)
    return np.array([x0, y0], float), np.array([x1 - x0, y1 - y0], float), np.asarray(small, np.float32)


def _mean_region(local: Floats, rule: Split, child: int) -> Floats:
    """Line 22: the mean of the parts that belong to one child."""
    columns = local.T if rule.axis == 0 else local
    spans = np.array([(start, end) for owner, start, end in rule.parts() if owner == child]) * len(columns)
    length = max(round(abs(spans[0, 1] - spans[0, 0])), 1)
    samples = spans[:, :1] + (spans[:, 1:] - spans[:, :1]) * (np.arange(length) + 0.5) / length
    padded = np.pad(columns, ((1, 1), (0, 0)))
    mean = padded[np.floor(samples + 1).astype(int).clip(0, len(padded) - 1)].mean(0)
    return np.ascontiguousarray(mean.T if rule.axis == 0 else mean)
