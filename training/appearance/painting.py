"""Paints windows whose glazing, top and surround are known, since no set labels those."""

from dataclasses import dataclass

import cv2
import numpy as np

from retrieval.arrays import Floats, Picture
from training.appearance.samples import glazing_traits

SIDE = 160  # of the canvas; the window fills its middle half, so a jittered crop still fits
START, END = SIDE // 4, 3 * SIDE // 4
SHIFT = 3  # OpenCV's bits of sub-pixel precision


@dataclass(frozen=True)
class Design:
    aspect: float
    columns: int
    rows: int
    top_light: str  # above a high transom: "none", "whole" or "divided"
    rise: float  # of the arch, as a share of the height
    pointed: bool
    wall: str  # "photo", "brick", "brick surround" or "stone"
    shutters: bool
    colours: Floats  # frame, wall, shutters
    bars: Floats  # widths of the frame, the mullion and the glazing bars, in pixels

    def traits(self) -> dict[str, float]:
        rows = self.rows + (self.top_light != "none")
        known = glazing_traits(self.columns, rows, self.top_light == "whole") | {"arched": float(self.rise > 0)}
        if self.wall != "photo":
            known |= {"brick": float("brick" in self.wall), "shutters": float(self.shutters)}
        return known


def draw_design(rng: np.random.Generator) -> Design:
    top_light = rng.choice(["none", "whole", "divided"], p=[0.55, 0.25, 0.2])
    frame = rng.uniform(170, 255) + rng.normal(0, 6, 3) if rng.random() < 0.55 else _colour(rng, 20, 140)
    wall = rng.choice(["photo", "brick", "brick surround", "stone"], p=[0.6, 0.15, 0.07, 0.18])
    return Design(
        aspect=float(np.exp(rng.normal(-0.45, 0.3))),
        columns=rng.choice([1, 2, 3, 4], p=[0.2, 0.45, 0.22, 0.13]),
        rows=rng.choice(
            [1, 2, 3, 4, 5], p=[0.3, 0.22, 0.23, 0.17, 0.08] if top_light == "none" else [0.7, 0.2, 0.1, 0, 0]
        ),
        top_light=top_light,
        rise=rng.choice([0, rng.uniform(0.08, 0.36)], p=[0.72, 0.28]),
        pointed=rng.random() < 0.15,
        wall=wall,
        shutters=wall != "photo" and rng.random() < 0.25,
        colours=np.array([frame, _colour(rng, 120, 230), rng.uniform(30, 190) + rng.normal(0, 25, 3)]),
        bars=np.array([rng.uniform(2, 7), rng.uniform(2, 7), rng.uniform(1, 3)]),
    )


def paint(design: Design, backdrop: Picture, reflection: Picture, rng: np.random.Generator) -> Picture:
    """The design, over the window in the middle of a real backdrop, with another picture faintly in its glass."""
    canvas = backdrop.copy() if design.wall == "photo" else _masonry(design, backdrop, rng)
    if design.rise and design.wall == "photo":  # the real window's corners would show beside the arch
        beside = np.median(canvas[START:END, START - 14 : START - 4].reshape(-1, 3), 0)
        canvas[START - 3 : START + round(design.rise * (END - START)), START - 2 : END + 2] = beside
    opening = _opening(design)
    if design.wall == "brick surround" or (design.rise and rng.random() < 0.6):
        band = np.zeros((SIDE, SIDE), np.uint8)
        cv2.polylines(band, [opening], True, 1, int(rng.integers(10, 26)), shift=SHIFT)
        trim = (
            _bricks(rng)
            if design.wall == "brick surround"
            else cv2.convertScaleAbs(canvas, None, rng.uniform(0.7, 1.3))
        )
        cv2.copyTo(trim, band, canvas)
    if design.shutters:
        for left in (START - 36, END + 2):
            canvas[START:END, left : left + 34] = design.colours[2].clip(0, 255)
            canvas[START + 4 : END - 4 : rng.integers(2, 5), left + 5 : left + 29] //= 2
    inside = np.zeros((SIDE, SIDE), np.uint8)
    cv2.fillPoly(inside, [opening], 1, shift=SHIFT)
    return cv2.copyTo(_glazing(design, opening, reflection, rng), inside, canvas)


def _colour(rng: np.random.Generator, darkest: float, lightest: float) -> Floats:
    """Mostly warm and dull, as paint and stone are."""
    return rng.uniform(darkest, lightest) * (1 + rng.normal(0.08, 0.12) * np.array([1, 0, -1]) + rng.normal(0, 0.04, 3))


def _opening(design: Design) -> np.ndarray:
    across = np.linspace(-1, 1, 17)
    drop = np.abs(across) ** 1.6 if design.pointed else across**2 if design.rise < 0.18 else 1 - np.sqrt(1 - across**2)
    outline = np.r_[np.c_[(across + 1) / 2, design.rise * drop], [[1, 1], [0, 1]]]
    return np.int32((START + outline * (END - START)) * 2**SHIFT)


def _courses(rng: np.random.Generator, colour: Floats, height: int, length: int, joint: Floats) -> Picture:
    rows, columns = np.arange(SIDE)[:, None], np.arange(SIDE)
    along = columns + rows // height % 2 * length // 2
    tones = rng.normal(1, rng.uniform(0.03, 0.16), (SIDE // height + 1, SIDE // length + 2, 1))
    wall = np.uint8((tones * colour).clip(0, 255))[rows // height, along // length]
    wall[(rows % height == 0) | (along % length == 0)] = joint.clip(0, 255)
    return wall


def _bricks(rng: np.random.Generator) -> Picture:
    colour = rng.uniform(90, 200) * np.array([1, green := rng.uniform(0.5, 0.85), green - rng.uniform(0.05, 0.2)])
    return _courses(rng, colour, rng.integers(3, 6), rng.integers(10, 20), np.full(3, rng.uniform(70, 190)))


def _masonry(design: Design, backdrop: Picture, rng: np.random.Generator) -> Picture:
    colour = design.colours[1]
    if design.wall == "brick":
        wall = _bricks(rng)
    else:
        wall = _courses(rng, colour, rng.integers(12, 60), rng.integers(40, 160), colour * rng.uniform(0.6, 1))
    wall[END : END + rng.integers(8), START - 6 : END + 6] = _colour(rng, 60, 200).clip(0, 255)
    return cv2.addWeighted(wall, 0.85, backdrop, 0.15, 0)


def _glazing(design: Design, opening: np.ndarray, reflection: Picture, rng: np.random.Generator) -> Picture:
    haze = cv2.resize(cv2.resize(reflection, rng.integers(3, 24, 2).tolist()), (SIDE, SIDE))
    glass = cv2.convertScaleAbs(haze, None, rng.uniform(0.1, 0.7), rng.choice([10, 30, 60, 110]))
    for left, right in ((START, START + rng.integers(8, 44)), (END - rng.integers(8, 44), END)):
        if rng.random() < 0.3:  # a curtain, whose folds must not be taken for bars
            folds = rng.uniform(20, 70) + rng.normal(0, 7, (right - left, 1))
            glass[:, left:right] = (glass[:, left:right] + folds).clip(0, 255)
    if rng.random() < 0.2:  # a blind
        glass[: START + rng.integers(10, 60)] |= np.uint8(64)
    frame, mullion, bar = design.bars
    span = END - START
    transom = START + (span * rng.uniform(0.22, 0.35) if design.top_light != "none" else 0)
    top = transom if design.top_light == "whole" else START
    strips = [(START, transom - mullion / 2, END, transom + mullion / 2)] if design.top_light != "none" else []
    for column in range(1, design.columns):
        x, half = START + span * column / design.columns, (mullion if 2 * column == design.columns else bar + 1) / 2
        strips.append((x - half, top, x + half, END))
    for row in range(1, design.rows):
        y, half = transom + (END - transom) * row / design.rows, (bar + (design.rows == 2)) / 2
        strips.append((START, y - half, END, y + half))
    colour = design.colours[0].tolist()
    for strip in np.int32(np.reshape(strips, (-1, 2, 2)) * 2**SHIFT - [[0], [2**SHIFT - 1]]):
        cv2.rectangle(glass, strip[0].tolist(), strip[1].tolist(), colour, -1, shift=SHIFT)
    cv2.polylines(glass, [opening], True, colour, round(2 * frame), cv2.LINE_AA, SHIFT)
    shadow = rng.uniform(0.4, 1)  # of the reveal
    for side in (np.s_[: START + rng.integers(10)], np.s_[:, : START + rng.integers(7)]):
        glass[side] = glass[side] * shadow
    return glass
