"""The learner's kernel: a weighted sum over the parts of a vector, whose weights follow the labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from retrieval.arrays import Bools, Floats
from retrieval.spaces import Part, squared_distances

# Tuned on simulated sessions over cmp-dev.
BOOST = 0.5  # what a part's weight gains if it is the one that the labels are about
NOISE = 0.3  # the variance of a label about its true value, in the evidence
EVIDENCE_LABELS = 120  # the evidence costs their cube, and is settled well before this many


@dataclass(frozen=True)
class Mix:
    """A Gaussian kernel on each part, and a linear one on each trait."""

    parts: tuple[Part, ...]
    sharpness: Floats
    weights: Floats
    traits: slice
    trait_weights: Floats

    @classmethod
    def scaled_to(cls, sample: Floats, parts: tuple[Part, ...], traits: slice) -> Self:
        """Scale each part to its spread in a sample of the library, and weigh it as "looks the same" does."""
        variances = sample.var(0)
        spreads = np.array([2 * variances[part.columns].sum() for part in parts]).clip(1e-4)
        mix = cls(parts, (1 / spreads).astype(np.float32), np.zeros(0), traits, np.zeros_like(variances[traits]))
        return mix.weighted([part.likeness for part in parts])

    def weighted(self, weights: Sequence[float]) -> Self:
        return replace(self, weights=np.array(weights, np.float32) / np.float32(sum(weights)))

    def gaussians(self, first: Floats, second: Floats) -> Floats:
        """Each part's kernel, unweighted: (parts, first, second)."""
        terms = np.empty((len(self.parts), len(first), len(second)), np.float32)
        for term, part, sharpness in zip(terms, self.parts, self.sharpness, strict=True):
            np.multiply(squared_distances(first[:, part.columns], second[:, part.columns]), -sharpness, out=term)
        return np.exp(terms, out=terms)

    def __call__(self, first: Floats, second: Floats) -> Floats:
        linear = first[:, self.traits] * self.trait_weights @ second[:, self.traits].T
        return np.tensordot(self.weights, self.gaussians(first, second), 1) + linear

    def nearness(self, first: Floats, second: Floats) -> Floats:
        """1 for the same vector, and 0 at the library's mean squared distance."""
        scale = np.zeros(first.shape[1], np.float32)
        for part, factor in zip(self.parts, np.sqrt(self.weights * self.sharpness), strict=True):
            scale[part.columns] = factor
        return 1 - squared_distances(first * scale, second * scale)

    def following(self, known: Floats, answers: Bools) -> Self:
        """Add to each part's weight by the probability that it is the one that the labels are about.

        Each hypothesis boosts one part, and its evidence is that of a Gaussian process on the labels.
        """
        latest = np.concatenate([np.flatnonzero(answers == side)[-EVIDENCE_LABELS // 2 :] for side in (True, False)])
        known, signs = known[latest], np.where(answers[latest], 1.0, -1.0)
        plain = self(known, known) + NOISE * np.eye(len(known)) + 1
        covariances = np.concatenate([plain[None], plain + BOOST * self.gaussians(known, known)])
        evidence = -(np.linalg.solve(covariances, signs) @ signs + np.linalg.slogdet(covariances)[1]) / 2
        odds = np.append(1, self.weights) * np.exp(evidence - evidence.max())
        return replace(self, weights=(self.weights + BOOST * odds[1:] / odds.sum()).astype(np.float32))
