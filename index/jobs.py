"""What a worker is sent. Importing this is cheap, and it brings no database along."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from index.compiling import load_numba_without_blas
from index.errors import BadInput
from index.recipe import Recipe

if TYPE_CHECKING:
    from index.analysis import Analysis


@dataclass(frozen=True)
class File:
    path: Path
    stamp: str
    hash: str


@dataclass(frozen=True)
class Job:
    file: File
    recipe: Recipe


def stamp_of(path: Path) -> str:
    """It changes whenever the file's bytes do. The change time tells even when a tool puts the date back."""
    status = path.stat()
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def run(job: Job) -> Analysis | BadInput:
    """Errors come back as results, so that a raised one always means a dead worker."""
    try:
        load_numba_without_blas()
        from index.analysis import analyse

        return analyse(job.file.path, job.recipe)
    except BadInput as error:
        return BadInput(str(error))
    except Exception as error:
        return BadInput(f"muntin could not analyse it ({type(error).__name__}: {error})")
