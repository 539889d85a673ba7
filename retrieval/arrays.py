"""Names for the arrays that pass between stages."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating[Any]]
type Ints = NDArray[np.integer[Any]]
type Bools = NDArray[np.bool_]
type Picture = NDArray[Any]  # uint8, (height, width, 3), RGB
