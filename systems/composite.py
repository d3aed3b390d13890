"""Making the frame."""

import itertools
from collections.abc import Iterator

import numpy as np

from isoecs.render import debugging
from isoecs.render.frame import Edges
from isoecs.render.veil import NO_VEIL

from .base import RenderSystem


class CompositeSystem(RenderSystem):
    """From each view's `fragments`, `patches`, `lights` and `air` to `renderer.frame`."""

    name = "composite"

    def process(self, dt: float) -> None:
        renderer, (width, height) = self.renderer, self.renderer.size
        red, green, blue, alpha = renderer.background
        background = red * alpha / 255, green * alpha / 255, blue * alpha / 255, float(alpha)
        veil, edition = (
            (NO_VEIL, 0) if renderer.veil is None else (renderer.veil.samples, renderer.veil.edition)
        )
        renderer.frame.give_back()
        pictures = []
        for view in renderer.views:
            if renderer.is_resting:
                pictures.append(view.rest())
                continue
            view.air = view.air._replace(background=background, veil=veil)
            if renderer.switches.view is not None:
                view.finish()
            pictures.append(view.composite(edition))
            if renderer.switches.view is not None:
                debugging.show(renderer.switches.view, view, pictures[-1])
        if [view.area for view in renderer.views] == [(0, 0, width, height)]:
            renderer.frame.borrow(pictures[0], renderer.views[0])
            return
        frame = renderer.frame.blank(width, height)
        filler = np.round(background).astype(np.uint8).view(np.uint32)
        for left, top, right, bottom in _gaps(renderer.size, [view.area for view in renderer.views]):
            frame.view(np.uint32)[top:bottom, left:right] = filler
        for view, picture in zip(renderer.views, pictures, strict=True):
            left, top, right, bottom = view.area
            frame[top:bottom, left:right] = picture


def _gaps(size: tuple[int, int], areas: list[Edges]) -> Iterator[Edges]:
    """The parts of a frame that are in none of some areas."""
    xs, ys = (sorted({0, size[axis], *(edge for area in areas for edge in area[axis::2])}) for axis in (0, 1))
    for (left, right), (top, bottom) in itertools.product(itertools.pairwise(xs), itertools.pairwise(ys)):
        if not any(x0 <= left < x1 and y0 <= top < y1 for x0, y0, x1, y1 in areas):
            yield left, top, right, bottom
