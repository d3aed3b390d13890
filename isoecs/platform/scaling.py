"""Where the frame lands in the window, and where the pointer lands in the frame. No display is needed."""

import math
from typing import Literal, NamedTuple, get_args

from isoecs.errors import InvalidValueError, unknown

Scaling = Literal["expand", "integer", "fit"]
Size = tuple[int, int]


def check_scaling(scaling: str) -> None:
    if scaling not in get_args(Scaling):
        raise InvalidValueError(unknown("scaling", scaling, get_args(Scaling)))


class Viewport(NamedTuple):
    """The part of a window that shows a frame, in the display's pixels from the window's top-left corner."""

    left: int
    top: int
    width: int
    height: int
    frame: Size
    window: Size

    @classmethod
    def of(cls, frame: Size, window: Size, scaling: str) -> "Viewport":
        """Centre the frame, as large as fits. "integer" gives way where even one pixel for one does not."""
        check_scaling(scaling)
        zoom = min(window[0] / frame[0], window[1] / frame[1])
        if scaling == "integer" and zoom >= 1:
            zoom = int(zoom)
        width, height = max(round(frame[0] * zoom), 1), max(round(frame[1] * zoom), 1)
        return cls((window[0] - width) // 2, (window[1] - height) // 2, width, height, frame, window)

    @property
    def is_sharp(self) -> bool:
        """Each of the frame's pixels covers a whole number of the display's."""
        return self.width % self.frame[0] == 0 and self.height % self.frame[1] == 0

    def to_frame(self, x: float, y: float, units: Size) -> tuple[int, int]:
        """The frame's pixel under a pixel of a window that measures `units`, both from the top left.

        Some systems count the pointer in units larger than the display's pixels.
        """
        return (
            math.floor(((x + 0.5) * self.window[0] / units[0] - self.left) * self.frame[0] / self.width),
            math.floor(((y + 0.5) * self.window[1] / units[1] - self.top) * self.frame[1] / self.height),
        )
