"""Writes the trained network as the ONNX file that ships."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn
from torch.nn import functional

from retrieval.appearance import PART_SIZES, SIDE, square
from training.appearance.model import Network
from training.appearance.samples import Sample


class Shipped(nn.Module):
    """Averages a crop with its mirror image, and keeps the principal directions of each learned vector."""

    def __init__(self, network: Network, samples: Sequence[Sample]) -> None:
        super().__init__()
        self.network = network.eval()
        crops = torch.tensor(np.array([square(sample.crop()) for sample in samples]))
        with torch.no_grad():
            twin, general, _ = map(
                torch.cat, zip(*(self.outputs(part.float()) for part in crops.split(16)), strict=True)
            )
        self.twin, self.general = _principal(twin, PART_SIZES["twin"]), _principal(general, PART_SIZES["general"])

    def outputs(self, crops: Tensor) -> list[Tensor]:
        both = self.network(torch.cat([crops, crops.flip(2)]))[:3]
        return [output.reshape(2, -1, output.shape[1]).mean(0) for output in both]

    def forward(self, crops: Tensor) -> Tensor:
        twin, general, traits = self.outputs(crops)
        units = functional.normalize(self.twin(twin)), functional.normalize(self.general(general))
        return torch.cat([*units, traits.sigmoid()], 1)


def _principal(vectors: Tensor, size: int) -> nn.Linear:
    directions = torch.linalg.eigh(vectors.T.cov())[1][:, -size:].flip(1)
    layer = nn.Linear(vectors.shape[1], size)
    layer.weight.data, layer.bias.data = directions.T.contiguous(), -vectors.mean(0) @ directions
    return layer


def export(network: Network, samples: Sequence[Sample], path: Path) -> None:
    windows = [sample for sample in samples if sample.group >= 0]
    buffer = io.BytesIO()
    torch.onnx.export(
        Shipped(network, windows[::4]).eval(),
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
