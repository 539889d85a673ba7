"""One round of relevance feedback: from a session's labels to its ranking, its questions and its matches."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from retrieval import diffusion, selection
from retrieval.arrays import Bools, Floats, Ints
from retrieval.kernel_mix import Mix
from retrieval.machine import Machine, classifier, likeness
from retrieval.scan import ScanIndex
from retrieval.shortlist import SHORTLIST, Pool, Scored, shortlist
from retrieval.spaces import Space, likenesses

SAMPLE = 256  # items that stand for the library, to scale the kernel by
ROUGH_ERROR = 0.1  # several times the most that codes move a score
ALIKE = 0.75  # the likeness that two in three same-sized pairs of a façade reach, and one stranger in a thousand


def similarity(space: Space, first: Floats, second: Floats, mode: str = "both") -> dict[str, float]:
    """How alike two vectors are in each family of parts that the mode uses: 1 if the same, about 0 for strangers."""
    pair = np.array([first, second], np.float32)
    families = dict.fromkeys(part.family for part in space.parts_for(mode))
    return {family: float(likenesses(space, pair, family)[0, 1]) for family in families}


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
        self._space, self._mode, self._parts = index.space, mode, index.space.parts_for(mode)
        self._pool = Pool(index, allowed)

    def ranking(self, limit: int | None = None) -> tuple[Ints, Floats]:
        """The best ids and their scores, best first, labelled items among them."""
        limit = self._pool.count if limit is None else max(limit, 0)
        ranked = self._settle(self._candidates(limit), limit + limit // 2 + 25)
        return ranked.ids[:limit], ranked.scores[:limit]

    def suggestions(self, count: int, skip_ids: Iterable[int] = ()) -> tuple[Ints, Floats]:
        """The items to ask about next, most useful first, and their scores."""
        skipped, count = np.fromiter(skip_ids, np.int64), max(count, 0)
        ranked = self._candidates(count + len(skipped) // 10)
        free = np.flatnonzero(~np.isin(ranked.ids, skipped))
        boundary = selection.corrected_boundary(self._answers)
        near = free[selection.preselect(ranked.scores[free], boundary, count)]
        vectors = self._pool.rough_vectors(ranked.ids[near])
        distances, to_known = np.abs(ranked.scores[near] - boundary), self._machine.mix(vectors, self._known)
        costs = selection.precision_costs(distances, to_known, self._answers)
        nearness = self._alike.nearness(vectors, np.concatenate([vectors, self._known]))
        chosen = near[selection.diversify(costs, nearness[:, len(near) :], nearness[:, : len(near)], count)]
        return ranked.ids[chosen], ranked.scores[chosen]

    def matches(self) -> tuple[Ints, Floats]:
        """Every item that is taken for a yes, best first. A labelled item is judged like any other."""
        ranked = self._settle(self._everything, int(np.count_nonzero(self._everything.scores > -ROUGH_ERROR)))
        taken = (ranked.scores > 0) & self._answers.any()
        return ranked.ids[taken], ranked.scores[taken]

    @property
    def shares(self) -> dict[str, float]:
        """The weight of structure and of appearance in the kernel. They add up to 1."""
        mix, weights = self._machine.mix, dict.fromkeys((part.family for part in self._space.parts), 0.0)
        for part, weight in zip(mix.parts, mix.weights.tolist(), strict=True):
            weights[part.family] += weight
        if len(mix.trait_weights):
            weights["appearance"] += float(mix.trait_weights @ self._sample[:, mix.traits].var(0))
        return {family: weight / sum(weights.values()) for family, weight in weights.items()}

    def alike(self, ids: ArrayLike) -> Bools:
        """Which pairs of these items look near-identical, whatever the labels and the mode."""
        return likenesses(self._space, self._pool.snapshot.vectors(np.asarray(ids, np.int64))) > ALIKE

    @cached_property
    def _sample(self) -> Floats:
        return np.concatenate([self._pool.rough_vectors(self._pool.sample(SAMPLE)), self._known[:1]])

    @cached_property
    def _alike(self) -> Mix:
        return Mix.scaled_to(self._sample, self._parts, self._space.traits_for(self._mode))

    @cached_property
    def _machine(self) -> Machine:
        if self._answers.all():
            return likeness(self._alike, self._known, self._sample)
        if not self._answers.any():
            return likeness(self._alike, self._known, self._sample).scaled(-1, 0)
        return classifier(self._alike, self._space, self._known, self._answers, self._sample)

    def _settle(self, ranked: Scored, depth: int) -> Scored:
        """The final order and scores, to this depth at least."""
        by_company = self._space.has_twins and self._answers.all()
        if self._pool.is_scanned:
            depth = max(depth, 2 * diffusion.HEAD) if by_company else depth
            ranked = self._pool.exactly(self._machine, np.sort(ranked.ids[:depth]))
        if not by_company:
            return ranked
        head, rest = np.split(ranked.ids, [diffusion.HEAD])
        order = diffusion.reorder(self._alike, self._known[: diffusion.HEAD], self._pool.vectors(head))
        return Scored(np.concatenate([head[order], rest]), ranked.scores)  # each place keeps its score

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
