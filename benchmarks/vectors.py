"""Vectors of real windows, and any number of varied ones made from them, for libraries larger than any set."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from index.geometry import corners
from retrieval.appearance import APPEARANCE_VERSION, appearance
from retrieval.arrays import Bools, Floats, Ints, Picture
from retrieval.crops import cut_window
from retrieval.graph import GRAPH_VERSION, crop_graph
from retrieval.signatures import SIGNATURE_VERSION, signatures
from retrieval.spaces import WINDOWS, window_vectors
from training.appearance.samples import CATEGORIES, FITTINGS, fittings
from training.sets import read_set

CACHE = Path(__file__).parents[1] / "build" / "vectors"


@dataclass(frozen=True)
class Real:
    """The labelled windows of a CMP set."""

    signatures: Floats
    appearances: Floats
    photos: Ints
    boxes: Floats
    fittings: Bools  # a column for each of FITTINGS

    @property
    def vectors(self) -> Floats:
        return window_vectors(self.signatures, self.appearances)

    def having(self, fitting: str) -> Bools:
        return self.fittings[:, list(FITTINGS).index(fitting)]

    @property
    def concepts(self) -> list[Bools]:
        """What simulated users look for."""
        fitted = map(self.having, ("balcony", "blind", "cornice", "ornament above"))
        return [*filter(np.any, fitted), self.photos == self.photos[-1]]


def describe(crops: Sequence[Picture]) -> tuple[Floats, Floats]:
    """The signatures and the appearances."""
    return signatures([crop_graph(crop) for crop in crops]), appearance(crops)


def real_windows(folder: Path) -> Real:
    labels = zlib.crc32((folder / "truth.json").read_bytes())
    path = CACHE / f"{labels:08x}-{GRAPH_VERSION}-{SIGNATURE_VERSION}-{APPEARANCE_VERSION}.npz"
    if not path.exists():
        crops, rows = [], []
        for number, photo in enumerate(read_set(folder)):
            picture, layers = photo.picture(), {name: photo.boxes(name) for name in CATEGORIES}
            crops += [cut_window(picture, quad) for quad in corners(layers["window"])]
            rows += [(number, box, np.array([*fittings(box, layers).values()], bool)) for box in layers["window"]]
        CACHE.mkdir(parents=True, exist_ok=True)
        np.savez(path, *describe(crops), *map(np.array, zip(*rows, strict=True)))
    with np.load(path) as stored:
        return Real(*stored.values())


def varied(real: Floats, count: int, seed: int = 0) -> tuple[Floats, Ints]:
    """New rows like the real ones, and the real row that each comes from.

    Each is a real row, moved up to 40% of the way to a second, plus a quarter of the difference of two more.
    `real` holds whole vectors, or appearances: their traits are mixed as logits, and their parts keep unit length.
    """
    rng = np.random.default_rng(seed)
    shift = WINDOWS.size - real.shape[1]
    traits = slice(*(column - shift for column in WINDOWS.traits))
    source = real.astype(np.float32)
    source[:, traits] = np.arctanh((2 * source[:, traits] - 1).clip(-0.9999, 0.9999))
    origins, pulls = rng.integers(len(real), size=(4, count)), rng.uniform(0, 0.4, (count, 1)).astype(np.float32)
    rows = np.empty((count, real.shape[1]), np.float32)
    for start in range(0, count, 1024):
        chunk = slice(start, start + 1024)
        first, second, third, fourth = source[origins[:, chunk]]
        mixed = first + pulls[chunk] * (second - first) + (third - fourth) / 4
        for part in WINDOWS.parts:
            if part.columns.start >= shift:
                columns = mixed[:, part.columns.start - shift : part.columns.stop - shift]
                columns /= np.sqrt(np.vecdot(columns, columns)).clip(1e-6)[:, None]
        mixed[:, traits] = (1 + np.tanh(mixed[:, traits])) / 2
        rows[chunk] = mixed
    return rows, origins[0]
