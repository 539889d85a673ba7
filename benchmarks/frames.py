"""Whether a façade that the frame cuts off is known to be cut, so that no part's ratio passes as the whole's."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.detection import look
from benchmarks.figure import Figure, at_least, at_most
from index.figures import with_figures
from index.findings import Wall, main_wall
from index.geometry import Boxes, centres
from retrieval.arrays import Picture
from training.sets import Labelled, read_set


def _main(picture: Picture) -> Wall | None:
    return main_wall(with_figures(look(np.ascontiguousarray(picture))).walls)


def _between(windows: Boxes, axis: int) -> int | None:
    """The line across this axis that touches no window and lies nearest to the middle of them."""
    lines = np.arange(windows[:, axis + 2].min(), windows[:, axis].max())
    clearance = np.maximum(windows[:, axis] - lines[:, None], lines[:, None] - windows[:, axis + 2]).min(1)
    free = lines[clearance > 0.7 * clearance.max(initial=0)]
    return int(free[np.abs(free - centres(windows)[:, axis].mean()).argmin()]) if len(free) else None


def cropped(photos: list[Labelled], axis: int) -> Iterator[tuple[Labelled, Wall]]:
    """Each single façade from a pier rightwards (axis 0), or from between two floors downwards (axis 1)."""
    for photo in photos:
        if len(photo.boxes("facade")) == 1 and (line := _between(photo.boxes(), axis)) is not None:
            part = _main(photo.picture()[line:] if axis else photo.picture()[:, line:])
            yield from [(photo, part)] if part else []


def _ratio(wall: Wall | None) -> float:
    return 100 * wall.figures.visible_window_to_wall if wall else np.inf


def measure(data: Path) -> list[Figure]:
    close = [wall for photo in read_set(data / "spb-dev") if (wall := _main(photo.picture()))]
    photos = read_set(data / "cmp-dev")
    lower = ["top" in part.cut for _, part in cropped(photos, 1)]
    beside = list(cropped(photos, 0))
    harmless = [bool(part.cut) or abs(_ratio(part) - _ratio(_main(photo.picture()))) <= 5 for photo, part in beside]
    return [
        at_most(f"of {len(close)} main façades of spb-dev, whole", sum(not wall.cut for wall in close), 0),
        at_least("and with floors 'at least'", sum(wall.figures.floors_at_least for wall in close), len(close) - 2),
        at_least(f"of {len(lower)} crops between floors, cut", sum(lower), round(0.8 * len(lower))),
        at_least(f"of {len(beside)} crops at a pier, cut", sum(bool(part.cut) for _, part in beside), len(beside) // 2),
        at_least("cut, or within 5 points of the whole façade's ratio", sum(harmless), round(0.9 * len(beside))),
    ]
