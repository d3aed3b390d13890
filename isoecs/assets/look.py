"""An image as it is placed: anchored, flipped, scaled or turned."""

from typing import NamedTuple

Matrix = tuple[float, float, float, float]
UPRIGHT: Matrix = (1.0, 0.0, 0.0, 1.0)


class Look(NamedTuple):
    """With `matrix` (a, b, c, d), the image's point (u, v) lands at `offset` + (a u + b v, c u + d v).

    That is in pixels at zoom 1, from the point where the thing stands.
    """

    image: str
    offset: tuple[float, float]
    matrix: Matrix = UPRIGHT
    sealed: bool = False
    """Whether it grows by a pixel under zoom, to leave no gap between it and its neighbours."""
