"""What users get back: photos, façades, windows and hits.

Each is a dataclass, so that a list of them is a table, and shows itself as a picture in a notebook.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from index import grammar
from index.findings import Opening, Wall
from index.geometry import to_xywh
from index.pictures import from_encoded, to_jpeg, wall_view
from retrieval.arrays import Floats, Picture

if TYPE_CHECKING:
    from index.library import Library

Box = tuple[float, float, float, float]  # x, y, width, height
Corners = tuple[tuple[float, float], ...]  # clockwise from top left


class _Bound:
    """Holds its library outside its fields, which tables would copy."""

    _library: Library


@dataclass
class Photo(_Bound):
    id: int
    path: Path
    width: int
    height: int
    method: str
    file_date: str | None
    camera_latitude: float | None
    camera_longitude: float | None
    fields: dict[str, str]

    @property
    def windows(self) -> list[Window]:
        return list(self._library.windows(photo_id=self.id))

    @property
    def facades(self) -> list[Facade]:
        return list(self._library.facades(photo_id=self.id))

    def jpeg(self) -> bytes:
        """A preview of about a megapixel."""
        return self._library.pictures.preview(self.id)

    _repr_jpeg_ = jpeg


@dataclass
class Window(_Bound):
    id: int
    photo: Path
    photo_id: int
    facade_id: int | None
    box: Box  # in the upright photo's pixels, as are the corners
    corners: Corners
    state: str
    confidence: float
    corrected: bool

    @property
    def facade(self) -> Facade | None:
        return None if self.facade_id is None else self._library.facade(self.facade_id)

    @property
    def opening(self) -> Opening:
        return self._opening  # type: ignore[attr-defined]

    def jpeg(self) -> bytes:
        """The window seen head-on, with a margin of a quarter on each side."""
        return self._library.pictures.crop(self.photo_id, self.opening)

    _repr_jpeg_ = jpeg

    def picture(self) -> Picture:
        return from_encoded(self.jpeg())


@dataclass
class WindowWithVector(Window):
    vector: Floats | None  # None until an upgraded library has been refreshed


@dataclass
class Hit(Window):
    score: float  # above 0 is a yes
    folded: tuple[int, ...] = ()  # the near-identical windows of its façade that it stands for


@dataclass
class Facade(_Bound):
    id: int
    photo: Path
    photo_id: int
    main: bool
    corners: Corners
    size: tuple[float, float]  # in its own pixels, seen head-on
    rectified: bool
    cut: tuple[str, ...]
    window_count: int
    floors: int | None
    floors_at_least: bool
    bays: int | None
    symmetry: float | None
    window_to_wall: float | None
    visible_window_to_wall: float | None
    shop_to_wall: float | None
    width_metres: float | None
    height_metres: float | None
    file_date: str | None
    camera_latitude: float | None
    camera_longitude: float | None
    fields: dict[str, str]

    @property
    def wall(self) -> Wall:
        return self._wall  # type: ignore[attr-defined]

    @property
    def notation(self) -> str:
        return self._model  # type: ignore[attr-defined]

    @cached_property
    def model(self) -> grammar.Model:
        return grammar.parse(self.notation)

    @property
    def windows(self) -> list[Window]:
        """Those that its figures count, so hidden ones too."""
        return list(self._library.windows(facade_id=self.id, hidden=True))

    @property
    def fittings(self) -> dict[str, list[Box]]:
        """Its doors, balconies and shop fronts, in its own pixels."""
        return {kind: [to_xywh(box) for box in self.wall.on_wall(quads)] for kind, quads in self.wall.fittings.items()}

    def box_of(self, window: Window) -> Box:
        """The window in this façade's own pixels."""
        return to_xywh(self.wall.on_wall(window.opening.quad[None])[0])

    def svg(self, longest: float = 400, marked: Window | None = None) -> str:
        """The model, drawn in true proportions."""
        box = None if marked is None else self.wall.on_wall(marked.opening.quad[None])[0] / np.tile(self.size, 2)
        width, height = (round(side * longest / max(self.size), 1) for side in self.size)
        return self.model.svg(width, height, box)

    def picture(self, longest: int | None = None) -> Picture:
        """The façade seen head-on. Without a length, at the resolution of the photo's file."""
        outline = self.wall.outline
        native = np.linalg.norm(outline - np.roll(outline, 1, 0), axis=1).max()
        pixels = self._library.pictures.pixels(self.photo_id, quick=longest is not None and longest <= 1280)
        return wall_view(pixels, self.wall, longest or min(native, 2 * max(pixels.size)))

    def jpeg(self, longest: int | None = 640) -> bytes:
        return to_jpeg(self.picture(longest))

    def _repr_jpeg_(self) -> bytes:
        return self.jpeg()

    def maps(self) -> dict[str, Floats]:
        """Maps from 0 to 1 over the façade: Vračar's four heuristics, his likelihood map, and the network's."""
        from index.layers import layers

        return layers(self._library.pictures.pixels(self.photo_id, quick=True), self.wall)


@dataclass
class FacadeWithVector(Facade):
    vector: Floats | None


@dataclass
class FacadeHit(Facade):
    score: float
    folded: tuple[int, ...] = ()
