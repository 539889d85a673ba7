"""Random training crops."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from index.detect.fused.layout import KINDS, PADDING, STRIDE
from index.geometry import Boxes, areas, bounds, centres, corners, overlap, project, scaling, sizes, translation
from retrieval.arrays import Floats, Picture
from training.detector import effects, negatives, occluders, shots, transplants
from training.detector.shots import AT_CELLS, COVER, COVERED, GLAZING, SEAM, WALL, Shot
from training.detector.sources import Source, extremes, prepare, rarity
from training.detector.targets import CELLS, CROP
from training.detector.teacher import COARSE, Lesson
from training.sets import read_set

SHARES = {"cmp-train": 0.51, "street-train": 0.37, "spb-train": 0.12}


class Sampler:
    def __init__(self, data: Path, lessons: dict[str, Lesson], seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.sprites = [occluders.tree(self.rng) for _ in range(150)] + [occluders.van(self.rng) for _ in range(30)]
        self.sources, self.cuttings, chances = [], [], []
        for name, share in SHARES.items():
            photos = read_set(data / name)
            for photo in photos:
                picture = photo.picture()
                self.sources.append(prepare(name, photo, picture, lessons[f"{name}/{photo.path.name}"]))
                self.cuttings += transplants.cuttings(photo, picture, self.rng) if name == "cmp-train" else []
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
        wanted = np.exp(rng.normal(np.log(38), 0.3) if rng.random() < 0.85 else rng.uniform(np.log(11), np.log(130)))
        # Close views also teach what is no window at a large scale: lettering, posters, signs.
        closer = rng.uniform(1, 2.2) if source.name == "spb-train" else 1
        scale = min(closer * wanted / source.window_size, 3)
        reach = np.minimum(0.35 * CROP / scale, size / 2)
        centre, frame = rng.uniform(reach, size - reach), np.array([0, 0, CROP, CROP])
        if rng.random() < 0.3:  # a frame that cuts through the façade, which is no seam and no eaves
            frame = frame + rng.uniform(8, 50, 4) * [1, 1, -1, -1] * (rng.random(4) < [0.25, 0.7, 0.25, 0.25])
        if len(windows) and rng.random() < 0.4:
            window = rng.choice(bounds(windows), p=rarity(bounds(windows)))
            centre = centres(window) + rng.normal(0, 45 / scale, 2)
            if rng.random() < 0.09:  # a close-up of one window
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
        x, y = rng.uniform(0.4, 1.4) * np.exp(rng.normal(0, 0.15, 2))
        place = (
            translation(*rng.uniform(0.1 * CROP, 0.9 * CROP, 2))
            @ scaling(x * rng.choice([-1, 1]), y)
            @ translation(-96, -96)
        )
        layer = cv2.warpAffine(sprite, place[:2], (CROP, CROP))
        mask = layer[..., 3] > 160
        crop[mask] = layer[mask, :3]
        return cv2.resize(mask.astype(np.float32), (CELLS, CELLS), interpolation=cv2.INTER_AREA)

    def _shoot(self, source: Source) -> Shot:
        rng = self.rng
        detached = source.facade if rng.random() < 0.2 else None
        camera, scale, frame = self._camera(source, detached)
        level = int(np.clip(np.floor(-np.log2(scale) + 0.3), 0, 2))
        crop = _warp(source.levels[level], camera @ scaling(2**level), CROP)
        to_cells = scaling(1 / STRIDE) @ camera @ scaling(2)
        wall, seam, cover, eaves, known = (_warp(layer, to_cells, CELLS) / np.float32(255) for layer in source.maps)
        inside, is_photo = np.zeros((CROP, CROP), np.uint8), np.ones_like(wall)
        x0, y0, x1, y1 = frame.astype(int)
        inside[y0:y1, x0:x1] = _warp(np.ones_like(source.maps[0]), camera @ scaling(2), CROP)[y0:y1, x0:x1]
        outlines = dict(source.outlines)
        if detached is not None:
            outside = effects.set_apart(crop, camera, detached, rng)[AT_CELLS]
            inside[y0:y1, x0:x1] = 1
            wall[outside], known[outside], is_photo[outside] = 0, 1, 0
            outlines = {kind: own[overlap(bounds(own), detached[None])[:, 0] > 0] for kind, own in outlines.items()}
        elif source.name != "spb-train" and rng.random() < 0.3:
            for _ in range(2):
                planted = transplants.plant(crop, camera, source, outlines, self.cuttings, rng)
                outlines["window"] = np.vstack([outlines["window"], extremes(corners(planted))])
        outlines = {kind: _seen(camera, points) for kind, points in outlines.items()}
        unsure = bounds(_seen(camera, corners(source.doubtful))).clip(0, CROP)
        maps = np.array([0 * wall, wall, seam, cover, eaves])
        to_photo = scaling(*np.divide(source.levels[0].shape[1::-1], source.features.shape[1::-1]))
        features = _warp(source.features, scaling(1 / COARSE) @ camera @ to_photo, CROP // COARSE)
        return Shot(source.name, crop, frame, inside, outlines, unsure, maps, known, features, is_photo)

    def _without_building(self, like: Shot) -> Shot:
        """In the frame of another shot, or the frame would give it away. Bricks may be wall, so that is unknown."""
        rng, nothing = self.rng, np.zeros_like(like.known)
        if rng.random() < 0.25:
            street = rng.choice([source for source in self.sources if source.name == "street-train"])
            crop = negatives.surroundings(street.levels[0], np.uint8(street.maps[0] == 0), rng)
        else:
            crop = negatives.drawn(rng)
        outlines = dict.fromkeys(KINDS[:COVERED], np.zeros((0, 8, 2)))
        empty = {"unsure": like.unsure[:0], "maps": 0 * like.maps, "known": nothing, "is_photo": nothing}
        return replace(like, name="cmp-train", crop=crop, outlines=outlines, **empty)

    def _sample(self) -> tuple[np.ndarray, ...]:
        rng = self.rng
        shot = self._shoot(self.sources[rng.choice(len(self.sources), p=self.chances)])
        shot = self._without_building(shot) if rng.random() < 0.07 else shot
        crop, is_cmp = effects.repaint(shot.crop, rng) if rng.random() < 0.15 else shot.crop, shot.name == "cmp-train"
        pasted = np.zeros((CELLS, CELLS), np.float32)
        for _ in range(rng.integers(1, 4) if rng.random() < (0.48 if is_cmp else 0.15) else 0):
            pasted = np.maximum(pasted, self._occlude(crop))
        crop = cv2.copyTo(effects.develop(crop, rng), shot.inside, np.full_like(crop, PADDING))
        heat, trust, boxes, pull = shots.box_targets(shot, pasted)
        maps, weights = shots.map_targets(shot, pasted, trust[0])
        if is_cmp and rng.random() < 0.14:
            _divide(crop, maps, rng)
        return crop, heat, trust, boxes, pull, maps, weights, shots.feature_targets(shot, pasted)


def _divide(crop: Picture, maps: Floats, rng: np.random.Generator) -> None:
    """Make two houses of one by repainting it from a pier on. The sets have few terraces whose floors run through."""
    in_the_way = cv2.dilate(maps[[GLAZING, SEAM]].max((0, 1))[None], np.ones((1, 3), np.uint8))[0]
    piers = np.flatnonzero(((in_the_way < 0.3) & (maps[WALL].mean(0) > 0.4))[10:-10]) + 10
    if len(piers):
        pier, plaster = rng.choice(piers), maps[WALL] * (1 - maps[GLAZING]) * (1 - maps[COVER])
        plaster[:, :pier] = 0
        effects.tint(crop, plaster.repeat(STRIDE, 0).repeat(STRIDE, 1), rng)
        maps[SEAM, :, pier - 2 : pier + 2] = maps[WALL, :, pier - 2 : pier + 2]


def _seen(camera: Floats, outlines: Floats) -> Floats:
    """Those that lie in front of the camera, in the crop's pixels."""
    return project(camera, outlines[(outlines @ camera[2, :2] + camera[2, 2]).min(1, initial=1) > 0.3])


def _warp(picture: Picture, homography: Floats, side: int) -> Picture:
    centred = translation(-0.5, -0.5) @ homography @ translation(0.5, 0.5)
    return cv2.warpPerspective(picture, centred, (side, side))
