"""What a network should give for a set of boxes, and the losses that say how far off it is."""

from math import ceil, floor

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from index.detect.fused.layout import SIDE_UNIT, STRIDE
from index.geometry import Boxes, areas, centres, sizes
from retrieval.arrays import Floats

CROP = 320
CELLS = CROP // STRIDE
# How far "no label here" can be trusted: the St Petersburg set leaves many windows out.
TRUST = {"cmp-train": 1.0, "street-train": 0.8, "spb-train": 0.45}


def cells_of(box: Floats) -> tuple[slice, slice]:
    x0, y0, x1, y1 = (box / STRIDE).tolist()
    return np.s_[floor(y0) : ceil(y1), floor(x0) : ceil(x1)]


def mark(cut: Boxes, heat: Floats, boxes: Floats, pull: Floats) -> None:
    """Draw each box's centre on `heat`, and its sides on the cells that `pull` says should learn them."""
    seen = cut[sizes(cut).min(1) >= 3]
    for box in seen[np.argsort(-areas(seen))]:
        rows, columns = cells = cells_of(box)
        (x, y), spread = centres(box) / STRIDE, np.maximum(sizes(box) / STRIDE * 0.11, 0.55)
        across = (np.arange(columns.start, columns.stop) + 0.5 - x) / spread[0]
        down = (np.arange(rows.start, rows.stop) + 0.5 - y) / spread[1]
        bell = np.exp(-0.5 * (down[:, None] ** 2 + across**2))
        bell /= bell.max()
        heat[cells] = np.maximum(heat[cells], bell)
        near = bell > 0.1
        boxes[:, rows, columns][:, near] = box[:, None]
        pull[cells][near] = bell[near] / bell[near].sum()


def centre_loss(logits: Tensor, heat: Tensor, trust: Tensor) -> Tensor:
    """The focal loss of CenterNet (Zhou et al. 2019) in each cell, silent where a set has no labels."""
    chance = logits.sigmoid()
    missed = -functional.logsigmoid(logits) * (1 - chance) ** 2
    invented = -functional.logsigmoid(-logits) * chance**2 * (1 - heat) ** 4 * trust
    return torch.where(heat == 1, missed, invented)


def box_loss(sides: Tensor, boxes: Tensor, pull: Tensor) -> Tensor:
    """Generalised IoU, on the cells near each centre."""
    sample, kind, row, column = pull.nonzero(as_tuple=True)
    reach = sides.unflatten(1, (-1, 4))[sample, kind, :, row, column].clamp(max=4).exp() * SIDE_UNIT
    centre = (torch.stack([column, row], 1) + 0.5) * STRIDE
    low, high = centre - reach[:, :2], centre + reach[:, 2:]
    true_low, true_high = boxes[sample, kind, :, row, column].split(2, 1)
    shared = (high.minimum(true_high) - low.maximum(true_low)).clamp(min=0).prod(1)
    union = (high - low).prod(1) + (true_high - true_low).prod(1) - shared
    hull = (high.maximum(true_high) - low.minimum(true_low)).prod(1)
    return ((2 - shared / union - union / hull) * pull[sample, kind, row, column]).sum()
