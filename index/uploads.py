"""Keeps photos that were dropped on the page, in the library's own folder."""

import os
import re
import shutil
import tempfile
from itertools import chain, count
from pathlib import Path
from typing import IO

from filelock import FileLock

from index.errors import BadInput
from index.imports.names import parts_of
from index.photos.reading import opened
from index.store.files import hash_of
from index.store.paths import UPLOADS

REMOVED = "removed"
DEEPEST = 8
RESERVED = r"(?i)^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)"


def _safe(part: str) -> str:
    """A name that every file system takes, and that is not hidden."""
    part = re.sub(r'[\x00-\x1f<>:"|?*\ud800-\udfff]', "_", part).strip(". ")
    stem, dot, ending = re.sub(RESERVED, r"_\1", part).rpartition(".")
    return (
        stem.encode()[:160].decode(errors="ignore")
        + dot
        + ending.encode()[: 16 if dot else 160].decode(errors="ignore")
    ) or "_"


def _move(library: Path, file: Path, wanted: Path) -> Path:
    """No picture replaces another: a different one of the same name gets a number."""
    with FileLock(library / "upload.lock"):
        names = chain([wanted], (wanted.with_stem(f"{wanted.stem} ({number})") for number in count(2)))
        target = next(
            path for path in names if not path.exists() or (path.is_file() and hash_of(path) == hash_of(file))
        )
        if target.exists():
            file.unlink()
            return target
        return file.rename(target)


def keep_upload(library: Path, name: str, stream: IO[bytes]) -> Path:
    parts = [_safe(part) for part in parts_of(name)[-DEEPEST:]]
    if not parts:
        raise BadInput("An upload needs a name.")
    wanted = library.joinpath(UPLOADS, *parts)
    (library / UPLOADS).mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=library / UPLOADS) as folder:
        scratch = Path(folder, f"upload{wanted.suffix}")
        with scratch.open("wb") as file:
            shutil.copyfileobj(stream, file)
            file.flush()
            os.fsync(file.fileno())
        try:
            with opened(scratch):
                wanted.parent.mkdir(parents=True, exist_ok=True)
        except BadInput as error:
            raise BadInput(f"{name} was not added: {error}.") from None
        return _move(library, scratch, wanted)


def set_aside(library: Path, path: Path) -> None:
    """Move the uploads at or under a path out of the folder that is indexed. They may be the user's only copies."""
    if path.is_relative_to(library / UPLOADS):
        for file in filter(Path.is_file, [path, *path.rglob("*")]):
            wanted = library / REMOVED / file.relative_to(library / UPLOADS)
            wanted.parent.mkdir(parents=True, exist_ok=True)
            _move(library, file, wanted)
