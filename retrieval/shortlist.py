"""Finds the items that a scoring function puts first, without scoring them all when they are many."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from retrieval.arrays import Floats, Ints
from retrieval.machine import Machine
from retrieval.scan import ScanIndex

EXACT_UP_TO = 5000  # items; scoring this many takes as long as a scan of a million
SHORTLIST = 1000  # at the least, and ten for each hit asked for
RUNG = 100  # items taken from each thinner sample of the ranking
STRIDES = (32, 512, 8192)  # of those samples; their tops reach down to wherever the boundary lies
CHUNK = 4096  # vectors scored at a time


@dataclass(frozen=True)
class Scored:
    """Best first, and by id among equals."""

    ids: Ints
    scores: Floats

    @classmethod
    def sorting(cls, ids: Ints, scores: Floats) -> Scored:
        order = np.argsort(-scores, kind="stable")
        return cls(ids[order], scores[order])


class Pool:
    """The items that one round may return."""

    def __init__(self, index: ScanIndex, allowed: Ints | None = None) -> None:
        self.space, self.snapshot = index.space, index.snapshot
        present = self.snapshot.present
        if allowed is None:
            self.mask = present.copy()
        else:
            allowed = np.asarray(allowed, np.int64)
            self.mask = np.zeros(len(present), bool)
            self.mask[allowed[slice(*np.searchsorted(allowed, [0, len(present)]))]] = True
            self.mask &= present
        self.count = int(np.count_nonzero(self.mask))

    @cached_property
    def ids(self) -> Ints:
        return np.flatnonzero(self.mask)

    @cached_property
    def _all_vectors(self) -> Floats:
        return self.snapshot.vectors(self.ids)

    def vectors(self, ids: Ints) -> Floats:
        if self.count <= EXACT_UP_TO:
            return self._all_vectors[np.searchsorted(self.ids, ids)]
        return self.snapshot.vectors(ids)

    def rough_vectors(self, ids: Ints) -> Floats:
        return self.snapshot.rough_vectors(ids) if self.is_scanned else self.vectors(ids)

    @property
    def is_scanned(self) -> bool:
        return self.space.bounded and self.count > EXACT_UP_TO

    def sample(self, count: int) -> Ints:
        """About this many ids at random, and the same ones each time."""
        rng = np.random.default_rng(0)
        if self.count <= max(4 * count, EXACT_UP_TO):
            return np.sort(rng.permutation(self.ids)[:count])
        slots = np.unique(rng.integers(len(self.mask), size=count * len(self.mask) // self.count))
        return slots[self.mask[slots]]

    def exactly(self, machine: Machine, ids: Ints) -> Scored:
        return Scored.sorting(ids, _in_chunks(machine, self.vectors, ids))

    def roughly(self, machine: Machine, ids: Ints) -> Scored:
        return Scored.sorting(ids, _in_chunks(machine, self.rough_vectors, ids))

    def scan(self, direction: Floats) -> Floats:
        products = self.snapshot.scan(direction)
        if self.count < len(self.mask):
            np.copyto(products, -np.inf, where=~self.mask)
        return products


def shortlist(products: Floats, length: int) -> Ints:
    """The top of a scan, and the tops of ever thinner samples of it, among which the questions are found."""
    rungs = [_largest(products[::stride], RUNG) * stride for stride in STRIDES]
    return np.unique(np.concatenate([_largest(products, length), *rungs]))


def _largest(values: Floats, count: int) -> Ints:
    """Where the largest finite values are. A sample gives a bar that few pass, which spares a pass of partitioning."""
    stride = max(count // 32, 1)
    sample = values[::stride]
    rank = min(2 * count // stride, len(sample))
    lowest = np.finfo(np.float32).min
    places = np.flatnonzero(values >= max(np.partition(sample, -rank)[-rank], lowest))
    if len(places) < count:  # few are finite, or the sample was unlike the rest
        places = np.flatnonzero(values >= lowest)
    return places[np.argpartition(values[places], -count)[-count:]] if len(places) > count else places


def _in_chunks(machine: Machine, fetch: Callable[[Ints], Floats], ids: Ints) -> Floats:
    scores = np.empty(len(ids), np.float32)
    for start in range(0, len(ids), CHUNK):
        scores[start : start + CHUNK] = machine(fetch(ids[start : start + CHUNK]))
    return scores
