"""Lee and Nevatia's window candidates, as Haugeard et al. describe them: one profile each way for the whole façade.

Every row of windows gets the same columns, and the scale is fixed.
"""

import numpy as np

from index.detect.profiles import peaks, smooth, snap, working_picture
from index.detect.shen_castan import gradient
from index.geometry import Boxes
from retrieval.arrays import Picture

BETA = 0.3  # with SMOOTHING, the best for this method on cmp-dev
SMOOTHING = 3.0


def candidates(rgb: Picture) -> Boxes:
    """Rectangles that may be windows, in the pixels of a rectified façade."""
    grey, back = working_picture(rgb)
    rows = smooth(np.abs(gradient(grey, BETA, 1)).mean(1), SMOOTHING)
    columns = smooth(np.abs(gradient(grey, BETA, 0)).mean(0), SMOOTHING)
    across, down = (peaks(profile, float(profile.mean())) for profile in (rows, columns))
    boxes = [(x0, y0, x1, y1) for y0, y1 in across for x0, x1 in down]
    return snap(boxes, grey) * back
