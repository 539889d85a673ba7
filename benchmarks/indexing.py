"""`muntin index` beside DINOv2, on one core and two, on ten times the photos, and on extreme files; and start-up."""

import contextlib
import io
import os
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import psutil
from PIL import Image

import muntin
from benchmarks.figure import Figure, at_least, at_most

MUNTIN = (sys.executable, "-m", "muntin")


def run(*command: object, status: int = 0) -> tuple[float, float]:
    """Seconds, and the peak GB of the process and its workers together."""
    start, peak = time.perf_counter(), 0
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    watch = ThreadPoolExecutor(1).submit(lambda: (process.wait(), time.perf_counter()))
    while not wait([watch], 0.2).done:
        with contextlib.suppress(psutil.Error):
            parent = psutil.Process(process.pid)
            peak = max(peak, sum(p.memory_info().rss for p in (parent, *parent.children(recursive=True))))
    code, end = watch.result()
    if code != status:
        raise RuntimeError(f"{command} exited with {code}")
    return end - start, peak / 1e9


def dinov2_seconds() -> float:
    """For one window, on every core, in the faster of float32 and bfloat16."""
    import torch
    from transformers import AutoModel

    network, crops, best = (
        AutoModel.from_pretrained("facebook/dinov2-small").eval(),
        torch.rand(16, 3, 224, 224),
        np.inf,
    )
    for halved in (False, True) * 3:
        start = time.perf_counter()
        with torch.inference_mode(), torch.autocast("cpu", torch.bfloat16, enabled=halved):
            network(crops)
        best = min(best, time.perf_counter() - start)
    return best / len(crops)


def copies(photos: list[Path], folder: Path, times: int) -> Path:
    """Each with other bytes, so that none is skipped as a copy."""
    folder.mkdir()
    for number, photo in enumerate(photos * times):
        (folder / f"{number}.jpg").write_bytes(photo.read_bytes() + str(number).encode())
    return folder


def two_cores_over_one(index: Callable[[str], float]) -> list[Figure]:
    """Bound to the cores, since with `--jobs 1` the process that stores would still have a second one."""
    process = psutil.Process()
    if not hasattr(process, "cpu_affinity") or len(cores := process.cpu_affinity()) < 2:
        print("index: two cores over one was skipped, because no process can be bound to two here", file=sys.stderr)
        return []
    seconds = []
    for count in (1, 2):
        process.cpu_affinity(cores[:count])
        seconds.append(index(f"on {count}"))
    process.cpu_affinity(cores)
    return [at_least("index: two cores over one", seconds[0] / seconds[1], 1.8)]


def extremes(photo: Path, folder: Path) -> list[Figure]:
    with Image.open(photo) as image:
        image.resize([int(side * (5e8 / image.width / image.height) ** 0.5) for side in image.size], 0).save(
            folder / "large.jpg"
        )
        image.resize((16, 16)).save(claim := io.BytesIO(), "BMP")
    (folder / "claim.bmp").write_bytes(claim.getvalue()[:18] + struct.pack("<ii", 10**5, 10**5) + claim.getvalue()[26:])
    return [
        at_most(
            "index: GB for a 500-megapixel JPEG",
            run(*MUNTIN, "index", folder / "large.jpg", "--library", folder / "x")[1],
            2,
        ),
        at_most(
            "index: seconds to refuse 10 gigapixels",
            run(*MUNTIN, "index", folder / "claim.bmp", "--library", folder / "x", status=1)[0],
            1,
        ),
    ]


def measure(data: Path) -> list[Figure]:
    photos = sorted((data / "cmp-dev" / "images").iterdir())
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)

        def index(paths: Path, name: str, *options: object) -> tuple[float, float]:
            return run(*MUNTIN, "index", paths, "--library", folder / name, *options)

        index(photos[0], "warm")
        small, many = index(photos[0].parent, "small"), copies(photos, folder / "many", 10)
        large, few = index(many, "large"), copies(photos, folder / "few", 3)
        windows = list(muntin.Library(folder / "small").windows())
        search = "search", windows[0].photo, "--box", ",".join(map(str, windows[0].box)), "--library", folder / "small"
        bare, helped, searched = (
            min(run(*command)[0] for _ in range(5))
            for command in ((sys.executable, "-c", "pass"), (*MUNTIN, "--help"), (*MUNTIN, *search))
        )
        figures = [
            at_least("index: photos a second", 10 * len(photos) / large[0], os.cpu_count() or 1),
            *two_cores_over_one(lambda name: index(few, name)[0]),
            at_most("index: time for ten times the photos", large[0] / small[0], 11),
            at_most("index: peak memory for ten times the photos", large[1] / small[1], 1.3),
            at_most(f"start: muntin --help over the {1e3 * bare:.0f} ms of python -c pass", helped / bare, 10),
            at_most("start: muntin search over python -c pass", searched / bare, 100),
            *extremes(photos[0], folder),
        ]
    if find_spec("torch") and find_spec("transformers"):
        return [
            at_least(
                "index: times faster than DINOv2 embeds its windows", dinov2_seconds() * len(windows) / small[0], 2
            ),
            *figures,
        ]
    print("index: DINOv2 was skipped, because it needs the `bench` extra", file=sys.stderr)
    return figures
