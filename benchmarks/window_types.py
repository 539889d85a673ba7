"""Types on cmp-dev: do the windows of one façade and one size share a type?"""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.figure import Figure, at_least, at_most
from benchmarks.vectors import real_windows
from index.geometry import sizes
from retrieval.scan import ScanIndex
from retrieval.spaces import WINDOWS
from retrieval.types import find_types
from training.appearance.samples import SAME_SIZE


def measure(data: Path) -> list[Figure]:
    real = real_windows(data / "cmp-dev")
    ids, extent = np.arange(len(real.photos)), np.log(sizes(real.boxes).clip(1))
    pairs = np.triu((real.photos[:, None] == real.photos) & (np.abs(extent[:, None] - extent).max(2) < SAME_SIZE), 1)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        index = ScanIndex(folder, WINDOWS)
        index.update(ids, real.vectors, [], 1)
        types = find_types(index, ids, facades=real.photos)
    kinds = np.empty(len(ids), int)
    for number, kind in enumerate(types):
        kinds[kind.members] = number
    return [
        at_least(
            "types: pairs of one façade and size in one type, %", 100 * (kinds[:, None] == kinds)[pairs].mean(), 90
        ),
        at_least("types: how many", len(types), 12),
        at_most("types: windows in the largest, %", 100 * len(types[0].members) / len(ids), 20),
    ]
