"""A game's own passes over the frame, as systems."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from isoecs.arrays import Pixels
from isoecs.ecs import System
from isoecs.errors import InvalidValueError
from isoecs.render import listing
from isoecs.render.listing import FragmentList
from isoecs.systems import Renderer


def over_pixels(renderer: Renderer, change: Callable[[Pixels], object]) -> System:
    def run(world: object, dt: float) -> None:
        if (pixels := renderer.pixels) is None or (result := change(pixels)) is None:
            return
        if not (isinstance(result, np.ndarray) and result.shape == pixels.shape and result.dtype == np.uint8):
            raise InvalidValueError(f"a pass must return None, or {pixels.shape} of uint8 as it was given")
        pixels[:] = result

    run.__name__ = getattr(change, "__name__", "pass")
    return run


def over_fragments(renderer: Renderer, shade: Callable[[FragmentList], ArrayLike | None]) -> System:
    def run(world: object, dt: float) -> None:
        for view in renderer.views:
            if (color := shade(fragments := listing.read(view))) is not None:
                listing.recolor(view, fragments, color)
                view.is_recolored = True

    run.__name__ = getattr(shade, "__name__", "pass")
    return run
