"""A feedback round at one and at twenty million windows, on the scan index alone, beside a faiss flat search."""

import argparse
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.figure import Figure, at_least, at_most, show
from benchmarks.vectors import Real, real_windows, varied
from retrieval import shortlist
from retrieval.arrays import Bools, Ints
from retrieval.learner import Round
from retrieval.scan import ScanIndex
from retrieval.spaces import WINDOWS

MILLION = 1_000_000
STEP = 250_000  # vectors made and written at a time
ROUNDS = 6  # of a session, each with 8 more labels


def grow(index: ScanIndex, real: Real, size: int) -> Ints:
    """Add varied vectors up to this size, and return the real window that each comes from."""
    vectors, origins = real.vectors, []
    for start in range(len(index), size, STEP):
        rows, sources = varied(vectors, min(STEP, size - start), seed=start)
        index.update(start + np.arange(len(rows)), rows, [], index.revision + 1)
        origins.append(sources.astype(np.int32))
    return np.concatenate(origins)


def rounds(index: ScanIndex, sought: Bools) -> Iterator[tuple[float, dict[int, bool], Ints]]:
    """A simulated session: each round's seconds, its labels and its top 50."""
    labels = {int(sought.argmax()): True}
    for _ in range(ROUNDS):
        start = time.perf_counter()
        index.reload()
        feedback = Round(index, index.vectors(list(labels)), list(labels.values()))
        top, asked = feedback.ranking(50)[0], feedback.suggestions(8, labels)[0]
        yield time.perf_counter() - start, labels, top
        labels = labels | {item: bool(sought[item]) for item in asked.tolist()}


def recall(index: ScanIndex, labels: dict[int, bool], top: Ints) -> float:
    """The share of the top 50 that the same learner finds when it scores every stored vector, without codes."""
    feedback = Round(index, index.vectors(list(labels)), list(labels.values()))
    _ = feedback.shares  # fits the scoring function, just as the timed round did
    with patch.object(shortlist.Pool, "is_scanned", False):
        return float(np.isin(feedback.ranking(50)[0], top).mean())


def flat_search_seconds() -> float:
    import faiss

    rows = np.random.default_rng(0).random((MILLION, 384), np.float32)
    flat = faiss.IndexFlatIP(384)
    flat.add(rows)
    seconds = []
    for query in rows[:15]:
        start = time.perf_counter()
        flat.search(query[None], 50)
        seconds.append(time.perf_counter() - start)
    return float(np.median(seconds))


def measure(data: Path, largest: int = 20 * MILLION) -> list[Figure]:
    real = real_windows(data / "cmp-dev")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        index = ScanIndex(folder, WINDOWS)
        origins = grow(index, real, MILLION)
        played = [turn for sought in real.concepts for turn in rounds(index, sought[origins])]
        seconds, flat = float(np.median([turn[0] for turn in played])), flat_search_seconds()
        recalls = [recall(index, labels, top) for _, labels, top in played[:: ROUNDS - 1]]  # one of each length
        figures = [
            at_most(
                "scale: ms to fit, rank and ask at 1M, against half a faiss search", 1e3 * seconds, round(500 * flat, 1)
            ),
            at_least("scale: recall of the top 50 at 1M", float(np.mean(recalls)), 0.95),
        ]
        if largest > MILLION:
            origins = np.concatenate([origins, grow(index, real, largest)])
            large = np.median([turn[0] for sought in real.concepts for turn in rounds(index, sought[origins])])
            name = f"scale: a round at {largest // MILLION}M over one at 1M"
            figures.append(at_most(name, float(large / seconds), 1.25 * largest / MILLION))
    return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds the labelled sets")
    parser.add_argument("--millions", type=int, default=20, help="the larger size; each takes 0.7 GB of disk")
    options = parser.parse_args()
    show(measure(options.data, options.millions * MILLION))
