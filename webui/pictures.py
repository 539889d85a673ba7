"""The pictures of records: each has a version that follows its content, a URL that carries it, and its bytes."""

import base64
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from flask import Response, request

from index.errors import one_of
from index.pictures import to_jpeg, to_png
from index.records import Facade, Photo, Window
from retrieval.arrays import Floats
from webui.site import library, site

SIZES = {"small": 520, "medium": 1280, "large": 4096}  # the longer side, at most
FOR_GOOD = "private, max-age=31536000, immutable"


@dataclass(frozen=True)
class Served:
    path: str
    version: str
    make: Callable[[], bytes]
    kind: str = "image/jpeg"

    @property
    def url(self) -> str:
        return f"{self.path}?v={self.version}"

    def content(self) -> bytes:
        return site().cache.get((self.path, self.version), self.make)

    def response(self) -> Response:
        caching = FOR_GOOD if request.args.get("v") == self.version else "no-store"
        return Response(self.content(), mimetype=self.kind, headers={"Cache-Control": caching})


def data_url(content: bytes, kind: str = "image/jpeg") -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def of_window(window: Window) -> Served:
    version = site().version(window.corners, window.opening.aspect)
    return Served(f"/api/windows/{window.id}/picture.jpg", version, window.jpeg)


def of_photo(photo: Photo, size: str) -> Served:
    longest = SIZES[one_of("size", size, SIZES)]

    def make() -> bytes:
        if size == "medium":
            return photo.jpeg()
        return to_jpeg(library().pictures.pixels(photo.id, quick=size == "small").fitted(longest**2, longest))

    return Served(f"/api/photos/{photo.id}/{size}.jpg", site().version(), make)  # other pixels are another photo


def facade_version(facade: Facade) -> str:
    return site().version(facade.corners, facade.size)


def of_facade(facade: Facade, size: str) -> Served:
    longest = SIZES[one_of("size", size, SIZES)]

    def make() -> bytes:
        return facade.jpeg(longest if size != "large" else min(longest, max(SIZES["medium"] + 1, _side(facade))))

    return Served(f"/api/facades/{facade.id}/{size}.jpg", facade_version(facade), make)


def _side(facade: Facade) -> int:
    """Its longer extent in the photo. A larger picture would show nothing more."""
    return int(np.ptp(facade.corners, axis=0).max())


@lru_cache(2)
def _maps(facade_id: int, version: str) -> dict[str, Floats]:
    """They are made together and looked at one by one."""
    return library().facade(facade_id).maps()


def of_map(facade: Facade, name: str) -> Served:
    version = facade_version(facade)

    def make() -> bytes:
        maps = _maps(facade.id, version)
        levels = (maps[one_of("map", name, maps)].clip(0, 1) * 255).astype(np.uint8)
        return to_png(cv2.cvtColor(cv2.applyColorMap(levels, cv2.COLORMAP_INFERNO), cv2.COLOR_BGR2RGB))

    return Served(f"/api/facades/{facade.id}/maps/{name}.png", version, make, "image/png")


def model_svg(facade: Facade, marked: Window | None = None) -> str:
    key = "model", facade.id, facade.notation, facade.corners, facade.size, marked and marked.corners
    return site().cache.get(key, lambda: facade.svg(marked=marked).encode()).decode()
