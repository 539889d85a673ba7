"""What the learner knows of a vector: its named parts, and how much each counts before any label."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from retrieval.appearance import APPEARANCE_SIZE, PART_SIZES, TRAITS
from retrieval.arrays import Floats
from retrieval.signatures import STRUCTURE_SIZE, embed

MODES = ("both", "structure", "appearance")

# Each part's weight in likeness, then its prior. Tuned on cmp-dev.
_WEIGHTS = {
    "structure": (0.02, 0.1),
    "twin": (1, 0.4),
    "general": (0.05, 1),
    "colour": (0.08, 0.1),
    "shape": (0.35, 0.2),
}
# The prior odds that a trait is what a person seeks: large, nameable things first. Tuned on cmp-dev too.
_ODDS = {"window": 1, "balcony": 0.45, "blind": 0.45, "cornice": 0.45, "shutters": 0.2, "arched": 0.2, "moulding": 0.02}
_PLAIN_ODDS, _ABSENCE_ODDS = 0.07, 0.01


@dataclass(frozen=True)
class Part:
    name: str
    family: str  # the single mode that uses it
    columns: slice
    likeness: float  # its weight in "looks the same", where a search starts
    prior: float  # its weight once there are noes, before they are heard


@dataclass(frozen=True)
class Space:
    parts: tuple[Part, ...]
    bounded: bool  # components lie in -1..1 and parts on spheres, so codes and a linear scan can stand in for them
    size: int
    traits: tuple[int, int] = (0, 0)  # the start and stop of the columns that are probabilities; they are appearance
    trait_odds: tuple[tuple[float, float], ...] = ()  # that each is sought, and that its absence is
    has_twins: bool = False  # items come in groups of look-alikes, so a hit's neighbours speak for it

    @classmethod
    def plain(cls, size: int) -> Space:
        """Vectors of one part, compared by Euclidean distance."""
        return cls((Part("whole", "structure", slice(0, size), 1, 1),), bounded=False, size=size)

    def traits_for(self, mode: str) -> slice:
        return slice(0, 0) if mode == "structure" else slice(*self.traits)

    def parts_for(self, mode: str) -> tuple[Part, ...]:
        if mode not in MODES:
            raise ValueError(f"the mode must be one of {', '.join(MODES)}, not {mode!r}")
        return tuple(part for part in self.parts if mode == part.family) or self.parts

    def likeness_coordinates(self, vectors: Floats, mode: str = "both") -> Floats:
        """Vectors whose Euclidean distances weigh the parts as "looks the same" does."""
        parts = self.parts_for(mode)
        total = sum(part.likeness for part in parts)
        return np.hstack([vectors[:, part.columns] * np.float32((part.likeness / total) ** 0.5) for part in parts])


def _window_space() -> Space:
    sizes = {"structure": STRUCTURE_SIZE} | PART_SIZES
    stops = dict(zip(sizes, accumulate(sizes.values()), strict=True))
    columns = {name: slice(stops[name] - size, stops[name]) for name, size in sizes.items()}
    parts = tuple(
        Part(name, name if name == "structure" else "appearance", columns[name], *weights)
        for name, weights in _WEIGHTS.items()
    )
    # What is no window is as likely sought as what is: only the labels may prefer one.
    odds = tuple((_ODDS.get(name, _PLAIN_ODDS), _ODDS[name] if name == "window" else _ABSENCE_ODDS) for name in TRAITS)
    return Space(parts, True, sum(sizes.values()), (columns["traits"].start, stops["traits"]), odds, has_twins=True)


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


def likenesses(space: Space, vectors: Floats, mode: str = "both") -> Floats:
    """How alike each pair is: the cosine for vectors of one length, and less for those that differ in length too."""
    points = space.likeness_coordinates(vectors, mode)
    squares = np.vecdot(points, points)
    return 1 - squared_distances(points, points) / np.maximum(squares[:, None] + squares, 1e-12)
