"""A short random check of a set of matches, which estimates how many are wrong and how many are missed."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from retrieval.arrays import Ints

NEAR_LEAST = 50  # non-members in the near stratum, which is otherwise as large as the set itself
CONFIDENCE = 0.95


@dataclass(frozen=True)
class Stratum:
    size: int
    ids: tuple[int, ...]  # drawn from it at random


@dataclass(frozen=True)
class Check:
    """Misses crowd just below the boundary, so the non-members there are sampled apart from the rest."""

    members: Stratum
    near: Stratum
    far: Stratum

    @property
    def ids(self) -> list[int]:
        """What to ask about, in an order that does not give the prediction away."""
        drawn = [*self.members.ids, *self.near.ids, *self.far.ids]
        return [drawn[place] for place in np.random.default_rng(0).permutation(len(drawn))]


@dataclass(frozen=True)
class Count:
    """An estimate with its 95% interval. The value is None until each stratum behind it has an answer."""

    value: float | None
    low: int
    high: int


@dataclass(frozen=True)
class Estimate:
    wrong: Count  # among the predicted members
    missed: Count  # among the non-members


def draw_check(members: ArrayLike, others: ArrayLike, count: int = 30, seed: int = 0) -> Check:
    """Draw from the unlabelled predicted members and the unlabelled non-members, the latter given best first."""
    inside, outside = np.asarray(members, np.int64), np.asarray(others, np.int64)
    near, far = np.split(outside, [max(len(inside), NEAR_LEAST)])
    rng = np.random.default_rng(seed)

    def draw(ids: Ints, wanted: int) -> Stratum:
        return Stratum(len(ids), tuple(rng.choice(ids, min(max(wanted, 0), len(ids)), replace=False).tolist()))

    first = draw(inside, count - min(count // 2, len(outside)))
    left = count - len(first.ids)
    second = draw(near, left - min(left // 3, len(far)))
    return Check(first, second, draw(far, left - len(second.ids)))


def estimate(check: Check, answers: Mapping[int, bool]) -> Estimate:
    """Estimate from the answers so far. Items without one ("can't tell") are left out of the sample."""
    wrong = _count(check.members, answers, False, 1 - CONFIDENCE)
    outside = [stratum for stratum in (check.near, check.far) if stratum.size]
    counts = [_count(stratum, answers, True, (1 - CONFIDENCE) / len(outside)) for stratum in outside]  # Bonferroni
    values = [count.value for count in counts if count.value is not None]
    total = float(sum(values)) if len(values) == len(counts) else None
    return Estimate(wrong, Count(total, sum(count.low for count in counts), sum(count.high for count in counts)))


def _count(stratum: Stratum, answers: Mapping[int, bool], sought: bool, risk: float) -> Count:
    """How many of the stratum would get this answer: a Jeffreys interval on those that were not asked about."""
    from scipy.special import betaincinv

    heard = [answers[item] for item in stratum.ids if item in answers]
    if not heard:
        return Count(None if stratum.size else 0.0, 0, stratum.size)
    found, unseen = heard.count(sought), stratum.size - len(heard)
    low, high = betaincinv(found + 0.5, len(heard) - found + 0.5, [risk / 2, 1 - risk / 2]) * unseen
    return Count(
        stratum.size * found / len(heard),
        found + (int(low) if found else 0),
        found + (int(np.ceil(high)) if found < len(heard) else unseen),
    )
