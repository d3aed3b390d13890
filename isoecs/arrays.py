"""Names for the kinds of array that pass between modules."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Pixels: TypeAlias = NDArray[np.uint8]
"""H x W x 4, RGBA."""
Record: TypeAlias = Any
"""One element of a structured array, whose fields a kernel reads as attributes."""
Color: TypeAlias = tuple[int, int, int]
