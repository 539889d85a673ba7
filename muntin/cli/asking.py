"""The commands that ask a library a question."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from muntin.cli.common import (
    box_text,
    candidates_option,
    json_option,
    library_option,
    limit_option,
    open_library,
    say,
    show,
)


def _hit_line(hit: dict[str, Any]) -> str:
    return f"{hit['score']:6.2f}  window {hit['id']:<7} {box_text(hit['box']):20} {hit['photo']}"


@click.command()
@click.argument("image", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--box", metavar="X,Y,W,H", help="The window, in the upright picture's pixels.")
@click.option("--mode", metavar="both|structure|appearance", default="both", show_default=True)
@candidates_option
@limit_option
@json_option
@library_option
def search(
    image: Path, box: str | None, mode: str, candidates: bool, limit: int, as_json: bool, folder: Path | None
) -> None:
    """Find windows like one in a picture. Without --box, the picture's own windows are listed to choose from."""
    from index.compiling import load_numba_without_blas
    from index.search.searches import NeedsBox

    library = open_library(folder)
    load_numba_without_blas()
    sides = None if box is None else box.replace(",", " ").split()
    try:
        hits = library.search_once(image, mode, box=sides, candidates=candidates, limit=limit)
    except NeedsBox as offer:
        say(f"{offer}\nSearching for the first.")
        hits = library.search_once(image, mode, box=offer.boxes[0], candidates=candidates, limit=limit)
    show([asdict(hit) for hit in hits], as_json, _hit_line)


@click.command()
@click.argument("facade_id", type=int)
@limit_option
@json_option
@library_option
def similar(facade_id: int, limit: int, as_json: bool, folder: Path | None) -> None:
    """List the façades whose models are most like this one's."""
    hits = open_library(folder).similar_facades(facade_id, limit)
    show(
        [asdict(hit) for hit in hits], as_json, lambda hit: f"{hit['score']:6.2f}  façade {hit['id']:<7} {hit['photo']}"
    )


@click.command()
@click.argument("facade_id", type=int)
@click.argument("window_id", type=int)
@json_option
@library_option
def find(facade_id: int, window_id: int, as_json: bool, folder: Path | None) -> None:
    """Find a window among a whole façade's contours."""
    places = open_library(folder).find_in(facade_id, window_id)
    show(
        [asdict(place) for place in places],
        as_json,
        lambda place: f"{place['score']:6.2f}  {box_text(place['box']):20} window {place['window_id'] or '(new)'}",
    )


@click.command()
@click.argument("window_id", type=int)
@click.argument("other_id", type=int)
@library_option
def explain(window_id: int, other_id: int, folder: Path | None) -> None:
    """Print an SVG drawing of why two windows are alike."""
    click.echo(open_library(folder).explain(window_id, other_id).svg())


@click.command()
@click.option("--count", type=click.IntRange(1), help="How many types.  [default: it grows with the library]")
@click.option("--field", help="Count each type against this field of yours.")
@json_option
@library_option
def types(count: int | None, field: str | None, as_json: bool, folder: Path | None) -> None:
    """Group the windows into types."""
    library = open_library(folder)
    table = library.type_counts(field, count) if field else []
    rows = [
        {
            "count": kind.count,
            "example": asdict(kind.example),
            "by_field": [{"value": row.value, "count": row.counts[number], "of": row.total} for row in table],
        }
        for number, kind in enumerate(library.types(count))
    ]

    def line(row: dict[str, Any]) -> str:
        example, parts = row["example"], (part for part in row["by_field"] if part["count"])
        below = "".join(
            f"\n{part['count']:12} of {part['of']} with {field} {part['value'] or 'unknown'}" for part in parts
        )
        return (
            f"{row['count']:7} like window {example['id']} at {box_text(example['box'])} in {example['photo']}{below}"
        )

    show(rows, as_json, line)


COMMANDS = [search, similar, find, explain, types]
