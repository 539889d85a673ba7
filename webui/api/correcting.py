"""Corrections. Each answers with the photo as it now is, so that a page follows at once."""

from flask import Blueprint, request

from index.corrections import Corrections
from webui.payloads import Json, whole_photo
from webui.reading import body, number, numbers, of_kind, optional_id
from webui.site import library

api = Blueprint("correcting", __name__)


def _corrections(photo_id: int) -> Corrections:
    return library().correct(photo_id)


def _corners() -> list[list[float]]:
    return [numbers("corner", point, 2) for point in of_kind("corners", body("corners")["corners"], list)]


@api.post("/photos/<id:photo_id>/windows")
def add_windows(photo_id: int) -> tuple[Json, int]:
    given = body("boxes", optional=("facade_id", "along"))
    boxes = [numbers("box", box, 4) for box in of_kind("boxes", given["boxes"], list)]
    ids = _corrections(photo_id).add(boxes, optional_id("façade's id", given.get("facade_id")), given.get("along"))
    return {"ids": ids, "photo": whole_photo(photo_id)}, 201


@api.patch("/windows/<id:window_id>")
def move_window(window_id: int) -> Json:
    given, photo_id = body("box", optional=("facade_id", "along")), library().window(window_id).photo_id
    facade_id = optional_id("façade's id", given.get("facade_id"))
    _corrections(photo_id).move(window_id, numbers("box", given["box"], 4), facade_id, given.get("along"))
    return {"photo": whole_photo(photo_id)}


@api.delete("/windows/<id:window_id>")
def delete_window(window_id: int) -> Json:
    photo_id = library().window(window_id).photo_id
    _corrections(photo_id).delete(window_id, request.args.get("along"))
    return {"photo": whole_photo(photo_id)}


@api.post("/photos/<id:photo_id>/facades")
def add_facade(photo_id: int) -> tuple[Json, int]:
    return {"id": _corrections(photo_id).set_corners(_corners()), "photo": whole_photo(photo_id)}, 201


@api.put("/facades/<id:facade_id>/corners")
def set_corners(facade_id: int) -> Json:
    photo_id = library().facade(facade_id).photo_id
    return {"id": _corrections(photo_id).set_corners(_corners(), facade_id), "photo": whole_photo(photo_id)}


@api.put("/facades/<id:facade_id>/length")
def set_length(facade_id: int) -> Json:
    given, photo_id = body("start", "end", "metres"), library().facade(facade_id).photo_id
    start, end = (numbers(name, given[name], 2) for name in ("start", "end"))
    _corrections(photo_id).set_length(facade_id, start, end, number("metres", given["metres"]))
    return {"photo": whole_photo(photo_id)}


@api.post("/photos/<id:photo_id>/undo")
def undo(photo_id: int) -> Json:
    _corrections(photo_id).undo()
    return {"photo": whole_photo(photo_id)}
