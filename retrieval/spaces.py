"""What the learner knows of a vector: its named parts, and how much each counts before any label."""

from dataclasses import dataclass, field

import numpy as np

from retrieval.appearance import APPEARANCE_SIZE, PART_SIZES
from retrieval.arrays import Floats
from retrieval.signatures import STRUCTURE_SIZE, embed

MODES = ("both", "structure", "appearance")


@dataclass(frozen=True)
class Part:
    name: str
    family: str  # the single mode that uses it
    columns: slice = field(hash=False)
    likeness: float  # its weight in "looks the same", where a search starts
    prior: float  # its weight once there are noes, before they are heard
    separate: bool = False  # each column is a probability that stands alone, and gets a weight of its own


@dataclass(frozen=True)
class Space:
    parts: tuple[Part, ...]
    bounded: bool  # components lie in -1..1 and parts on spheres, so codes and a linear scan can stand in for them

    @classmethod
    def plain(cls, size: int) -> "Space":
        """Vectors of one part, compared by Euclidean distance."""
        return cls((Part("whole", "structure", slice(0, size), 1, 1),), bounded=False)

    @property
    def size(self) -> int:
        return int(self.parts[-1].columns.stop)

    def parts_for(self, mode: str) -> tuple[Part, ...]:
        if mode not in MODES:
            raise ValueError(f"the mode must be one of {', '.join(MODES)}, not {mode!r}")
        return tuple(part for part in self.parts if mode == part.family) or self.parts

    def likeness_coordinates(self, vectors: Floats, mode: str = "both") -> Floats:
        """Vectors whose Euclidean distances weigh the parts as "looks the same" does."""
        parts = [part for part in self.parts_for(mode) if part.likeness]
        total = sum(part.likeness for part in parts)
        return np.hstack([vectors[:, part.columns] * np.float32((part.likeness / total) ** 0.5) for part in parts])


def _window_space() -> Space:
    weights = {"twin": (1, 0.3), "general": (0.3, 1), "traits": (0, 1), "colour": (0.1, 0.1), "shape": (0.2, 0.1)}
    parts = [Part("structure", "structure", slice(0, STRUCTURE_SIZE), 0.1, 0.3)]
    for name, size in PART_SIZES.items():
        start = parts[-1].columns.stop
        parts.append(Part(name, "appearance", slice(start, start + size), *weights[name], separate=name == "traits"))
    return Space(tuple(parts), bounded=True)


WINDOWS = _window_space()


def window_vectors(signatures: Floats, appearances: Floats) -> Floats:
    """The vectors of WINDOWS, (n, WINDOWS.size) float32."""
    if not len(signatures):
        return np.zeros((0, WINDOWS.size), np.float32)
    structure = embed(np.asarray(signatures, np.float32))
    return np.hstack([structure, np.reshape(appearances, (-1, APPEARANCE_SIZE))], dtype=np.float32)


def squared_distances(first: Floats, second: Floats) -> Floats:
    squares = first @ (-2 * second.T)
    squares += np.vecdot(first, first)[:, None]
    squares += np.vecdot(second, second)
    return np.maximum(squares, 0, out=squares)
