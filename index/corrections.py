"""The user's corrections of one photo. Each is one step that can be undone, and outlasts indexing again."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from sqlalchemy import Connection, delete, insert, select

from index.editing import edit
from index.errors import BadInput, NotFound, one_of
from index.findings import COUNTED, Findings, Opening, Wall, owners, quads_of, with_aspects
from index.geometry import bounds, centres, corners, from_xywh, in_line, inscribe, iou, overlap, sizes
from index.merging import with_scale_of
from index.store.findings import labelled_walls, wall_from_json, wall_to_json
from index.store.tables import corrections, photos
from retrieval.arrays import Floats

if TYPE_CHECKING:
    from index.library import Library

LINES = ("column", "row")  # in the order of their axes
MOST_BOXES = 2000  # in one step


def _opening_to_json(opening: Opening) -> dict[str, Any]:
    found_at = None if opening.found_at is None else opening.found_at.tolist()
    kept = {name: getattr(opening, name) for name in ("state", "score", "aspect", "given", "corrected")}
    return kept | {"quad": opening.quad.tolist(), "found_at": found_at}


def _opening_from_json(stored: dict[str, Any], window_id: int) -> Opening:
    quads: dict[str, Any] = {name: stored[name] and np.array(stored[name]) for name in ("quad", "found_at")}
    return Opening(**stored | quads, id=window_id)


def _differences(before: list[Any], after: list[Any], to_json: Callable[[Any], dict[str, Any]]) -> list[list[Any]]:
    """The id and the earlier form of each item that changed. An item that is new had none."""
    old, new = ({item.id: to_json(item) for item in items} for items in (before, after))
    return [[item_id, old.get(item_id)] for item_id in old | new if old.get(item_id) != new.get(item_id)]


def _find(items: list[Any], item_id: Any, noun: str) -> Any:
    for item in items:
        if item.id == item_id and not isinstance(item_id, bool) and getattr(item, "state", None) != "deleted":
            return item
    raise NotFound(f"This photo has no {noun} {item_id!r}.")


def _moved(opening: Opening, quad: Floats) -> Opening:
    first = opening.quad if opening.found_at is None else opening.found_at
    return replace(
        opening,
        quad=quad,
        state="hidden" if opening.state == "hidden" else "window",
        corrected=True,
        found_at=first,
        aspect=None,
        description=None,
    )


def _swapped(findings: Findings, changed: list[Opening]) -> Findings:
    """The findings with these openings in place of their earlier selves, or added."""
    by_id = {opening.id: opening for opening in changed if opening.id}
    kept = [by_id.get(opening.id or 0, opening) for opening in findings.openings]
    return Findings(findings.walls, kept + [opening for opening in changed if not opening.id])


class Corrections:
    """Boxes are x, y, width, height: in the façade's own pixels if a `facade_id` is given, else in the photo's."""

    def __init__(self, library: Library, photo_id: int) -> None:
        self._library, self._photo = library, library.photo(photo_id)
        self._size = self._photo.width, self._photo.height
        self._frame = Wall(np.eye(3), self._size, rectified=False)

    def _apply(self, change: Callable[[Findings], Findings]) -> Findings:
        def record(connection: Connection, before: Findings, after: Findings) -> None:
            earlier = {
                "windows": _differences(before.openings, after.openings, _opening_to_json),
                "facades": _differences(before.walls, after.walls, wall_to_json),
            }
            connection.execute(insert(corrections).values(photo_id=self._photo.id, before=earlier))

        return edit(self._library, self._photo.id, change, record)

    def _place(self, findings: Findings, box: Any, facade_id: int | None) -> tuple[Wall, Floats]:
        """The wall that a user's box lies on, or the photo's frame, and the box in that one's pixels."""
        if facade_id is not None:
            wall = _find(findings.walls, facade_id, "façade")
            return wall, from_xywh(box, wall.size)
        drawn = from_xywh(box, self._size)[None]
        wall = [*findings.walls, self._frame][owners(findings.walls, corners(drawn))[0]]
        return wall, inscribe(drawn, wall.homography)[0]

    def _on(self, findings: Findings, wall: Wall) -> tuple[list[Opening], Floats]:
        counted = [opening for opening in findings.openings if opening.state in COUNTED]
        walls = [*findings.walls, self._frame]
        own = [
            o
            for o, owner in zip(counted, owners(findings.walls, quads_of(counted)), strict=True)
            if walls[owner] is wall
        ]
        return own, wall.on_wall(quads_of(own))

    def _line(self, findings: Findings, opening: Opening, along: str | None) -> tuple[Wall, list[Opening]]:
        """The opening's wall, and the others in its row or column."""
        wall = [*findings.walls, self._frame][owners(findings.walls, opening.quad[None])[0]]
        if along is None:
            return wall, []
        own, boxes = self._on(findings, wall)
        lined_up = in_line(wall.on_wall(opening.quad[None]), boxes, LINES.index(one_of("line", along, LINES)))[0]
        return wall, [other for other, is_in in zip(own, lined_up, strict=True) if is_in and other is not opening]

    def _quad(self, wall: Wall, box: Floats) -> Floats:
        quad = wall.in_photo(box)[0].clip(0, self._size)
        if sizes(bounds(quad)).min() < 1:
            raise BadInput("That box lies outside the photo.")
        return quad

    def _spread(self, findings: Findings, wall: Wall, box: Floats, along: str) -> list[Floats]:
        """Copies of a box along its row or column, wherever other windows mark a place and none stands yet."""
        across = 1 - LINES.index(one_of("line", along, LINES))
        _, standing = self._on(findings, wall)
        copies = [box]
        for other in standing[np.argsort(-in_line(standing, standing, across).sum(1), kind="stable")]:
            copy = box.copy()
            copy[across::2] += centres(other)[across] - centres(box)[across]
            if not overlap(copy[None], np.vstack([standing, copies])).any():
                copies.append(copy)
        return copies

    def add(self, boxes: Iterable[Any], facade_id: int | None = None, along: str | None = None) -> list[int]:
        """Draw windows, and give their ids. With `along`, each also fills the gaps in its "row" or "column"."""
        boxes, drawn_at = list(boxes), list[int]()
        if not 0 < len(boxes) <= MOST_BOXES:
            raise BadInput(f"One step adds from 1 to {MOST_BOXES} boxes.")

        def change(findings: Findings) -> Findings:
            drawn_at.clear()
            for given in boxes:
                wall, box = self._place(findings, given, facade_id)
                for copy in self._spread(findings, wall, box, along) if along is not None else [box]:
                    quad = self._quad(wall, copy)
                    # A box drawn over a candidate, a hidden window or a deleted one brings that one back.
                    closeness = np.r_[iou(bounds(quad[None]), bounds(quads_of(findings.openings)))[0], 0.5]
                    place, openings = int(closeness.argmax()), list(findings.openings)
                    drawn = (
                        replace(_moved(openings[place], quad), state="window")
                        if place < len(openings)
                        else Opening(quad, corrected=True)
                    )
                    openings[place : place + 1] = with_aspects([drawn], findings.walls)
                    findings = Findings(findings.walls, openings)
                    drawn_at.append(place)
            return findings

        after = self._apply(change)
        return [after.openings[place].id or 0 for place in dict.fromkeys(drawn_at)]

    def move(self, window_id: int, box: Any, facade_id: int | None = None, along: str | None = None) -> None:
        """Move or resize a window. Its whole "row" or "column" lines up with it and takes the same change."""

        def change(findings: Findings) -> Findings:
            opening = _find(findings.openings, window_id, "window")
            target, new = self._place(findings, box, facade_id)
            moved = [_moved(opening, self._quad(target, new))]
            wall, others = self._line(findings, opening, along)
            old, new = wall.on_wall(quads_of([opening, *moved]))
            for other, place in zip(others, wall.on_wall(quads_of(others)), strict=True):
                place += new - old
                place[LINES.index(str(along)) :: 2] = new[LINES.index(str(along)) :: 2]
                place[2:] = np.maximum(place[2:], place[:2] + 2)
                moved.append(_moved(other, self._quad(wall, place)))
            return _swapped(findings, with_aspects(moved, findings.walls))

        self._apply(change)

    def delete(self, window_id: int, along: str | None = None) -> None:
        def change(findings: Findings) -> Findings:
            opening = _find(findings.openings, window_id, "window")
            doomed = [opening, *self._line(findings, opening, along)[1]]
            return _swapped(findings, [replace(other, state="deleted", corrected=True) for other in doomed])

        self._apply(change)

    def set_corners(self, points: Any, facade_id: int | None = None) -> int:
        """Give a façade its four corners in the photo, or without an id make a new one. Gives its id."""
        from index.rectify import plane_from_corners

        with self._library.store.reading() as connection:
            focal = connection.scalar(select(photos.c.focal).where(photos.c.id == self._photo.id))
        try:
            plane = plane_from_corners(np.array(points, float), self._size, focal)
        except (TypeError, ValueError, OverflowError) as error:
            raise BadInput(f"Those are not the four corners of a façade: {error}.") from None

        def change(findings: Findings) -> Findings:
            wall = Wall(plane.homography, plane.size, rectified=True, drawn=True)
            walls = [*findings.walls, wall]
            if facade_id is not None:
                old = _find(findings.walls, facade_id, "façade")
                wall = with_scale_of(replace(wall, id=old.id, fittings=old.fittings), old)
                walls = [wall if other is old else other for other in findings.walls]
            own, _ = self._on(Findings(walls, findings.openings), wall)
            # A found window is only known by its bounds, so it takes the slant of the new plane.
            found = [opening for opening in own if not (opening.corrected or opening.given)]
            quads = wall.in_photo(inscribe(bounds(quads_of(found)), wall.homography)).clip(0, self._size)
            squared = [
                replace(opening, quad=quad, description=None) for opening, quad in zip(found, quads, strict=True)
            ]
            return _swapped(Findings(walls, findings.openings), with_aspects(squared, walls))

        after = self._apply(change)
        return facade_id or after.walls[-1].id or 0

    def set_length(self, facade_id: int, start: Any, end: Any, metres: float) -> None:
        """Say how many metres lie between two points, given in the façade's own pixels."""
        try:
            scale = float(metres) / math.dist(*np.array([start, end], float).reshape(2, 2))
        except TypeError, ValueError, ZeroDivisionError, OverflowError:
            scale = math.nan
        if not 1e-6 < scale < 1e3:
            raise BadInput("A known length needs two different points, each as x and y, and metres above 0.")

        def change(findings: Findings) -> Findings:
            old = _find(findings.walls, facade_id, "façade")
            return replace(
                findings, walls=[replace(w, metres_per_pixel=scale) if w is old else w for w in findings.walls]
            )

        self._apply(change)

    def _last(self) -> Any:
        with self._library.store.reading() as connection:
            own = select(corrections).where(corrections.c.photo_id == self._photo.id)
            return connection.execute(own.order_by(corrections.c.id.desc()).limit(1)).first()

    @property
    def can_undo(self) -> bool:
        return self._last() is not None

    def undo(self) -> None:
        """Take back this photo's last correction."""
        steps = []

        def change(findings: Findings) -> Findings:
            if (step := self._last()) is None:
                raise BadInput("This photo has no correction to undo.")
            steps.append(step.id)
            openings, walls = {o.id: o for o in findings.openings}, {wall.id: wall for wall in findings.walls}
            with self._library.store.reading() as connection:
                labelled = labelled_walls(connection, self._photo.id)
            for window_id, earlier in step.before["windows"]:
                now = openings.pop(window_id, None)
                if now and earlier:
                    openings[window_id] = _opening_from_json(earlier, window_id)
                elif now and now.labelled:  # its labels still teach their sessions
                    openings[window_id] = replace(now, state="deleted")
            for facade_id, earlier in step.before["facades"]:
                if earlier:
                    walls[facade_id] = wall_from_json(earlier, facade_id)
                elif facade_id not in labelled:
                    walls.pop(facade_id, None)
            return Findings(list(walls.values()), list(openings.values()))

        edit(self._library, self._photo.id, change, lambda connection, *_: _forget(connection, steps[-1]))


def _forget(connection: Connection, step: int) -> None:
    connection.execute(delete(corrections).where(corrections.c.id == step))
