"""Five stages of MobileNetV3, a pyramid down to stride 4, and one head for every map."""

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from index.detect.fused.layout import KINDS, MAPS

BACKBONE = "mobilenetv3_large_100.ra_in1k"


def _convolution(inputs: int, outputs: int, size: int = 3, dilation: int = 1) -> nn.Sequential:
    padding = dilation * (size // 2)
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, 1, padding, dilation, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()
    )


class Detector(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        backbone = timm.create_model(BACKBONE, pretrained=True)
        # The first stages see the most pixels and have the least to learn: frozen, they cost a third.
        self.frozen = nn.Sequential(backbone.conv_stem, backbone.bn1, *backbone.blocks[:2]).requires_grad_(False)
        self.eighth, self.sixteenth = backbone.blocks[2], nn.Sequential(*backbone.blocks[3:5])
        self.narrow = _convolution(112, 96, 1)
        # Dilations reach the neighbouring windows, which often decide what a doubtful one is.
        self.context = nn.ModuleList(_convolution(96, 96, dilation=dilation) for dilation in (1, 2, 4))
        self.down16, self.side8, self.mix8 = _convolution(96, 64, 1), _convolution(40, 64, 1), _convolution(64, 64)
        self.down8, self.side4 = _convolution(64, 32, 1), _convolution(24, 32, 1)
        self.mix4 = nn.Sequential(_convolution(32, 48), _convolution(48, 32))
        self.head = nn.Conv2d(32, 5 * len(KINDS) + len(MAPS), 1)
        nn.init.normal_(self.head.weight, std=0.01)
        nn.init.zeros_(self.head.bias)
        nn.init.constant_(self.head.bias[: len(KINDS)], -4)
        self.register_buffer("mean", torch.tensor([0.485, 0.456, 0.406]).view(1, 3, 1, 1) * 255)
        self.register_buffer("deviation", torch.tensor([0.229, 0.224, 0.225]).view(1, 3, 1, 1) * 255)

    def train(self, mode: bool = True) -> "Detector":
        super().train(mode)
        self.frozen.eval()
        return self

    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        """Logits of the centres, logarithms of the side distances, logits of the maps."""
        quarter = self.frozen((pixels - self.mean) / self.deviation)
        eighth = self.eighth(quarter)
        features = self.narrow(self.sixteenth(eighth))
        for block in self.context:
            features = features + block(features)
        features = self.mix8(functional.interpolate(self.down16(features), scale_factor=2.0) + self.side8(eighth))
        features = self.mix4(functional.interpolate(self.down8(features), scale_factor=2.0) + self.side4(quarter))
        return self.head(features).float().split([len(KINDS), 4 * len(KINDS), len(MAPS)], 1)
