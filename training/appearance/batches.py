"""Draws batches of relit, blurred, jittered and mirrored crops, with what the network should say of each."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from index.geometry import bounds, corners, iou, overlap, sizes
from retrieval.appearance import SIDE, TRAITS, square
from retrieval.arrays import Floats, Ints, Picture
from retrieval.crops import MARGIN, cut_window
from training.appearance import painting
from training.appearance.samples import CATEGORIES, Sample

GRID = SIDE // 16  # cells a side of the map of categories
FACADE_GROUPS, STREET_GROUPS, PAINTED_GROUPS, SLOPPY, FALSE = 27, 4, 5, 7, 22  # in one batch
NEIGHBOURS = 20  # photos on either side in the set, which is in order of city: their windows are hard to tell apart


@dataclass(frozen=True)
class View:
    crop: Picture
    traits: dict[str, float]
    sample: int = -1  # whose teacher's vector it should give
    group: int = -1  # views of one group are twins
    site: int = -1
    cover: Floats | None = None  # (categories, GRID, GRID)


@dataclass(frozen=True)
class Batch:
    """Unknown values are -1."""

    crops: Picture
    traits: Floats
    samples: Ints
    groups: Ints
    sites: Ints
    cover: Floats


class Batches:
    def __init__(self, samples: Sequence[Sample], seed: int) -> None:
        self.samples, self.rng = samples, np.random.default_rng(seed)
        members = defaultdict(list)
        for number, sample in enumerate(samples):
            members[sample.group].append(number)
        self.false = np.array(members.pop(-1))
        self.facade, self.street = (
            [g for g in members.values() if bool(samples[g[0]].layers) == kind] for kind in (1, 0)
        )
        self.windows = np.concatenate(self.facade)
        self.facade_odds, self.street_odds = self._odds(self.facade), self._odds(self.street)
        self.sites = np.array([samples[group[0]].site for group in self.facade])
        self.painted = len(samples)  # the number of the last painted group

    def _odds(self, groups: list[list[int]]) -> Floats:
        """Large groups come up more often, and the groups of a crowded photo less."""
        weights = np.array([min(len(group), 12) ** 0.8 for group in groups])
        sites = np.array([self.samples[group[0]].site for group in groups])
        weights /= np.bincount(sites, weights)[sites] ** 0.7
        return weights / weights.sum()

    def draw(self) -> Batch:
        rng, views = self.rng, []
        near = np.abs(self.sites - rng.choice(self.sites, p=self.facade_odds)) <= NEIGHBOURS
        for among, count in ((near, FACADE_GROUPS // 2), (~near, FACADE_GROUPS - FACADE_GROUPS // 2)):
            odds, tint = self.facade_odds * among, self._tint()
            for number in rng.choice(len(self.facade), count, False, odds / odds.sum()):
                views += self._twins(self.facade[number], 3, tint)
        for number in rng.choice(len(self.street), STREET_GROUPS, False, self.street_odds):
            views += self._twins(self.street[number], 2, np.eye(3))
        for _ in range(PAINTED_GROUPS):
            views += self._painted()
        views += [self._sloppy(number) for number in rng.choice(self.windows, SLOPPY)]
        views += [self._view(self.samples[n], np.eye(3), taught=n) for n in rng.choice(self.false, FALSE // 3)]
        views += [self._stray() for _ in range(FALSE - FALSE // 3)]
        unknown = np.full((len(CATEGORIES), GRID, GRID), -1)
        return Batch(
            np.array([square(view.crop) for view in views]),
            np.float32([[view.traits.get(name, -1) for name in TRAITS] for view in views]),
            *np.array([(view.sample, view.group, view.site) for view in views]).T,
            np.float32([unknown if view.cover is None else view.cover for view in views]),
        )

    def twins(self, count: int, each: int) -> Picture:
        """Views of `count` groups, (count, each, side, side, 3)."""
        drawn = self.rng.choice(len(self.facade), count, p=self.facade_odds)
        return np.array([[square(view.crop) for view in self._twins(self.facade[n], each, np.eye(3))] for n in drawn])

    def _tint(self) -> Floats:
        """A turn of the hue. Many groups share one, or it would tell them apart."""
        hue = self.rng.uniform(-np.pi, np.pi) if self.rng.random() < 0.25 else self.rng.normal(0, 0.15)
        return 1 / 3 + self.rng.uniform(0.7, 1.3) * (cv2.Rodrigues(np.full(3, hue / np.sqrt(3)))[0] - 1 / 3)

    def _twins(self, group: list[int], count: int, tint: Floats) -> Iterator[View]:
        rng = self.rng
        distance = rng.uniform(0.5, 1) if rng.random() < 0.25 else 1
        for number in np.resize(rng.permutation(group), count):
            shrink = distance * (rng.uniform(0.6, 1) if rng.random() < 0.1 else 1)
            yield self._view(self.samples[number], tint, shrink, taught=number)

    def _view(self, sample: Sample, tint: Floats, shrink: float = 1, error: float = 0.033, taught: int = -1) -> View:
        rng = self.rng
        quad = self._jitter(sample.quad, error)
        crop = self._degrade(cv2.transform(cut_window(sample.picture, quad), tint), shrink)
        cover = _cover(sample, bounds(quad)) if sample.layers else None
        if rng.random() < 0.5:
            crop, cover = cv2.flip(crop, 1), None if cover is None else cover[..., ::-1]
        return View(crop, sample.traits, taught, sample.group, sample.site, cover)

    def _sloppy(self, number: int) -> View:
        """A window as a poor detector frames it is still a window."""
        return self._view(replace(self.samples[number], group=-1, traits={"window": 1.0}), np.eye(3), error=0.14)

    def _stray(self) -> View:
        """A box in line with things on the façade, as profiles propose them, that is no window."""
        rng = self.rng
        while True:
            host = self.samples[rng.choice(self.false)]
            kinds = [boxes for boxes in host.layers.values() if len(boxes)]
            across, down = (rng.choice(kinds[kind]) for kind in rng.integers(len(kinds), size=2))
            box = np.array([across[0], down[1], across[2], down[3]])
            for axis in np.flatnonzero((rng.random(2) < 0.5) | (sizes(box) > 250) | (sizes(box) < 12)):
                middle, half = rng.uniform(box[axis], box[axis + 2]), np.exp(rng.uniform(np.log(6), np.log(50)))
                box[axis::2] = middle - half, middle + half
            if iou(box[None], host.layers["window"]).max(initial=0) < 0.12:
                return self._view(replace(host, quad=corners(box)[0], traits={"window": 0.0}), np.eye(3))

    def _painted(self) -> Iterator[View]:
        rng, design = self.rng, painting.draw_design(self.rng)
        self.painted += 1
        host, other = (self.samples[number] for number in rng.choice(self.windows, 2))
        box = bounds(host.quad)
        wider = corners(box + np.tile(sizes(box), 2) * [-1, -1, 1, 1] / 6)[0]
        backdrop = cv2.resize(cut_window(host.picture, wider), (painting.SIDE,) * 2)
        frame, width = corners(np.repeat([painting.START, painting.END], 2))[0], rng.uniform(44, 110)
        for _ in range(2):
            crop = cut_window(painting.paint(design, backdrop, other.crop(), rng), self._jitter(frame, 0.04))
            crop = cv2.resize(crop, (round(width), round(width / design.aspect)), interpolation=cv2.INTER_AREA)
            crop = self._degrade(cv2.flip(crop, 1) if rng.random() < 0.5 else crop, 1)
            yield View(crop, design.traits(), group=self.painted, site=host.site)

    def _jitter(self, quad: Floats, error: float) -> Floats:
        rng = self.rng
        moves = corners(rng.normal(0, error, 4).clip(-0.25, 0.25))[0] + rng.normal(0, 0.008, (4, 2))
        return quad + moves @ np.array([quad[1] - quad[0], quad[3] - quad[0]])

    def _degrade(self, crop: Picture, shrink: float) -> Picture:
        rng = self.rng
        shrink = max(shrink, 28 / min(crop.shape[:2]))
        if shrink < 1:
            crop = cv2.resize(crop, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        gain = rng.uniform(0.7, 1.15) * np.exp(rng.normal(0, 0.07, 3))
        curve = 255 * np.linspace(0, 1, 256)[:, None] ** np.exp(rng.normal(0, 0.22)) * gain
        crop = cv2.LUT(crop, np.uint8(curve.clip(0, 255))[None])
        if rng.random() < 0.12:  # something in the way
            (top, left), (height, width) = np.int32(rng.uniform(0, [[0.9], [0.4]], (2, 2)) * crop.shape[:2])
            crop[top : top + height, left : left + width] = rng.integers(20, 160)
        if rng.random() < 0.7:
            crop = cv2.GaussianBlur(crop, (5, 5), rng.uniform(0.2, 1))
        if rng.random() < 0.15:
            crop = cv2.imdecode(cv2.imencode(".jpg", crop, [cv2.IMWRITE_JPEG_QUALITY, rng.integers(40, 90)])[1], 1)
        return crop


def _cover(sample: Sample, box: Floats) -> Floats:
    """How much of each cell of the crop each category covers."""
    x, y = (box[:2] + np.linspace(-MARGIN, 1 + MARGIN, GRID + 1)[:, None] * sizes(box)).T
    cells = np.stack(np.broadcast_arrays(x[:-1], y[:-1, None], x[1:], y[1:, None]), -1).reshape(-1, 4)
    boxes = np.concatenate(list(sample.layers.values()))
    categories = np.repeat(np.eye(len(CATEGORIES)), [len(layer) for layer in sample.layers.values()], 0)
    near = overlap(np.array([[x[0], y[0], x[-1], y[-1]]]), boxes)[0] > 0
    shares = overlap(cells, boxes[near]) @ categories[near] / sizes(cells[0]).prod()
    return shares.clip(0, 1).T.reshape(-1, GRID, GRID)
