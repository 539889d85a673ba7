"""Chooses the scales to look at a photo, and joins what each look found."""

from collections.abc import Callable

import cv2
import numpy as np

from index.detect.fused.layout import KINDS
from index.detect.fused.network import Scene, Scored, look, suppress
from index.geometry import Boxes, areas, iou, pair_up
from retrieval.arrays import Floats, Picture

FIRST_PIXELS = 448**2
MOST_PIXELS = 12e6
BEST_SIDE = 54  # of a window, in the network's pixels: best F1 on the dev sets
SPREAD = 0.8  # how fast trust in a look falls with the log of a box's distance from that size
# A façade's edges are judged better from further off, where a drainpipe is not all that the network sees.
WALL_MAPS, WALL_SIDE, WALL_SPREAD = ("wall", "seam", "eaves"), 36, 0.5
SURE = 0.3  # boxes with a lower score say nothing of the scale


def _sides(boxes: Boxes) -> Floats:
    return np.sqrt(areas(boxes))


def _trust(scenes: list[Scene], sides: Floats, best: float, spread: float) -> Floats:
    """For each side in the photo's pixels, shares of 1 for the looks that show it nearest to the best size."""
    misfit = np.log(sides * np.array([[scene.scale] for scene in scenes]) / best)
    trust = np.exp(-0.5 * (misfit / spread) ** 2) + 1e-9
    return trust / trust.sum(0)


def _join(scenes: list[Scene], kind: str) -> Scored:
    """Each box's mean over the looks, each trusted by how well its scale suits that box."""
    found = [scene.found[kind] for scene in scenes]
    seeds = suppress(Scored(np.vstack([f.boxes for f in found]), np.concatenate([f.scores for f in found])), 0.5)
    trust = _trust(scenes, _sides(seeds.boxes), BEST_SIDE, SPREAD)
    scores, boxes = np.zeros_like(trust), np.zeros((*trust.shape, 4))
    for number, seen in enumerate(found):
        seed, own = np.array(list(pair_up(iou(seeds.boxes, seen.boxes), 0.5).items()), int).reshape(-1, 2).T
        scores[number, seed], boxes[number, seed] = seen.scores[own], seen.boxes[own]
    votes = (trust * scores)[..., None] + 1e-30
    return suppress(Scored((boxes * votes).sum(0) / votes.sum(0), (trust * scores).sum(0)), 0.3)


def _typical_side(scenes: list[Scene]) -> float | None:
    """Large windows weigh more, or a poster full of small squares would set the scale."""
    windows = _join(scenes, "window")
    weights = (windows.scores - SURE).clip(0) * _sides(windows.boxes)
    return float(np.exp(np.average(np.log(_sides(windows.boxes)), weights=weights))) if weights.any() else None


def _blend(scenes: list[Scene], side: float, cells: tuple[int, ...]) -> dict[str, Floats]:
    shares = _trust(scenes, np.array([side]), WALL_SIDE, WALL_SPREAD)[:, 0].astype(np.float32)
    return {name: np.tensordot(shares, [cv2.resize(s.maps[name], cells) for s in scenes], 1) for name in WALL_MAPS}


def survey(render: Callable[[float], Picture], size: tuple[int, int], known: Boxes | None = None) -> Scene:
    """`render(scale)` gives the photo at that scale. With `known` windows, one look at their scale is enough."""
    area = size[0] * size[1]
    largest = min((MOST_PIXELS / area) ** 0.5, 4, 30_000 / max(size))

    def at(scale: float, mirrored: bool = False) -> Scene:
        return look(render(min(scale, largest)), size, mirrored)

    first = max((FIRST_PIXELS / area) ** 0.5, 256 / min(size))  # a panorama is as tall as any photo
    if known is not None:
        return at(min(first, BEST_SIDE / float(np.median(_sides(known)))) if len(known) else first)
    scenes = [at(first, mirrored=True), at(first / 2)]
    if _typical_side(scenes) is None:  # one window may fill the frame, or hundreds may be too small to see
        scenes += [at(first / 5), at(first * 2.5)]
    closest = scenes[0]
    for attempt in range(3):
        if (side := _typical_side(scenes)) is None:
            break
        wanted = min(BEST_SIDE / side, largest)
        if attempt and abs(np.log(wanted / closest.scale)) < 0.4:
            break
        scenes.append(closest := at(wanted))
    maps = closest.maps | (_blend(scenes, side, closest.maps["wall"].shape[::-1]) if side else {})
    return Scene({kind: _join(scenes, kind) for kind in KINDS}, maps, closest.scale)
