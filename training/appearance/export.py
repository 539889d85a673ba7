"""Writes the trained network as the ONNX file that ships."""

import io
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn
from torch.nn import functional

from retrieval.appearance import PART_SIZES, SIDE
from training.appearance.batches import Batches
from training.appearance.model import Network

GROUPS, EACH = 1200, 4  # views of twins that the projections are fitted to
TEXTURE_SIZE = 80
RIDGE = 0.05  # of the mean variance between twins; tuned on cmp-dev
CONFIDENCE = 0.5  # of the traits' logits, which are too sure of new façades; tuned on cmp-dev


class Shipped(nn.Module):
    """Averages a crop with its mirror image, and projects each learned vector to its stored size.

    The twin head learns the training façades too well. So it is joined by a linear discriminant of the earlier maps,
    which carries over better to new ones.
    """

    def __init__(self, network: Network, twins: Tensor) -> None:
        super().__init__()
        self.network = network.eval()
        with torch.no_grad():
            parts = [self.outputs(crops.float()) for crops in twins.flatten(0, 1).split(8)]
            texture, twin, general, _ = map(torch.cat, zip(*parts, strict=True))
            self.texture = _discriminant(texture.unflatten(0, twins.shape[:2]), TEXTURE_SIZE)
            self.twin = _principal(self.joined(texture, twin), PART_SIZES["twin"])
            self.general = _principal(general, PART_SIZES["general"])

    def outputs(self, crops: Tensor) -> list[Tensor]:
        early, middle, fine = self.network.maps(torch.cat([crops, crops.flip(2)]))
        means = early.mean((2, 3))
        spreads = ((early * early).mean((2, 3)) - means * means).clamp(min=0).sqrt()
        thirds = functional.avg_pool2d(middle, 4)[..., :2], functional.avg_pool2d(fine, (2, SIDE // 16))
        texture = torch.cat([means, spreads, *(third.flatten(1) for third in thirds)], 1)
        return [output.reshape(2, -1, output.shape[1]).mean(0) for output in (texture, *self.network(fine)[:3])]

    def joined(self, texture: Tensor, twin: Tensor) -> Tensor:
        return torch.cat([functional.normalize(self.texture(texture)), functional.normalize(twin)], 1)

    def forward(self, crops: Tensor) -> Tensor:
        texture, twin, general, traits = self.outputs(crops)
        units = self.twin(self.joined(texture, twin)), self.general(general)
        return torch.cat([*map(functional.normalize, units), (CONFIDENCE * traits).sigmoid()], 1)


def _discriminant(twins: Tensor, size: int) -> nn.Linear:
    """The directions in which groups differ most, for how little their members do."""
    vectors = twins.flatten(0, 1)
    scale = 1 / (vectors.std(0) + vectors.std(0).mean())
    variances, directions = torch.linalg.eigh(((twins - twins.mean(1, keepdim=True)).flatten(0, 1) * scale).T.cov())
    whitening = scale[:, None] * directions / (variances + RIDGE * variances.mean()).sqrt()
    layer = _principal(vectors @ whitening, size)
    layer.weight.data = layer.weight @ whitening.T
    return layer


def _principal(vectors: Tensor, size: int) -> nn.Linear:
    directions = torch.linalg.eigh(vectors.T.cov())[1][:, -size:].flip(1)
    layer = nn.Linear(vectors.shape[1], size)
    layer.weight.data, layer.bias.data = directions.T.contiguous(), -vectors.mean(0) @ directions
    return layer


def export(network: Network, batches: Batches, path: Path) -> None:
    buffer = io.BytesIO()
    torch.onnx.export(
        Shipped(network, torch.tensor(batches.twins(GROUPS, EACH))).eval(),
        (torch.zeros(2, SIDE, SIDE, 3),),
        buffer,
        input_names=["crops"],
        output_names=["vectors"],
        dynamic_axes={"crops": {0: "count"}, "vectors": {0: "count"}},
        opset_version=17,
        dynamo=False,
    )
    model = onnx.load_from_string(buffer.getvalue())
    _halve(model.graph)
    onnx.save(model, path)


def _halve(graph: onnx.GraphProto) -> None:
    """Store the large weights in 16 bits. The runtime widens them once, as it loads."""
    for weight in graph.initializer:
        values, name = numpy_helper.to_array(weight), weight.name
        if values.dtype == np.float32 and values.size > 4096:
            weight.CopyFrom(numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            graph.node.insert(0, helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT))
