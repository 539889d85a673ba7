"""Finding a glazing pattern among real windows at least 48 pixels wide, beside DINOv2-small with an SVM.

`glazing.json` holds annotation ids from the dev sets. They were model-labelled from contact sheets before any
ranking was seen. The peer needs the `bench` extra; without it, there is nothing to compare and no figure.
"""

import json
import sys
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from sklearn.svm import SVC

from benchmarks.feedback import COUNTS, play, product
from benchmarks.figure import Figure, at_least
from benchmarks.vectors import describe
from retrieval.arrays import Bools, Floats, Ints, Picture
from retrieval.crops import cut_window
from retrieval.spaces import squared_distances, window_vectors
from training.appearance.samples import clockwise

SESSIONS = 8  # for each pattern


def labelled_crops(data: Path) -> tuple[list[Picture], Bools]:
    patterns = json.loads(Path(__file__).with_suffix(".json").read_text(encoding="utf-8"))
    crops, kinds = [], []
    for name in ("cmp-dev", "street-dev", "spb-dev"):
        coco = json.loads((data / name / "truth.json").read_text(encoding="utf-8"))
        files = {image["id"]: data / name / "images" / image["file_name"] for image in coco["images"]}
        kind_of = {item: kind for kind, sets in enumerate(patterns.values()) for item in sets.get(name, [])}
        for annotation in coco["annotations"]:
            if annotation["id"] in kind_of:
                picture = np.asarray(Image.open(files[annotation["image_id"]]).convert("RGB"))
                crops.append(cut_window(picture, clockwise(np.reshape(annotation["segmentation"][0], (-1, 2))[:4])))
                kinds.append(kind_of[annotation["id"]])
    return crops, np.arange(len(patterns))[:, None] == kinds


def dinov2_gram(crops: list[Picture]) -> Floats:
    import torch
    from transformers import AutoModel

    from training.appearance.teacher import DEVIATION, MEAN

    model = AutoModel.from_pretrained("facebook/dinov2-small").eval()
    squares = (
        np.array([cv2.resize(crop, (224, 224), interpolation=cv2.INTER_CUBIC) for crop in crops]) - MEAN
    ) / DEVIATION
    with torch.inference_mode():
        vectors = torch.cat([model(part).pooler_output for part in torch.tensor(squares).permute(0, 3, 1, 2).split(8)])
        units = torch.nn.functional.normalize(vectors - vectors.mean(0)).numpy()
    squared = squared_distances(units, units)
    return np.exp(-(squared + squared.T) / 2 / np.median(squared))


class Peer:
    """An RBF SVM that asks about the items nearest its boundary, or about its best hits."""

    def __init__(self, gram: Floats, asks_best: bool, labels: dict[int, bool]) -> None:
        columns = gram[:, list(labels)]
        svm = SVC(kernel="precomputed", C=10, class_weight="balanced").fit(columns[list(labels)], [*labels.values()])
        self.scores = svm.decision_function(columns)
        self.urgency = self.scores if asks_best else -np.abs(self.scores)

    def ranking(self) -> tuple[Ints, Floats]:
        order = np.argsort(-self.scores)
        return order, self.scores[order]

    def suggestions(self, count: int, skip_ids: list[int]) -> tuple[Ints, Floats]:
        order = np.setdiff1d(np.argsort(-self.urgency), skip_ids, assume_unique=True)[:count]
        return order, self.scores[order]

    def matches(self) -> tuple[Ints, Floats]:
        return np.flatnonzero(self.scores > 0), self.scores[self.scores > 0]


def measure(data: Path) -> list[Figure]:
    if not (find_spec("torch") and find_spec("transformers")):
        print("glazing: skipped, because DINOv2 needs the `bench` extra", file=sys.stderr)
        return []
    crops, patterns = labelled_crops(data)
    with product(window_vectors(*describe(crops))) as fit:
        ours = play(fit, patterns, SESSIONS).precision
    gram = dinov2_gram(crops)
    peer = np.max([play(partial(Peer, gram, way), patterns, SESSIONS).precision for way in (False, True)], 0)
    return [
        at_least(f"glazing: MAP after {count} labels, against DINOv2's", mine, round(theirs, 1))
        for count, mine, theirs in zip(COUNTS, ours, peer, strict=True)
        if count in (2, 10, 40)
    ]
