"""Finds an example in a façade as a subgraph of the whole picture's contours, with no candidates.

Places are proposed where the example's segments fall on like segments. The contours inside each place then make a
graph, which is compared with the example's. Template matching on brightness is one more piece of evidence.
"""

import cv2
import numpy as np

from retrieval.arrays import Floats, Ints, Picture
from retrieval.contours import Contours
from retrieval.crops import MARGIN
from retrieval.graph import SIDE, Graph, crop_graph
from retrieval.kernels import kernel_matrix
from retrieval.segments import grey
from retrieval.signatures import embed, signatures

WHOLE = 1 + 2 * MARGIN  # a crop, in windows
MOST_PIXELS = 2_000_000  # that are traced; it bounds the time for a tiny example
COARSE = 2  # traced pixels to one of the correlations'
MOST_PLACES = 200
LEAST_CORRELATION = 0.25  # below it a place has too little chance to be worth making its graph
EXPANSION = 4  # best places, whose mean makes a second template without the example's own curtains and reflections
PATH_LENGTH = 3  # as good here as 8
ALIGNED = 0.15  # of a window's side: places this close in x share a bay, in y a floor

# Without a size, these are tried: the window's side over the picture's, both as roots of their areas.
SIZES = np.geomspace(1 / 36, 1 / 1.5, 24)
SIZING_SIDE = 900  # of the picture that is traced to try them on
SIZING_CROP = 28  # and of the example's drawing

# A logistic regression on cmp-train: python -m training.subgraph
WEIGHTS = {
    "contours": -0.72,
    "brightness": -1.14,
    "mean contours": 5.38,
    "mean brightness": -2.67,
    "beside the best": 4.64,
    "signature": 2.55,
    "kernel": 6.54,
    "bay": 2.75,
    "floor": 1.17,
}
BIAS = -8.89
LEAST_SCORE = 0.35  # where precision and recall meet on cmp-train


def find_in(facade: Picture, example: Picture, size_hint: tuple[float, float] | None = None) -> tuple[Floats, Floats]:
    """Boxes (x0, y0, x1, y1) like the example in a rectified façade, best first, and their scores in 0..1.

    `example` is a crop from `cut_window`. `size_hint` is the width and height that its window would have in this
    picture; without it, the size that fits best is taken. An example from this façade finds itself too.
    """
    if size_hint is not None and not (len(size_hint) == 2 and all(0 < side < np.inf for side in size_hint)):
        raise ValueError(f"size_hint must be a width and a height above 0, not {size_hint!r}")
    boxes, evidence = propose(facade, example, size_hint)
    scores = 1 / (1 + np.exp(-(evidence @ list(WEIGHTS.values()) + BIAS)))
    order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores >= LEAST_SCORE)]
    return boxes[order], scores[order]


def propose(facade: Picture, example: Picture, size_hint: tuple[float, float] | None) -> tuple[Floats, Floats]:
    """Every place worth judging, and a column of evidence for each of WEIGHTS."""
    nowhere = np.empty((0, 4)), np.empty((0, len(WEIGHTS)))
    graph, extent = crop_graph(example), np.array(facade.shape[1::-1])
    if not len(graph.segments) or not facade.size:
        return nowhere
    window = best_size(facade, example) if size_hint is None else np.array(size_hint, float)
    if (window > 1.1 * extent).any():
        return nowhere

    pad = np.ceil(window * 1.5 * MARGIN).astype(int) + 1  # a window at the picture's edge has its margin outside
    padded = cv2.copyMakeBorder(facade, pad[1], pad[1], pad[0], pad[0], cv2.BORDER_REPLICATE)
    whole = extent + 2 * pad
    zoom = min(SIDE / np.sqrt((window * WHOLE).prod()), np.sqrt(MOST_PIXELS / whole.prod())) / COARSE
    crop_size = _pixels(window * WHOLE * zoom)
    contours, layers = _trace(padded, np.maximum(_pixels(whole * zoom), crop_size))
    corners, correlations = _places(layers, _trace(example, crop_size)[1])
    if not len(corners):
        return nowhere

    graphs = [contours.subgraph(corner * COARSE, crop_size * COARSE) for corner in corners]
    centres = (corners + crop_size / 2) * COARSE * whole / contours.size - pad
    fit = correlations.mean(1)
    evidence = [correlations, fit - fit[:EXPANSION].mean(), *_likeness(graph, graphs), *_support(centres / window, fit)]
    boxes = np.concatenate([centres - window / 2, centres + window / 2], 1)
    return boxes.clip(0, np.tile(extent, 2)), np.column_stack(evidence)


def best_size(facade: Picture, example: Picture) -> Floats:
    """The width and height, in the example's proportions, at which it fits the façade best."""
    extent, shape = np.array(facade.shape[1::-1]), np.array(example.shape[1::-1])
    shape, proportions = shape / np.sqrt(shape.prod()), extent / np.sqrt(extent.prod())
    contours = Contours.of(grey(facade, _pixels(proportions * SIZING_SIDE).tolist()))
    template = _inner(Contours.of(grey(example, _pixels(shape * SIDE).tolist())).drawing(_pixels(shape * SIZING_CROP)))

    def fit(size: float) -> float:
        pixels = _pixels(proportions * SIZING_CROP / (size * WHOLE))
        if (pixels < template.shape[1::-1]).any():
            return -1
        scores = _correlate(contours.drawing(pixels), template)
        x, y = _peaks(scores, shape * SIZING_CROP / WHOLE, EXPANSION).T
        return float(scores[y, x].mean())

    return max(SIZES, key=fit) * np.sqrt(extent.prod()) * shape


def _pixels(size: Floats) -> Ints:
    return np.maximum(np.round(size), 4).astype(int)


def _trace(rgb: Picture, size: Ints) -> tuple[Contours, list[Floats]]:
    """The picture's contours, and its two layers at this size: their drawing, and its brightness."""
    brightness = grey(rgb, (size * COARSE).tolist())
    contours = Contours.of(brightness)
    coarse = np.asarray(cv2.resize(brightness, size.tolist(), interpolation=cv2.INTER_AREA), np.float32)
    return contours, [contours.drawing(size), coarse]


def _inner(layer: Floats, crop: Floats | None = None) -> Floats:
    """Without the outer part of a crop's margin, which differs between twins."""
    y, x = (side // 9 for side in (layer if crop is None else crop).shape[:2])
    return layer[y : layer.shape[0] - y, x : layer.shape[1] - x]


def _correlate(layer: Floats, template: Floats) -> Floats:
    scores = np.asarray(cv2.matchTemplate(layer, template, cv2.TM_CCOEFF_NORMED), np.float32)
    return scores * bool(np.ptp(template))  # OpenCV gives 1 for a flat template


def _places(layers: list[Floats], templates: list[Floats]) -> tuple[Ints, Floats]:
    """Top left corners, best first, and their correlations with the example and with the mean of its best matches."""

    def correlations(crops: list[Floats]) -> list[Floats]:
        return [_correlate(_inner(layer, crop), _inner(crop)) for layer, crop in zip(layers, crops, strict=True)]

    height, width = templates[0].shape[:2]
    window = np.array([width, height]) / WHOLE
    maps = correlations(templates)
    best = _peaks(maps[0] + maps[1], window, EXPANSION)
    maps += correlations([np.mean([layer[y : y + height, x : x + width] for x, y in best], 0) for layer in layers])
    fit = np.mean(maps, 0)
    corners = _peaks(fit, window, MOST_PLACES)
    corners = corners[fit[corners[:, 1], corners[:, 0]] >= LEAST_CORRELATION]
    return corners, np.column_stack([scores[corners[:, 1], corners[:, 0]] for scores in maps])


def _peaks(scores: Floats, window: Floats, count: int) -> Ints:
    """The best local maxima as (x, y). None overlaps a better one by more than a quarter of a window."""
    rows, columns = np.nonzero(scores == cv2.dilate(scores, np.ones((5, 5), np.uint8)))
    points = np.stack([columns, rows], 1)[np.argsort(-scores[rows, columns], kind="stable")[: 50 * count]]
    kept: list[Ints] = []
    while len(points) and len(kept) < count:
        kept.append(points[0])
        points = points[(np.abs(points - points[0]) > 0.75 * window).any(1)]
    return np.array(kept)


def _likeness(example: Graph, graphs: list[Graph]) -> tuple[Floats, Floats]:
    """By signature, and by K_struct over the example's own."""
    vectors = embed(signatures([example, *graphs]))
    kernel = kernel_matrix([example], [example, *graphs], length=PATH_LENGTH, jobs=1)[0]
    return vectors[1:] @ vectors[0], kernel[1:] / kernel[0]


def _support(centres: Floats, fit: Floats) -> Floats:
    """The best fit of any other place in the same bay, and in the same floor. Centres are in windows."""
    aligned = (np.abs(centres[:, None] - centres) < ALIGNED) & ~np.eye(len(fit), dtype=bool)[..., None]
    return (aligned * fit[:, None]).max(1).T
