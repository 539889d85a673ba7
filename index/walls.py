"""Turns a photo's planes into façades, from where the network sees wall."""

from dataclasses import replace

import cv2
import numpy as np

from index.detect.fused.extents import extents
from index.detect.fused.network import FITTINGS, Scene
from index.findings import Wall, owners
from index.geometry import Boxes, Quads, bounds, centres, corners, inscribe, project, scaling, sizes, translation
from index.rectify import Plane
from retrieval.arrays import Bools, Floats
from retrieval.crops import warp


def in_plane(plane: Plane, boxes: Boxes) -> Bools:
    outline = plane.outline.astype(np.float32)
    return np.array([cv2.pointPolygonTest(outline, point, False) >= 0 for point in centres(boxes).tolist()], bool)


def squared(boxes: Boxes, planes: list[Plane]) -> Quads:
    """Each box of the photo as the rectangle on its plane that it bounds. Off every plane it stays a box."""
    quads = corners(boxes)
    for plane in planes:
        if plane.rectified and (own := in_plane(plane, boxes)).any():
            with np.errstate(all="ignore"):
                fitted = project(np.linalg.inv(plane.homography), corners(inscribe(boxes[own], plane.homography)))
                fits = np.abs(bounds(fitted) - boxes[own]).max(1) < 0.05 * sizes(boxes[own]).max(1)
            quads[np.flatnonzero(own)[fits]] = fitted[fits]
    return quads


def head_on(scene: Scene, name: str, photo_size: tuple[int, int], homography: Floats, size: tuple[int, int]) -> Floats:
    """One of the network's maps under a homography from the photo's pixels."""
    layer = scene.maps[name]
    return warp(layer, homography @ scaling(*np.divide(photo_size, layer.shape[::-1])), size)


def _inside(planes: list[Plane], size: tuple[int, int], cells: tuple[int, int]) -> Floats:
    """A map of where a wall can be seen to end: on some plane, and two cells clear of the frame, where maps fade."""
    to_cells = scaling(*np.divide(cells, size))
    shown = np.any([replace(plane, homography=to_cells, size=cells).mask() for plane in planes], 0)
    return cv2.erode(shown.astype(np.uint8), np.ones((5, 5), np.uint8), borderValue=0).astype(np.float32)


def _walls_of(plane: Plane, scene: Scene, size: tuple[int, int], windows: Quads) -> list[Wall]:
    # Cells as fine as the network's, within reason.
    shrink = min(1, (np.clip(4 * scene.maps["wall"].size, 40_000, 400_000) / np.prod(plane.size)) ** 0.5)
    cells = max(round(plane.size[0] * shrink), 1), max(round(plane.size[1] * shrink), 1)
    to_view = np.divide(plane.size, cells)
    homography = scaling(*1 / to_view) @ plane.homography
    maps = {name: head_on(scene, name, size, homography, cells) for name in scene.maps}
    shown = replace(plane, homography=homography, size=cells).mask()
    boxes = Wall(homography, cells, plane.rectified).on_wall(windows).clip(0, np.tile(cells, 2))
    walls = []
    for extent in extents(maps, shown, boxes[sizes(boxes).min(1) > 0], plane.rectified):
        x0, y0, x1, y1 = (extent.box * np.tile(to_view, 2)).tolist()
        walls.append(
            Wall(translation(-x0, -y0) @ plane.homography, (x1 - x0, y1 - y0), plane.rectified, extent.cut, extent.fill)
        )
    return walls


def find_walls(planes: list[Plane], scene: Scene, size: tuple[int, int], windows: Quads) -> list[Wall]:
    """One for each run of wall that has windows."""
    scene = replace(scene, maps=scene.maps | {"inside": _inside(planes, size, scene.maps["wall"].shape[::-1])})
    walls = [
        wall for plane in planes for wall in _walls_of(plane, scene, size, windows[in_plane(plane, bounds(windows))])
    ]
    fittings = {
        kind: squared(scene.found[kind].boxes[scene.found[kind].scores >= least], planes)
        for kind, least in FITTINGS.items()
    }
    homes = {kind: owners(walls, quads) for kind, quads in fittings.items()}
    return [
        replace(wall, fittings={kind: quads[homes[kind] == number] for kind, quads in fittings.items()})
        for number, wall in enumerate(walls)
    ]
