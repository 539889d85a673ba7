"""Graphs of labelled windows and of profile candidates, for learning landmarks, the embedding and the verifier."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from index.detect import haugeard, lee
from index.detect.profiles import peaks, smooth, working_picture
from index.detect.shen_castan import gradient
from index.geometry import Boxes, centres, corners, iou, sizes
from retrieval.arrays import Bools, Floats, Ints, Picture
from retrieval.crops import cut_window
from retrieval.graph import Graph, crop_graph
from training.sets import Labelled

MOST_WINDOWS = 32  # in each of four views of a photo, so that a tower block doesn't outweigh ten houses
MOST_CANDIDATES = 50
FITTINGS = {"balcony": (0.75, 1.15), "blind": (0.0, 0.4), "cornice": (-0.35, 0.0)}  # where, in window heights


@dataclass(frozen=True)
class Samples:
    graphs: list[Graph]
    photo: Ints
    overlap: Floats  # IoU with the nearest labelled window
    twins: Ints  # labelled windows of one façade and size share a number; -1 for a candidate
    fittings: Bools  # (n, 3), of that nearest window


def make_samples(photos: list[Labelled], seed: int = 0) -> Samples:
    rng = np.random.default_rng(seed)
    rows = [row for number, photo in enumerate(photos) if len(photo.boxes()) for row in _rows(number, photo, rng)]
    graphs, *columns = zip(*rows, strict=True)
    return Samples(list(graphs), *map(np.array, columns))


def _rows(number: int, photo: Labelled, rng: np.random.Generator) -> Iterator[tuple]:
    picture, windows, fittings = photo.picture(), photo.boxes(), window_fittings(photo)
    kind = size_classes(windows)
    for view, detect in enumerate((haugeard.candidates, lee.candidates, rough_candidates, rough_candidates)):
        chosen = rng.permutation(np.flatnonzero(sizes(windows).min(1) >= 12))[:MOST_WINDOWS]
        shaken = windows[chosen] + rng.normal(0, 0.03, (len(chosen), 4)) * np.tile(sizes(windows[chosen]), 2)
        found = rng.permutation(detect(picture, rng) if detect is rough_candidates else detect(picture))
        boxes = np.concatenate([shaken, found[:MOST_CANDIDATES]])
        overlaps = iou(boxes, windows)
        for i, quad in enumerate(corners(boxes)):
            crop = relight(cut_window(picture, quad), rng)
            twins = (2 * number + view % 2) * 1000 + kind[chosen[i]] if i < len(chosen) else -1
            graph = crop_graph(crop[:, ::-1] if view % 2 else crop)
            yield graph, number, overlaps[i].max(), twins, fittings[overlaps[i].argmax()]


def rough_candidates(picture: Picture, rng: np.random.Generator) -> Boxes:
    """Candidates at a scale drawn at random and cut at the plain mean: looser boxes, and other mistakes."""
    grey, back = working_picture(picture)
    beta, sigma = rng.uniform(0.25, 0.7), rng.uniform(2, 5)
    rows, level = smooth(np.abs(gradient(grey, beta, 1)).mean(1), sigma), np.abs(gradient(grey, beta, 0))
    boxes = []
    for y0, y1 in peaks(rows, rows.mean()):
        columns = smooth(level[y0:y1].mean(0), sigma)
        boxes += [(x0, y0, x1, y1) for x0, x1 in peaks(columns, columns.mean())]
    return np.reshape(boxes, (-1, 4)) * back


def size_classes(windows: Boxes, tolerance: float = 0.12) -> Ints:
    """A number for each window. 0 is the commonest size, 1 the commonest of the rest, and so on."""
    logs = np.log(np.maximum(sizes(windows), 1))
    alike = np.abs(logs[:, None] - logs).max(2) < tolerance
    classes = np.full(len(windows), -1)
    while (left := classes < 0).any():
        classes[left & alike[(alike[:, left].sum(1) * left).argmax()]] = classes.max() + 1
    return classes


def window_fittings(photo: Labelled) -> Bools:
    windows = photo.boxes()
    x, top, height = centres(windows)[:, :1], windows[:, 1:2], sizes(windows)[:, 1:]
    found = []
    for name, (high, low) in FITTINGS.items():
        x0, y0, x1, y1 = photo.boxes(name).T
        found.append(((x0 <= x) & (x <= x1) & (y0 <= top + low * height) & (top + high * height <= y1)).any(1))
    return np.stack(found, 1)


def relight(crop: Picture, rng: np.random.Generator) -> Picture:
    if rng.random() < 0.4:
        return crop
    curve = 255 * rng.uniform(0.6, 1) * np.linspace(0, 1, 256) ** np.exp(rng.uniform(-0.4, 0.4))
    return cv2.GaussianBlur(cv2.LUT(crop, curve.round().astype(np.uint8)), (0, 0), rng.uniform(0.2, 1))
