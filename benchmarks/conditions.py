"""The default method on what the sets lack: night, old prints, far and close views, and pictures of no building."""

from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np
import skimage.data

from benchmarks.detection import detect, f1
from benchmarks.figure import Figure, at_least, at_most
from index.geometry import Boxes, iou, overlap, sizes
from index.photos.pixels import resized
from retrieval.arrays import Picture
from training.sets import Labelled, read_set

# Every picture that scikit-image installs with itself, but for the rocket and the motorcycle, which stand by buildings.
NO_BUILDING = (
    *("astronaut", "brick", "camera", "cat", "cell", "checkerboard", "clock", "coffee", "coins", "colorwheel", "grass"),
    *("gravel", "hubble_deep_field", "immunohistochemistry", "logo", "microaneurysms", "moon", "page", "retina"),
    "text",
)
CLOSE_SIDE = 900


def at_night(picture: Picture, rng: np.random.Generator) -> Picture:
    dark = 55 * (picture / 255) ** 1.4 * (1, 0.85, 0.6)
    return (dark + rng.normal(0, 3, dark.shape)).clip(0, 255).astype(np.uint8)


def as_old_print(picture: Picture, rng: np.random.Generator) -> Picture:
    """Blind to red, soft, faded and grainy."""
    grey = cv2.GaussianBlur(picture @ np.array([0.1, 0.35, 0.55]), (0, 0), max(picture.shape) / 600)
    faded = 50 + 0.65 * grey + rng.normal(0, 10, grey.shape)
    return (faded[..., None] * (1, 0.9, 0.72)).clip(0, 255).astype(np.uint8)


def from_afar(picture: Picture, rng: np.random.Generator) -> Picture:
    """In the corner of a frame nine times its size."""
    return np.pad(picture, ((0, 2 * len(picture)), (0, 2 * picture.shape[1]), (0, 0)), constant_values=190)


CHANGES: dict[str, Callable[[Picture, np.random.Generator], Picture]] = {
    "at night": at_night,
    "as old prints": as_old_print,
    "from afar": from_afar,
}


def close_ups(photo: Labelled) -> Iterator[tuple[Picture, Boxes]]:
    """Up to two windows that stand alone, each enlarged until it fills the frame."""
    windows, picture = photo.boxes(), photo.picture()
    frames = (windows + 0.2 * np.tile(sizes(windows), 2) * [-1, -1, 1, 1]).round().astype(int)
    is_inside = (frames == frames.clip(0, np.tile(photo.size, 2))).all(1)
    usable = is_inside & ((overlap(frames, windows) > 0).sum(1) == 1) & (sizes(windows).min(1) >= 30)
    for window, (x0, y0, x1, y1) in zip(windows[usable][:2], frames[usable], strict=False):
        zoom = CLOSE_SIDE / max(x1 - x0, y1 - y0)
        size = round((x1 - x0) * zoom), round((y1 - y0) * zoom)
        yield resized(picture[y0:y1, x0:x1], size), (window[None] - [x0, y0, x0, y0]) * zoom


def without_building() -> Iterator[Picture]:
    for name in NO_BUILDING:
        yield np.ascontiguousarray(np.atleast_3d(getattr(skimage.data, name)()).take(range(3), 2, mode="wrap"))


def measure(data: Path) -> list[Figure]:
    photos, rng = read_set(data / "cmp-dev"), np.random.default_rng(0)
    changed = {
        name: f1((p.boxes(), detect(change(p.picture(), rng))) for p in photos) for name, change in CHANGES.items()
    }
    close = (close_up for photo in photos + read_set(data / "spb-dev") for close_up in close_ups(photo))
    alone = [(iou(truth, detect(picture)) >= 0.5).tolist() == [[True]] for picture, truth in close]
    return [
        *(at_least(f"cmp-dev {name}: F1", value, 90) for name, value in changed.items()),
        at_least(f"of {len(alone)} close-ups, that window and no other, %", 100 * float(np.mean(alone)), 85),
        at_most("windows in pictures of no building", sum(len(detect(picture)) for picture in without_building()), 0),
    ]
