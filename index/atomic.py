"""Files and folders that appear whole or not at all."""

import contextlib
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path


def _discard(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        with contextlib.suppress(OSError):
            path.unlink()


@contextlib.contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A path to write a file or a folder to. It takes the target's place if the block ends well."""
    scratch = target.with_name(f".{secrets.token_hex(6)}.part")
    old = scratch.with_suffix(".old")
    try:
        yield scratch
        if scratch.is_dir() and target.is_dir():
            target.rename(old)
        scratch.replace(target)
        _discard(old)
    finally:
        _discard(scratch)
