"""The search on maps painted from random derivations, and the fit to the true windows of cmp-dev."""

import time
from pathlib import Path

import cv2
import numpy as np

from benchmarks.figure import Figure, at_least, at_most
from index.geometry import Boxes, iou, sizes
from index.grammar import ALPHA, Model, fit, search
from index.grammar.rules import MARGINS, MIRROR, Node, Wall, split, window
from retrieval.arrays import Floats
from training.sets import read_set

MAP_SIZE = (384, 288)
SMALLEST_CELL = 22  # pixels, which leaves a window at least 8


def random_tree(rng: np.random.Generator, size: Floats, depth: int, top: bool = False) -> Node:
    """A derivation of at most this depth, by any rule of tables 1 to 3, for a region of this size in pixels."""
    axis = int(rng.integers(2))
    room = int(size[axis] // SMALLEST_CELL)
    if depth == 0 or room < 2 or (not top and rng.random() < 0.15):
        if rng.random() < 0.12:
            return Wall()
        sides = rng.uniform(0.38, 0.72, 2)
        corner = 0.1 + rng.random(2) * (0.8 - sides)
        return window(*corner, *(corner + sides))
    rule = rng.choice(["uniform", "mirror", "two", "margins"], p=[0.4, 0.15, 0.3, 0.15])
    least = SMALLEST_CELL / size[axis]
    if rule == "margins" and room > 2:
        margin = rng.uniform(least, (1 - least) / 2)
        pattern, edges = MARGINS, [0, margin, 1 - margin, 1]
    elif rule == "two":
        pattern, edges = (1, 2), [0, rng.uniform(least, 1 - least), 1]
    elif rule == "mirror":
        pattern, edges = MIRROR, [0, 0.5, 1]
    else:
        copies = int(rng.integers(2, min(room, 6) + 1))
        pattern, edges = (1,) * copies, np.linspace(0, 1, copies + 1).tolist()
    if room > 5 and rng.random() < 0.25:  # a region of interest
        before, after = rng.uniform(0, 0.1, 2)
        edges = [before + edge * (1 - before - after) for edge in edges]
    parts = [np.where(np.arange(2) == axis, size * share, size) for share in np.diff(edges)[: max(pattern)]]
    return split(axis, [random_tree(rng, part, depth - 1) for part in parts], pattern, edges)


def random_model(rng: np.random.Generator, depth: int) -> Model:
    while not len((model := Model(random_tree(rng, np.array(MAP_SIZE, float), depth, top=True))).windows()):
        pass
    return model


def noisy_map(rng: np.random.Generator, windows: Boxes) -> Floats:
    """Windows of uneven strength whose sides are off by up to a pixel, blurred, under blotches and grain."""
    canvas = np.zeros(MAP_SIZE[::-1], np.float32)
    for x0, y0, x1, y1 in np.round(windows * np.tile(MAP_SIZE, 2) + rng.uniform(-1, 1, windows.shape)).astype(int):
        canvas[max(y0, 0) : y1, max(x0, 0) : x1] = rng.uniform(0.7, 1)
    blotches = cv2.resize(rng.normal(0, 0.07, (18, 24)), MAP_SIZE, interpolation=cv2.INTER_CUBIC)
    return np.clip(cv2.GaussianBlur(canvas, (0, 0), 1) + blotches + rng.normal(0, 0.15, canvas.shape), 0, 1)


def found_again(truth: Boxes, model: Model) -> int:
    return int((iou(truth, model.windows()).max(1, initial=0) >= 0.5).sum())


def recovery(count: int = 200, alpha: float = ALPHA, seed: int = 0) -> list[Figure]:
    rng = np.random.default_rng(seed)
    recovered = windows = claimed = no_larger = 0
    for index in range(count):
        true = random_model(rng, 2 + index % 3)
        model = search(noisy_map(rng, true.windows()), alpha)
        recovered += found_again(true.windows(), model)
        windows, claimed = windows + len(true.windows()), claimed + len(model.windows())
        no_larger += model.size <= true.size
    return [
        at_least("search: windows of random derivations recovered, %", 100 * recovered / windows, 95),
        at_least("search: its windows that are true, %", 100 * recovered / claimed, 95),
        at_least("search: trees no larger than the true one, %", 100 * no_larger / count, 90),
    ]


def faithfulness(data: Path) -> list[Figure]:
    sets = [
        photo.boxes().clip(0, np.tile(photo.size, 2)) / np.tile(photo.size, 2) for photo in read_set(data / "cmp-dev")
    ]
    sets = [boxes[(sizes(boxes) > 0).all(1)] for boxes in sets]
    start = time.process_time()
    models = [fit(boxes) for boxes in sets]
    seconds = time.process_time() - start
    windows = sum(map(len, sets))
    return [
        at_least(
            "fit: cmp-dev windows with a terminal, %",
            100 * sum(map(found_again, sets, models, strict=True)) / windows,
            99,
        ),
        at_most("fit: nodes for each window", sum(model.size for model in models) / windows, 1),
        at_most("fit: ms a façade", 1000 * seconds / len(sets), 30),
    ]


def measure(data: Path) -> list[Figure]:
    return recovery() + faithfulness(data)
