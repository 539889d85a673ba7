"""The time of the whole method of Vračar et al., rectification included, on eTRIMS at the paper's 512 × 768."""

import time
from pathlib import Path

import cv2

from benchmarks.figure import Figure, at_least
from index.detect.vracar import detect
from index.rectify import find_planes, view
from retrieval.arrays import Picture
from training.sets import read_set

PAPERS_SECONDS = 32  # in C++, on a laptop of 2013


def seconds(rgb: Picture) -> float:
    start = time.process_time()  # of all threads, so this is the time on one core
    for plane in find_planes(rgb, None):
        detect(view(rgb, plane), mask=plane.mask())
    return time.process_time() - start


def measure(data: Path) -> list[Figure]:
    pictures = [
        cv2.resize(photo.picture(), (768, 512) if photo.size[0] > photo.size[1] else (512, 768))
        for photo in read_set(data / "etrims")
    ]
    seconds(pictures[0])  # Numba compiles or loads
    mean = sum(map(seconds, pictures)) / len(pictures)
    return [at_least(f"vracar: times under the paper's 32 s ({mean:.2f} s a photo)", PAPERS_SECONDS / mean, 50)]
