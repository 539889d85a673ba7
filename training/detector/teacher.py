"""DINOv2's view of each training photo: features to imitate, and the windows that the labels leave out.

A small head on frozen features learns what a window is, but can't learn by heart which ones have a label.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from index.detect.fused.layout import STRIDE
from index.detect.fused.network import Scored, peaks, suppress
from index.geometry import areas
from retrieval.arrays import Floats
from training.appearance.teacher import DEVIATION, MEAN
from training.detector.targets import TRUST, box_loss, centre_loss, mark
from training.precision import PRECISION, autocast
from training.sets import Labelled, read_set

LAYERS, WIDTH, PATCH = (4, 7, 10), 768, 14  # of DINOv2-base
PATCHES_TO_A_WINDOW, PATCHES = 2.6, (24, 42)  # across; the least and the most for a photo
COARSE = 16  # the detector's pixels to one of its coarse cells, which a patch stands for
FEATURES = 48
EPOCHS = 8


@dataclass(frozen=True)
class Lesson:
    windows: Scored
    features: Floats  # unit vectors, stretched over the whole photo


@cache
def _dinov2() -> nn.Module:
    from transformers import AutoModel

    model = AutoModel.from_pretrained("facebook/dinov2-base").eval().to(PRECISION)
    model.encoder.layer = model.encoder.layer[: max(LAYERS)]
    return model


def tokens(photo: Labelled) -> Tensor:
    """Rows and columns of patches, with the layers side by side."""
    side, boxes = np.sqrt(np.prod(photo.size)), photo.boxes()
    patches = np.clip(PATCHES_TO_A_WINDOW * side / np.median(np.sqrt(areas(boxes))) if len(boxes) else 0, *PATCHES)
    columns, rows = (np.array(photo.size) / side * patches).round().astype(int).tolist()
    picture = cv2.resize(photo.picture(), (PATCH * columns, PATCH * rows), interpolation=cv2.INTER_AREA)
    with torch.no_grad():
        pixels = torch.tensor((picture - MEAN) / DEVIATION).permute(2, 0, 1)[None].to(PRECISION)
        states = _dinov2()(pixels, output_hidden_states=True).hidden_states
    return torch.cat([functional.layer_norm(states[n][0, 1:], (WIDTH,)) for n in LAYERS], 1).view(rows, columns, -1)


class _Head(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.narrow = nn.Linear(len(LAYERS) * WIDTH, 128)
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.GroupNorm(1, 128), nn.Conv2d(128, 128, 3, padding=1), nn.GELU(), nn.Dropout2d(0.1))
            for _ in range(3)
        )
        self.finer = nn.Sequential(
            *(nn.Conv2d(128, 128, 1), nn.PixelShuffle(2), nn.GELU(), nn.Conv2d(32, 48, 3, padding=1), nn.GELU()),
            *(nn.Conv2d(48, 20, 3, padding=1), nn.PixelShuffle(2)),
        )

    def forward(self, patches: Tensor) -> tuple[Tensor, Tensor]:
        """Logits of the windows' centres, and logarithms of their side distances."""
        with autocast():
            kept = functional.dropout(torch.ones_like(patches[0, 0]), 0.25, self.training)
            cells = self.narrow(patches * kept).permute(2, 0, 1)[None]
            for block in self.blocks:
                cells = cells + block(cells)
            centres, sides = self.finer(cells).float().split([1, 4], 1)
        return centres - 4, sides  # few cells are centres


def _to_pixels(photo: Labelled, patches: Tensor) -> Floats:
    return np.tile(np.multiply(patches.shape[1::-1], COARSE) / photo.size, 2)


def _loss(head: _Head, photo: Labelled, patches: Tensor, trust: float) -> Tensor:
    targets = torch.zeros(1, 6, *(side * COARSE // STRIDE for side in patches.shape[:2]))
    heat, pull, boxes = targets.split([1, 1, 4], 1)
    framed = photo.boxes().clip(0, np.tile(photo.size, 2) - 0.01) * _to_pixels(photo, patches)
    mark(framed, heat[0, 0].numpy(), boxes[0].numpy(), pull[0, 0].numpy())
    centres, sides = head(patches)
    total = centre_loss(centres, heat, torch.tensor(trust)).sum() + 3 * box_loss(sides, boxes[None], pull)
    return total / (10 + len(framed) / 2)


def _teach(data: Path) -> dict[str, Floats]:
    photos = [(name, photo, tokens(photo)) for name in TRUST for photo in read_set(data / name)]
    head = _Head().to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.1, fused=True)
    pairs = torch.cat([torch.randperm(len(photos)) for _ in range(EPOCHS)]).split(2)
    rate = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1.2e-3, len(pairs), pct_start=0.1, anneal_strategy="linear")
    for pair in pairs:
        optimiser.zero_grad()
        for name, photo, patches in (photos[number] for number in pair):
            _loss(head, photo, patches, TRUST[name]).backward()
        nn.utils.clip_grad_norm_(head.parameters(), 5)
        optimiser.step()
        rate.step()
    sample = torch.cat([patches[::5, ::5, -WIDTH:].flatten(0, 1) for *_, patches in photos]).float()
    _, spread, directions = torch.pca_lowrank(sample, FEATURES)
    mean, stored = sample.mean(0), {}
    for name, photo, patches in photos:
        with torch.no_grad():
            centres, sides = head.eval()(patches)
        found = suppress(peaks(centres[0, 0].numpy(), sides[0].numpy()), 0.3)
        features = functional.normalize((patches[..., -WIDTH:] - mean) @ directions / spread.sqrt(), dim=2)
        stored[f"{name}/{photo.path.name}:windows"] = np.c_[found.boxes / _to_pixels(photo, patches), found.scores]
        stored[f"{name}/{photo.path.name}:features"] = features.numpy()
    return stored


def lessons_for(data: Path, kept: Path) -> dict[str, Lesson]:
    """One for each set's name and photo's name. They take 15 to 40 minutes, so they are kept in a file."""
    if not kept.exists():
        np.savez(kept, allow_pickle=False, **_teach(data))
    with np.load(kept) as stored:
        found = {key.removesuffix(":windows"): stored[key] for key in stored if key.endswith(":windows")}
        return {key: Lesson(Scored(rows[:, :4], rows[:, 4]), stored[f"{key}:features"]) for key, rows in found.items()}
