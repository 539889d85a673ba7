"""Kills `muntin index` at random moments, presses Ctrl-C, and kills a Dask worker. POSIX only.

The cluster's library is in PostgreSQL if MUNTIN_TEST_POSTGRESQL names a server.
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import muntin
from benchmarks.figure import Figure, at_most
from benchmarks.postgresql import scratch_database

KILLS, INTERRUPTS = 50, 10


def contents(folder: Path) -> object:
    with muntin.Library(folder) as library:
        return list(library.photos()), list(library.facades()), list(library.windows(hidden=True, candidates=True))


def interrupted(photos: list[Path], folder: Path, how: int, after: float) -> tuple[float, str]:
    """The seconds that it took to stop, and what it printed."""
    command = [sys.executable, "-m", "muntin", "index", *photos, "--library", folder]
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        try:
            return 0, process.communicate(timeout=after)[1]
        except subprocess.TimeoutExpired:
            start = time.perf_counter()
            os.killpg(process.pid, how)
            said = process.communicate()[1]
            return time.perf_counter() - start, said


def on_a_cluster(photos: list[Path], folder: Path, database: str | None) -> None:
    from distributed import LocalCluster

    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**options) as cluster, muntin.Library(folder, database) as library:
        victims = [cluster.workers[0].pid]
        library.index(
            photos,
            cluster=cluster.scheduler_address,
            progress=lambda report: report.indexed and victims and os.kill(victims.pop(), signal.SIGKILL),
        )


def measure(data: Path) -> list[Figure]:
    photos, rng = sorted((data / "cmp-dev" / "images").iterdir())[:6], np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as scratch, scratch_database() as database:
        folder, start = Path(scratch), time.perf_counter()
        interrupted(photos, folder / "clean", signal.SIGKILL, 600)
        whole, clean, unlike = time.perf_counter() - start, contents(folder / "clean"), 0
        for number in range(KILLS):
            interrupted(photos, folder / f"killed-{number}", signal.SIGKILL, rng.uniform(0, whole))
            with muntin.Library(folder / f"killed-{number}") as library:
                library.index(photos)
            unlike += contents(folder / f"killed-{number}") != clean
        stops = [
            interrupted(photos, folder / f"stopped-{n}", signal.SIGINT, rng.uniform(0.15, whole))
            for n in range(INTERRUPTS)
        ]
        on_a_cluster(photos, folder / "cluster", database)
        return [
            at_most(f"libraries unlike a clean one, of {KILLS} killed runs", unlike, 0),
            at_most("seconds that Ctrl-C takes, at worst", max(seconds for seconds, _ in stops), 2),
            at_most(f"tracebacks after {INTERRUPTS} Ctrl-Cs", sum("Traceback" in said for _, said in stops), 0),
            at_most(
                f"libraries unlike a local one, from Dask on {'PostgreSQL' if database else 'SQLite'} less a worker",
                contents(folder / "cluster") != clean,
                0,
            ),
        ]
