"""Changes of light, paint and surroundings that make one crop stand for many."""

import cv2
import numpy as np

from index.geometry import sizes
from retrieval.arrays import Bools, Floats, Picture
from training.detector.targets import CROP

PIXELS = np.dstack(np.mgrid[:CROP, :CROP][::-1]).astype(np.float32, order="C") + 0.5


def relight(crop: Picture, rng: np.random.Generator) -> Picture:
    saturation = 0 if rng.random() < 0.12 else rng.uniform(0.6, 1.4)
    crop = cv2.transform(crop, saturation * np.eye(3) + (1 - saturation) * np.array([0.299, 0.587, 0.114]))
    light = cv2.LUT(crop, np.linspace(0, 1, 256, dtype=np.float32) ** float(np.exp(rng.normal(0, 0.25))))
    gain = rng.uniform(0.3, 0.7) if rng.random() < 0.08 else rng.uniform(0.75, 1.25)
    shadow = gain * np.exp(rng.normal(0, 0.1, (3, 3, 1)) + rng.normal(0, 0.05, 3))
    light *= cv2.resize(shadow.astype(np.float32), (CROP, CROP))
    if rng.random() < 0.12:  # faded prints
        light = light * rng.uniform(0.5, 0.8) + rng.uniform(0.05, 0.3)
    if rng.random() < 0.1:
        light = cv2.GaussianBlur(light, (0, 0), rng.uniform(0.5, 1.4))
    if rng.random() < 0.15:
        light += rng.standard_normal((CROP, CROP, 1), np.float32) * rng.uniform(0.01, 0.05)
    return cv2.convertScaleAbs(np.maximum(light, 0), alpha=255)


def age(crop: Picture, rng: np.random.Generator) -> Picture:
    """An old print: film that hardly saw red, a soft lens, grain, dust, scratches and a faded brown."""
    grey = crop.astype(np.float32) @ rng.dirichlet([0.7, 1.5, 2]).astype(np.float32)
    grey = cv2.GaussianBlur(grey, (0, 0), rng.uniform(0.4, 1.7)) * rng.uniform(0.55, 1.1) + rng.uniform(0, 60)
    side = int(CROP * rng.uniform(0.4, 1))
    grey += cv2.resize(rng.standard_normal((side, side), np.float32), (CROP, CROP)) * rng.uniform(2, 15)
    for _ in range(rng.integers(0, 20)):
        start = rng.integers(0, CROP, 2)
        end = start + rng.normal(0, 80 if rng.random() < 0.15 else 2, 2).astype(int)
        cv2.line(grey, start.tolist(), end.tolist(), float(rng.choice([30, 235])), int(rng.integers(1, 3)))
    return (grey[..., None] * (1 - rng.uniform(-0.3, 1) * np.array([0, 0.12, 0.33]))).clip(0, 255).astype(np.uint8)


def engrave(crop: Picture, rng: np.random.Generator) -> Picture:
    """Lines on paper, so that an elevation drawing is not taken for a chart."""
    grey = cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY).astype(np.float32) + 20
    lines = (cv2.GaussianBlur(grey, (0, 0), 0.6) / cv2.GaussianBlur(grey, (0, 0), rng.uniform(1.5, 5))).clip(0, 1)
    return cv2.cvtColor(cv2.convertScaleAbs(lines ** rng.uniform(2, 6), alpha=255), cv2.COLOR_GRAY2RGB)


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
    size = CROP * (rng.uniform(0.3, 1) * np.exp(rng.normal(0, 0.15, 2))).clip(max=1)
    small = cv2.resize(crop, size.astype(int).tolist(), interpolation=cv2.INTER_AREA)
    _, jpeg = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(40, 95))])
    return cv2.resize(np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR)), (CROP, CROP))


def develop(crop: Picture, rng: np.random.Generator) -> Picture:
    """Some of all that can happen between the wall and the file."""
    crop, medium = relight(crop, rng), rng.random()
    crop = age(crop, rng) if medium < 0.08 else engrave(crop, rng) if medium < 0.095 else crop
    return degrade(crop, rng) if rng.random() < 0.3 else crop


def set_apart(crop: Picture, camera: Floats, facade: Floats, rng: np.random.Generator) -> Bools:
    """Paint sky and ground all around a façade, and give where. No set shows what stands beside a detached house."""
    x, y = np.moveaxis(cv2.perspectiveTransform(PIXELS, np.linalg.inv(camera)), 2, 0)
    around = (x < facade[0]) | (y < facade[1]) | (x > facade[2]) | (y > facade[3])
    high, low = rng.uniform(190, 255, (2, 1)) - rng.uniform(0, [[1], [0.4]]) * rng.uniform((70, 30, 0), (140, 70, 10))
    clouds = cv2.resize(rng.normal(size=rng.integers(2, 14, 2)), (CROP, CROP), interpolation=cv2.INTER_CUBIC)
    height = ((facade[3] - y) / sizes(facade)[1] + rng.uniform(0, 0.25) * clouds).clip(0, 1)
    backdrop = np.linspace(low, high, 256, dtype=np.float32).take((255 * height).astype(int), 0)
    backdrop[y > facade[3] - rng.uniform(0, 0.08) * sizes(facade)[1]] = rng.uniform(60, 170) + rng.normal(0, 10, 3)
    backdrop += rng.uniform(0, 5) * rng.standard_normal((CROP, CROP, 1), np.float32)
    cv2.copyTo(cv2.convertScaleAbs(backdrop), around.astype(np.uint8), crop)
    return around
