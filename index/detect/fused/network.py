"""One pass of the detector network over a picture."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from index.detect.fused.layout import KINDS, MAPS, PADDING, SIDE_UNIT, STRIDE
from index.geometry import Boxes, areas, iou, overlap, sizes
from retrieval.arrays import Floats, Picture
from retrieval.network import run_network

WEIGHTS = Path(__file__).parents[1] / "weights" / "detector.onnx"
FAINTEST = 0.08  # weaker centres are never promoted
SMALLEST = 6  # pixels of the photo, across; enlarged, a smaller speck of anything can look like a window
TILE, SEAM = 1280, 128  # larger pictures go through in overlapping tiles, which bounds the memory
# Tuned on the dev sets.
SHOP_SHARE = 0.8  # of a weaker shop front's score, which goes to the window in its place
GLAZING_SAY = 2.0  # logits gained by the likelihood map's mean over a box
USUAL_GLAZING = 0.5  # the mean that gains nothing
FITTINGS = {"door": 0.45, "balcony": 0.25, "shop": 0.3}  # the score that each needs
BORDER = 16  # the network takes sides that are multiples of this


@dataclass(frozen=True)
class Scored:
    boxes: Boxes
    scores: Floats

    def __getitem__(self, chosen: np.ndarray) -> Scored:
        return Scored(self.boxes[chosen], self.scores[chosen])


@dataclass(frozen=True)
class Scene:
    """What the network sees, in the photo's pixels."""

    found: dict[str, Scored]  # for each of KINDS
    maps: dict[str, Floats]  # for each of MAPS, stretched over the whole photo
    scale: float  # the network's pixels to one of the photo's


def sigmoid(logits: Floats) -> Floats:
    return 1 / (1 + np.exp(-logits.clip(-30, 30)))


def logit(chances: Floats) -> Floats:
    return np.log(chances / (1 - chances))


def box_means(layer: Floats) -> Callable[[Boxes], Floats]:
    """Gives a map's mean over boxes, which are in its cells. Beyond the map it counts as 0."""
    table = cv2.integral(layer, sdepth=cv2.CV_64F)

    def means(boxes: Boxes) -> Floats:
        starts = np.floor(boxes[:, :2] + 0.5)
        whole = np.c_[starts, np.maximum(np.floor(boxes[:, 2:] + 0.5), starts + 1)]
        x0, y0, x1, y1 = whole.clip(0, layer.shape[::-1] * 2).astype(int).T
        return (table[y1, x1] - table[y0, x1] - table[y1, x0] + table[y0, x0]) / areas(whole)

    return means


def _spans(length: int) -> list[tuple[int, int, int, int]]:
    """Tiles along one side: where each starts and ends, and the part of it that is kept."""
    cuts = [*range(0, max(length - 2 * SEAM, 1), TILE - 2 * SEAM), length]
    return [(max(a - SEAM, 0), min(b + SEAM, length), a, b) for a, b in pairwise(cuts)]


def _outputs(picture: Picture) -> Floats:
    """Every channel of the network, cell for cell over the picture."""
    height, width = picture.shape[:2]
    below, beside = BORDER + -height % BORDER, BORDER + -width % BORDER
    padded = np.pad(picture, ((BORDER, below), (BORDER, beside), (0, 0)), constant_values=PADDING)
    rows = []
    for top, bottom, y0, y1 in _spans(padded.shape[0]):
        row = []
        for left, right, x0, x1 in _spans(padded.shape[1]):
            tile = padded[None, top:bottom, left:right].transpose(0, 3, 1, 2).astype(np.float32, order="C")
            cells = np.concatenate(run_network(WEIGHTS, tile), 1)[0]
            row.append(
                cells[:, (y0 - top) // STRIDE : (y1 - top) // STRIDE, (x0 - left) // STRIDE : (x1 - left) // STRIDE]
            )
        rows.append(row)
    return np.block(rows)[:, BORDER // STRIDE :, BORDER // STRIDE :][:, : -(-height // STRIDE), : -(-width // STRIDE)]


def suppress(found: Scored, most_overlap: float) -> Scored:
    """The best boxes first, without those that overlap a better one."""
    found = found[np.argsort(-found.scores, kind="stable")]
    kept = cv2.dnn.NMSBoxes(
        np.c_[found.boxes[:, :2], sizes(found.boxes)].tolist(), found.scores.tolist(), 0, most_overlap
    )
    return found[np.array(kept, int).ravel()]


def unnested(found: Scored) -> Scored:
    """Of a box and one inside it, the weaker loses half its score, or a pane and its window would both count."""
    sure = found[found.scores > 0.4]
    nested = overlap(found.boxes, sure.boxes) > 0.7 * np.minimum(areas(found.boxes)[:, None], areas(sure.boxes))
    beaten = (nested & (sure.scores > found.scores[:, None])).any(1)
    return Scored(found.boxes, np.where(beaten, found.scores / 2, found.scores))


def windows_of(scene: Scene) -> Scored:
    """The windows, weighed by the likelihood map, and against the other kinds that share a doubtful box's score."""
    windows = scene.found["window"]
    door, shop = (
        ((iou(windows.boxes, scene.found[kind].boxes) > least) * scene.found[kind].scores).max(1, initial=0)
        for kind, least in (("door", 0.5), ("shop", 0.6))
    )
    scores = np.minimum(windows.scores + SHOP_SHARE * shop * (windows.scores > shop), 0.99)
    scores = np.where(door > np.minimum(scores, FITTINGS["door"]), scores / 2, scores).clip(1e-6)
    glazing = box_means(scene.maps["glazing"])(windows.boxes * scene.scale / STRIDE)
    return unnested(Scored(windows.boxes, sigmoid(logit(scores) + GLAZING_SAY * (glazing - USUAL_GLAZING))))


def peaks(logits: Floats, sides: Floats) -> Scored:
    """A box at each peak, as the mean of what the cells around the peak say."""
    heat = sigmoid(logits)
    row, column = np.nonzero((heat >= FAINTEST) & (heat == cv2.dilate(heat, np.ones((3, 3), np.uint8))))
    down, across = np.mgrid[-1:2, -1:2].reshape(2, 9)
    rows, columns = (
        (row[:, None] + down).clip(0, heat.shape[0] - 1),
        (column[:, None] + across).clip(0, heat.shape[1] - 1),
    )
    reach = np.moveaxis(np.exp(sides[:, rows, columns].clip(max=4)) * SIDE_UNIT, 0, -1)
    votes = (np.stack([columns, rows, columns, rows], -1) + 0.5) * STRIDE + reach * [-1, -1, 1, 1]
    weights = heat[rows, columns, None] ** 2
    return Scored((votes * weights).sum(1) / weights.sum(1), heat[row, column].astype(float))


def look(picture: Picture, size: tuple[int, int], mirrored: bool = False) -> Scene:
    """`picture` shows a photo of `size`, at the scale to look at. A mirrored look makes other mistakes."""
    outputs = _outputs(picture[:, ::-1] if mirrored else picture)
    centres, sides, maps = np.split(outputs, [len(KINDS), 5 * len(KINDS)])
    to_photo, found = np.tile(np.divide(size, picture.shape[1::-1]), 2), {}
    for number, kind in enumerate(KINDS):
        seen = peaks(centres[number], sides[4 * number : 4 * number + 4])
        boxes = (seen.boxes * to_photo).clip(0, np.tile(size, 2))
        if mirrored:
            boxes[:, [0, 2]] = size[0] - boxes[:, [2, 0]]
        is_legible = (sizes(boxes).min(1) >= 2) & (areas(boxes) >= SMALLEST**2)
        found[kind] = suppress(Scored(boxes, seen.scores)[is_legible], 0.3)
    maps = sigmoid(maps[..., ::-1] if mirrored else maps)
    return Scene(found, dict(zip(MAPS, maps, strict=True)), 1 / to_photo[0])
