"""The attributed relational graph of a window: segments, joined where their Voronoi regions touch (§2.2)."""

import struct
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from retrieval.arrays import Floats, Ints, Picture

GRAPH_VERSION = "2"  # raise it whenever a picture would give another graph

SIDE = 80  # a picture is traced at this side squared, whatever its own size, so that graphs don't depend on scale
MOST_SEGMENTS = 30  # the paper's upper limit
FEW_SEGMENTS = 16  # enough for a frame, its bars and its sill

_HEADER = struct.Struct("<3H")


@dataclass(frozen=True, eq=False)
class Graph:
    segments: Floats  # (n, 4) as x0, y0, x1, y1
    edges: Ints  # (m, 2), each pair once
    size: tuple[int, int] = (0, 0)  # the picture's width and height, where known

    def __post_init__(self) -> None:
        object.__setattr__(self, "segments", np.asarray(self.segments, float).reshape(-1, 4))
        object.__setattr__(self, "edges", np.asarray(self.edges, np.intp).reshape(-1, 2))
        if not np.isfinite(self.segments).all():
            raise ValueError("a graph's segments must be finite")
        if ((self.edges < 0) | (self.edges >= len(self.segments))).any():
            raise ValueError("a graph's edges must be indices of its segments")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Graph):
            return NotImplemented
        same = np.array_equal(self.segments, other.segments) and np.array_equal(self.edges, other.edges)
        return same and self.size == other.size

    def __hash__(self) -> int:
        return hash((self.segments.shape, self.edges.tobytes()))

    @property
    def centres(self) -> Floats:
        return (self.segments[:, :2] + self.segments[:, 2:]) / 2

    @property
    def directions(self) -> Floats:
        """The paper's v: (cos 2θ, sin 2θ), which is the same from either end of a segment."""
        along = self.segments[:, 2:] - self.segments[:, :2]
        angle = 2 * np.arctan2(along[:, 1], along[:, 0])
        return np.stack([np.cos(angle), np.sin(angle)], 1)

    def to_bytes(self) -> bytes:
        """Exact for the graphs that `connect` makes: three counts, 16-bit coordinates and a bit for each pair."""
        count = len(self.segments)
        joined = np.zeros((count, count), bool)
        joined[self.edges.min(1), self.edges.max(1)] = True
        pairs = np.packbits(joined[np.triu_indices(count, 1)])
        return _HEADER.pack(count, *self.size) + self.segments.astype("<f2").tobytes() + pairs.tobytes()

    @classmethod
    def from_bytes(cls, stored: bytes) -> Graph:
        count, width, height = _HEADER.unpack_from(stored)
        end = _HEADER.size + 8 * count
        pairs = np.stack(np.triu_indices(count, 1), 1)
        joined = np.unpackbits(np.frombuffer(stored[end:], np.uint8), count=len(pairs))
        return cls(np.frombuffer(stored[_HEADER.size : end], "<f2"), pairs[joined > 0], (width, height))


def window_graph(rgb: Picture, most: int = FEW_SEGMENTS) -> Graph:
    """The graph of a picture's `most` strongest segments, in its pixels. A blank picture gives an empty one.

    It is made to be compared with others like it. No two segments cross, so the graph is planar and sparse, and
    the kernel's cost goes with the fourth power of the degree.
    """
    if not (isinstance(most, Integral) and most >= 1):
        raise ValueError(f"most must be a whole number of at least 1, not {most!r}")
    return _trace(np.asarray(rgb), most, planar=True)


def crop_graph(crop: Picture) -> Graph:
    """The graph that is stored, of a crop from `cut_window` with all its margin: balconies and cornices lie there.

    It meets only small landmarks, so it can afford more segments, and whole ones, which vary less between twins.
    """
    return _trace(crop, MOST_SEGMENTS, planar=False)


def _trace(rgb: Picture, most: int, planar: bool) -> Graph:
    from retrieval.segments import cut_at_crossings, find_segments, grey  # Numba loads only when a graph is made

    if rgb.ndim != 3 or rgb.shape[2] != 3 or rgb.dtype != np.uint8:
        raise ValueError(f"a picture is a uint8 array of shape (height, width, 3), not {rgb.dtype} of {rgb.shape}")
    if not rgb.size:
        return Graph(np.empty(0), np.empty(0, int))
    extent = np.array(rgb.shape[1::-1])
    width, height = np.clip(np.round(extent * SIDE / np.sqrt(extent.prod())), SIDE // 4, SIDE * 4).astype(int).tolist()
    segments, strengths = find_segments(grey(rgb, (width, height)))
    if planar and len(segments):
        segments = cut_at_crossings(segments[: 2 * most], strengths[: 2 * most])
    return connect(segments[:most] * np.tile(extent / (width, height), 2), (rgb.shape[1], rgb.shape[0]))


def connect(segments: Floats, size: tuple[int, int]) -> Graph:
    """Join the segments whose Voronoi regions touch inside a picture of this width and height."""
    from retrieval.voronoi import touching

    segments = segments.astype(np.float16).astype(float)  # what `to_bytes` keeps
    edges = touching(segments, size)
    centres = Graph(segments, edges).centres[edges]
    return Graph(segments, edges[(centres[:, 0] != centres[:, 1]).any(1)], size)  # no offset to compare, so no edge
