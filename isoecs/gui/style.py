"""A theme at a scale: where units become pixels."""

import math
import os
from collections.abc import Callable
from typing import NamedTuple

from isoecs.arrays import Array, Pixels
from isoecs.assets import read_pixels
from isoecs.gui.fonts import Font, load_font
from isoecs.gui.pixels import premultiplied
from isoecs.gui.theme import Theme

ImageSource = Array | str | os.PathLike[str]
"""H x W x 3 or 4 uint8 with straight alpha, the name of one of the app's images, or a file's Path."""


class Style(NamedTuple):
    theme: Theme
    scale: float
    images: Callable[[str], Pixels] = read_pixels

    def px(self, units: float) -> int:
        return math.floor(units * self.scale + 0.5)

    @property
    def hairline(self) -> int:
        return max(self.px(1), 1)

    def font(
        self, size: float | None = None, bold: bool = False, italic: bool = False, path: str | None = None
    ) -> Font:
        theme = self.theme
        path = path or (theme.bold_font if bold else None) or theme.font
        return load_font(path, max(self.px(theme.text_size if size is None else size), 1), bold, italic)

    def image(self, source: ImageSource) -> Pixels:
        """Its premultiplied pixels."""
        if isinstance(source, str):
            return premultiplied(self.images(source))
        return premultiplied(read_pixels(source) if isinstance(source, os.PathLike) else source)
