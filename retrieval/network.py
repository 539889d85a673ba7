"""Runs the shipped ONNX networks."""

import os
from functools import cache
from pathlib import Path

from retrieval.arrays import Floats

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, at import

import onnxruntime


@cache
def _session(path: Path) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # photos run side by side, one to a core
    options.enable_mem_pattern = False  # it would keep a plan for every size of picture
    return onnxruntime.InferenceSession(path.read_bytes(), options, providers=["CPUExecutionProvider"])


def run_network(path: Path, batch: Floats) -> list[Floats]:
    """Every output of the network for its one input."""
    session = _session(path)
    return session.run(None, {session.get_inputs()[0].name: batch})
