"""Matches the names that users write for photos with the photos' paths."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from index.store.paths import folded, printable


def parts_of(name: str) -> tuple[str, ...]:
    """With either kind of slash."""
    return tuple(part for part in re.split(r"[/\\]", name.strip()) if part not in ("", ".", ".."))


def match_names(names: Iterable[str], paths: Iterable[Path]) -> dict[str, list[Path]]:
    """For each name, the paths that end with it.

    A name may lack its extension, and differ in letter case where that leaves no doubt. A full path from
    another machine needs only its last folder and file name to agree. A path goes to the name that says
    most of it, so `a.jpg` and `old/a.jpg` can stand in one file.
    """
    endings: dict[tuple[str, ...], list[Path]] = defaultdict(list)
    for path in paths:
        *folders, file = parts_of(folded(printable(path)))
        for start in range(len(folders) + 1):
            for last in {file, file.rpartition(".")[0]}:
                endings[(*folders[start:], last)].append(path)
    claims: dict[str, list[tuple[tuple[int, bool, bool], Path]]] = {}
    best: dict[Path, tuple[int, bool, bool]] = {}
    for name in names:
        parts = parts_of(folded(name))
        starts = range(max(len(parts) - 1, 1) if re.match(r"\s*([a-zA-Z]:)?[/\\]", name) else 1)
        ending = next((parts[start:] for start in starts if parts[start:] in endings), ())
        spelt = parts_of(name)[-len(ending) :]
        claims[name] = [
            ((len(ending), folded(printable(path.name)) == ending[-1], path.parts[-len(ending) :] == spelt), path)
            for path in endings.get(ending, [])
        ]
        for strength, path in claims[name]:
            best[path] = max(best.get(path, strength), strength)
    matched = {}
    for name, found in claims.items():
        # Where a name fits one path only, no other name can take it away.
        found = [(strength, path) for strength, path in found if strength == best[path]] or found
        strongest = max((strength for strength, _ in found), default=None)
        matched[name] = [path for strength, path in found if strength == strongest]
    return matched
