"""Changes of light, paint and surroundings that make one crop stand for many."""

import cv2
import numpy as np

from index.geometry import project, sizes
from retrieval.arrays import Bools, Floats, Picture
from training.detector.targets import CROP


def relight(crop: Picture, rng: np.random.Generator) -> Picture:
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


def repaint(crop: Picture, rng: np.random.Generator) -> Picture:
    """Other towns paint their walls and shutters in other colours."""
    hsv = cv2.cvtColor(crop, cv2.COLOR_RGB2HSV_FULL)
    hsv[..., 0] += rng.integers(256, dtype=np.uint8)
    return cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB_FULL)


def tint(crop: Picture, mask: Floats, rng: np.random.Generator) -> None:
    """Always a change of hue, or a shadow would look the same."""
    hue = np.cos(rng.uniform(0, 2 * np.pi) + np.arange(3) * 2 * np.pi / 3)
    gain = np.exp(rng.uniform(0.1, 0.3) * hue + rng.uniform(-0.35, 0.2))
    crop[:] = (crop * (1 + mask[..., None] * (gain - 1))).clip(0, 255)


def degrade(crop: Picture, rng: np.random.Generator) -> Picture:
    """A small JPEG, enlarged, as the detector sees a photo from the web or a distant wall."""
    side = int(CROP * rng.uniform(0.33, 1))
    small = cv2.resize(crop, (side, side), interpolation=cv2.INTER_AREA)
    _, jpeg = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(40, 95))])
    return cv2.resize(np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR)), (CROP, CROP))


def set_apart(crop: Picture, camera: Floats, facade: Floats, rng: np.random.Generator) -> Bools:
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


def clutter(rng: np.random.Generator) -> Picture:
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
