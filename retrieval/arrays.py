"""Names for the arrays that pass between stages."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Picture: TypeAlias = NDArray[Any]  # uint8, (height, width, 3), RGB
