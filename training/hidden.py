"""python -m training.hidden --data DIR: learn which proposals behind a cover are windows, from labelled boxes alone."""

import warnings
from collections.abc import Iterator
from pathlib import Path

import click
import cv2
import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from index.detect.fused.hidden import WEIGHTS, coverage
from index.detect.fused.symmetries import Pattern, proposals
from index.geometry import Boxes, centres, in_line, iou, sizes
from retrieval.arrays import Bools, Floats
from training.sets import Labelled, read_set

COVERS = 30  # for each façade
TOWERS = 0.2  # the share of façades that also make a tower; more would outweigh the real ones
CELLS = 96


def _tower(windows: Boxes, width: float, rng: np.random.Generator) -> tuple[Boxes, Floats]:
    """One of a façade's floors, repeated, and the size of it all. The sets have no tall buildings."""
    leader = rng.choice(windows, 1)
    floor = windows[in_line(leader, windows, 1)[0]] - [0, leader[0, 1] - 0.4 * sizes(leader)[0, 1]] * 2
    step = np.array([width, floor[:, 3].max() * rng.uniform(1, 1.5)])
    counts = np.array([max(rng.integers(4, 20) // len(floor), 1), rng.integers(7, 20)])
    return np.vstack([floor + np.tile(place * step, 2) for place in np.ndindex(*counts)]), counts * step


def _covered(truth: Boxes, size: Floats, largest: float, rng: np.random.Generator) -> Iterator[tuple[Floats, Bools]]:
    """The evidence for each place behind a random cover, and whether it is a window."""
    cells = np.ceil(size / np.sqrt(size.prod()) * CELLS).astype(int)
    cover, share = np.zeros(cells[::-1], np.uint8), rng.uniform(0.08, 0.3)
    while cover.mean() < share:
        axes = (rng.uniform(0.08, largest) * np.exp(rng.normal(0, 0.15, 2)) * CELLS).astype(int).tolist()
        cv2.ellipse(cover, rng.integers(0, cells).tolist(), axes, 0, 0, 360, 1, -1)
    covered = coverage(cover, tuple(size))
    # The network misses some, and is not exact.
    seen = truth[(covered(truth) < rng.uniform(0.4, 0.65, len(truth))) & (rng.random(len(truth)) > 0.04)]
    seen = seen + rng.normal(0, 0.02, seen.shape) * np.tile(sizes(seen), 2)
    if len(seen) >= 3:
        places, evidence = proposals(Pattern(seen, tuple(size), covered))
        yield evidence, (iou(places, truth) >= 0.5).any(1)


def _examples(photo: Labelled, rng: np.random.Generator) -> Iterator[tuple[Floats, Bools]]:
    for facade in photo.boxes("facade"):
        size, truth = sizes(facade), photo.boxes() - np.tile(facade[:2], 2)
        truth = truth[((centres(truth) > 0) & (centres(truth) < size)).all(1)]
        for _ in range(COVERS):
            yield from _covered(truth, size, 0.24, rng)
        if len(truth) and rng.random() < TOWERS:
            yield from _covered(*_tower(truth, size[0], rng), 0.4, rng)


@click.command()
@click.option("--data", type=click.Path(exists=True, path_type=Path), required=True)
def main(data: Path) -> None:
    rng = np.random.default_rng(0)
    examples = [example for photo in read_set(data / "cmp-train") for example in _examples(photo, rng)]
    evidence, is_window = (np.concatenate(part) for part in zip(*examples, strict=True))
    judge = MLPClassifier((64,), alpha=0.02, learning_rate_init=0.002, max_iter=40, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # it is stopped early on purpose
        judge.fit(evidence, is_window)
    (first, second), (first_bias, second_bias) = judge.coefs_, judge.intercepts_
    np.savez(WEIGHTS, first=first, second=second, first_bias=first_bias, second_bias=second_bias)
    print(f"{len(evidence)} proposals, {judge.score(evidence, is_window):.1%} judged rightly")


if __name__ == "__main__":
    main()
