"""What a window's graph, signature and explanation cost on one core, and whether explanations add up."""

import itertools
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.figure import Figure, at_most
from index.geometry import corners
from retrieval.crops import cut_window
from retrieval.explain import explain
from retrieval.graph import crop_graph
from retrieval.kernels import kernel_matrix
from retrieval.signatures import signatures
from training.sets import read_set


def milliseconds(work: Callable[[], object], count: int) -> float:
    work()  # loads the compiled code
    start = time.process_time()
    work()
    return 1000 * (time.process_time() - start) / count


def measure(data: Path) -> list[Figure]:
    photos = read_set(data / "cmp-dev")
    crops = [cut_window(photo.picture(), quad) for photo in photos for quad in corners(photo.boxes())[:2]]
    graphs = [crop_graph(crop) for crop in crops]
    pairs = list(itertools.pairwise(graphs))
    errors = []
    for graph, other in pairs:
        why = explain(graph, other)
        errors.append(
            abs(sum(pair.score for pair in why.forward + why.backward) - kernel_matrix([graph], [other])[0, 0])
        )
    return [
        at_most("graph, ms a window", milliseconds(lambda: [crop_graph(crop) for crop in crops], len(crops)), 2),
        at_most("signature, ms a window", milliseconds(lambda: signatures(graphs), len(graphs)), 3),
        at_most("explanation traced, ms", milliseconds(lambda: [explain(*pair) for pair in pairs], len(pairs)), 100),
        at_most("explanation's sum off the kernel's value, worst", max(errors), 0.001),
    ]
