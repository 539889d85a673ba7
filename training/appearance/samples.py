"""The real samples: windows of the training sets with their fittings, and boxes that are not windows."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from index.geometry import Boxes, bounds, corners, iou, overlap, sizes
from retrieval.arrays import Floats, Ints, Picture
from retrieval.crops import cut_window
from training.sets import Labelled, read_set

# A window has a fitting when a box of that category reaches into one of these zones. The window is the unit square.
FITTINGS = {
    "balcony": ("balcony", [(0.45, 0.88, 0.55, 1.1)]),
    "blind": ("blind", [(0.45, 0.04, 0.55, 0.25)]),
    "shutters": ("blind", [(-0.25, 0.4, -0.08, 0.6), (1.08, 0.4, 1.25, 0.6)]),
    "cornice": ("cornice", [(0.45, -0.3, 0.55, -0.08)]),
    "sill": ("sill", [(0.45, 0.95, 0.55, 1.2)]),
    "ornament above": ("deco", [(0.3, -0.35, 0.7, 0.0)]),
    "ornament below": ("deco", [(0.3, 1.0, 0.7, 1.35)]),
    "pillar": ("pillar", [(-0.4, 0.4, 0.0, 0.6), (1.0, 0.4, 1.4, 0.6)]),
    "moulding": ("molding", [(0.45, -0.3, 0.55, 0.0), (0.45, 1.0, 0.55, 1.3)]),
}
CATEGORIES = ("window", "door", "balcony", "blind", "cornice", "sill", "shop", "pillar", "molding", "deco")
# Model-labelled from contact sheets: {photo: {window's number: words}}. A label holds for the window's size group.
LABELS = json.loads(Path(__file__).with_name("labels.json").read_text(encoding="utf-8"))
SAME_SIZE = 0.12  # in log width and log height: the spread of one window type's boxes on a façade


@dataclass(frozen=True)
class Sample:
    source: str  # the set's name
    photo: str
    number: int  # among the photo's windows, or -1
    picture: Picture
    quad: Floats
    group: int  # shared by the same-sized windows of a photo; -1 for what is not a window
    site: int  # groups of one site may show the same type of window, so they are never pushed apart
    traits: dict[str, float]  # only those that are known
    layers: dict[str, Boxes] = field(default_factory=dict)  # the photo's labelled boxes, where the set has them all

    def crop(self) -> Picture:
        return cut_window(self.picture, self.quad)


def read_samples(data: Path) -> list[Sample]:
    rng = np.random.default_rng(0)
    samples: list[Sample] = []
    site = 0
    for source in ("cmp-train", "street-train", "spb-train"):
        for number, photo in enumerate(read_set(data / source)):
            site += source == "cmp-train" or number % 8 == 0  # the street sets walk past each building
            read = _facade_samples if source == "cmp-train" else _street_samples
            samples += read(source, photo, site, len(samples), rng)
    return samples


def size_groups(boxes: Boxes) -> Ints:
    """For each box, the number of the box that leads its group of one size. The largest groups form first."""
    extent = np.log(sizes(boxes).clip(1))
    alike = np.abs(extent[:, None] - extent).max(-1, initial=0) < SAME_SIZE
    groups = np.full(len(boxes), -1)
    while (free := groups < 0).any():
        leader = ((alike & free).sum(1) * free).argmax()
        groups[alike[leader] & free] = leader
    return groups


def _facade_samples(source: str, photo: Labelled, site: int, first: int, rng: np.random.Generator) -> Iterator[Sample]:
    picture, layers = photo.picture(), {name: photo.boxes(name) for name in CATEGORIES}
    numbers = np.flatnonzero(sizes(layers["window"]).min(1) >= 14)
    windows = layers["window"][numbers]
    labels = LABELS.get(photo.path.name, {})
    for number, box, group in zip(numbers, windows, size_groups(windows), strict=True):
        traits = {"window": 1.0, "door": 0.0, "shop": 0.0} | fittings(box, layers)
        if (words := labels.get(str(numbers[group]))) is not None:
            traits |= _labelled_traits(words)
        yield Sample(source, photo.path.name, number, picture, corners(box)[0], first + group, site, traits, layers)
    for box in _false_boxes(picture, layers, rng):
        inside = {name: overlap(box[None], layers[name]).sum() / sizes(box).prod() for name in ("door", "shop")}
        traits = {"window": 0.0} | {name: float(share > 0.5) for name, share in inside.items()}
        yield Sample(source, photo.path.name, -1, picture, corners(box)[0], -1, site, traits, layers)


def glazing_traits(columns: int, rows: int, whole_top_light: bool) -> dict[str, float]:
    traits = {
        "one column": columns == 1,
        "two columns": columns == 2,
        "three columns": columns == 3,
        "one row": rows == 1,
        "two rows": rows == 2,
        "three rows": rows == 3,
        "small panes": rows * columns >= 8 and rows >= 3,
        "whole top light": whole_top_light and columns > 1,
    }
    return {name: float(value) for name, value in traits.items()}


def _labelled_traits(words: str) -> dict[str, float]:
    traits = {name: float(name in words) for name in ("arched", "brick")}
    if panes := re.search(r"(\d)x(\d)", words):
        traits |= glazing_traits(int(panes[1]), int(panes[2]), "whole top light" in words)
    return traits


def fittings(box: Floats, layers: dict[str, Boxes]) -> dict[str, float]:
    origin, extent = np.tile(box[:2], 2), np.tile(sizes(box), 2)
    return {
        name: float(overlap(origin + extent * np.array(zones), layers[category]).any())
        for name, (category, zones) in FITTINGS.items()
    }


def _false_boxes(picture: Picture, layers: dict[str, Boxes], rng: np.random.Generator) -> Boxes:
    """What a detector might take for a window: other parts of the façade, and busy places of any shape."""
    height, width = picture.shape[:2]
    busy = cv2.blur(np.abs(cv2.Laplacian(picture[..., 1], cv2.CV_32F)), (15, 15)).ravel().astype(float) + 1
    places = np.c_[np.divmod(rng.choice(len(busy), 200, p=busy / busy.sum()), width)][:, ::-1]
    half = np.exp(rng.normal(np.log([15, 24]), 0.6, (200, 2))).clip(6, 200)
    anywhere = np.c_[places - half, places + half].clip(0, (width, height) * 2)
    parts = [rng.permutation(layers[name])[:1] for name in ("door", "shop", "deco", "pillar")]
    boxes = np.concatenate([*parts, anywhere])
    return boxes[(iou(boxes, layers["window"]).max(1, initial=0) < 0.15) & (sizes(boxes).min(1) >= 10)][:16]


def _street_samples(source: str, photo: Labelled, site: int, first: int, rng: np.random.Generator) -> Iterator[Sample]:
    """A few of the windows that are four-sided, large and light enough to make out."""
    picture, found = photo.picture(), {}
    for number in rng.permutation(len(photo.outlines["window"])):
        outline = photo.outlines["window"][number]
        outline = outline[:-1] if (outline[0] == outline[-1]).all() else outline
        if len(outline) == 4 and len(found) < 8:
            quad = clockwise(outline)
            if np.linalg.norm(quad - np.roll(quad, 1, 0), axis=1).min() >= 26 and cut_window(picture, quad).std() > 14:
                found[number] = quad
    groups = size_groups(bounds(np.reshape(list(found.values()), (-1, 4, 2))))
    traits = {} if source == "spb-train" else {"window": 1.0}  # that set counts shop fronts as windows
    for (number, quad), group in zip(found.items(), groups, strict=True):
        yield Sample(source, photo.path.name, number, picture, quad, first + group, site, traits)


def clockwise(points: Floats) -> Floats:
    """Four corners in any order, as a quadrilateral that starts at the top left."""
    left, right = (pair[pair[:, 1].argsort()] for pair in np.split(points[points[:, 0].argsort()], 2))
    return np.array([left[0], right[0], right[1], left[1]])
