"""Scoring functions: a likeness to the yeses while there are no noes, and then a support vector machine."""

from dataclasses import dataclass, replace

import numpy as np

from retrieval.arrays import Bools, Floats
from retrieval.hypotheses import weigh
from retrieval.kernel_mix import Mix
from retrieval.spaces import Space

# Tuned on simulated sessions over cmp-dev.
PENALTY = 1.0  # the SVM's C; low, so that a wrong label does little harm
TRAIT_WEIGHT, TRAIT_FLOOR = 0.02, 0.05  # in the kernel, of a trait of unit variance; the least variance allowed for
RULE_WEIGHT = 1.5  # in margins, of a trait that is surely the one sought
LOOK_ALIKE_WEIGHT = 30.0  # of likeness to the yeses, if that is surely what is sought, over the number of labels
STRANGERS, STRANGER_WEIGHT = 32, 0.5  # the weak noes of a session that has no others
MATCH_LEVEL = 0.6  # with only yeses: how far from a stranger's likeness towards a yes's own a match must come
WEAKEST_LEVEL = 0.7  # or towards that of the least typical yes, so that its own look-alikes match too


@dataclass(frozen=True)
class Machine:
    """f(x) = Σ coefficient · k_part(x, support) + slopes · traits(x) + bias. What is above 0 is taken for a yes."""

    mix: Mix
    supports: Floats
    coefficients: Floats  # (parts, supports)
    slopes: Floats
    bias: float

    def __call__(self, vectors: Floats) -> Floats:
        terms = self.mix.gaussians(vectors, self.supports) @ self.coefficients[:, :, None]
        return terms.sum(0)[:, 0] + vectors[:, self.mix.traits] @ self.slopes + np.float32(self.bias)

    def gradient(self, places: Floats) -> Floats:
        """The mean gradient at these places, for vectors whose parts keep their lengths: f's linear stand-in."""
        mix, direction = self.mix, np.zeros(places.shape[1], np.float32)
        pulls = mix.gaussians(places, self.supports).mean(1) * self.coefficients * 2 * mix.sharpness[:, None]
        for part, pull in zip(mix.parts, pulls, strict=True):
            direction[part.columns] = pull @ self.supports[:, part.columns]
        direction[mix.traits] = self.slopes
        return direction

    def scaled(self, factor: float, shift: float) -> Machine:
        gain = np.float32(factor)
        return Machine(
            self.mix, self.supports, gain * self.coefficients, gain * self.slopes, factor * self.bias + shift
        )


def likeness(mix: Mix, examples: Floats, sample: Floats) -> Machine:
    """Mean likeness to the examples, with a few of the library's sample as weak noes. An example scores about 1."""
    strangers = sample[:: -(-len(sample) // STRANGERS)]
    counts = [len(examples), len(strangers)]
    duals = np.repeat(np.array([1, -STRANGER_WEIGHT]) / counts, counts).astype(np.float32)
    raw = Machine(mix, np.concatenate([examples, strangers]), np.outer(mix.weights, duals), 0 * mix.trait_weights, 0)
    low = float(np.median(raw(strangers)))
    heights = (raw(examples) - low).clip(1e-3)
    bar = float(min(MATCH_LEVEL * heights.mean(), WEAKEST_LEVEL * heights.min()))
    span = float(heights.mean()) - bar
    return raw.scaled(1 / span, -(low + bar) / span)


def classifier(alike: Mix, space: Space, known: Floats, answers: Bools, sample: Floats) -> Machine:
    """An SVM on the mixed kernel, with the simple guesses added in as far as the labels bear them out."""
    library, odds = sample[:, alike.traits], np.array(space.trait_odds).reshape(-1, 2).T[:, : len(alike.trait_weights)]
    nearness = alike.nearness(known, known[answers][:1])[:, 0]
    beliefs = weigh(odds, library.mean(0), known[:, alike.traits], nearness, answers)
    trait_weights = TRAIT_WEIGHT / (library.var(0) + TRAIT_FLOOR) + beliefs.present + beliefs.absent
    mix = replace(alike.weighted([part.prior for part in alike.parts]), trait_weights=trait_weights)
    mix = mix.following(known, answers)
    duals, bias = _solve_svm(mix(known, known), answers)

    rule = RULE_WEIGHT * (beliefs.present - beliefs.absent)  # of 2 · trait - 1
    slopes = duals @ known[:, mix.traits] * trait_weights + 2 * rule
    narrow = LOOK_ALIKE_WEIGHT * beliefs.look_alike / len(answers)
    to_yeses = alike(known, known[answers]).mean(1)
    bias -= float(rule.sum() + narrow * (to_yeses[answers].min() + to_yeses[~answers].max()) / 2)
    coefficients = np.outer(mix.weights, duals) + np.outer(alike.weights, narrow * answers / answers.sum())
    used = np.abs(coefficients).sum(0) > 1e-5
    return Machine(mix, known[used], coefficients[:, used].astype(np.float32), slopes, bias)


def _solve_svm(gram: Floats, answers: Bools) -> tuple[Floats, float]:
    """Each label's signed dual coefficient, and the bias."""
    import sklearn  # most of a second to import, which a search by example must not pay
    from sklearn.svm import SVC

    balance = {side: len(answers) / 2 / np.count_nonzero(answers == side) for side in (0, 1)}
    svm = SVC(kernel="precomputed", C=PENALTY, class_weight=balance, max_iter=200_000, random_state=0)
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        svm.fit((gram + gram.T) / 2, answers.astype(int))
    duals = np.zeros(len(answers), np.float32)
    duals[svm.support_] = svm.dual_coef_[0]
    return duals, float(svm.intercept_[0])
