"""Remakes the landmarks, the embedding and the verifier in retrieval/weights/, from cmp-train.

python -m training.structure --data DIR
"""

import argparse
from pathlib import Path

import numpy as np

from retrieval.arrays import Floats
from retrieval.signatures import EMBEDDING_FILE, LANDMARKS_FILE, Landmarks, signatures
from retrieval.verifier import VERIFIER_FILE
from training.embedding import learn_embedding, learn_verifier
from training.landmarks import choose_landmarks
from training.sets import read_set
from training.structure_samples import make_samples


def write_landmarks(landmarks: Landmarks) -> None:
    """As strings of bytes, which NumPy pads with zeros to one length."""
    weighted, unweighted = (
        np.array([graph.to_bytes() for graph in graphs]).view(np.uint8).reshape(len(graphs), -1)
        for graphs in (landmarks.weighted, landmarks.unweighted)
    )
    np.savez_compressed(LANDMARKS_FILE, weighted=weighted, unweighted=unweighted)


def write_weights(path: Path, weights: dict[str, Floats]) -> None:
    np.savez_compressed(path, **{name: value.astype(np.float32) for name, value in weights.items()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds cmp-train")
    samples = make_samples(read_set(parser.parse_args().data / "cmp-train"))
    landmarks = choose_landmarks(samples)
    rows = signatures(samples.graphs, landmarks)
    embedding = learn_embedding(rows, samples)
    write_landmarks(landmarks)
    write_weights(EMBEDDING_FILE, embedding)
    write_weights(VERIFIER_FILE, learn_verifier(rows, samples, embedding))


if __name__ == "__main__":
    main()
