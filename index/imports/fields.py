"""Reads the user's own fields (address, year, architect) from a spreadsheet's CSV."""

import contextlib
import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from sqlalchemy import Connection, delete, select

from index.errors import BadInput, plain_text
from index.imports.names import match_names, parts_of
from index.imports.text import read_text
from index.store.database import Store, batches, upsert
from index.store.findings import touch
from index.store.paths import folded, from_key, stem_key
from index.store.tables import PREFIX, fields, files

PHOTO_COLUMNS = ("path", "filepath", "file", "filename", "sourcefile", "photo", "image", "picture")
DOUBTFUL = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"  # a thousand and more, or three decimals
TITLE_ROWS = 50  # the header must be among this many first rows


@dataclass
class FieldReport:
    photos: int = 0
    fields: list[str] = field(default_factory=list)
    problems: dict[int, str] = field(default_factory=dict)  # by line: why that row was left out
    doubts: list[str] = field(default_factory=list)  # for each field with a number that reads two ways


def field_name(text: str) -> str:
    return " ".join(folded(plain_text("name of a field", text, 200)).split())


def number_in(text: str) -> float | None:
    """As any locale's spreadsheet writes it. The comma of `1,234` could mean either, so that stays text."""
    text = unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-")
    if re.fullmatch(DOUBTFUL, text) and "," in text:
        return None
    if re.fullmatch(r"[-+]?\d{1,15}([.,]\d+)?([eE][-+]\d\d?)?", text):
        return float(text.replace(",", "."))
    grouped = re.fullmatch(r"([-+]?[1-9]\d{0,2}([ ,.'’])\d{3}(?:\2\d{3}){0,3})(?:(?!\2)[.,](\d+))?", text)
    return float(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}") if grouped else None


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=separator != "\t", strict=True
    )
    for row in reader:
        if any(cells := [cell.strip() for cell in row]):
            yield reader.line_num, cells


def _table(text: str, path: Path, column: str | None) -> tuple[list[str], int, Iterator[tuple[int, list[str]]]]:
    """The header, the photo's column and the rows below. The right separator is the one that shows a header."""
    wanted = [re.sub(r"[\W_]", "", folded(name)) for name in ([column] if column else PHOTO_COLUMNS)]
    options = []
    for separator in ",;\t|":
        rows = _rows(text, separator)
        with contextlib.suppress(csv.Error):
            for _, cells in islice(rows, TITLE_ROWS):
                bare = [re.sub(r"[\W_]", "", folded(cell)) for cell in cells]
                if sum(map(bool, cells)) > 1 and (name := next((name for name in wanted if name in bare), None)):
                    options.append((cells, bare.index(name), rows))
                    break
    if not options:
        hint = (
            f"a column called {column!r}"
            if column
            else "a column called photo, file or path (or name yours with --column)"
        )
        raise BadInput(f"{path} needs a header row with {hint} and at least one field.")
    return max(options, key=lambda option: len(option[0]))


def read_rows(path: Path, column: str | None, encoding: str | None) -> dict[int, tuple[str, dict[str, str]]]:
    """By line: the photo's name and its fields."""
    text = read_text(path, encoding)
    if "\0" in text:
        raise BadInput(f"{path} is not a text file. Save it from the spreadsheet as CSV.")
    header, key, rows = _table(text, path, column)
    names = [field_name(cell) for cell in header]
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise BadInput(f"{path} has two columns called {twice[0]!r}.")
    read = {}
    try:
        for line, cells in rows:
            if any(cells[len(names) :]):
                raise BadInput(
                    f"{path}, line {line}, has more cells than the header. Put quotes around a cell with a separator."
                )
            cells += [""] * (len(names) - len(cells))
            if cells[: len(header)] != header:
                values = {
                    name: plain_text(f"cell on line {line}", cell, 32_767)
                    for name, cell in zip(names, cells, strict=False)
                    if name
                }
                read[line] = values.pop(names[key]), values
    except csv.Error as error:
        raise BadInput(f"{path} is not valid CSV after line {max(read, default=1)}: {error}.") from None
    return read


def _photos_named(connection: Connection, names: set[str], library: Path) -> dict[str, set[int]]:
    owner = {}
    for batch in batches({stem_key(parts_of(name)[-1]) for name in names if parts_of(name)}):
        for key, photo_id in connection.execute(select(files.c.path, files.c.photo_id).where(files.c.stem.in_(batch))):
            owner[from_key(key, library)] = photo_id
    return {name: {owner[path] for path in paths} for name, paths in match_names(names, owner).items()}


def import_fields(store: Store, path: Path, column: str | None, encoding: str | None) -> FieldReport:
    """Set the fields that the file has, on the photos that it names. An empty cell clears its field."""
    rows, report = read_rows(path, column, encoding), FieldReport()
    with store.reading() as connection:
        named = _photos_named(connection, {name for name, _ in rows.values()}, store.folder)
    lines_of: dict[int, list[int]] = {}
    for line, (name, _) in rows.items():
        if len(named[name]) == 1:
            lines_of.setdefault(min(named[name]), []).append(line)
        else:
            report.problems[line] = f"{name!r} matches " + (f"{len(named[name])} photos" if named[name] else "no photo")
    agreed = {}
    for photo_id, lines in lines_of.items():
        if all(rows[line][1] == rows[lines[0]][1] for line in lines):
            agreed[photo_id] = rows[lines[0]][1]
        else:
            report.problems |= {
                line: f"{rows[line][0]!r} is a photo that another row describes differently" for line in lines
            }
    with store.writing() as connection:
        for batch in batches(agreed):
            cells = [
                {"photo_id": i, "name": name, "text": text, "number": number_in(text), "prefix": text[:PREFIX]}
                for i in batch
                for name, text in agreed[i].items()
            ]
            upsert(connection, fields, cells)
            connection.execute(delete(fields).where(fields.c.photo_id.in_(batch), fields.c.text == ""))
        touch(connection, list(agreed))
    report.photos, report.fields = len(agreed), list(next(iter(agreed.values()), {}))
    doubtful = {
        name: text for values in agreed.values() for name, text in values.items() if re.fullmatch(DOUBTFUL, text)
    }
    report.doubts = [
        f"{text} in {name} was taken as {'text' if ',' in text else 'a decimal'}. Save it without a thousands mark."
        for name, text in doubtful.items()
    ]
    report.problems = dict(sorted(report.problems.items()))
    return report
