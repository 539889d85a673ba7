"""Remakes the landmarks, the embedding and the verifier in retrieval/weights/, from cmp-train.

python -m training.structure --data DIR
"""

import argparse
from pathlib import Path

import numpy as np

from retrieval.arrays import Floats
from retrieval.graph import Graph
from retrieval.signatures import EMBEDDING_FILE, LANDMARKS_FILE, read_weights, signatures
from retrieval.verifier import VERIFIER_FILE
from training.embedding import learn_embedding, learn_verifier
from training.landmarks import choose_landmarks
from training.sets import read_set
from training.structure_samples import make_samples

HALF_PRECISION = ("first", "second", "projection")  # the large matrices


def write_landmarks(landmarks: list[Graph]) -> None:
    np.savez_compressed(LANDMARKS_FILE, *[np.frombuffer(graph.to_bytes(), np.uint8) for graph in landmarks])


def write_weights(path: Path, weights: dict[str, Floats]) -> None:
    stored = {
        name: value.astype(np.float16 if name in HALF_PRECISION else np.float32) for name, value in weights.items()
    }
    np.savez_compressed(path, **stored)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds cmp-train")
    samples = make_samples(read_set(parser.parse_args().data / "cmp-train"))
    landmarks = choose_landmarks(samples)
    rows = signatures(samples.graphs, landmarks)
    embedding = learn_embedding(rows, samples)
    write_landmarks(landmarks)
    write_weights(EMBEDDING_FILE, embedding)
    write_weights(VERIFIER_FILE, learn_verifier(rows, samples, read_weights(EMBEDDING_FILE)))


if __name__ == "__main__":
    main()
