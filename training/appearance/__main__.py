import argparse
from pathlib import Path

import numpy as np
import torch

from retrieval.appearance import NETWORK
from training.appearance.batches import Batches
from training.appearance.export import export
from training.appearance.fitting import fit
from training.appearance.model import GENERAL_SIZE, Network
from training.appearance.samples import read_samples
from training.appearance.teacher import reduce, teach

parser = argparse.ArgumentParser(description="Train the appearance network, and replace the shipped one.")
parser.add_argument("--data", type=Path, required=True, help="the folder that holds cmp-train/ and the other sets")
parser.add_argument("--work", type=Path, default=Path("build/appearance"), help="for teacher vectors and checkpoints")
parser.add_argument("--steps", type=int, default=3200)
options = parser.parse_args()

torch.manual_seed(0)
options.work.mkdir(parents=True, exist_ok=True)
samples = read_samples(options.data)
taught = options.work / "teacher.npy"
if not taught.exists():
    np.save(taught, teach(samples))
network = Network()
teacher = reduce(np.load(taught), samples, GENERAL_SIZE)
fit(network, Batches(samples, seed=0), teacher, options.steps, options.work / "checkpoint.npz")
export(network, Batches(samples, seed=1), NETWORK)
