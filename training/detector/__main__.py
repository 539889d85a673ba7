"""python -m training.detector --data DIR: train, resuming from the checkpoint, and write the ONNX file."""

import copy
import math
import time
from pathlib import Path

import click
import cv2
import onnx
import torch
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from index.atomic import replacing
from index.detect.fused.network import WEIGHTS
from training.detector.network import Detector
from training.detector.samples import Sampler
from training.detector.targets import CROP, box_loss, centre_loss
from training.detector.teacher import lessons_for
from training.precision import autocast

BATCH = 8
RATE = 1.5e-3
PRETRAINED_SHARE = 0.3  # of the rate, for the backbone
AVERAGE_EVERY = 4  # steps
AVERAGED_SHARE = 0.016  # of the run; a fixed span would keep a short run's untrained weights
KIND_WEIGHTS = torch.tensor([1, 1.5, 0.6, 1, 0.8]).view(1, -1, 1, 1)
MAP_WEIGHTS = torch.tensor([1, 0.7, 1.5, 1, 1.5]).view(1, -1, 1, 1)


def _unstride(network: Detector) -> None:
    """The same values from stride 1 and every other cell, whose gradient a CPU finds several times sooner."""
    for layer in network.modules():
        if isinstance(layer, torch.nn.Conv2d) and layer.stride[0] > 1 and layer not in set(network.frozen.modules()):
            layer.stride = (1, 1)
            layer.register_forward_hook(lambda _, inputs, output: output[..., ::2, ::2])


def _halve(path: Path) -> None:
    """Store the large weights as 16-bit floats, which are widened once, as the file is loaded."""
    model = onnx.load(path)
    for weights in model.graph.initializer:
        if weights.data_type == onnx.TensorProto.FLOAT and len(weights.dims) > 1 and math.prod(weights.dims) > 5000:
            name, values = weights.name, onnx.numpy_helper.to_array(weights)
            weights.CopyFrom(onnx.numpy_helper.from_array(values.astype("float16"), f"{name}.half"))
            model.graph.node.insert(0, onnx.helper.make_node("Cast", [weights.name], [name], to=onnx.TensorProto.FLOAT))
    onnx.save(model, path)


def export(network: Detector, path: Path) -> None:
    free = {2: "height", 3: "width"}
    torch.onnx.export(
        copy.deepcopy(network).eval().to(memory_format=torch.contiguous_format),
        (torch.zeros(1, 3, CROP, CROP),),
        path,
        input_names=["pixels"],
        output_names=["centres", "sides", "maps"],
        dynamic_axes={"pixels": free},
        opset_version=17,
        dynamo=False,
    )
    _halve(path)


@click.command()
@click.option("--data", type=click.Path(exists=True, path_type=Path), required=True)
@click.option("--steps", default=25000, show_default=True)
@click.option("--threads", default=2, show_default=True)
@click.option("--checkpoint", type=Path, default="build/detector.pt", show_default=True)
@click.option("--output", type=Path, default=WEIGHTS)
def main(data: Path, steps: int, threads: int, checkpoint: Path, output: Path) -> None:
    torch.set_num_threads(threads)
    cv2.setNumThreads(1)
    torch.manual_seed(0)
    network = Detector().to(memory_format=torch.channels_last).train()
    decay = max(1 - AVERAGE_EVERY / (AVERAGED_SHARE * steps), 0)
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(decay), use_buffers=True)
    _unstride(network)
    learning = [parameter for parameter in network.parameters() if parameter.requires_grad]
    backbone = {p for stage in (network.eighth, network.sixteenth, network.coarsest) for p in stage.parameters()}
    groups = [
        {"params": [p for p in learning if p not in backbone], "share": 1},
        {"params": [p for p in learning if p in backbone], "share": PRETRAINED_SHARE},
    ]
    optimiser = torch.optim.AdamW(groups, RATE, weight_decay=0.05, fused=True)
    parts, done = {"network": network, "average": average, "optimiser": optimiser}, 0
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    if checkpoint.exists():
        state = torch.load(checkpoint)
        done = state["done"]
        for name, part in parts.items():
            part.load_state_dict(state[name])
    sampler = Sampler(data, lessons_for(data, checkpoint.with_suffix(".lessons.npz")), seed=done)
    compiled, recent = torch.compile(network), torch.zeros(4)
    for step in range(done + 1, steps + 1):
        for group in optimiser.param_groups:
            group["lr"] = RATE * group["share"] * min(step / 100, 1, 0.01 + (steps - step) / (0.6 * steps))
        crops, heat, trust, boxes, pull, maps, weights, taught = map(torch.from_numpy, sampler.batch(BATCH))
        with autocast():
            centres, sides, logits, features = compiled(crops.permute(0, 3, 1, 2).float())
        count = (heat == 1).sum().clamp(min=20)
        losses = torch.stack(
            [
                (centre_loss(centres, heat, trust) * KIND_WEIGHTS).sum() / count,
                4 * box_loss(sides, boxes, pull * KIND_WEIGHTS) / count,
                4 * functional.binary_cross_entropy_with_logits(logits, maps, weights * MAP_WEIGHTS),
                3 * (taught.norm(dim=1) - (functional.normalize(features) * taught).sum(1)).mean(),
            ]
        )
        optimiser.zero_grad()
        losses.sum().backward()
        torch.nn.utils.clip_grad_norm_(learning, 5)
        optimiser.step()
        recent += losses.detach() / 100
        if step % AVERAGE_EVERY == 0:
            average.update_parameters(network)
        if step % 100 == 0:
            print(time.strftime("%X"), f"step {step}, cpu {time.process_time():.0f} s, losses {recent}", flush=True)
            recent.zero_()
            with replacing(checkpoint) as scratch:
                torch.save({"done": step} | {name: part.state_dict() for name, part in parts.items()}, scratch)
        if step % 500 == 0 or step == steps:
            export(average.module, output)


if __name__ == "__main__":
    main()
