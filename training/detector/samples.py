"""Random training crops, with the maps that the network should give for them."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from index.detect.fused.layout import KINDS, MAPS, PADDING, STRIDE
from index.geometry import Boxes, areas, bounds, centres, project, scaling, sizes, translation
from retrieval.arrays import Bools, Floats, Picture
from training.detector import occluders
from training.sets import Labelled, read_set

CROP = 320
CELLS = CROP // STRIDE
SHARES = {"cmp-train": 0.51, "street-train": 0.37, "spb-train": 0.12}
# How far "no label here" can be trusted: the St Petersburg set leaves many windows out.
TRUST = {"cmp-train": 1.0, "street-train": 0.8, "spb-train": 0.45}
GLAZING, WALL, SEAM, COVER, EAVES = range(len(MAPS))
COVERED = KINDS.index("covered")


@dataclass(frozen=True)
class Source:
    """A photo with its labels made ready for warping."""

    name: str
    levels: list[Picture]  # each half the size of the last
    outlines: dict[str, Floats]  # (n, 8, 2)
    maps: list[Picture]  # at half size: wall, seam, cover, eaves, and where the wall is known
    window_size: float
    facade: Floats | None  # where that is a rectangle, it can be cut out


def _extremes(outline: Floats) -> Floats:
    """Eight outermost points, which keep an outline's bounds under a moderate warp."""
    angles = np.arange(8) * np.pi / 4
    return outline[(outline @ [np.cos(angles), np.sin(angles)]).argmax(0)]


def _rarity(windows: Boxes) -> Floats:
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


def _prepare(name: str, photo: Labelled, picture: Picture) -> Source:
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
    outlines = {
        kind: np.array([_extremes(outline) for outline in photo.outlines[kind]]).reshape(-1, 8, 2)
        for kind in KINDS
        if kind in photo.outlines
    }
    facade = bounds(photo.boxes("facade").reshape(-1, 2)) if name == "cmp-train" else None
    facade = None if facade is None else facade.clip(0, np.tile(photo.size, 2))
    return Source(name, levels, outlines, [wall, seam, cover, eaves, known], window_size, facade)


def _relight(crop: Picture, rng: np.random.Generator) -> Picture:
    light = crop.astype(np.float32) / 255
    grey = cv2.cvtColor(light, cv2.COLOR_RGB2GRAY)[..., None]
    light = (grey + np.float32(0 if rng.random() < 0.12 else rng.uniform(0.6, 1.4)) * (light - grey)).clip(0, 1)
    light = cv2.pow(light, np.exp(rng.normal(0, 0.25)))
    shadow = cv2.resize(np.exp(rng.normal(0, 0.1, (3, 3))).astype(np.float32), (CROP, CROP))[..., None]
    gain = rng.uniform(0.3, 0.7) if rng.random() < 0.08 else rng.uniform(0.75, 1.25)
    light = light * shadow * np.float32(gain * np.exp(rng.normal(0, 0.05, 3)))
    if rng.random() < 0.12:  # faded prints
        light = light * rng.uniform(0.5, 0.8) + rng.uniform(0.05, 0.3)
    if rng.random() < 0.1:
        light = cv2.GaussianBlur(light, (0, 0), rng.uniform(0.5, 1.4))
    if rng.random() < 0.15:
        light += rng.standard_normal((CROP, CROP, 1), np.float32) * rng.uniform(0.01, 0.05)
    return cv2.convertScaleAbs(np.maximum(light, 0), alpha=255)


def _repaint(crop: Picture, rng: np.random.Generator) -> Picture:
    """Other towns paint their walls and shutters in other colours."""
    hsv = cv2.cvtColor(crop, cv2.COLOR_RGB2HSV_FULL)
    hsv[..., 0] += rng.integers(256, dtype=np.uint8)
    return cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB_FULL)


def _degrade(crop: Picture, rng: np.random.Generator) -> Picture:
    """A small JPEG, enlarged, as the detector sees a photo from the web or a distant wall."""
    side = int(CROP * rng.uniform(0.33, 1))
    small = cv2.resize(crop, (side, side), interpolation=cv2.INTER_AREA)
    _, jpeg = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(40, 95))])
    return cv2.resize(np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR)), (CROP, CROP))


def _set_apart(crop: Picture, camera: Floats, facade: Floats, rng: np.random.Generator) -> Bools:
    """Paint sky and ground all around a façade, and give where. No set shows what stands beside a detached house."""
    x, y = project(np.linalg.inv(camera), np.mgrid[:CROP, :CROP][::-1].reshape(2, -1).T + 0.5).T.reshape(2, CROP, CROP)
    around = (x < facade[0]) | (y < facade[1]) | (x > facade[2]) | (y > facade[3])
    high, low = rng.uniform(190, 255, (2, 1)) - rng.uniform(0, [[1], [0.4]]) * rng.uniform((70, 30, 0), (140, 70, 10))
    clouds = cv2.resize(rng.normal(size=rng.integers(2, 14, 2)), (CROP, CROP), interpolation=cv2.INTER_CUBIC)
    height = ((facade[3] - y) / sizes(facade)[1] + rng.uniform(0, 0.25) * clouds).clip(0, 1)
    backdrop = low + height[..., None] * (high - low)
    backdrop[y > facade[3] - rng.uniform(0, 0.08) * sizes(facade)[1]] = rng.uniform(60, 170) + rng.normal(0, 10, 3)
    grain = rng.uniform(0, 5) * rng.standard_normal((CROP, CROP, 1))
    crop[around] = (backdrop + grain)[around].clip(0, 255)
    return around


def _clutter(rng: np.random.Generator) -> Picture:
    """Shapes and lettering with no building among them."""
    crop = cv2.resize(rng.integers(0, 256, (*rng.integers(1, 12, 2), 3), np.uint8), (CROP, CROP))
    for _ in range(rng.integers(0, 25)):
        colour, points = rng.uniform(0, 255, 3).tolist(), rng.integers(0, CROP, 2) + rng.integers(-50, 50, (5, 2))
        first, second = points[:2].tolist()
        match rng.integers(4):
            case 0:
                cv2.fillPoly(crop, [points], colour)
            case 1:
                cv2.circle(crop, first, int(rng.integers(3, 40)), colour, int(rng.choice([-1, 2, 5])))
            case 2:
                cv2.line(crop, first, second, colour, int(rng.integers(1, 9)))
            case _:
                text = "".join(map(chr, rng.integers(48, 123, 12)))
                cv2.putText(crop, text, first, 0, rng.uniform(0.4, 2), colour, int(rng.integers(1, 4)))
    return crop


class Sampler:
    def __init__(self, data: Path, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.sprites = [occluders.tree(self.rng) for _ in range(150)] + [occluders.van(self.rng) for _ in range(30)]
        self.sources, chances = [], []
        for name, share in SHARES.items():
            photos = read_set(data / name)
            for photo in photos:
                picture = photo.picture()
                self.sources.append(_prepare(name, photo, picture))
                self.sprites += occluders.real_trees(photo, picture)
            weights = np.sqrt([len(photo.boxes()) + 2 for photo in photos])
            chances += list(share * weights / weights.sum())
        self.chances = np.array(chances) / sum(chances)

    def batch(self, size: int) -> list[np.ndarray]:
        return [np.stack(part) for part in zip(*(self._sample() for _ in range(size)), strict=True)]

    def _camera(self, source: Source, detached: Floats | None) -> tuple[Floats, float, Boxes]:
        """A homography from photo to crop, its scale, and the part of the crop that shows the photo."""
        rng, windows = self.rng, source.outlines["window"]
        size = np.array(source.levels[0].shape[1::-1])
        wanted = np.exp(rng.normal(np.log(34), 0.3) if rng.random() < 0.85 else rng.uniform(np.log(11), np.log(130)))
        # Close views also teach what is no window at a large scale: lettering, posters, signs.
        closer = rng.uniform(1, 2.2) if source.name == "spb-train" else 1
        scale = min(closer * wanted / source.window_size, 3)
        reach = np.minimum(0.35 * CROP / scale, size / 2)
        centre, frame = rng.uniform(reach, size - reach), np.array([0, 0, CROP, CROP])
        if rng.random() < 0.3:  # a frame that cuts through the façade, which is no seam and no eaves
            frame = frame + rng.uniform(8, 50, 4) * [1, 1, -1, -1] * (rng.random(4) < [0.25, 0.7, 0.25, 0.25])
        if len(windows) and rng.random() < 0.4:
            window = rng.choice(bounds(windows), p=_rarity(bounds(windows)))
            centre = centres(window) + rng.normal(0, 45 / scale, 2)
            if rng.random() < 0.06:  # a close-up of one window
                centre, scale = centres(window), rng.uniform(40, 120) / max(np.sqrt(areas(window)), 20)
                frame = CROP / 2 + np.tile(sizes(window), 2) * scale * rng.uniform(0.5, 0.9, 4) * [-1, -1, 1, 1]
        at_street = source.outlines.get("door" if rng.random() < 0.7 else "shop", [])
        if len(at_street) and not frame[:2].any() and rng.random() < 0.3:  # they are rare, so look for them
            centre = centres(bounds(at_street[rng.integers(len(at_street))])) + rng.normal((0, -40), 35) / scale
        if detached is not None:
            centre = np.array([rng.choice(detached[::2]) + rng.normal(0, 50) / scale, rng.uniform(*detached[1::2])])
        stretch = np.exp(rng.normal(0, 0.1))
        camera = scaling(scale * stretch * rng.choice([-1, 1]), scale / stretch)
        if rng.random() < 0.4:
            tilt = np.eye(3)
            tilt[0, 1], tilt[1, 0] = rng.normal(0, 0.06), rng.normal(0, 0.16)
            tilt[2, :2] = rng.normal(0, 4e-4, 2).clip(-8e-4, 8e-4)
            camera = tilt @ camera
        return translation(CROP / 2, CROP / 2) @ camera @ translation(*-centre), scale, frame.clip(0, CROP)

    def _occlude(self, crop: Picture) -> Floats:
        """Paste a tree or a van, and give its mask."""
        rng = self.rng
        sprite = self.sprites[rng.integers(len(self.sprites))]
        x, y = rng.uniform(0.4, 1.2) * np.exp(rng.normal(0, 0.15, 2))
        place = (
            translation(*rng.uniform(0.1 * CROP, 0.9 * CROP, 2))
            @ scaling(x * rng.choice([-1, 1]), y)
            @ translation(-96, -96)
        )
        layer = cv2.warpAffine(sprite, place[:2], (CROP, CROP))
        mask = layer[..., 3] > 160
        crop[mask] = layer[mask, :3]
        return cv2.resize(mask.astype(np.float32), (CELLS, CELLS), interpolation=cv2.INTER_AREA)

    def _sample(self) -> tuple[np.ndarray, ...]:
        rng = self.rng
        source = self.sources[rng.choice(len(self.sources), p=self.chances)]
        detached = source.facade if rng.random() < 0.2 else None
        camera, scale, frame = self._camera(source, detached)
        level = int(np.clip(np.floor(-np.log2(scale) + 0.3), 0, 2))
        crop = _warp(source.levels[level], camera @ scaling(2**level), CROP)
        to_cells = scaling(1 / STRIDE) @ camera @ scaling(2)
        wall, seam, cover, eaves, known = (_warp(layer, to_cells, CELLS) / np.float32(255) for layer in source.maps)
        inside = np.zeros((CROP, CROP), np.uint8)
        x0, y0, x1, y1 = frame.astype(int)
        inside[y0:y1, x0:x1] = _warp(np.ones_like(source.maps[0]), camera @ scaling(2), CROP)[y0:y1, x0:x1]
        if detached is not None:
            around = _set_apart(crop, camera, detached, rng)
            inside[y0:y1, x0:x1] = 1
            outside = around[STRIDE // 2 :: STRIDE, STRIDE // 2 :: STRIDE]
            wall[outside], known[outside] = 0, 1
        outlines = {kind: points[_in_front(camera, points)] for kind, points in source.outlines.items()}
        shown = inside[STRIDE // 2 :: STRIDE, STRIDE // 2 :: STRIDE]
        is_cmp, is_street = source.name == "cmp-train", source.name == "street-train"
        if rng.random() < 0.02:
            crop, outlines = _clutter(rng), dict.fromkeys(KINDS[:COVERED], np.zeros((0, 8, 2)))
            wall, seam, cover, eaves, known = (np.full_like(wall, value) for value in (0, 0, 0, 0, 1))
        crop = _repaint(crop, rng) if rng.random() < 0.15 else crop
        pasted = np.zeros((CELLS, CELLS), np.float32)
        for _ in range(rng.integers(1, 4) if rng.random() < (0.42 if is_cmp else 0.15) else 0):
            pasted = np.maximum(pasted, self._occlude(crop))
        crop = _relight(crop, rng)
        crop = _degrade(crop, rng) if rng.random() < 0.3 else crop
        crop[inside == 0] = PADDING

        heat, trust = np.zeros((2, len(KINDS), CELLS, CELLS), np.float32)
        boxes, pull = np.zeros((len(KINDS), 4, CELLS, CELLS), np.float32), np.zeros_like(heat)
        glazing = np.zeros((CELLS * 2, CELLS * 2), np.uint8)
        for kind, points in outlines.items():
            k, warped = KINDS.index(kind), project(camera, points)
            trust[k] = TRUST[source.name] * (0.7 + 0.3 * known if is_cmp else 1)
            cut, share = _framed(bounds(warped), frame, pasted)
            doubtful = (areas(cut) < 0.3 * areas(bounds(warped))) | (share > 0.6)
            for box in cut[doubtful & (share <= 0.8)]:
                trust[k][_cells(box)] = 0
            _mark(cut[~doubtful], heat[k], boxes[k], pull[k])
            if kind == "window":
                trust[COVERED] = TRUST[source.name] * (cv2.blur(pasted, (5, 5)) > 0.4) * (known if is_cmp else 1)
                _mark(cut[share > 0.3], heat[COVERED], boxes[COVERED], pull[COVERED])
                cv2.fillPoly(glazing, list((warped * 16 / STRIDE - 4).round().astype(np.int32)), 255, shift=3)
        glazing = cv2.resize(glazing, (CELLS, CELLS), interpolation=cv2.INTER_AREA) / 255 * (1 - pasted)
        maps = np.array([glazing, wall, seam, np.maximum(cover, pasted), eaves], np.float32) * shown
        weights = np.empty_like(maps)
        weights[GLAZING], weights[WALL] = trust[0], known * (1 if is_cmp or is_street else 1 - 0.6 * wall)
        # Only CMP marks its façades' sides. Elsewhere a wall that runs into the frame is known not to end there.
        at_frame = shown - cv2.erode(shown, np.ones((1, 9), np.uint8))
        weights[SEAM] = shown * (np.maximum(known, seam) if is_cmp else 0.1 * known + at_frame)
        weights[COVER] = np.maximum(pasted, 1 if is_street else 0.3)
        weights[EAVES] = known if is_cmp else 1
        return crop, heat, trust, boxes, pull, maps, weights


def _in_front(camera: Floats, outlines: Floats) -> np.ndarray:
    return (outlines @ camera[2, :2] + camera[2, 2]).min(1, initial=1) > 0.3


def _warp(picture: Picture, homography: Floats, side: int) -> Picture:
    centred = translation(-0.5, -0.5) @ homography @ translation(0.5, 0.5)
    return cv2.warpPerspective(picture, centred, (side, side))


def _cells(box: Floats) -> tuple[slice, slice]:
    (x0, y0), (x1, y1) = np.floor(box[:2] / STRIDE).astype(int), np.ceil(box[2:] / STRIDE).astype(int)
    return np.s_[y0:y1, x0:x1]


def _framed(whole: Boxes, frame: Boxes, pasted: Floats) -> tuple[Boxes, Floats]:
    """The boxes cut to the frame, and the share of each that is pasted over."""
    cut = np.clip(whole, np.tile(frame[:2], 2), np.tile(frame[2:], 2))
    return cut, np.array([pasted[_cells(box)].mean() if sizes(box).min() >= 3 else 0 for box in cut])


def _mark(cut: Boxes, heat: Floats, boxes: Floats, pull: Floats) -> None:
    """Draw each box's centre on `heat`, and its sides on the cells that `pull` says should learn them."""
    seen = cut[sizes(cut).min(1) >= 3]
    for box in seen[np.argsort(-areas(seen))]:
        rows, columns = cells = _cells(box)
        (x, y), spread = centres(box) / STRIDE, np.maximum(sizes(box) / STRIDE * 0.11, 0.55)
        across, down = (np.r_[columns] + 0.5 - x) / spread[0], (np.r_[rows] + 0.5 - y) / spread[1]
        bell = np.exp(-0.5 * (down[:, None] ** 2 + across**2))
        bell /= bell.max()
        heat[cells] = np.maximum(heat[cells], bell)
        near = bell > 0.1
        boxes[:, rows, columns][:, near] = box[:, None]
        pull[cells][near] = bell[near] / bell[near].sum()
