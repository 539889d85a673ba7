"""What might the person have in mind? A few labels say little to an SVM, but much about a few simple guesses.

The guesses are: one trait (or its absence), look-alikes of the first example, and something else. Each gives every
label a probability, and Bayes' rule does the rest.
"""

from dataclasses import dataclass

import numpy as np

from retrieval.arrays import Bools, Floats

# Tuned on simulated sessions over cmp-dev.
SLIP = 0.05  # how often an answer goes against the right guess, by the person's error or the network's
OTHERWISE = 0.45  # the probability of each answer under "something else", whose odds are 1
RARITY_FLOOR = 0.05  # bounds what a trait gains from being rare in the library
LOOK_ALIKE_ODDS = 0.2
LOOK_ALIKE_EDGE, LOOK_ALIKE_SOFTNESS = 0.5, 0.1  # the nearness at which a window is as likely a look-alike as not
NEAR_MISS, NEAR_MISS_FORCE = 0.3, 16  # a no that is nearer the example than this shows that something narrow is meant


@dataclass(frozen=True)
class Beliefs:
    present: Floats  # for each trait, the probability that it is what is sought
    absent: Floats  # that its absence is
    look_alike: float


def weigh(odds: Floats, common: Floats, traits: Floats, nearness: Floats, answers: Bools) -> Beliefs:
    """Weigh the guesses by the labels, of which some are yeses and some noes.

    `odds` are the prior odds of each trait and of its absence, (2, traits), and `common` is its mean in the library.
    `traits` and `nearness` (to the first yes: 1 for itself, 0 for a stranger) describe the labelled items.
    """
    baseline = (len(answers) - 2) * np.log(OTHERWISE)

    def support(yes: Floats) -> Floats:
        softened = SLIP + (1 - 2 * SLIP) * yes.astype(float).clip(0, 1)
        return np.log(np.where(answers[:, None], softened, 1 - softened)).sum(0) - baseline

    # The first yes and no were picked for their answers, which says more of a trait that few windows have or lack.
    share = RARITY_FLOOR + SLIP + (1 - 2 * SLIP) * common
    priors = np.log(odds / (share * (1 + 2 * RARITY_FLOOR - share)))
    evidence = priors + np.array([support(traits), support(1 - traits)])
    broad = np.logaddexp.reduce(np.append(evidence, 0))
    narrow = support(_logistic((nearness[:, None] - LOOK_ALIKE_EDGE) / LOOK_ALIKE_SOFTNESS))[0]
    narrow += np.log(LOOK_ALIKE_ODDS) + NEAR_MISS_FORCE * (nearness[~answers].max() - NEAR_MISS)
    present, absent = np.exp(evidence - broad).astype(np.float32)
    return Beliefs(present, absent, float(_logistic(narrow - broad)))


def _logistic(values: Floats) -> Floats:
    return (1 + np.tanh(values / 2)) / 2
