"""What an export covers."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from operator import eq
from pathlib import Path
from typing import TYPE_CHECKING, Any

from index.listing import Facades, Photos, Windows
from index.records import Photo, Window

if TYPE_CHECKING:
    from index.library import Library


@dataclass(frozen=True)
class Selection:
    library: Library
    filters: dict[str, Any]
    hidden: bool
    candidates: bool
    by: str  # what groups photos into buildings

    @property
    def photos(self) -> Photos:
        return self.library.photos(**self.filters)

    @property
    def facades(self) -> Facades:
        return self.library.facades(**self.filters)

    def windows(self, **more: Any) -> Windows:
        return self.library.windows(hidden=self.hidden, candidates=self.candidates, **self.filters | more)

    def by_photo(self) -> Iterator[tuple[Photo, list[Window]]]:
        for photo in self.photos:
            yield photo, list(self.windows(photo_id=photo.id))

    def shared_folder(self) -> tuple[str, ...]:
        """The parts of the deepest folder that holds every photo."""
        shared: tuple[str, ...] | None = None
        for photo in self.photos:
            parts = photo.path.parent.parts
            shared = (
                parts
                if shared is None
                else tuple(a for a, _ in takewhile(lambda pair: eq(*pair), zip(shared, parts, strict=False)))
            )
        return shared or ()


def name_below(path: Path, folder: tuple[str, ...]) -> str:
    return Path(*path.parts[len(folder) :]).as_posix()
