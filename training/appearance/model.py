"""The network: most of MobileNetV3-large, and a head for each part of the vector."""

from typing import Any

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from retrieval.appearance import TRAITS
from training.appearance.batches import GRID
from training.appearance.samples import CATEGORIES
from training.appearance.teacher import DEVIATION, MEAN

TWIN_SIZE, GENERAL_SIZE = 128, 128


class _DepthwiseStep(torch.autograd.Function):
    """A depthwise convolution with fixed weights, whose gradient is another forward convolution.

    PyTorch's own backward pass for these takes three quarters of a training step on a CPU.
    """

    @staticmethod
    def forward(context: Any, maps: Tensor, weight: Tensor, stride: int) -> Tensor:
        context.weight, context.stride, context.shape = weight.to(maps.dtype), stride, maps.shape
        return functional.conv2d(maps, context.weight, None, stride, weight.shape[-1] // 2, 1, len(weight))

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        weight, stride = context.weight, context.stride
        if stride > 1:
            spread = torch.empty(context.shape, dtype=gradient.dtype, memory_format=torch.channels_last).zero_()
            spread[..., ::stride, ::stride] = gradient
            gradient = spread
        return (
            functional.conv2d(gradient, weight.flip(2, 3), None, 1, weight.shape[-1] // 2, 1, len(weight)),
            None,
            None,
        )


class _FixedDepthwise(nn.Module):
    def __init__(self, convolution: nn.Conv2d) -> None:
        super().__init__()
        self.convolution = convolution.requires_grad_(False)

    def forward(self, maps: Tensor) -> Tensor:
        if not self.training:
            return self.convolution(maps)
        return _DepthwiseStep.apply(maps, self.convolution.weight, self.convolution.stride[0])


def _squeeze(channels: int, kept: int) -> nn.Module:
    return nn.Sequential(nn.Conv2d(channels, kept, 1, bias=False), nn.BatchNorm2d(kept), nn.ReLU(), nn.Flatten())


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        trunk = timm.create_model("mobilenetv3_large_100.ra_in1k", pretrained=True, drop_path_rate=0.1)
        self.stem = nn.Sequential(trunk.conv_stem, trunk.bn1, *trunk.blocks[:2]).requires_grad_(False)
        self.trunk = nn.ModuleList([trunk.blocks[2:5], trunk.blocks[5], trunk.blocks[6]])
        for block in list(self.trunk.modules()):
            if hasattr(block, "conv_dw"):
                block.conv_dw = _FixedDepthwise(block.conv_dw)
        self.cover = nn.Conv2d(112, len(CATEGORIES), 1)
        self.fine, self.coarse = _squeeze(112, 24), _squeeze(160, 64)
        features = (24 + len(CATEGORIES)) * GRID**2 + 64 * (GRID // 2) ** 2 + 960
        self.hidden = nn.Sequential(nn.Dropout(0.15), nn.Linear(features, 384), nn.BatchNorm1d(384), nn.Hardswish())
        self.twin = nn.Sequential(nn.Linear(384 + 960, TWIN_SIZE), nn.BatchNorm1d(TWIN_SIZE, affine=False))
        self.general, self.traits = nn.Linear(384 + 960, GENERAL_SIZE), nn.Linear(384, len(TRAITS))
        self.register_buffer("mean", torch.tensor(MEAN))
        self.register_buffer("deviation", torch.tensor(DEVIATION))

    def train(self, mode: bool = True) -> Network:
        super().train(mode)
        self.stem.eval()
        return self

    def maps(self, crops: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """From (n, side, side, RGB) in 0..255, the feature maps at strides 4, 8 and 16."""
        early = self.stem(((crops - self.mean) / self.deviation).permute(0, 3, 1, 2))
        middle = self.trunk[0][0](early)
        return early, middle, self.trunk[0][1:](middle)

    def forward(self, fine: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """From the last of those maps: the twin and general vectors, and logits of traits and of cover."""
        coarse = self.trunk[1](fine)
        pooled, cover = self.trunk[2](coarse).mean((2, 3)), self.cover(fine)
        hidden = self.hidden(torch.cat([self.fine(fine), cover.sigmoid().flatten(1), self.coarse(coarse), pooled], 1))
        both = torch.cat([hidden, pooled], 1)
        return self.twin(both), self.general(both), self.traits(hidden), cover
