"""The losses and the training loop."""

import time
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from retrieval.appearance import TRAITS
from retrieval.arrays import Floats
from training.appearance.batches import Batch, Batches
from training.appearance.model import Network
from training.precision import autocast

TEMPERATURE = 0.08
MEMORY = 4  # earlier batches whose windows also serve as strangers
NO_WINDOW_WEIGHT = 6  # makes up for how few of a batch are no windows
WEIGHTS = {"twin": 0.7, "general": 4.0, "traits": 6.0, "cover": 6.0}  # so that each moves the trunk about as much


def twin_loss(vectors: Tensor, groups: Tensor, sites: Tensor, memory: list[tuple[Tensor, Tensor]]) -> Tensor:
    """Each twin must be nearer than every window of another site."""
    others, other_sites = (torch.cat(part) for part in zip((vectors, sites), *memory, strict=True))
    logits = vectors @ others.T / TEMPERATURE
    strangers = logits.masked_fill(sites[:, None] == other_sites, -1e4).logsumexp(1, keepdim=True)
    twins = (groups[:, None] == groups).fill_diagonal_(False)
    return functional.softplus(strangers - logits[:, : len(vectors)])[twins].mean()


def known_loss(logits: Tensor, truth: Floats, weights: Floats | float = 1) -> Tensor:
    target = torch.tensor(truth)
    errors = functional.binary_cross_entropy_with_logits(logits, target.clamp(min=0), reduction="none")
    return (errors * torch.tensor(weights))[target >= 0].mean()


def losses(network: Network, batch: Batch, teacher: Tensor, memory: list[tuple[Tensor, Tensor]]) -> dict[str, Tensor]:
    with autocast():
        outputs = network(network.maps(torch.tensor(batch.crops).float())[-1])
    twin, general, traits, cover = (output.float() for output in outputs)
    grouped, taught = batch.groups >= 0, batch.samples >= 0
    twin, sites = functional.normalize(twin[grouped]), torch.tensor(batch.sites[grouped])
    no_window = (batch.traits == 0) & (np.array(TRAITS) == "window")
    parts = {
        "twin": twin_loss(twin, torch.tensor(batch.groups[grouped]), sites, memory),
        "general": 1 - functional.cosine_similarity(general[taught], teacher[batch.samples[taught]]).mean(),
        "traits": known_loss(traits, batch.traits, np.where(no_window, NO_WINDOW_WEIGHT, 1)),
        "cover": known_loss(cover, batch.cover),
    }
    memory[:] = [(twin.detach(), sites), *memory][:MEMORY]
    return parts


def fit(
    network: Network, batches: Batches, teacher: Floats, steps: int, checkpoint: Path, rate: float = 1.5e-3
) -> None:
    network.to(memory_format=torch.channels_last).train()
    trunk = [weight for weight in network.trunk.parameters() if weight.requires_grad]
    heads = [weight for name, weight in network.named_parameters() if not name.startswith(("trunk", "stem"))]
    optimiser = torch.optim.AdamW([{"params": trunk}, {"params": heads}], weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, [rate, 2 * rate], steps, pct_start=0.06, anneal_strategy="linear", cycle_momentum=False
    )
    memory: list[tuple[Tensor, Tensor]] = []
    history = []
    for step in range(1, steps + 1):
        parts = losses(network, batches.draw(), torch.from_numpy(teacher), memory)
        optimiser.zero_grad()
        sum(WEIGHTS[name] * loss for name, loss in parts.items()).backward()
        optimiser.step()
        schedule.step()
        history.append([loss.item() for loss in parts.values()])
        if step % 100 == 0 or step == steps:
            means = dict(zip(parts, np.mean(history[-100:], 0).round(3).tolist(), strict=True))
            print(f"step {step}, {time.process_time():.0f} s: {means}", flush=True)
            np.savez(checkpoint, **{name: value.numpy() for name, value in network.state_dict().items()})


def restore(network: Network, checkpoint: Path) -> Network:
    network.load_state_dict({name: torch.tensor(value) for name, value in np.load(checkpoint).items()})
    return network
