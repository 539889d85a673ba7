"""One round of relevance feedback: from a session's labels to its ranking, its questions and its matches."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from retrieval import selection
from retrieval.arrays import Bools, Floats, Ints
from retrieval.kernel_mix import Mix
from retrieval.machine import Machine, likeness, support_vector_machine
from retrieval.scan import ScanIndex
from retrieval.shortlist import SHORTLIST, Pool, Scored, shortlist
from retrieval.spaces import Space, squared_distances

SAMPLE = 256  # items that stand for the library, to scale the kernel by
STRANGERS = 32  # of those, the weak noes of a session without any
ROUGH_ERROR = 0.1  # several times the most that codes move a score
ALIKE = 0.75  # the likeness above which two windows of one façade are near-identical


def similarity(space: Space, first: Floats, second: Floats, mode: str = "both") -> dict[str, float]:
    """How alike two vectors are in each family of parts that the mode uses: 1 if the same, about 0 for strangers."""
    pair = np.array([first, second], np.float32)
    families = dict.fromkeys(part.family for part in space.parts_for(mode))
    return {family: float(_likenesses(space, pair, family)[0, 1]) for family in families}


def _likenesses(space: Space, vectors: Floats, mode: str) -> Floats:
    """The cosine for vectors of one length, and less for those that differ in length too."""
    points = space.likeness_coordinates(vectors, mode)
    squares = np.vecdot(points, points)
    return 1 - squared_distances(points, points) / np.maximum(squares[:, None] + squares, 1e-12)


class Round:
    """Keep one for as long as the labels and the index stay the same: its work is done once, when first needed.

    `known` holds the vectors of the examples and of the labelled items, and `answers` says which are yeses.
    `allowed` holds the sorted ids that may be returned. A score above 0 is a yes.
    """

    def __init__(
        self, index: ScanIndex, known: ArrayLike, answers: ArrayLike, mode: str = "both", allowed: Ints | None = None
    ) -> None:
        self._answers = np.asarray(answers, bool)
        self._known = np.asarray(known, np.float32).reshape(len(self._answers), index.space.size)
        if not len(self._answers):
            raise ValueError("a round needs at least one example or label")
        self._index, self._mode, self._parts = index, mode, index.space.parts_for(mode)
        self._pool = Pool(index, allowed)

    def ranking(self, limit: int | None = None) -> tuple[Ints, Floats]:
        """The best ids and their scores, best first, labelled items among them."""
        limit = self._pool.count if limit is None else max(limit, 0)
        ranked = self._candidates(limit)
        if self._pool.is_scanned:
            ranked = self._pool.exactly(self._machine, np.sort(ranked.ids[: limit + limit // 2 + 25]))
        return ranked.ids[:limit], ranked.scores[:limit]

    def suggestions(self, count: int, skip_ids: Iterable[int] = ()) -> tuple[Ints, Floats]:
        """The items to ask about next, most useful first, and their scores."""
        skipped, count = np.fromiter(skip_ids, np.int64), max(count, 0)
        ranked = self._candidates(count + len(skipped) // 10)
        free = np.flatnonzero(~np.isin(ranked.ids, skipped))
        boundary = selection.corrected_boundary(self._answers)
        near = free[selection.preselect(ranked.scores[free], boundary, count)]
        vectors = self._pool.vectors(ranked.ids[near])
        both = np.concatenate([vectors, self._known])
        to_known = self._machine.mix(vectors, self._known)
        costs = selection.precision_costs(np.abs(ranked.scores[near] - boundary), to_known, self._answers)
        alike = _likenesses(self._index.space, both, self._mode)[: len(near)]
        chosen = selection.diversify(costs, alike[:, len(near) :], alike[:, : len(near)], count)
        return ranked.ids[near[chosen]], self._machine(vectors[chosen])

    def matches(self) -> tuple[Ints, Floats]:
        """Every item that is taken for a yes, best first. A labelled item is judged like any other."""
        ranked = self._everything
        if self._pool.is_scanned:
            ranked = self._pool.exactly(self._machine, np.sort(ranked.ids[ranked.scores > -ROUGH_ERROR]))
        return ranked.ids[ranked.scores > 0], ranked.scores[ranked.scores > 0]

    @property
    def shares(self) -> dict[str, float]:
        """The weight of structure and of appearance in the kernel. They add up to 1."""
        return {part.family: 0.0 for part in self._index.space.parts} | self._machine.mix.shares()

    def alike(self, ids: ArrayLike) -> Bools:
        """Which pairs of these items look near-identical, whatever the labels and the mode."""
        return _likenesses(self._index.space, self._pool.snapshot.vectors(np.asarray(ids, np.int64)), "both") > ALIKE

    @cached_property
    def _machine(self) -> Machine:
        known, answers = self._known, self._answers
        sample = np.concatenate([self._pool.rough_vectors(self._pool.sample(SAMPLE)), known[:1]])
        if answers.any() and not answers.all():
            mix = Mix.scaled_to(sample, {part: part.prior for part in self._parts})
            return support_vector_machine(mix.following(known, answers), known, answers)
        mix = Mix.scaled_to(sample, {part: part.likeness for part in self._parts})
        machine = likeness(mix, known, np.ones(len(known)), sample[:: -(-len(sample) // STRANGERS)])
        if answers.any():
            return machine
        return Machine(mix, machine.supports, -machine.coefficients, -machine.bias - 1000)

    def _candidates(self, wanted: int) -> Scored:
        """Items enough to hold the best `wanted`. Their scores come from codes if the pool is scanned."""
        length = 10 * wanted
        if not self._pool.is_scanned or 2 * length > self._pool.count:
            return self._everything
        if length <= SHORTLIST:
            return self._shortlist
        return self._pool.roughly(self._machine, shortlist(self._products, length))

    @cached_property
    def _everything(self) -> Scored:
        return self._pool.roughly(self._machine, self._pool.ids)

    @cached_property
    def _shortlist(self) -> Scored:
        return self._pool.roughly(self._machine, shortlist(self._products, SHORTLIST))

    @cached_property
    def _products(self) -> Floats:
        places = self._known[self._answers] if self._answers.any() else self._known
        return self._pool.scan(self._machine.gradient(places))
