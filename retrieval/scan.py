"""The scan index: every item's vector on disk, with a one-byte code of each component for fast scans.

An item's id is its row in each file, so nothing is looked up, sorted or compacted, and opening reads nothing.
An update writes rows in place and then replaces the manifest. If it is cut short, the manifest keeps the old
revision, and the caller's next update writes the same rows again.
"""

import json
import os
import secrets
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retrieval.arrays import Bools, Floats, Ints
from retrieval.spaces import Space

CODE_SCALE = 127  # components of a bounded space lie in -1..1
SCAN_ROWS = 1 << 17  # a thread's share of a scan at one time
NEAR_BYTES = 8192  # reading through a gap this small is cheaper than another read
ROOM = 16  # the codes' file grows by this share of itself, so that one map serves many updates
_KINDS = ("present", "codes", "vectors")


@dataclass(frozen=True)
class _Manifest:
    size: int
    generation: str = ""  # names the files, so that a rebuild never cuts one that another process has mapped
    slots: int = 0  # the highest id so far, and one
    revision: int = 0

    def path(self, folder: Path, kind: str) -> Path:
        return folder / f"{self.generation}.{kind}"

    def row_bytes(self, kind: str) -> int:
        return {"present": 1, "codes": self.size, "vectors": 2 * self.size}[kind]


class Snapshot:
    """The index's files, as long as they were at one revision. Any thread may read it."""

    def __init__(self, folder: Path, manifest: _Manifest, earlier: Snapshot | None = None) -> None:
        self.manifest = manifest
        self.present: Bools = np.zeros(0, bool)
        self._codes: NDArray[np.int8] = np.zeros((0, manifest.size), np.int8)
        self._map: NDArray[np.int8] = self._codes
        if not manifest.slots:
            return
        for kind in _KINDS:
            if manifest.path(folder, kind).stat().st_size < manifest.slots * manifest.row_bytes(kind):
                raise ValueError(f"the scan index's {kind} are cut short")
        self.present = np.asarray(np.memmap(manifest.path(folder, "present"), bool, "r", shape=manifest.slots))
        # A new map would have to fault in every page again, and count them as resident a second time.
        if earlier and earlier.manifest.generation == manifest.generation and len(earlier._map) >= manifest.slots:
            self._map = earlier._map
        else:
            rows = manifest.path(folder, "codes").stat().st_size // manifest.size
            self._map = np.asarray(np.memmap(manifest.path(folder, "codes"), np.int8, "r", shape=(rows, manifest.size)))
        self._codes = self._map[: manifest.slots]
        # Read and not mapped: scattered rows of a map would, in time, make the whole file resident.
        self._file, self._lock = manifest.path(folder, "vectors").open("rb", buffering=0), threading.Lock()
        weakref.finalize(self, self._file.close)

    def vectors(self, ids: Ints) -> Floats:
        if not len(ids):
            return np.zeros((0, self.manifest.size), np.float32)
        wanted, places = np.unique(ids, return_inverse=True)
        width, pieces = self.manifest.row_bytes("vectors"), []
        runs = list(_runs(wanted, max(NEAR_BYTES // width, 1), longest=1 << 14))
        with self._lock:
            for start, stop, first, count in runs:
                self._file.seek(first * width)
                piece = self._file.read(count * width)
                if count > stop - start:
                    piece = np.frombuffer(piece, np.uint8).reshape(-1, width)[wanted[start:stop] - first].tobytes()
                pieces.append(piece)
        return np.frombuffer(b"".join(pieces), "<f2").reshape(len(wanted), -1)[places].astype(np.float32)

    def rough_vectors(self, ids: Ints) -> Floats:
        """The vectors as their codes give them: within 0.004 in each component, and much quicker to fetch."""
        return np.multiply(self._codes.take(ids, 0), np.float32(1 / CODE_SCALE), dtype=np.float32)

    def scan(self, direction: Floats) -> Floats:
        """For every slot, a number that grows with its code's dot product with the direction."""
        import simsimd

        query = np.round(direction * (127 / max(np.abs(direction).max(), 1e-30))).astype(np.int8)[None]
        products = np.empty((1, len(self._codes)), np.float32)

        def scan_from(start: int) -> None:
            rows = slice(start, start + SCAN_ROWS)
            simsimd.cdist(query, self._codes[rows], "dot", out=products[:, rows])

        list(_threads(os.getpid()).map(scan_from, range(0, len(self._codes), SCAN_ROWS)))
        return products[0]


class ScanIndex:
    """A cache of vectors by id. Ids are small whole numbers, such as a database's keys: gaps take room."""

    def __init__(self, folder: Path | str, space: Space) -> None:
        self.folder, self.space = Path(folder), space
        self.snapshot = Snapshot(self.folder, _Manifest(space.size))
        self.reload()

    @property
    def revision(self) -> int:
        """The number given to the last update that finished; 0 if the cache is new, missing or damaged."""
        return self.snapshot.manifest.revision

    def __len__(self) -> int:
        return int(np.count_nonzero(self.snapshot.present))

    def holds(self, ids: ArrayLike) -> Bools:
        present, wanted = self.snapshot.present, np.asarray(ids, np.int64)
        held = (wanted >= 0) & (wanted < len(present))
        held[held] = present[wanted[held]]
        return held

    def vectors(self, ids: ArrayLike) -> Floats:
        wanted = np.asarray(ids, np.int64)
        if not (held := self.holds(wanted)).all():
            raise KeyError(f"not in the scan index: {wanted[~held][:5].tolist()}")
        return self.snapshot.vectors(wanted)

    def reload(self) -> None:
        """Take up another process's updates."""
        self._open(reuse=True)

    def update(self, ids: ArrayLike, vectors: ArrayLike, removed_ids: ArrayLike, revision: int) -> None:
        """Remove, then add or replace. Only one process or thread may do so at a time."""
        written, removed = np.asarray(ids, np.int64), np.asarray(removed_ids, np.int64)
        rows = np.asarray(vectors, np.float32).reshape(len(written), self.space.size)
        if (written < 0).any() or not (np.abs(rows) <= np.finfo(np.float16).max).all():
            raise ValueError("ids must not be negative, and vectors must be finite in 16 bits")
        written, last = np.unique(written[::-1], return_index=True)
        rows = rows[::-1][last]
        believed = self.snapshot.manifest.generation
        self._open(reuse=False)
        manifest = self.snapshot.manifest
        if believed and not manifest.generation:
            return  # lost since the caller read the revision, which is now 0: these changes alone would not be whole
        if not manifest.generation:
            manifest = self._start_afresh()
        removed = np.setdiff1d(removed[self.holds(removed)], written) if len(removed) else removed
        manifest = replace(
            manifest, slots=max(manifest.slots, int(written.max(initial=-1)) + 1), revision=int(revision)
        )
        self._write(manifest, "vectors", written, rows.astype("<f2"))
        self._write(manifest, "codes", written, np.rint(rows.clip(-1, 1) * CODE_SCALE).astype(np.int8))
        self._write(manifest, "present", written, np.ones(len(written), bool))
        self._write(manifest, "present", removed, np.zeros(len(removed), bool))
        draft = self.folder / "manifest.draft"
        draft.write_text(json.dumps(asdict(manifest)), encoding="utf-8")
        _patiently(lambda: draft.replace(self.folder / "manifest.json"))
        self.reload()

    def _open(self, reuse: bool) -> None:
        try:
            manifest = _Manifest(**json.loads(_patiently((self.folder / "manifest.json").read_bytes)))
            if manifest.size != self.space.size:
                raise ValueError("the scan index holds vectors of another size")
            if not reuse or manifest != self.snapshot.manifest:
                self.snapshot = Snapshot(self.folder, manifest, self.snapshot)
        except OSError, ValueError, TypeError:
            self.snapshot = Snapshot(self.folder, _Manifest(self.space.size))

    def _start_afresh(self) -> _Manifest:
        self.folder.mkdir(parents=True, exist_ok=True)
        for kind in _KINDS:
            for path in self.folder.glob(f"*.{kind}"):
                with suppress(OSError):  # Windows keeps a file that is still open
                    path.unlink()
        return _Manifest(self.space.size, secrets.token_hex(6))

    def _write(self, manifest: _Manifest, kind: str, ids: Ints, rows: NDArray[Any]) -> None:
        if not len(ids):
            return
        path = manifest.path(self.folder, kind)
        path.touch()
        with path.open("r+b") as file:
            for start, stop, first, _ in _runs(ids, 1, longest=1 << 20):
                file.seek(first * manifest.row_bytes(kind))
                file.write(rows[start:stop].data)
            if kind == "codes" and file.seek(0, os.SEEK_END) <= manifest.slots * manifest.size:
                file.seek((manifest.slots + manifest.slots // ROOM + 1) * manifest.size - 1)
                file.write(b"\0")
            file.flush()
            os.fsync(file.fileno())  # before the manifest vouches for it


def _runs(ids: Ints, step: int, longest: int) -> Iterator[tuple[int, int, int, int]]:
    """Cut sorted ids at gaps over `step`. Each run's start and stop among the ids, its first id and its span."""
    cuts = np.flatnonzero((np.diff(ids) > step) | (np.diff(ids // longest) > 0)) + 1
    starts, stops = np.append(0, cuts), np.append(cuts, len(ids))
    spans = ids[stops - 1] - ids[starts] + 1
    return zip(starts.tolist(), stops.tolist(), ids[starts].tolist(), spans.tolist(), strict=True)


def _patiently[Result](action: Callable[[], Result]) -> Result:
    """Windows refuses to replace a file while it is read, and to read it while it is replaced."""
    for _ in range(50):
        with suppress(PermissionError):
            return action()
        time.sleep(0.01)
    return action()


@cache
def _threads(process: int) -> ThreadPoolExecutor:
    """One pool a process, since threads do not survive a fork. A few of them use up the memory's bandwidth."""
    return ThreadPoolExecutor(min(os.cpu_count() or 1, 4), f"scan-{process}")
