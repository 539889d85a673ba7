"""Generated façades with several types of window, to try muntin on and to test it with."""

import csv
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from index.geometry import Quads, corners, project, translation
from retrieval.arrays import Floats, Picture
from retrieval.crops import warp

FIELDS_FILE = "fields.csv"
FINE = 2  # drawn this much larger, then shrunk, for smooth edges
BAY, FLOOR = 240, 300
WALLS = [
    (222, 204, 168),
    (203, 160, 132),
    (186, 194, 178),
    (226, 216, 200),
    (206, 178, 120),
    (176, 184, 196),
    (214, 180, 170),
]
BRICKS = [(158, 84, 62), (176, 116, 82), (128, 78, 66)]
SHUTTERS = [(62, 96, 76), (72, 92, 122), (112, 74, 52)]


@dataclass(frozen=True)
class Style:
    name: str
    year: int  # about when it was in fashion
    size: tuple[int, int]
    mullions: tuple[float, ...]
    transoms: tuple[float, ...]
    arched: bool = False
    shutters: bool = False
    pediment: bool = False


STYLES = (
    Style("six panes", 1820, (100, 170), (1 / 2,), (1 / 3, 2 / 3)),
    Style("arched", 1865, (100, 190), (1 / 2,), (0.28,), arched=True),
    Style("cross", 1890, (104, 168), (1 / 2,), (0.3,), pediment=True),
    Style("shuttered", 1850, (88, 160), (1 / 2,), (), shutters=True),
    Style("small panes", 1780, (108, 176), (1 / 3, 2 / 3), (1 / 4, 1 / 2, 3 / 4)),
    Style("wide", 1935, (168, 124), (1 / 3, 2 / 3), ()),
)


@dataclass(frozen=True)
class Drawn:
    picture: Picture
    quads: Quads
    styles: list[Style]  # of each window
    floors: int


def _fill(
    canvas: Floats, box: tuple[float, ...], colour: Floats | tuple[float, ...] | None = None, shade: float = 1
) -> None:
    x0, y0, x1, y1 = (max(round(value), 0) for value in box)
    canvas[y0:y1, x0:x1] = (canvas[y0:y1, x0:x1] if colour is None else np.asarray(colour)) * shade


def _ledge(canvas: Floats, x0: float, y: float, x1: float, height: float, stone: Floats) -> None:
    _fill(canvas, (x0 + 3, y + height, x1 + 3, y + height + 7), shade=0.66)
    _fill(canvas, (x0, y, x1, y + height), stone)
    _fill(canvas, (x0, y + 0.65 * height, x1, y + height), shade=0.86)


def _opening(width: int, height: int, inset: int, arched: bool) -> np.ndarray:
    y, x = np.mgrid[:height, :width] + 0.5
    inside = (np.minimum(x, width - x) > inset) & (np.minimum(y, height - y) > inset)
    return (
        inside & ((y > width / 2) | (np.hypot(x - width / 2, y - width / 2) < width / 2 - inset)) if arched else inside
    )


def _window(
    canvas: Floats, x: int, y: int, style: Style, stone: Floats, paint: tuple[int, ...], rng: np.random.Generator
) -> None:
    width, height = style.size
    canvas[y - 12 : y + height + 12, x - 12 : x + width + 12][_opening(width + 24, height + 24, 0, style.arched)] = (
        stone
    )
    glass = (
        np.linspace(rng.uniform(50, 125), rng.uniform(22, 50), height)[:, None, None]
        * np.ones((1, width, 1))
        * (0.85, 1, 1.15)
    )
    glass *= 1 + 0.12 * cv2.resize(rng.normal(size=(4, 3)), (width, height), interpolation=cv2.INTER_CUBIC)[..., None]
    if rng.random() < 0.35:
        drawn = int(width * rng.uniform(0.15, 0.3))
        glass[:, :drawn] = glass[:, -drawn:] = (rng.uniform(120, 165) + 12 * np.sin(np.arange(drawn) / 1.3))[:, None]
    frame, bar = (236, 233, 226), 2 if len(style.transoms) > 1 else 4
    for share in style.mullions:
        _fill(glass, (share * width - bar, 0, share * width + bar, height), frame)
    for share in style.transoms:
        _fill(glass, (0, share * height - bar, width, share * height + bar), frame)
    glass[~_opening(width, height, 8, style.arched)] = frame
    hole = _opening(width, height, 0, style.arched)
    glass[~np.pad(hole, ((9, 0), (5, 0)))[:height, :width]] *= 0.55
    glass[~_opening(width, height, 2, style.arched)] *= 0.6
    canvas[y : y + height, x : x + width][hole] = glass[hole]
    _ledge(canvas, x - 18, y + height, x + width + 18, 12, stone)
    if style.pediment:
        cv2.fillPoly(
            canvas,
            [np.array([[x - 22, y - 28], [x + width // 2, y - 58], [x + width + 22, y - 28]])],
            (0.9 * stone).tolist(),
        )
        _ledge(canvas, x - 24, y - 30, x + width + 24, 10, stone)
    for left in (x - 52, x + width + 8) if style.shutters else ():
        _fill(canvas, (left, y, left + 44, y + height), paint)
        for top in range(y + 8, y + height - 8, 9):
            _fill(canvas, (left + 6, top, left + 38, top + 3), shade=0.62)


def _door(canvas: Floats, middle: int, ground: int, stone: Floats) -> None:
    width, height = 150, 262
    left, top = middle - width // 2, ground - height
    canvas[top - 16 : ground, left - 16 : left + width + 16][_opening(width + 32, height + 16, 0, True)] = 0.9 * stone
    leaves = (
        np.ones((height, width, 3), np.float32) * (96, 60, 38) * (1 + 0.06 * np.sin(np.arange(width) / 1.7))[:, None]
    )
    for x in (12, 85):
        for y0, y1 in ((90, 180), (194, 248)):
            _fill(leaves, (x, y0, x + 53, y1), shade=0.7)
            _fill(leaves, (x + 6, y0 + 6, x + 50, y1 - 3), shade=1.4)
    _fill(leaves, (0, 0, width, 76), shade=0.55)
    _fill(leaves, (73, 76, 77, height), shade=0.4)
    _fill(leaves, (80, 178, 92, 184), (200, 170, 90))
    hole = _opening(width, height, 0, True)
    canvas[top:ground, left : left + width][hole] = leaves[hole]
    _fill(canvas, (left - 24, ground - 4, left + width + 24, ground + 8), 0.75 * stone)


def _wall(width: int, height: int, rng: np.random.Generator) -> Floats:
    if rng.random() > 0.3:
        return np.ones((height, width, 3), np.float32) * np.array(WALLS[rng.integers(len(WALLS))], np.float32)
    y, x = np.ogrid[:height, :width]
    along = x + 14 * (y // 10 % 2)
    wall = (
        rng.normal(1, 0.07, (height // 10 + 1, width // 28 + 2, 1))[y // 10, along // 28]
        * BRICKS[rng.integers(len(BRICKS))]
    )
    wall[(y % 10 < 2) | (along % 28 < 2)] = (182, 168, 150)
    return wall.astype(np.float32)


def draw_facade(rng: np.random.Generator, style: Style, floors: int, bays: int, turn: float = 0) -> Drawn:
    """A house with a door in its ground floor. `turn`, from -1 to 1, moves the camera to one side."""
    left, top = 130, 210
    right, bottom = left + bays * BAY + 60, top + floors * FLOOR + 70
    width, height = right + left, bottom + 110
    canvas = np.linspace((128, 168, 214), (222, 228, 232), height, dtype=np.float32)[:, None].repeat(width, 1)
    _fill(canvas, (0, bottom, width, height), (142, 138, 132))
    _fill(canvas, (0, bottom + 50, width, height), (92, 92, 96))
    canvas[top:bottom, left:right] = _wall(right - left, bottom - top, rng)
    stone, paint = np.array((232, 225, 210)) * rng.uniform(0.9, 1), SHUTTERS[rng.integers(len(SHUTTERS))]
    cv2.fillPoly(
        canvas,
        [np.array([[left - 16, top], [left + 70, top - 90], [right - 70, top - 90], [right + 16, top]])],
        (104, 78, 72),
    )
    _ledge(canvas, left - 18, top - 6, right + 18, 28, stone)
    _ledge(canvas, left, bottom - FLOOR - 14, right, 14, stone)
    _fill(canvas, (left, bottom - 40, right, bottom), 0.66 * stone)
    boxes, styles, door = [], [], bays // 2 if bays % 2 else 0
    lowest = STYLES[rng.integers(len(STYLES))] if rng.random() < 0.4 else style
    for floor, bay in np.ndindex(floors, bays):
        own, middle = lowest if floor == floors - 1 else style, left + 30 + BAY * bay + BAY // 2
        if (floor, bay) == (floors - 1, door):
            _door(canvas, middle, bottom, stone)
            continue
        x, y = middle - own.size[0] // 2, top + FLOOR * floor + 275 - own.size[1]
        _window(canvas, x, y, own, stone, paint, rng)
        boxes.append((x, y, x + own.size[0], y + own.size[1]))
        styles.append(own)
    picture = cv2.resize(canvas, None, fx=1 / FINE, fy=1 / FINE, interpolation=cv2.INTER_AREA)
    size = picture.shape[1], picture.shape[0]
    for cells, strength in ((5, 0.035), (40, 0.012), (400, 0.018)):  # weathering and grain
        picture *= (
            1 + strength * cv2.resize(rng.normal(size=(cells, cells)), size, interpolation=cv2.INTER_CUBIC)[..., None]
        )
    camera = _camera(size, turn)
    return Drawn(
        warp(picture.clip(0, 255).astype(np.uint8), camera, size),
        project(camera, corners(np.array(boxes) / FINE)),
        styles,
        floors,
    )


def _camera(size: tuple[int, int], turn: float) -> Floats:
    angle, focal = 0.45 * turn, 1.1 * max(size)
    view = np.array([[np.cos(angle), 0, 0], [0, 1, 0], [np.sin(angle) / focal, 0, 1]])
    centring = translation(size[0] / 2, size[1] / 2)
    return centring @ view @ np.linalg.inv(centring)


def generate(folder: Path, count: int = 24, seed: int = 0) -> list[Path]:
    """Write the photos, and beside them a table of made-up fields."""
    rng, paths, rows = np.random.default_rng(seed), [], [("photo", "district", "year")]
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(count):
        style = STYLES[number % len(STYLES)]
        turn = rng.choice([-1, 1]) * rng.uniform(0.6, 1) if number % 5 == 3 else 0
        drawn = draw_facade(rng, style, int(rng.integers(3, 6)), int(rng.integers(3, 8)), turn)
        paths.append(folder / f"house-{number + 1:02}.jpg")
        Image.fromarray(drawn.picture).save(paths[-1], quality=92)
        year = style.year + 10 * int(rng.integers(-1, 2))
        rows.append(
            (paths[-1].name, "Old town" if year < 1850 else "Harbour" if year < 1900 else "Garden quarter", str(year))
        )
    with (folder / FIELDS_FILE).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return paths
