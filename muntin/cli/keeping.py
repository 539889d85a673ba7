"""The commands that fill, serve, export and prune a library."""

import dataclasses
import json
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from muntin.cli.common import (
    candidates_option,
    counted,
    json_option,
    library_option,
    on_one_screen,
    open_library,
    overwrite_option,
    progress_bar,
    say,
)

if TYPE_CHECKING:
    from index.indexing import Report
    from index.library import Library

FORMATS = "coco, geojson or models; CSV of windows, facades or buildings; a folder of yolo, rectified, crops or svg"
host_option = click.option("--host", default="127.0.0.1", show_default=True, help="Any other address demands a token.")
port_option = click.option("--port", type=click.IntRange(0, 65535), default=8765, show_default=True)


def _index(library: Library, paths: Any, **options: Any) -> Report:
    named, told = 0, False

    def progress(report: Report) -> None:
        nonlocal named, told
        for path, cause in islice(report.failed.items(), named, None) if len(report.failed) > named else ():
            say(f"Skipped {path}: {cause}")
        if report.compiling and not told:
            say("Compiling the kernels for this computer. That happens once, and takes under a minute.")
        named, told = len(report.failed), report.compiling
        advance(report.done, report.total)

    with progress_bar("Indexing") as advance:
        report = library.index(paths, progress=progress, **options)
    click.echo(
        f"{counted(report.indexed, 'photo')} indexed, {report.unchanged:,} unchanged, {len(report.failed):,} skipped."
    )
    return report


def _serve(library: Library, host: str, port: int) -> None:
    from webui.serving import serve

    serve(library, host, port, lambda url: click.echo(f"Open {url} in a browser. Ctrl-C stops the server."))


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option("--method", metavar="fused|vracar|haugeard|lee", help="How to find windows.  [default: fused]")
@click.option(
    "--boxes",
    type=click.Path(exists=True, path_type=Path),
    help="Take the windows from a COCO file or a folder of YOLO labels.",
)
@click.option("--rectify/--no-rectify", default=True, help="Find each wall's plane, or take photos as head-on.")
@click.option("--threshold", type=float, help="Of vracar's likelihood map, from 0 to 1.  [default: automatic]")
@click.option("--jobs", type=click.IntRange(1, 1024), help="Photos at a time.  [default: one a core]")
@click.option("--cluster", metavar="ADDRESS", help="A Dask scheduler to spread the work over.")
@click.option("--database", metavar="URL", help="Keep a new library in PostgreSQL.")
@library_option
def index(paths: tuple[Path, ...], folder: Path | None, database: str | None, **options: Any) -> None:
    """Index photos and folders of photos. It skips what is done, and exits 1 if a photo could not be indexed."""
    report = _index(open_library(folder, True, database), paths, **options)
    if not report.total:
        say("There are no photos there.")
    raise SystemExit(int(bool(report.failed)))


@click.command()
@host_option
@port_option
@library_option
def serve(host: str, port: int, folder: Path | None) -> None:
    """Browse, correct and search in a browser."""
    _serve(open_library(folder, create=True), host, port)


@click.command()
@host_option
@port_option
@library_option
def demo(host: str, port: int, folder: Path | None) -> None:
    """Generate some façades, index them and serve them, in a library of their own."""
    from index.library import default_folder
    from index.store.paths import UPLOADS
    from muntin.demo import FIELDS_FILE, generate

    library = open_library(folder or default_folder("demo"), create=True)
    photos = library.folder / UPLOADS / "demo"
    if not (photos / FIELDS_FILE).exists():
        generate(photos)
    _index(library, photos)
    library.import_fields(photos / FIELDS_FILE)
    _serve(library, host, port)


@click.command()
@click.option("--format", "format", required=True, help=f"{FORMATS}.")
@click.option("--output", required=True, type=click.Path(path_type=Path))
@click.option("--hidden", is_flag=True, help="Include the windows expected behind trees and vans.")
@candidates_option
@click.option(
    "--by", default="folder", show_default=True, help="What groups photos into buildings: folder, or a field's name."
)
@overwrite_option
@library_option
def export(format: str, output: Path, folder: Path | None, **options: Any) -> None:
    """Write windows, façades or buildings in a standard format."""
    say(f"Wrote {open_library(folder).export(format.casefold(), output, **options)}")


@click.command()
@json_option
@library_option
def status(as_json: bool, folder: Path | None) -> None:
    """Count what the library holds."""
    counts = dataclasses.asdict(open_library(folder, create=True).status())
    lines = (f"{name.replace('_', ' '):16}{value}" for name, value in counts.items())
    click.echo(json.dumps(counts, default=str) if as_json else on_one_screen("\n".join(lines)))


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option("--yes", is_flag=True, help="Don't ask, even if labels or corrections go.")
@library_option
def remove(paths: tuple[Path, ...], yes: bool, folder: Path | None) -> None:
    """Forget photos, with their labels and corrections. Their files are not touched."""
    library = open_library(folder)
    loss = library.remove(paths, dry_run=True)
    click.echo(
        f"This forgets {counted(loss.photos, 'photo')} with {counted(loss.windows, 'window')}, "
        f"{counted(loss.labels, 'label')} and {counted(loss.corrections, 'correction')}."
    )
    if (loss.labels or loss.corrections) and not yes:
        click.confirm("They cannot be brought back. Go on? (--yes skips this question)", abort=True)
    library.remove(paths)


@click.command()
@click.argument("table", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--column", help="The column that names the photos.  [default: path, file, photo or the like]")
@click.option("--encoding", help="Such as cp1252, for a file that is not Unicode.")
@library_option
def fields(table: Path, column: str | None, encoding: str | None, folder: Path | None) -> None:
    """Add your own fields to photos from a CSV file. It exits 1 if a row was left out."""
    report = open_library(folder).import_fields(table, column, encoding)
    for line, problem in report.problems.items():
        say(f"Left out line {line}: {problem}")
    for doubt in report.doubts:
        say(doubt)
    click.echo(on_one_screen(f"Set {', '.join(report.fields) or 'nothing'} on {counted(report.photos, 'photo')}."))
    raise SystemExit(int(bool(report.problems)))


@click.command()
@library_option
def refresh(folder: Path | None) -> None:
    """After an upgrade, make again what the older release computed. `index` and `serve` do this too."""
    library = open_library(folder)
    with progress_bar("Refreshing") as advance:
        failed = library.refresh(advance)
    for cause in failed.values():
        say(cause)
    raise SystemExit(int(bool(failed)))


COMMANDS = [demo, index, serve, export, status, remove, fields, refresh]
