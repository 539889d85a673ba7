"""Scoring functions: a likeness to the yeses while there are no noes, and then a support vector machine."""

from dataclasses import dataclass

import numpy as np

from retrieval.arrays import Bools, Floats
from retrieval.kernel_mix import Mix

PENALTY = 3.0  # the SVM's C
MATCH_LEVEL = 0.5  # with only yeses: how far from a stranger's likeness towards a yes's own a match must come


@dataclass(frozen=True)
class Machine:
    """f(x) = Σ coefficient · k(x, support) + bias. It is about 1 on a yes, and takes what is above 0 for one."""

    mix: Mix
    supports: Floats
    coefficients: Floats
    bias: float

    def __call__(self, vectors: Floats) -> Floats:
        mix = self.mix
        scores = mix.standardised(vectors) @ self._slopes() + np.float32(self.bias)
        for number in range(len(mix.parts)):
            scores += mix.gaussian(number, vectors, self.supports) @ (mix.weights[number] * self.coefficients)
        return scores

    def gradient(self, places: Floats) -> Floats:
        """The mean gradient at these places, for vectors whose parts keep their lengths: f's linear stand-in."""
        mix, direction = self.mix, np.zeros(places.shape[1], np.float32)
        direction[mix.columns] = self._slopes() * mix.scale
        for number, part in enumerate(mix.parts):
            pulls = mix.gaussian(number, places, self.supports).mean(0) * self.coefficients
            direction[part.columns] = (
                2 * mix.sharpness[number] * mix.weights[number] * pulls @ self.supports[:, part.columns]
            )
        return direction

    def _slopes(self) -> Floats:
        return self.coefficients @ self.mix.standardised(self.supports) * self.mix.column_weights


def likeness(mix: Mix, yeses: Floats, weights: Floats, strangers: Floats) -> Machine:
    """Mean likeness to the yeses, with a sample of the library as weak noes."""
    coefficients = np.concatenate([weights / weights.sum(), np.full(len(strangers), -0.5 / len(strangers))])
    raw = Machine(mix, np.concatenate([yeses, strangers]), coefficients.astype(np.float32), 0)
    high, low = np.average(raw(yeses), weights=weights), float(np.median(raw(strangers)))
    span = max(high - low, 1e-3) * (1 - MATCH_LEVEL)
    return Machine(mix, raw.supports, raw.coefficients / np.float32(span), 1 - high / span)


def support_vector_machine(mix: Mix, known: Floats, answers: Bools) -> Machine:
    from sklearn.svm import SVC  # most of a second to import, which a search by example must not pay

    gram = mix(known, known)
    svm = SVC(kernel="precomputed", C=PENALTY, class_weight="balanced", max_iter=200_000).fit(
        (gram + gram.T) / 2, answers
    )
    return Machine(mix, known[svm.support_], svm.dual_coef_[0].astype(np.float32), float(svm.intercept_[0]))
