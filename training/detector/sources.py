"""A training photo with its labels, completed by the teacher and made ready for warping."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from index.detect.fused.layout import KINDS
from index.geometry import Boxes, areas, bounds, corners, overlap, sizes
from retrieval.arrays import Bools, Floats, Picture
from training.detector.teacher import Lesson
from training.sets import Labelled

# The sets often leave out dormers, cellar windows and the neighbours. Learned as wall, they would always be missed.
SURE, DOUBTFUL = 0.42, 0.17  # the teacher's score that makes an unlabelled place a window, and that makes it unknown


@dataclass(frozen=True)
class Source:
    name: str
    levels: list[Picture]  # each half the size of the last
    outlines: dict[str, Floats]  # (n, 8, 2)
    maps: list[Picture]  # at half size: wall, seam, cover, eaves, and where the wall is known
    window_size: float
    doubtful: Boxes  # perhaps windows, without a label
    features: Floats  # the teacher's, stretched over the whole photo
    facade: Floats | None  # where that is a rectangle, it can be cut out


def extremes(outlines: Iterable[Floats]) -> Floats:
    """Eight outermost points of each, which keep its bounds under a moderate warp."""
    angles = (np.arange(8) + 0.01) * np.pi / 4
    directions = np.array([np.cos(angles), np.sin(angles)])
    return np.array([outline[(outline @ directions).argmax(0)] for outline in outlines]).reshape(-1, 8, 2)


def rarity(windows: Boxes) -> Floats:
    """Chances that favour the windows with few of their size, as in cellars, roofs and ground floors."""
    shape = np.log(sizes(windows) + 1)
    chances = 1 / (np.abs(shape[:, None] - shape).max(2) < 0.25).sum(1)
    return chances / chances.sum()


def _sky(picture: Picture, windows: Boxes) -> Bools:
    """Perhaps sky: what is smooth, bright, not warm in colour, and reaches the top of the photo."""
    smooth = cv2.GaussianBlur(picture, (0, 0), 1).astype(np.int16)
    rough = cv2.morphologyEx(smooth, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).max(2)
    clear = (rough < 7) & (smooth[..., 2] > 165) & (smooth[..., 2] > smooth[..., 0] - 4)
    clear[int(min(windows[:, 1].min(initial=np.inf), len(clear) / 2)) :] = False
    count, parts = cv2.connectedComponents(clear.astype(np.uint8))
    is_sky = (np.bincount(parts.ravel()) > 0.004 * clear.size) & np.isin(np.arange(count), parts[: len(parts) // 8])
    return is_sky[parts] & clear


def prepare(name: str, photo: Labelled, picture: Picture, lesson: Lesson) -> Source:
    levels = [picture]
    for _ in range(2):
        levels.append(cv2.resize(levels[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    wall, seam, cover, known = np.zeros((4, *levels[1].shape[:2]), np.uint8)
    windows = photo.boxes()
    window_size = float(np.median(np.sqrt(areas(windows)))) if len(windows) else 80.0
    for canvas, category in ((wall, "facade"), (cover, "vegetation")):
        for outline in photo.outlines.get(category, []):
            cv2.fillPoly(canvas, [(outline / 2).round().astype(np.int32)], 255)
    if name == "cmp-train":  # beside its façades stand neighbours without labels
        for x0, y0, x1, y1 in (photo.boxes("facade") / 2).round().astype(int).tolist():
            known[:, max(x0, 0) : x1] = 255
            for x in (x0, x1):
                cv2.line(seam, (x, y0), (x, y1), 255, max(int(window_size / 5), 3))
        known[_sky(levels[1], windows / 2) & (wall > 0)] = 0  # its rectangles take in the sky beside a gable
    elif name == "street-train":
        known[:] = 255
    else:  # all that is certain in this set is the wall around a window
        for x0, y0, x1, y1 in ((windows + np.tile(sizes(windows), 2) * [-0.4, -0.1, 0.4, 0]) / 2).clip(0).astype(int):
            wall[y0:y1, x0:x1] = known[y0:y1, x0:x1] = 255
    band = max(int(window_size / 4), 4)
    above = np.vstack([np.zeros_like(wall[:band]) if name == "cmp-train" else wall[:1].repeat(band, 0), wall[:-band]])
    eaves = wall & ~above if name != "spb-train" else 0 * wall
    labelled = np.vstack([photo.boxes(kind) for kind in ("window", "door", "shop")])
    unlabelled = lesson.windows[overlap(lesson.windows.boxes, labelled).sum(1) < 0.2 * areas(lesson.windows.boxes)]
    is_sure = unlabelled.scores >= SURE
    drawn = photo.outlines | {"window": [*photo.outlines["window"], *corners(unlabelled.boxes[is_sure])]}
    outlines = {kind: extremes(drawn[kind]) for kind in KINDS if kind in drawn}
    doubtful = unlabelled.boxes[~is_sure & (unlabelled.scores >= DOUBTFUL)]
    facade = bounds(photo.boxes("facade").reshape(-1, 2)) if name == "cmp-train" else None
    facade = None if facade is None else facade.clip(0, np.tile(photo.size, 2))
    return Source(
        name, levels, outlines, [wall, seam, cover, eaves, known], window_size, doubtful, lesson.features, facade
    )
