"""What the commands share: options, opening the library, and printing."""

import contextlib
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from index.errors import BadInput

if TYPE_CHECKING:
    from index.library import Library

library_option = click.option(
    "--library",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="MUNTIN_LIBRARY",
    help="The library's folder. Default: $MUNTIN_LIBRARY, or one in your data directory.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
limit_option = click.option("--limit", type=click.IntRange(1), default=20, show_default=True)
candidates_option = click.option("--candidates", is_flag=True, help="Include what the detector rejected.")
overwrite_option = click.option("--overwrite", is_flag=True, help="Replace an earlier export of that name.")


def say(text: str) -> None:
    """To standard error, so that standard output holds only results."""
    click.echo(on_one_screen(text), err=True)


def on_one_screen(text: str) -> str:
    """A file's name may hold control characters, which a terminal would obey."""
    return "".join(c if c.isprintable() or c == "\n" or (c.isspace() and c > "\x9f") else ascii(c)[1:-1] for c in text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def open_library(folder: Path | None, create: bool = False, database: str | None = None) -> Library:
    from index.library import Library, default_folder
    from index.store.database import holds_library

    folder = folder or default_folder()
    if not (create or holds_library(folder.expanduser())):
        raise BadInput(f"There is no library in {folder} yet. Make one with: muntin index PHOTOS")
    library = Library(folder, database)
    say(f"Library: {library.folder}")
    return library


def show(rows: list[dict[str, Any]], as_json: bool, line: Callable[[dict[str, Any]], str]) -> None:
    if as_json:
        click.echo(json.dumps(rows, default=str, indent=1))
    else:
        click.echo(on_one_screen("\n".join(map(line, rows)) or "Nothing found."))


def box_text(box: tuple[float, ...]) -> str:
    return ",".join(f"{value:.0f}" for value in box)


@contextlib.contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    columns = title, progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn(), "left"
    with progress.Progress(
        *columns, console=console, transient=True, refresh_per_second=4, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total or None)
