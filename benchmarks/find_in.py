"""From one window of each façade's commonest size, find the others of that size, beside OpenCV's template matching.

A place is right only if it lies on another window of that size, so a like window of another size counts against it.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from benchmarks.figure import Figure, at_least, at_most
from index.geometry import Boxes, corners, iou, sizes
from retrieval.arrays import Bools, Floats, Picture
from retrieval.crops import cut_window
from retrieval.subgraph import find_in
from training.sets import Labelled, read_set
from training.structure_samples import size_classes


@dataclass(frozen=True)
class Task:
    picture: Picture
    example: Floats
    others: Boxes

    @property
    def crop(self) -> Picture:
        return cut_window(self.picture, corners(self.example)[0])

    @property
    def size(self) -> tuple[float, float]:
        return tuple(sizes(self.example))

    def judge(self, boxes: Boxes) -> tuple[Bools, Bools]:
        """Which boxes aren't the example itself, and which of those are the first on one of the others."""
        counted = iou(boxes, self.example[None])[:, 0] < 0.5
        on = iou(boxes[counted], self.others) >= 0.5
        return counted, (on & (on.cumsum(0) == 1)).any(1)


def tasks(photos: list[Labelled]) -> Iterator[Task]:
    rng = np.random.default_rng(0)
    for photo in photos:
        if len(photo.boxes()) and len(group := photo.boxes()[size_classes(photo.boxes()) == 0]) > 1:
            example = rng.integers(len(group))
            yield Task(photo.picture(), group[example], np.delete(group, example, 0))


def template_matching(task: Task) -> tuple[Boxes, Floats]:
    """Normalised correlation of the window with an eighth around it, in colour."""
    size = sizes(task.example)
    x0, y0, x1, y1 = np.maximum(task.example + np.r_[-size, size] / 8, 0).astype(int)
    scores = cv2.matchTemplate(task.picture, task.picture[y0:y1, x0:x1], cv2.TM_CCOEFF_NORMED)
    y, x = np.nonzero(
        (scores == cv2.dilate(scores, np.ones((size[::-1] * 1.5).astype(int) | 1, np.uint8))) & (scores > 0.2)
    )
    order = np.argsort(-scores[y, x])[:300]
    return (task.example + np.tile(np.c_[x - x0, y - y0], 2))[order], scores[y, x][order]


def break_even(scores: Floats, right: Bools, wanted: int) -> tuple[float, float]:
    """The share at which precision and recall meet, and the least score taken there."""
    taken = np.argsort(-scores, kind="stable")[:wanted]
    return right[taken].sum() / wanted, float(scores[taken[-1]])


def measure(data: Path) -> list[Figure]:
    ours, unsized, peer_scores, peer_right, seconds, wanted = [], [], [], [], [], 0
    for number, task in enumerate(tasks(read_set(data / "cmp-dev"))):
        if not number:
            find_in(task.picture, task.crop, task.size)  # loads the compiled code
        start = time.process_time()
        ours.append(task.judge(find_in(task.picture, task.crop, task.size)[0])[1])
        seconds.append(time.process_time() - start)
        unsized.append(task.judge(find_in(task.picture, task.crop)[0])[1])
        boxes, scores = template_matching(task)
        counted, right = task.judge(boxes)
        peer_scores.append(scores[counted])
        peer_right.append(right)
        wanted += len(task.others)
    found, found_unsized = np.concatenate(ours), np.concatenate(unsized)
    peer, _ = break_even(np.concatenate(peer_scores), np.concatenate(peer_right), wanted)
    return [
        at_least("find_in: recall %", 100 * found.sum() / wanted, 70),
        at_least("find_in: precision %", 100 * found.mean(), 70),
        at_most("find_in: slowest façade, s", max(seconds), 2),
        at_least("find_in without the size: recall %", 100 * found_unsized.sum() / wanted, 70),
        at_least("find_in without the size: precision %", 100 * found_unsized.mean(), 70),
        at_most(
            "template matching: precision = recall %",
            100 * peer,
            round(100 * min(found.mean(), found.sum() / wanted), 1),
        ),
    ]
