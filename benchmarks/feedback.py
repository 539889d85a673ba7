"""Simulated sessions on cmp-dev: more labels, wrong labels, and the set of matches."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from benchmarks.figure import Figure, at_least, at_most
from benchmarks.vectors import describe, real_windows
from index.detect import haugeard
from index.geometry import corners, iou, sizes
from retrieval.arrays import Bools, Floats, Ints
from retrieval.crops import cut_window
from retrieval.learner import Round
from retrieval.scan import ScanIndex
from retrieval.spaces import WINDOWS, window_vectors
from training.sets import read_set

COUNTS = (2, 6, 10, 20, 40)  # of labels, at which a session is measured


class Learner(Protocol):
    def ranking(self) -> tuple[Ints, Floats]: ...
    def suggestions(self, count: int, skip_ids: list[int]) -> tuple[Ints, Floats]: ...
    def matches(self) -> tuple[Ints, Floats]: ...


Fit = Callable[[dict[int, bool]], Learner]


@dataclass(frozen=True)
class Outcome:
    precision: Floats  # mean average precision at each of COUNTS, in percent
    f1: float  # of the matches at the end, in percent


@contextmanager
def product(vectors: Floats, mode: str = "both") -> Iterator[Fit]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        index = ScanIndex(folder, WINDOWS)
        index.update(np.arange(len(vectors)), vectors, [], 1)
        yield lambda labels: Round(index, vectors[list(labels)], list(labels.values()), mode)


def play(fit: Fit, concepts: Bools, sessions: int, careless: bool = False) -> Outcome:
    """Sessions for each row of `concepts`, from one yes and one no, with two questions a round.

    Labelled items go where their labels put them. A careless person gets one answer wrong in each ten.
    """
    rng, results = np.random.default_rng(0), []
    for sought in np.repeat(concepts, sessions, 0):
        labels = {int(rng.choice(np.flatnonzero(sought == side))): side for side in (True, False)}
        slips, row = np.arange(0, COUNTS[-1], 10) + rng.integers(2, 10, COUNTS[-1] // 10), []
        while True:
            learner = fit(labels)
            if len(labels) in COUNTS:
                order = [item for item in labels if sought[item]]
                hits = sought[order + [item for item in learner.ranking()[0].tolist() if item not in labels]]
                row.append((hits.cumsum() / np.arange(1, len(hits) + 1))[hits].mean())
            if len(labels) == COUNTS[-1]:
                break
            for item in learner.suggestions(2, list(labels))[0].tolist():
                labels[item] = bool(sought[item]) != (careless and len(labels) in slips)
        taken = np.isin(np.arange(len(sought)), learner.matches()[0])
        taken[list(labels)] = list(labels.values())
        results.append([*row, 2 * (taken & sought).sum() / (taken.sum() + sought.sum())])
    means = 100 * np.mean(results, 0)
    return Outcome(means[:-1], float(means[-1]))


def candidates(folder: Path) -> tuple[Floats, Bools]:
    """Haugeard et al.'s task: 70 windows among 230 false candidates, from their detector."""
    true, false = [], []
    for photo in read_set(folder):
        picture = photo.picture()
        boxes = haugeard.candidates(picture)
        for quad, best in zip(corners(boxes), iou(boxes, photo.boxes()).max(1, initial=0), strict=True):
            if best >= 0.5 or best < 0.1:
                (true if best >= 0.5 else false).append((picture, quad))
    rng = np.random.default_rng(0)
    drawn = [kind[place] for kind, count in ((true, 70), (false, 230)) for place in rng.permutation(len(kind))[:count]]
    return window_vectors(*describe([cut_window(*item) for item in drawn])), np.arange(len(drawn))[None] < 70


def measure(data: Path) -> list[Figure]:
    real = real_windows(data / "cmp-dev")
    kept = np.random.default_rng(0).permutation(np.flatnonzero(sizes(real.boxes).min(1) >= 16))[:600]
    fitted = np.array([real.having(fitting)[kept] for fitting in ("balcony", "blind", "cornice")])
    figures = []
    for name, (vectors, concepts) in (
        ("verify", candidates(data / "cmp-dev")),
        ("concept", (real.vectors[kept], fitted)),
    ):
        with product(vectors) as fit:
            careful, careless = (play(fit, concepts, 60 // len(concepts), slips) for slips in (False, True))
        figures += [
            at_least(f"{name}: least gain in MAP between {COUNTS} labels", np.diff(careful.precision).min(), 0),
            at_most(
                f"{name}: MAP lost at 40 labels to one wrong in ten", (careful.precision - careless.precision)[-1], 5
            ),
        ]
        if name == "verify":
            figures.append(at_least("verify: F1 of matches() after 40 labels", careful.f1, 95))
    return figures
