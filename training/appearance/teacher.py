"""DINOv2's view of each clean crop, which keeps the small network general."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch

from retrieval.arrays import Floats
from training.appearance.samples import Sample
from training.precision import PRECISION

PATCHES = 9  # a side, of 14 pixels each: the median crop has fewer pixels than that to begin with
MEAN, DEVIATION = np.float32([123.7, 116.3, 103.5]), np.float32([58.4, 57.1, 57.4])  # ImageNet's


def teach(samples: Sequence[Sample]) -> Floats:
    """The class token of each crop, beside the mean token of the window itself."""
    from transformers import AutoModel

    model = AutoModel.from_pretrained("facebook/dinov2-small").eval().to(PRECISION)
    views = []
    for start in range(0, len(samples), 16):
        crops = [cv2.resize(s.crop(), (14 * PATCHES,) * 2, interpolation=cv2.INTER_CUBIC) for s in samples[start:][:16]]
        with torch.inference_mode():
            batch = torch.tensor((np.array(crops) - MEAN) / DEVIATION).permute(0, 3, 1, 2).to(PRECISION)
            tokens = model(batch).last_hidden_state.float()
            inner = tokens[:, 1:].unflatten(1, (PATCHES, PATCHES))[:, 1:-2, 2:-2].mean((1, 2))
            views.append(torch.cat([tokens[:, 0], inner], 1).numpy())
    return np.concatenate(views)


def reduce(views: Floats, samples: Sequence[Sample], size: int) -> Floats:
    """Unit vectors in the windows' principal directions, half whitened so that small differences are learned too."""
    windows = views[[sample.group >= 0 for sample in samples]]
    variances, directions = np.linalg.eigh(np.cov(windows.T))
    reduced = (views - windows.mean(0)) @ directions[:, -size:] / variances[-size:] ** 0.25
    return (reduced / np.linalg.norm(reduced, axis=1, keepdims=True)).astype(np.float32)
