"""Section 3.1 of Vračar et al.: the tree of candidates, by recursive three-way splits at valleys of the profiles."""

from dataclasses import dataclass

import cv2
import numpy as np

from retrieval.arrays import Bools, Floats, Ints, Picture

BLUR = 1.2  # working pixels: wipes out bricks and keeps frames
SMALLEST = 8  # working pixels; a part narrower than this isn't split or kept apart
EVEN = 0.55  # a profile whose minimum is above this share of its mean is evenly distributed
VALLEY = 0.35  # a valley reaches this far from the minimum up to the mean
FAINT = 2.0  # gray levels a pixel; weaker gradients are no edges


@dataclass(frozen=True)
class Candidates:
    boxes: Ints  # (n, 4) as x0, y0, x1, y1; the root first, and every node after its parent
    parents: Ints  # (n,), -1 for the root
    central: Bools  # (n,), the middle children, which hold a valley


def edges(gray: Picture, valid: Bools) -> tuple[Floats, Floats]:
    """The strength of the vertical and of the horizontal edges of the blurred picture."""
    blurred = cv2.GaussianBlur(gray.astype(np.float32), (0, 0), BLUR)
    across, down = (np.abs(cv2.Sobel(blurred, cv2.CV_32F, 1 - axis, axis, scale=1 / 8)) for axis in (0, 1))
    # The root keeps one glaring sign from outweighing a row of dim windows.
    return np.sqrt((across - down - FAINT / 2).clip(0)) * valid, np.sqrt((down - across - FAINT / 2).clip(0)) * valid


def candidate_tree(vertical: Floats, horizontal: Floats) -> Candidates:
    # Running sums, so that any part's profile is one subtraction. Horizontal edges mark columns, vertical ones rows.
    down_columns = np.pad(horizontal.cumsum(0), ((1, 0), (0, 0)))
    along_rows = np.pad(vertical.T.cumsum(0), ((1, 0), (0, 0)))
    boxes, parents, central = [[0, 0, vertical.shape[1], vertical.shape[0]]], [-1], [False]
    for index, box in enumerate(boxes):  # the list grows as it is read
        x0, y0, x1, y1 = box
        if central[index] or min(x1 - x0, y1 - y0) < SMALLEST:
            continue
        profiles = (
            (down_columns[y1, x0:x1] - down_columns[y0, x0:x1]) / (y1 - y0),
            (along_rows[x1, y0:y1] - along_rows[x0, y0:y1]) / (x1 - x0),
        )
        valleys = [(*found, axis) for axis, profile in enumerate(profiles) if (found := _valley(profile))]
        if not valleys:
            continue
        _, start, stop, axis = min(valleys)
        for low, high in ((0, start), (start, stop), (stop, len(profiles[axis]))):
            if high > low:
                child = box.copy()
                child[axis], child[axis + 2] = box[axis] + low, box[axis] + high
                boxes.append(child)
                parents.append(index)
                central.append(low == start)
    return Candidates(np.array(boxes), np.array(parents), np.array(central))


def _valley(profile: Floats) -> tuple[float, int, int] | None:
    """The depth, start and stop of the valley around a profile's minimum, unless the profile is even."""
    lowest = int(profile.argmin())
    least, mean = float(profile[lowest]), float(profile.sum()) / len(profile)
    if least > EVEN * mean:
        return None
    banks = np.flatnonzero(profile > least + VALLEY * (mean - least) + 1e-4)
    after = int(banks.searchsorted(lowest))
    return least, int(banks[after - 1]) + 1 if after else 0, int(banks[after]) if after < len(banks) else len(profile)
