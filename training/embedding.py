"""Learns what `embed` and the verifier apply to signatures."""

import numpy as np
import scipy.linalg

from retrieval.arrays import Floats, Ints
from retrieval.signatures import STRUCTURE_SIZE, TRAIT_WEIGHTS, hidden_layer, standardise
from training.structure_samples import Samples

# All tuned on cmp-dev.
SHRINKAGE = 0.005  # of the scatter among twins, towards a sphere
WHITENING_FLOOR = 0.1  # kernel values rise and fall together, so the network sees them decorrelated
HIDDEN = (256, 128)
EPOCHS = 30
EASY = 0.3  # the weight of a labelled box beside a candidate's, in learning what a window is
BATCH = 256


def learn_embedding(signatures: Floats, samples: Samples) -> dict[str, Floats]:
    filled = signatures[signatures.any(1)]
    weights = {"mean": filled.mean(0), "deviation": filled.std(0) + 1e-3}
    standard, windows = standardise(signatures, weights), samples.twins >= 0
    projection = twins_projection(standard[windows], samples.twins[windows], STRUCTURE_SIZE - len(TRAIT_WEIGHTS))
    weights |= {"projection": projection, "projection_bias": -standard[windows].mean(0) @ projection}
    weights |= learn_traits(standard, samples)
    typical = np.r_[0.5, samples.fittings[windows].mean(0)]
    return weights | {"traits_mean": 2 * typical - 1}


def twins_projection(rows: Floats, groups: Ints, size: int) -> Floats:
    """Fisher's discriminant: the axes along which façades differ most, for how much a façade's twins do."""
    _, group, counts = np.unique(groups, return_inverse=True, return_counts=True)
    means = np.zeros((len(counts), rows.shape[1]))
    np.add.at(means, group, rows)
    within = (rows - (means / counts[:, None])[group])[counts[group] > 1]
    scatter = within.T @ within / len(within) + SHRINKAGE * np.eye(rows.shape[1])
    ratios, axes = scipy.linalg.eigh(np.cov(rows.T), scatter)
    return axes[:, ::-1][:, :size] * np.sqrt(np.maximum(1 - 1 / ratios[::-1][:size], 0))


def learn_traits(standard: Floats, samples: Samples, seed: int = 0) -> dict[str, Floats]:
    """Two hidden layers. A fifth output, for a tight box, teaches them what the verifier needs and is then dropped."""
    import torch
    from torch import nn

    torch.manual_seed(seed)
    tight, clear = samples.overlap >= 0.5, samples.overlap < 0.25
    targets = torch.tensor(np.c_[tight, samples.fittings, tight], dtype=torch.float32)
    found = samples.twins < 0
    counted = torch.tensor(
        np.c_[(tight | clear) * np.where(found, 1, EASY), tight, tight, tight, found], dtype=torch.float32
    )
    variances, axes = np.linalg.eigh(np.cov(standard.T))
    whiten = torch.tensor(axes / np.sqrt(variances + WHITENING_FLOOR) @ axes.T, dtype=torch.float32)
    inputs = torch.tensor(standard) @ whiten
    first, second = nn.Linear(inputs.shape[1], HIDDEN[0]), nn.Linear(*HIDDEN)
    head = nn.Linear(HIDDEN[1], targets.shape[1])
    network = nn.Sequential(
        nn.Dropout(0.1), first, nn.ReLU(), nn.Dropout(0.25), second, nn.ReLU(), nn.Dropout(0.25), head
    )
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.2, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, EPOCHS * -(-len(inputs) // BATCH))
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(inputs)).split(BATCH):
            optimiser.zero_grad()
            nn.functional.binary_cross_entropy_with_logits(
                network(inputs[batch]), targets[batch], counted[batch]
            ).backward()
            optimiser.step()
            schedule.step()
    learned = {
        "first": whiten @ first.weight.T,
        "first_bias": first.bias,
        "second": second.weight.T,
        "second_bias": second.bias,
        "traits": head.weight[:-1].T,
        "traits_bias": head.bias[:-1],
    }
    return {name: value.detach().numpy() for name, value in learned.items()}


def learn_verifier(signatures: Floats, samples: Samples, embedding: dict[str, Floats]) -> dict[str, Floats]:
    """A linear SVM on the hidden layer, from the candidates alone: they are all that it will see."""
    from sklearn.svm import LinearSVC

    found = samples.twins < 0
    features = hidden_layer(standardise(signatures[found], embedding), embedding)
    machine = LinearSVC(C=1e-3, dual=False).fit(features, samples.overlap[found] >= 0.5)
    return {"normal": machine.coef_[0], "bias": machine.intercept_}
