"""One view of the world on its way to pixels. Each method is a stage, and fills in what the next one reads."""

import numpy as np

from isoecs.arrays import Array, Pixels
from isoecs.render import composite, culling, lighting, order, raster
from isoecs.render.art import Art
from isoecs.render.bins import bin_rects
from isoecs.render.buffers import Buffers
from isoecs.render.composite import Air
from isoecs.render.culling import Batch
from isoecs.render.lighting import LIGHT, Lights
from isoecs.render.records import Fragments, Lens, Scene
from isoecs.render.resample import Style, Window
from isoecs.render.spatial import Rect

_ONLY_THE_SUN = np.zeros(1, LIGHT)
_NO_TEXELS = np.zeros(0, np.uint32)


class View:
    lens: Lens
    style: Style
    window: Window
    items: Array
    rects: Array
    order: Array
    """The items, from front to back."""
    fragments: Fragments
    patches: Array
    """The colours of the pieces that are `patched`."""
    lights: Lights
    air: Air

    def __init__(self) -> None:
        self.buffers = Buffers()
        self.threads = 1

    def aim(self, art: Art, style: Style, window: Window, threads: int = 1) -> Rect:
        """Look at a window of the output, and return the part of the plane whose art may reach it."""
        self.style, self.window, self.threads = style, window, threads
        self.lens = culling.lens_for(art.projection, style.zoom, window)
        self.patches, self.air = _NO_TEXELS, Air()
        return culling.seen_by(self.lens, style.zoom)

    def cull(self, art: Art, materials: Array, batches: list[Batch]) -> None:
        self._atlas = art.atlas
        self.items, self.rects = culling.cull(self.buffers, art, materials, self.lens, self.style, batches)
        self.order = np.arange(len(self.items) - 1, -1, -1)

    @property
    def scene(self) -> Scene:
        """Made afresh for each kernel, since the atlas replaces its arrays when it grows."""
        return Scene(self.items, self.rects, self._atlas.stamps, self._atlas.texels)

    def place_lights(self, records: Array = _ONLY_THE_SUN) -> None:
        """Keep the lights that may reach the view, the first of which is the sun."""
        self.lights = lighting.place(self.buffers, self.lens, records)

    def sort(self) -> None:
        self.order = order.front_to_back(self.buffers, self.lens, self.items)

    def rasterize(self) -> None:
        bins = bin_rects(self.buffers, "items", self.rects, self.lens.columns, self.lens.rows, self.order)
        self.fragments = raster.rasterize(self.buffers, self.threads, self.lens, self.scene, bins)

    def composite(self) -> Pixels:
        """The window's pixels, premultiplied. They are valid until the next call."""
        return composite.composite(
            self.buffers,
            self.threads,
            self.lens,
            self.scene,
            self.fragments,
            self.patches,
            self.lights,
            self.air,
        )
