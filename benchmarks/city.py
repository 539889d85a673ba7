"""A whole library of a million windows: a round, the server's memory and start, every kind of call, and a crowd.

One generated house is indexed, and its rows are repeated with the varied vectors of `benchmarks.vectors`.
"""

import json
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from sqlalchemy import insert, select

import muntin
from benchmarks.browser import served
from benchmarks.figure import Figure, at_most
from benchmarks.indexing import MUNTIN, copies
from benchmarks.scale import flat_search_seconds
from benchmarks.vectors import real_windows, varied
from index.store import tables, tally
from index.store.database import batches, next_revision
from muntin import demo
from retrieval.arrays import Bools

WINDOWS = 1_000_000
CLIENTS, CROWD_SECONDS = 8, 60


def build(folder: Path, data: Path) -> Bools:
    """Fill a library, and give for each window's id whether it is of the kind that is sought."""
    real, sought = real_windows(data / "cmp-dev"), [np.zeros(1, bool)]
    with muntin.Library(folder / "library") as library:
        library.index(demo.generate(folder / "seed", 1))
        with library.store.writing() as connection:
            rows = {
                name: connection.execute(select(getattr(tables, name))).mappings().all()
                for name in ("photos", "facades", "windows", "descriptions")
            }
            each, revision = len(rows["windows"]), next_revision(connection)
            sought.append(np.zeros(each, bool))
            for numbers in batches(range(2, WINDOWS // each + 2), 1000):
                looks, origins = varied(real.appearances, len(numbers) * each, numbers[0])
                ids = range((numbers[0] - 1) * each + 1, numbers[-1] * each + 1)
                photos = [
                    {**rows["photos"][0], "id": n, "path": b"/city/%d/%d.jpg" % (n // 500, n), "revision": revision}
                    for n in numbers
                ]
                facades = [{**rows["facades"][0], "id": n, "photo_id": n, "floors": 2 + n % 6} for n in numbers]
                windows = [
                    {**rows["windows"][(i - 1) % each], "id": i}
                    | dict.fromkeys(("photo_id", "facade_id"), (i - 1) // each + 1)
                    for i in ids
                ]
                descriptions = [
                    {
                        **rows["descriptions"][(i - 1) % each],
                        "window_id": i,
                        "signature": real.signatures[origin].tobytes(),
                        "appearance": look.tobytes(),
                    }
                    for i, origin, look in zip(ids, origins, looks.astype("<f2"), strict=True)
                ]
                for name, made in zip(rows, (photos, facades, windows, descriptions), strict=True):
                    connection.execute(insert(getattr(tables, name)), made)
                tally.add(connection, numbers)
                sought.append(real.concepts[0][origins])
        library.refresh()
    return np.concatenate(sought)


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return 1e3 * (time.perf_counter() - start)


def python_rounds(library: Any, sought: Bools) -> float:
    times = []
    for example in np.flatnonzero(sought)[:5].tolist():
        session = library.search(example)
        asked = session.suggestions(8)

        def play(session: Any = session, asked: list[Any] = asked) -> None:
            session.label({hit.id: bool(sought[hit.id]) for hit in asked})
            session.ranking(50)
            asked[:] = session.suggestions(8)

        times += [milliseconds(play) for _ in range(5)]
    return float(np.median(times))


def calls(library: Any) -> dict[str, float]:
    """Milliseconds for each kind of call."""
    narrowed = library.search(1, floors=(5, None))
    narrowed.ranking(50)
    work = {
        "open the library": lambda: muntin.Library(library.folder),
        "a gallery page, filtered and sorted": lambda: library.facades(floors=(4, None), sort="-window_to_wall")[48:72],
        "a page of windows, filtered": lambda: library.windows(floors=4)[:24],
        "a correction, then a search": lambda: (
            library.correct(1).delete(2),
            library.correct(1).undo(),
            library.search(1).ranking(50),
        ),
        "a round within a filter": lambda: (narrowed.label({3: False}), narrowed.ranking(50), narrowed.suggestions(8)),
        "status": library.status,
    }
    return {name: min(milliseconds(call) for _ in range(3)) for name, call in work.items()}


def ask(address: str, path: str, body: Any = None) -> Any:
    with urllib.request.urlopen(f"{address}/api/{path}", body and json.dumps(body).encode(), timeout=120) as answer:
        return json.load(answer)


def client(address: str, example: int, sought: Bools, rounds: int, pause: float) -> list[float]:
    """One label a round. A failed request raises."""
    session, times = ask(address, "sessions", {"windows": [example]})["id"], []
    question = ask(address, f"sessions/{session}/round?limit=24")["questions"][0]["id"]
    for _ in range(rounds):
        start = time.perf_counter()
        ask(
            address,
            f"sessions/{session}/labels",
            {"labels": {question: question < len(sought) and bool(sought[question])}},
        )
        question = ask(address, f"sessions/{session}/round?limit=24")["questions"][0]["id"]
        times.append(time.perf_counter() - start)
        time.sleep(max(pause - times[-1], 0))
    return times


def server(folder: Path, data: Path, sought: Bools) -> list[Figure]:
    arriving = copies(sorted((data / "cmp-dev" / "images").iterdir()), folder / "arriving", 20)
    examples, start = np.flatnonzero(sought)[:CLIENTS].tolist(), time.perf_counter()
    with served(folder / "library") as address:
        client(address, examples[0], sought, 0, 0)
        first = time.perf_counter() - start
        (process,) = (child for child in psutil.Process().children() if "serve" in child.cmdline())
        time.sleep(5)  # until its start-up work is done
        idle = np.median(client(address, examples[0], sought, CROWD_SECONDS, 0))

        def staggered(number: int) -> list[float]:
            time.sleep(number / CLIENTS)
            return client(address, examples[number], sought, CROWD_SECONDS, 1)

        command = [*MUNTIN, "index", arriving, "--library", folder / "library"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as indexer, ThreadPoolExecutor(CLIENTS) as pool:
            try:
                times = np.concatenate(list(pool.map(staggered, range(CLIENTS))))
            finally:
                indexer.terminate()
        return [
            at_most("city: seconds from the server's start to its first search", first, 3),
            at_most("city: the server's resident GB", process.memory_info().rss / 1e9, 1),
            at_most(
                f"city: 95th percentile of {CLIENTS} clients' rounds while indexing, over the idle {1e3 * idle:.0f} ms",
                np.percentile(times, 95) / idle,
                5,
            ),
        ]


def measure(data: Path) -> list[Figure]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch)
        sought = build(folder, data)
        size = (folder / "library" / "library.sqlite").stat().st_size / len(sought)
        with muntin.Library(folder / "library") as library:
            figures = [
                at_most(
                    "city: ms for a whole round, against half a faiss search",
                    python_rounds(library, sought),
                    round(500 * flat_search_seconds(), 1),
                ),
                at_most("city: database bytes a window", size, 3000),
                *(at_most(f"city: ms for {name}", taken, 100) for name, taken in calls(library).items()),
            ]
        return figures + server(folder, data, sought)
