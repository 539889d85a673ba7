"""Pays at start-up, while the server answers already, what the user's first steps would otherwise wait for."""

import logging
import threading
from collections.abc import Callable
from functools import partial

import numpy as np
from flask import Flask

from index.errors import MuntinError
from index.library import Library
from retrieval.arrays import Picture
from retrieval.learner import Round

log = logging.getLogger(__name__)
MOST_GROUPED = 100_000  # windows; grouping walks them all, so a larger library waits until its types are asked for


def _drawn_window() -> Picture:
    picture = np.full((120, 90, 3), 220, np.uint8)
    picture[20:100, 15:75] = 50
    picture[20:100, 43:47] = picture[48:52, 15:75] = 220
    return picture


def _search(library: Library) -> None:
    """A round with a yes and a no, which leaves no session behind."""
    catalogue = library.searches.windows
    if len(ids := [window.id for window in library.windows()[:2]]) == 2:
        learned = Round(catalogue.index(library.revision), catalogue.vectors(ids), [True, False])
        learned.ranking(10)
        learned.suggestions(8, ids)


def _explanation(library: Library) -> None:
    for window in library.windows()[:1]:
        library.explain(window.id, window.id)


def _first_screen(app: Flask, token: str | None, path: str) -> None:
    """Asks as the page will, which leaves its pictures in the cache."""
    ask = partial(app.test_client().get, headers={"Authorization": f"Bearer {token}"})
    for item in ask(path).get_json().get("items", []):
        ask(item["pictures"]["small"])


def _types(app: Flask, library: Library, token: str | None) -> None:
    if not library.windows()[MOST_GROUPED : MOST_GROUPED + 1]:
        _first_screen(app, token, "/api/types?embed=true")


def warm(app: Flask, library: Library, token: str | None, stop: threading.Event) -> None:
    steps: list[Callable[[], object]] = [
        lambda: _first_screen(app, token, "/api/facades"),
        lambda: library.refresh(stop=stop),
        lambda: _search(library),
        lambda: library.searches.windows.outside_vectors([_drawn_window()]),  # as a correction describes a window
        lambda: _first_screen(app, token, "/api/photos"),
        lambda: _types(app, library, token),
        lambda: _explanation(library),
    ]
    for step in steps:
        if stop.is_set():
            return
        try:
            step()
        except MuntinError as error:  # a request that needs the same thing will tell the user too
            log.warning("%s", error)
        except Exception:
            log.exception("A step of the start-up failed")
