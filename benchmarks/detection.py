"""The default method: F1 with and without the grammar, windows recovered behind foliage, and terraces taken apart."""

from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from benchmarks.figure import Figure, at_least
from index.findings import Findings, quads_of
from index.geometry import Boxes, bounds, iou, pair_up, sizes
from index.methods import find_windows
from index.photos.pixels import Pixels, resized
from index.recipe import Recipe
from retrieval.arrays import Bools, Picture
from training.sets import Labelled, read_set

TERRACE_HEIGHT = 600
DRAWS = 3  # of foliage for each photo; single draws differ by several points


def look(picture: Picture, grammar: bool = True) -> Findings:
    return find_windows(Pixels(picture, picture.shape[1::-1]), Recipe(), grammar=grammar)


def detect(picture: Picture, states: tuple[str, ...] = ("window",), grammar: bool = True) -> Boxes:
    return bounds(quads_of([opening for opening in look(picture, grammar).openings if opening.state in states]))


def f1(pairs: Iterable[tuple[Boxes, Boxes]]) -> float:
    counts = np.sum([(len(pair_up(iou(truth, found), 0.5)), len(truth) + len(found)) for truth, found in pairs], 0)
    return 200 * counts[0] / counts[1]


def behind_foliage(photo: Labelled, rng: np.random.Generator) -> tuple[Picture, Bools]:
    """The photo with crowns of leaves over a fifth of its façade. Training draws its trees otherwise."""
    picture, facade = photo.picture().copy(), bounds(photo.boxes("facade").reshape(-1, 2)).clip(0).astype(int)
    mask, inside = np.zeros(picture.shape[:2], np.uint8), np.s_[facade[1] : facade[3], facade[0] : facade[2]]
    side = float(np.sqrt(sizes(facade).prod()))
    while mask[inside].mean() < 0.2:
        centre, radius = rng.uniform(facade[:2], facade[2:]), rng.uniform(0.1, 0.2) * side
        for _ in range(2500):
            place = centre + radius * np.sqrt(rng.random()) * np.cos(
                rng.uniform(0, 2 * np.pi) + np.array([0, np.pi / 2])
            )
            leaf = (np.array([62, 104, 44]) * rng.uniform(0.4, 1.5) + rng.normal(0, 7, 3)).tolist()
            for canvas, colour in ((picture, leaf), (mask, 1)):
                cv2.circle(canvas, place.astype(int).tolist(), max(int(side / 130), 2), colour, -1)
    return picture, mask > 0


def is_covered(boxes: Boxes, mask: Bools) -> Bools:
    return np.array([mask[y0 : y1 + 1, x0 : x1 + 1].mean() > 0.5 for x0, y0, x1, y1 in boxes.clip(0).astype(int)], bool)


def recovery(cases: Iterable[tuple[Boxes, Boxes, Bools]]) -> tuple[float, float]:
    """Recall of the windows that are over half covered, and precision of the boxes that are."""
    recalled, right = [], []
    for truth, found, mask in cases:
        pairs = pair_up(iou(truth, found), 0.5)
        recalled += [number in pairs for number in np.flatnonzero(is_covered(truth, mask))]
        right += [number in pairs.values() for number in np.flatnonzero(is_covered(found, mask))]
    return 100 * float(np.mean(recalled)), 100 * float(np.mean(right))


def terrace(photos: Iterable[Labelled]) -> tuple[Picture, Boxes]:
    """Façades cut out and set wall to wall, all of one height so that no eaves give them away, and their boxes."""
    houses = []
    for photo in photos:
        x0, y0, x1, y1 = photo.boxes("facade")[0].clip(0).astype(int)
        house = photo.picture()[y0:y1, x0:x1]
        houses.append(resized(house, (TERRACE_HEIGHT * house.shape[1] // len(house), TERRACE_HEIGHT)))
    sides = np.cumsum([0, *(house.shape[1] for house in houses)])
    return np.hstack(houses), np.array([(left, 0, right, TERRACE_HEIGHT) for left, right in pairwise(sides)], float)


def taken_apart(photos: list[Labelled]) -> float:
    """The share of houses, in terraces of three, that come out as a façade of their own."""
    single, met = [photo for photo in photos if len(photo.boxes("facade")) == 1], []
    for start in range(len(single) // 3):
        picture, houses = terrace(single[start :: len(single) // 3])
        found = bounds(np.reshape([wall.outline for wall in look(picture).walls], (-1, 4, 2)))
        met += list(iou(houses, found).max(1, initial=0) > 0.7)
    return 100 * float(np.mean(met))


def measure(data: Path) -> list[Figure]:
    figures = []
    for name in ("cmp-dev", "street-dev", "spb-dev"):
        photos = read_set(data / name)
        without, with_it = (f1((p.boxes(), detect(p.picture(), grammar=on)) for p in photos) for on in (False, True))
        figures.append(at_least(f"{name}: F1 with the grammar, against F1 without", with_it, round(without, 1)))
    rng = np.random.default_rng(0)
    covered = ((photo, *behind_foliage(photo, rng)) for photo in read_set(data / "cmp-dev") * DRAWS)
    recall, precision = recovery(
        (p.boxes(), detect(picture, ("window", "hidden")), mask) for p, picture, mask in covered
    )
    return [
        *figures,
        at_least("covered windows recovered, %", recall, 80),
        at_least("precision behind foliage, %", precision, 90),
        at_least("terraced houses taken apart, %", taken_apart(read_set(data / "cmp-dev")), 90),
    ]
