"""A crop with its labels, and what the network should give for it once trees and vans are pasted on."""

from dataclasses import dataclass

import cv2
import numpy as np

from index.detect.fused.layout import KINDS, MAPS, STRIDE
from index.geometry import Boxes, areas, bounds, sizes
from retrieval.arrays import Floats, Picture
from training.detector.targets import CELLS, TRUST, cells_of, mark

GLAZING, WALL, SEAM, COVER, EAVES = range(len(MAPS))
COVERED = KINDS.index("covered")
AT_CELLS = np.s_[STRIDE // 2 :: STRIDE, STRIDE // 2 :: STRIDE]


@dataclass(frozen=True)
class Shot:
    """Outlines and boxes are in the crop's pixels, and maps in its cells."""

    name: str  # of the set whose way of labelling holds
    crop: Picture
    frame: Floats
    inside: Picture  # 1 in each pixel that is no padding
    outlines: dict[str, Floats]
    unsure: Boxes  # perhaps windows, without a label
    maps: Floats
    known: Floats  # where the wall's label can be trusted
    features: Floats  # the teacher's, in coarse cells
    is_photo: Floats  # 0 where the crop is painted, which the teacher never saw


def _framed(whole: Boxes, frame: Boxes, pasted: Floats) -> tuple[Boxes, Floats]:
    """The boxes cut to the frame, and the share of each that is pasted over."""
    cut = np.clip(whole, np.tile(frame[:2], 2), np.tile(frame[2:], 2))
    shown = sizes(cut).min(1) >= 3
    return cut, np.array([pasted[cells_of(box)].mean() if seen else 0 for box, seen in zip(cut, shown, strict=True)])


def box_targets(shot: Shot, pasted: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """For each kind: its centres, the trust in their absence, its boxes, and the cells that learn them."""
    heat, trust, pull = np.zeros((3, len(KINDS), CELLS, CELLS), np.float32)
    boxes, known = np.zeros((len(KINDS), 4, CELLS, CELLS), np.float32), shot.known if shot.name == "cmp-train" else 1
    for kind, points in shot.outlines.items():
        k, whole = KINDS.index(kind), bounds(points)
        trust[k] = TRUST[shot.name] * (0.7 + 0.3 * known)
        cut, share = _framed(whole, shot.frame, pasted)
        doubtful = (areas(cut) < 0.3 * areas(whole)) | (share > 0.6)
        for box in cut[doubtful & (share <= 0.8) & (areas(cut) > 0)]:
            trust[k][cells_of(box)] = 0
        mark(cut[~doubtful], heat[k], boxes[k], pull[k])
        if kind == "window":
            for box in shot.unsure:
                trust[k][cells_of(box)] = 0
            trust[COVERED] = TRUST[shot.name] * (cv2.blur(pasted, (5, 5)) > 0.4) * known
            mark(cut[share > 0.3], heat[COVERED], boxes[COVERED], pull[COVERED])
    return heat, trust, boxes, pull


def map_targets(shot: Shot, pasted: Floats, trust_in_windows: Floats) -> tuple[Floats, Floats]:
    """The maps, and the weight of each of their cells."""
    is_cmp, is_street, known = shot.name == "cmp-train", shot.name == "street-train", shot.known
    glazing, shown, maps = np.zeros((CELLS * 2, CELLS * 2), np.uint8), shot.inside[AT_CELLS], shot.maps.copy()
    cv2.fillPoly(glazing, list((shot.outlines["window"] * 16 / STRIDE - 4).round().astype(np.int32)), 255, shift=3)
    maps[GLAZING] = cv2.resize(glazing, (CELLS, CELLS), interpolation=cv2.INTER_AREA) / 255 * (1 - pasted)
    maps[COVER] = np.maximum(maps[COVER], pasted)
    weights = np.empty_like(maps)
    weights[GLAZING], weights[WALL] = trust_in_windows, known * (1 if is_cmp or is_street else 1 - 0.6 * maps[WALL])
    # Only CMP marks its façades' sides. Elsewhere a wall that runs into the frame is known not to end there.
    at_frame = shown - cv2.erode(shown, np.ones((1, 9), np.uint8))
    weights[SEAM] = shown * (np.maximum(known, maps[SEAM]) if is_cmp else 0.1 * known + at_frame)
    weights[COVER] = np.maximum(pasted, 1 if is_street else 0.3)
    weights[EAVES] = known if is_cmp else 1
    return maps * shown, weights


def feature_targets(shot: Shot, pasted: Floats) -> Floats:
    """The teacher's features, and zeros where the crop shows anything but the photo."""
    is_photo = shot.is_photo * shot.inside[AT_CELLS] * (1 - pasted)
    is_taught = cv2.resize(is_photo, shot.features.shape[:2], interpolation=cv2.INTER_AREA) > 0.8
    return shot.features.transpose(2, 0, 1) * is_taught
