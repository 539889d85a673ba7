"""MobileNetV3, attention along floors and bays, a pyramid down to stride 4, and one head for every map."""

from itertools import zip_longest

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from index.detect.fused.layout import KINDS, MAPS
from training.detector.teacher import FEATURES

BACKBONE = "mobilenetv3_large_100.ra_in1k"
CHANNELS, HEADS = 96, 3  # at stride 16


def _convolution(inputs: int, outputs: int, size: int = 3, dilation: int = 1) -> nn.Sequential:
    padding = dilation * (size // 2)
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, 1, padding, dilation, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()
    )


def _silent(layer: nn.Conv2d | nn.Linear) -> nn.Module:
    """A branch that starts at zero leaves the pretrained features as they are until it has something to add."""
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer


class AxialAttention(nn.Module):
    """Each cell consults its whole row, then its whole column: a floor and a bay repeat one window."""

    def __init__(self) -> None:
        super().__init__()
        self.ask = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(CHANNELS), nn.Linear(CHANNELS, 3 * CHANNELS)) for _ in range(2)
        )
        self.answer = nn.ModuleList(_silent(nn.Linear(CHANNELS, CHANNELS)) for _ in range(2))

    def forward(self, features: Tensor) -> Tensor:
        cells = features.permute(0, 2, 3, 1)
        for ask, answer in zip(self.ask, self.answer, strict=True):
            batch, lines, length, _ = cells.shape
            query, key, value = ask(cells).reshape(batch * lines, length, 3 * HEADS, -1).transpose(1, 2).chunk(3, 1)
            # Written out, since the fused operator learns ten times slower on a CPU.
            heard = (query @ key.transpose(2, 3) * (CHANNELS // HEADS) ** -0.5).softmax(3) @ value
            cells = (cells + answer(heard.transpose(1, 2).reshape(batch, lines, length, CHANNELS))).transpose(1, 2)
        return cells.permute(0, 3, 1, 2)


class Detector(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        backbone = timm.create_model(BACKBONE, pretrained=True)
        # The first stages see the most pixels and have the least to learn: frozen, they cost a third.
        self.frozen = nn.Sequential(backbone.conv_stem, backbone.bn1, *backbone.blocks[:2]).requires_grad_(False)
        self.eighth, self.sixteenth = backbone.blocks[2], nn.Sequential(*backbone.blocks[3:5])
        self.coarsest, self.down32 = backbone.blocks[5], _silent(nn.Conv2d(160, CHANNELS, 1))
        # The gradients of wide or strided depthwise filters would take a CPU half of each step.
        for layer in backbone.modules():
            if isinstance(layer, nn.Conv2d) and layer.groups > 1 and (layer.kernel_size[0] > 3 or layer.stride[0] > 1):
                layer.requires_grad_(False)
        self.narrow, self.attention = _convolution(112, CHANNELS, 1), nn.ModuleList(AxialAttention() for _ in range(2))
        # Dilations reach the neighbouring windows, which often decide what a doubtful one is.
        self.context = nn.ModuleList(_convolution(CHANNELS, CHANNELS, dilation=dilation) for dilation in (1, 2, 4))
        self.down16, self.side8, self.mix8 = (
            _convolution(CHANNELS, 64, 1),
            _convolution(40, 64, 1),
            _convolution(64, 64),
        )
        self.down8, self.side4 = _convolution(64, 32, 1), _convolution(24, 32, 1)
        self.mix4 = nn.Sequential(_convolution(32, 48), _convolution(48, 32))
        self.head = nn.Conv2d(32, 5 * len(KINDS) + len(MAPS), 1)
        self.imitation = nn.Sequential(_convolution(112 + CHANNELS, 192, 1), nn.Conv2d(192, FEATURES, 1))
        nn.init.normal_(self.head.weight, std=0.01)
        nn.init.zeros_(self.head.bias)
        nn.init.constant_(self.head.bias[: len(KINDS)], -4)
        self.register_buffer("mean", torch.tensor([0.485, 0.456, 0.406]).view(1, 3, 1, 1) * 255)
        self.register_buffer("deviation", torch.tensor([0.229, 0.224, 0.225]).view(1, 3, 1, 1) * 255)

    def train(self, mode: bool = True) -> Detector:
        super().train(mode)
        self.frozen.eval()
        return self

    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        """Logits of the centres, logarithms of the sides, logits of the maps; in training, the imitated features."""
        quarter = self.frozen((pixels - self.mean) / self.deviation)
        eighth = self.eighth(quarter)
        sixteenth = self.sixteenth(eighth)
        wide = functional.interpolate(self.down32(self.coarsest(sixteenth)), scale_factor=2.0)
        features = self.narrow(sixteenth) + wide[..., : sixteenth.shape[2], : sixteenth.shape[3]]
        for block, attention in zip_longest(self.context, self.attention):
            features = features + block(features)
            features = attention(features) if attention else features
        imitated = (self.imitation(torch.cat([sixteenth, features], 1)).float(),) if self.training else ()
        features = self.mix8(functional.interpolate(self.down16(features), scale_factor=2.0) + self.side8(eighth))
        features = self.mix4(functional.interpolate(self.down8(features), scale_factor=2.0) + self.side4(quarter))
        return self.head(features).float().split([len(KINDS), 4 * len(KINDS), len(MAPS)], 1) + imitated
