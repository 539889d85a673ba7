"""Runs benchmarks one after another, prints one table, and writes it to build/bench.json."""

import json
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, replace
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path

import click

from benchmarks import stand_in
from benchmarks.figure import Figure, show

SPEED = ("indexing", "scale", "city", "interruptions")
QUALITY = (
    "detection",
    "conditions",
    "frames",
    "rectification",
    "grammar",
    "vracar",
    "layouts",
    "figure7",
    "structure",
    "find_in",
    "feedback",
    "glazing",
    "window_types",
    "pages",
)
RESULTS = Path(__file__).parents[1] / "build" / "bench.json"


@click.command()
@click.argument("names", nargs=-1, type=click.Choice([*SPEED, *QUALITY]))
@click.option(
    "--data",
    type=click.Path(exists=True, path_type=Path),
    envvar="MUNTIN_DATA",
    help="The folder of labelled sets. Without it, speed is measured on generated houses.",
)
def main(names: tuple[str, ...], data: Path | None) -> None:
    """Run the named benchmarks, or those of speed and scale."""
    figures: list[Figure] = []
    RESULTS.parent.mkdir(exist_ok=True)
    note = "" if data else " (generated houses)"
    if not data and set(names) - set(SPEED):
        raise click.UsageError(f"Only {', '.join(SPEED)} run without --data.")
    data = data or stand_in.write(RESULTS.parent / "generated")
    for name in names or SPEED:
        click.echo(f"Measuring {name}", err=True)
        # Each in a fresh process, so that none inherits another's threads or memory.
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            measured = process.submit(import_module(f"benchmarks.{name}").measure, data.resolve()).result()
        figures += [replace(figure, name=figure.name + note) for figure in measured]
        RESULTS.write_text(json.dumps([asdict(figure) for figure in figures], indent=1), encoding="utf-8")
    show(figures)


if __name__ == "__main__":
    main()
