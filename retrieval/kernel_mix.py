"""The learner's kernel: a weighted sum over the parts of a vector, whose weights follow the labels."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from retrieval.arrays import Bools, Floats
from retrieval.spaces import Part, squared_distances

# All tuned on simulated sessions over cmp-dev.
VARIANCE_FLOOR = 0.02  # keeps a trait that the library hardly shows from being blown up
BOOST = 1.0  # what a term's weight gains if it is the one that the labels are about
NOISE = 0.3  # the variance of a label about its true value, in the evidence
PLAIN_ODDS = 3.0  # that no single term is what the labels are about, against any one term
EVIDENCE_LABELS = 120  # the evidence costs their cube, and is settled well before this many


@dataclass(frozen=True)
class Mix:
    """A Gaussian term for each whole part, then a linear term for each separate column."""

    parts: tuple[Part, ...]
    sharpness: Floats
    columns: slice
    centre: Floats
    scale: Floats
    weights: Floats
    families: tuple[str, ...]  # of the terms

    @classmethod
    def scaled_to(cls, sample: Floats, weights: dict[Part, float]) -> Self:
        """Scale each term to the spread of a sample of the library, so that weights can be compared."""
        whole = tuple(part for part in weights if not part.separate)
        separate = [part for part in weights if part.separate]
        columns = separate[0].columns if separate else slice(0, 0)
        count, variances = columns.stop - columns.start, sample.var(0)
        terms = np.array([weights[part] for part in whole] + [weights[part] / count for part in separate] * count)
        return cls(
            whole,
            1 / np.array([2 * variances[part.columns].sum() for part in whole], np.float32).clip(1e-4),
            columns,
            sample[:, columns].mean(0),
            (variances[columns] + VARIANCE_FLOOR) ** -0.5,
            (terms / terms.sum()).astype(np.float32),
            tuple(part.family for part in (*whole, *separate * count)),
        )

    def gaussian(self, number: int, first: Floats, second: Floats) -> Floats:
        columns = self.parts[number].columns
        squares = squared_distances(first[:, columns], second[:, columns])
        squares *= -self.sharpness[number]
        return np.exp(squares, out=squares)

    def standardised(self, vectors: Floats) -> Floats:
        return (vectors[:, self.columns] - self.centre) * self.scale

    @property
    def column_weights(self) -> Floats:
        return self.weights[len(self.parts) :]

    def __call__(self, first: Floats, second: Floats) -> Floats:
        gram = self.standardised(first) * self.column_weights @ self.standardised(second).T
        for number in range(len(self.parts)):
            gram += self.weights[number] * self.gaussian(number, first, second)
        return gram

    def following(self, known: Floats, answers: Bools) -> Self:
        """Weigh each term by the probability that it is the one the labels are about.

        Each hypothesis boosts one term, and its evidence is that of a Gaussian process on the labels.
        """
        chosen = np.concatenate([np.flatnonzero(answers == side)[-EVIDENCE_LABELS // 2 :] for side in (True, False)])
        known, signs = known[chosen], np.where(answers[chosen], 1.0, -1.0)
        columns = self.standardised(known).T
        gaussians = [self.gaussian(number, known, known) for number in range(len(self.parts))]
        grams = np.concatenate([gaussians, columns[:, :, None] * columns[:, None]])
        plain = np.tensordot(self.weights, grams, 1) + NOISE * np.eye(len(known)) + 1
        covariances = np.concatenate([plain[None], plain + BOOST * grams])
        misfit = np.linalg.solve(covariances, signs) @ signs
        evidence = -(misfit + np.linalg.slogdet(covariances)[1]) / 2
        evidence[0] += np.log(PLAIN_ODDS)
        odds = np.exp(evidence - evidence.max())
        return replace(self, weights=(self.weights + BOOST * odds[1:] / odds.sum()).astype(np.float32))

    def shares(self) -> dict[str, float]:
        families = np.array(self.families)
        return {name: float(self.weights[families == name].sum() / self.weights.sum()) for name in self.families}
