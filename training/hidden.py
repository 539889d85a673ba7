"""python -m training.hidden --data DIR: learn which proposals behind a cover are windows, from labelled boxes alone."""

from collections.abc import Iterator
from pathlib import Path

import click
import cv2
import numpy as np
from sklearn.neural_network import MLPClassifier

from index.detect.fused.hidden import WEIGHTS, coverage
from index.detect.fused.symmetries import Pattern, proposals
from index.geometry import areas, centres, iou, sizes
from retrieval.arrays import Bools, Floats
from training.sets import Labelled, read_set

COVERS = 30  # for each façade
CELLS = 96


def _examples(photo: Labelled, rng: np.random.Generator) -> Iterator[tuple[Floats, Bools]]:
    for facade in photo.boxes("facade"):
        size, truth = tuple(sizes(facade)), photo.boxes() - np.tile(facade[:2], 2)
        truth = truth[((centres(truth) > 0) & (centres(truth) < size)).all(1)]
        cells = np.ceil(sizes(facade) / np.sqrt(areas(facade)) * CELLS).astype(int)
        for _ in range(COVERS):
            cover, share = np.zeros(cells[::-1], np.uint8), rng.uniform(0.08, 0.3)
            while cover.mean() < share:
                axes = (rng.uniform(0.08, 0.24) * np.exp(rng.normal(0, 0.15, 2)) * CELLS).astype(int).tolist()
                cv2.ellipse(cover, rng.integers(0, cells).tolist(), axes, 0, 0, 360, 1, -1)
            covered = coverage(cover, size)
            # The network misses some, and is not exact.
            seen = truth[(covered(truth) < rng.uniform(0.4, 0.65, len(truth))) & (rng.random(len(truth)) > 0.04)]
            seen = seen + rng.normal(0, 0.02, seen.shape) * np.tile(sizes(seen), 2)
            if len(seen) >= 3:
                places, evidence = proposals(Pattern(seen, size, covered))
                yield evidence, (iou(places, truth) >= 0.5).any(1)


@click.command()
@click.option("--data", type=click.Path(exists=True, path_type=Path), required=True)
def main(data: Path) -> None:
    rng = np.random.default_rng(0)
    examples = [example for photo in read_set(data / "cmp-train") for example in _examples(photo, rng)]
    evidence, is_window = (np.concatenate(part) for part in zip(*examples, strict=True))
    judge = MLPClassifier((64,), alpha=0.02, learning_rate_init=0.002, max_iter=40, random_state=0).fit(
        evidence, is_window
    )
    (first, second), (first_bias, second_bias) = judge.coefs_, judge.intercepts_
    np.savez(WEIGHTS, first=first, second=second, first_bias=first_bias, second_bias=second_bias)
    print(f"{len(evidence)} proposals, {judge.score(evidence, is_window):.1%} judged rightly")


if __name__ == "__main__":
    main()
