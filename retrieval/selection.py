"""RETIN's choice of questions (Gosselin and Cord), in its four steps.

One departure: the boundary's shift is worked out from the labels, not carried from round to round, so a session
that is resumed, or whose labels are changed, asks the same as one that got there directly.
"""

import numpy as np

from retrieval.arrays import Bools, Floats, Ints

SHIFT = 0.5  # of the boundary, in margins, when every answer has been a no
PRESELECTED = 24  # besides four for each question
DIVERSITY = 1.3  # the cost of being just like a labelled item or another question, in margins


def corrected_boundary(answers: Bools) -> float:
    """Step 1. Move towards the yeses while most answers are no, and the other way, until half are yes."""
    return SHIFT * float(1 - 2 * answers.mean()) if answers.any() and not answers.all() else 0.0


def preselect(scores: Floats, boundary: float, count: int) -> Ints:
    """Step 2. The items nearest that boundary."""
    return np.argsort(np.abs(scores - boundary), kind="stable")[: PRESELECTED + 4 * count]


def precision_costs(distances: Floats, to_known: Floats, answers: Bools) -> Floats:
    """Step 3. Favour an item whose own likeness to the labelled ones ranks them with high average precision."""
    hits = answers[np.argsort(-to_known, axis=1, kind="stable")]
    precision = (hits * hits.cumsum(1) / np.arange(1, len(answers) + 1)).sum(1) / max(int(answers.sum()), 1)
    return distances * (1.5 - precision)


def diversify(costs: Floats, to_known: Floats, among: Floats, count: int) -> Ints:
    """Step 4. Fill the batch one at a time, with items unlike the labelled ones and each other."""
    costs, nearest, chosen = costs.copy(), to_known.max(1, initial=0), []
    for _ in range(min(count, len(costs))):
        chosen.append(int(np.argmin(costs + DIVERSITY * nearest)))
        costs[chosen[-1]] = np.inf
        nearest = np.maximum(nearest, among[chosen[-1]])
    return np.array(chosen, int)
