"""Figure 7 of Haugeard et al.: sessions that sort 70 windows from 230 false candidates, with each kernel.

An item's features are its row of the kernel matrix, centred. The learner is the product's.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.figure import Figure, at_least, show
from index.detect.haugeard import candidates
from index.geometry import corners, iou
from retrieval.arrays import Bools, Floats, Picture
from retrieval.crops import cut_window
from retrieval.graph import crop_graph, window_graph
from retrieval.kernels import kernel_matrix
from retrieval.learner import Round
from retrieval.scan import ScanIndex
from retrieval.signatures import embed, signatures
from retrieval.spaces import Space
from training.sets import read_set

WINDOWS, FALSE, SESSIONS = 70, 230, 100
LABELS = np.arange(2, 41, 2)
FEW = 8  # columns of the matrix on which the branch and bound is compared: it is too slow for all
WEIGHTINGS = {"no weights": (False, False), "scale": (True, False), "orientation": (False, True), "both": (True, True)}

Panels = dict[str, dict[str, Floats]]


def sample(data: Path) -> tuple[list[Picture], Bools]:
    rng, found = np.random.default_rng(0), []
    for photo in read_set(data / "cmp-dev"):
        picture = photo.picture()
        boxes = candidates(picture)
        overlaps = iou(boxes, photo.boxes()).max(1, initial=0)
        found += [(cut_window(picture, quad), overlap) for quad, overlap in zip(corners(boxes), overlaps, strict=True)]
    overlaps = np.array([overlap for _, overlap in found])
    sides = [(overlaps >= 0.5, WINDOWS), (overlaps < 0.1, FALSE)]
    chosen = rng.permutation(np.concatenate([rng.choice(np.flatnonzero(side), n, False) for side, n in sides]))
    return [found[i][0] for i in chosen], overlaps[chosen] >= 0.5


def features(matrix: Floats) -> Floats:
    centred = matrix - matrix.mean(0) - matrix.mean(1, keepdims=True) + matrix.mean()
    return centred / np.linalg.norm(centred, axis=1, keepdims=True)


def learning_curve(vectors: Floats, relevant: Bools, at_random: bool = False) -> Floats:
    """MAP in percent after each of LABELS. Labelled items keep their true place."""
    precisions = np.zeros((SESSIONS, len(LABELS)))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        index = ScanIndex(folder, Space.plain(vectors.shape[1]))
        index.update(np.arange(len(vectors)), vectors, [], 1)
        for session in range(SESSIONS):
            rng = np.random.default_rng(session)
            known = [int(rng.choice(np.flatnonzero(relevant == side))) for side in (True, False)]
            for step in range(len(LABELS)):
                state = Round(index, vectors[known], relevant[known])
                order = state.ranking()[0]
                order = order[~np.isin(order, known)]
                hits = np.r_[np.ones(relevant[known].sum(), bool), relevant[order]]
                precisions[session, step] = (hits.cumsum() / np.arange(1, len(hits) + 1))[hits].mean()
                known += (rng.choice(order, 2, False) if at_random else state.suggestions(2, known)[0]).tolist()
    return 100 * precisions.mean(0)


def panels(data: Path, everything: bool) -> Panels:
    crops, relevant = sample(data)
    graphs = [window_graph(crop) for crop in crops]

    def curve(at_random: bool = False, **options: object) -> Floats:
        start = time.process_time()
        matrix = kernel_matrix(graphs, **options)  # type: ignore[arg-type]
        if everything:
            pairs = matrix.size if "others" in options else matrix.size / 2
            print(
                {**options, "others": matrix.shape[1]}, f"{1000 * (time.process_time() - start) / pairs:.2f} ms a pair"
            )
        return learning_curve(features(matrix), relevant, at_random)

    weights = {name: curve(scale=scale, orientation=turn) for name, (scale, turn) in WEIGHTINGS.items()}
    if not everything:
        return {"Weights": weights}
    shipped = embed(signatures([crop_graph(crop) for crop in crops]))
    kernel_matrix(graphs[:1], kernel="paths")  # compiled before it is timed
    return {
        "Weights": weights,
        "Path length": {
            str(length): weights["both"] if length == 8 else curve(length=length) for length in range(3, 11)
        },
        "Kernel": {
            "K_struct": weights["both"],
            "K_Lebrun": curve(kernel="lebrun"),
            f"K_struct, {FEW} columns": curve(others=graphs[:FEW]),
            f"no vertex repeated, {FEW} columns": curve(others=graphs[:FEW], kernel="paths"),
        },
        "Questions": {
            "K_struct, RETIN": weights["both"],
            "K_struct, random": curve(at_random=True),
            "shipped signature, RETIN": learning_curve(shipped, relevant),
            "shipped signature, random": learning_curve(shipped, relevant, at_random=True),
        },
    }


def plot(curves: Panels, path: Path) -> None:
    from matplotlib.figure import Figure as Page

    page = Page((10, 7.5), layout="constrained")
    for axes, (title, lines) in zip(page.subplots(2, 2, sharex=True, sharey=True).flat, curves.items(), strict=True):
        for name, curve in lines.items():
            axes.plot(LABELS, curve, label=name)
        axes.set(title=title, xlabel="labels", ylabel="MAP, %")
        axes.label_outer()
        axes.grid(alpha=0.3)
        axes.legend(loc="lower right", ncols=1 + len(lines) // 8)
    page.savefig(path, dpi=100)


def figures(weights: dict[str, Floats]) -> list[Figure]:
    gain = weights["both"] - weights["no weights"]
    return [at_least(f"figure 7: MAP gained by both weights at {LABELS[i]} labels", gain[i], 0) for i in (0, -1)]


def measure(data: Path) -> list[Figure]:
    return figures(panels(data, everything=False)["Weights"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds cmp-dev")
    parser.add_argument("--plot", type=Path, help="run all four panels, and draw them in this file")
    arguments = parser.parse_args()
    measured = panels(arguments.data, everything=arguments.plot is not None)
    for panel, lines in measured.items():
        for name, values in lines.items():
            print(f"{panel}, {name}:", " / ".join(f"{value:.1f}" for value in values[np.isin(LABELS, (2, 10, 40))]))
    if arguments.plot:
        plot(measured, arguments.plot)
    show(figures(measured["Weights"]))
