"""Quicker indices for kernels."""

from collections.abc import Callable
from typing import Any

import numpy as np

unsigned: Callable[[Any], int] = np.uint64  # type: ignore[assignment]
"""It spares an array the test for an index that counts from the end."""
