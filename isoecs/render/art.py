"""Looks by number, and the stamps that draw them at each zoom."""

from collections import Counter, defaultdict
from collections.abc import Hashable

import numpy as np

from isoecs.arrays import Array
from isoecs.assets import Assets, Image
from isoecs.assets.image import content_bounds
from isoecs.assets.look import Look
from isoecs.geometry import Projection
from isoecs.jit import kernel
from isoecs.render import resample, scaling
from isoecs.render.atlas import EMPTY, Atlas
from isoecs.render.buffers import grown
from isoecs.render.records import NO_LOOK
from isoecs.render.resample import Style, Window
from isoecs.render.scaling import Fit, Planes
from isoecs.render.shapes import ShapeTable
from isoecs.render.stamps import planes_in

BLOCK = 512
"""A look that is larger than four of these squares is stamped one at a time, as they come into view."""
IN_BLOCKS = -1
_UNKNOWN = -2  # tables hold each slot less this, so that they start as zeros
_STYLES_REMEMBERED = 8
_TELLING_SHARE = 1 / 64  # of the budget is loaded between one report of what was drawn and the next
_NO_SLOTS = np.zeros(0, np.int32)


class Art:
    def __init__(self, assets: Assets, projection: Projection) -> None:
        self.assets = assets
        self.projection = projection
        self.ground_axes = projection.ground_axes()
        self.shapes = ShapeTable()
        self.has_blocks = False
        self.atlas = Atlas(assets.set_aside())
        self.extents = np.zeros((64, 4))
        """By look: what it may draw on at zoom 1, from where it stands."""
        self.editions: Counter[str] = Counter()
        """How often each image has been replaced."""
        self._looks = [Look("", (0.0, 0.0))]
        self._numbers: dict[Look, int] = {}
        self._by_image: defaultdict[str, list[int]] = defaultdict(list)
        self._tables: dict[Style, Array] = {}
        self._generation = 0
        self._drawn = np.zeros(64, np.int64)  # by look: the last frame that asked for it
        self._told, self._fetched = 1, 0  # the frame that the assets know of, and the bytes asked for since
        self._replaced = len(assets.replaced)

    def catch_up(self) -> set[str]:
        """Catch up with the assets, and return the images that have been replaced."""
        self.atlas.budget = self.assets.set_aside()
        self.atlas.trim()
        replaced = set(self.assets.replaced[self._replaced :])
        self._replaced = len(self.assets.replaced)
        for image in replaced:
            self.editions[image] += 1
            for number in self._by_image.get(image, ()):
                self._measure(number, self._looks[number])
            self._tables.clear()
        return replaced

    def number(self, look: Look) -> int:
        if (number := self._numbers.get(look)) is None:
            number = len(self._looks)
            self._measure(number, look)
            self._looks.append(look)
            self._numbers[look] = number
            self._by_image[look.image].append(number)
        return number

    def look(self, number: int) -> Look:
        return self._looks[number]

    def slots(self, looks: Array, style: Style) -> Array:
        """The stamp of each look, made if need be, or IN_BLOCKS."""
        if self._generation != self.atlas.generation:
            self._generation = self.atlas.generation
            self._tables.clear()
        table = self._tables[style] = grown(self._tables.pop(style, _NO_SLOTS), len(self._looks))
        if len(self._tables) > _STYLES_REMEMBERED:
            del self._tables[next(iter(self._tables))]
        slots = np.empty(len(looks), np.int64)
        if not _look_up(table, looks, self.atlas.stamps, self._drawn, self.atlas.frame, slots):
            for number in np.unique(looks[slots == _UNKNOWN]).tolist():
                slot = self._slot(number, style)
                table[number], self.has_blocks = slot - _UNKNOWN, self.has_blocks or slot == IN_BLOCKS
            _look_up(table, looks, self.atlas.stamps, self._drawn, self.atlas.frame, slots)
        return slots

    def whole_slots(self, looks: Array, style: Style) -> tuple[Array, Array]:
        """The stamp of each look and its zoom, which is less than the style's where that would take blocks."""
        style = style._replace(showing="outline") if style.zoom < 1 else style  # else the view has them too
        slots, zooms = self.slots(looks, style), np.full(len(looks), style.zoom)
        if len(large := np.flatnonzero(slots == IN_BLOCKS)):
            slots[large], zooms[large] = self.whole_slots(looks[large], style._replace(zoom=style.zoom / 2))
        return slots, zooms

    def blocks(self, number: int, style: Style, seen: Window) -> list[int]:
        """The stamps of those blocks of a large look that meet a window."""
        whole = self._window(number, style)
        left, top = max(whole[0], seen[0]) // BLOCK * BLOCK, max(whole[1], seen[1]) // BLOCK * BLOCK
        return [
            self._block(
                number, style, (across, down, min(across + BLOCK, whole[2]), min(down + BLOCK, whole[3]))
            )
            for down in range(top, min(whole[3], seen[3]), BLOCK)
            for across in range(left, min(whole[2], seen[2]), BLOCK)
        ]

    def texture(self, image: str, halvings: int) -> int:
        """The stamp of a whole image, margins and all, at a half, a quarter... of its size."""
        key = image, self.editions[image], halvings
        if (slot := self.atlas.find(key)) is None:
            color = self._image(image).pixels
            slot = self.atlas.add(key, Planes(resample.shrunk(color, 2**halvings)))
        return slot

    def _measure(self, number: int, look: Look) -> None:
        content = self.assets.bounds(look.image)
        self.extents, self._drawn = grown(self.extents, number + 1), grown(self._drawn, number + 1)
        self.extents[number] = resample.extent(resample.placement(look, 1.0), content, fringe=0.5)

    def _image(self, name: str) -> Image:
        """Tell the assets what has been drawn first, since loading one image may unload another."""
        if self._fetched > self.assets.budget * _TELLING_SHARE and self.assets.loaded_bytes:
            numbers = np.flatnonzero(self._drawn >= self._told)
            numbers = numbers[self._drawn[numbers].argsort(kind="stable")]
            self.assets.touch([self._looks[number].image for number in numbers.tolist()])
            self._told, self._fetched = self.atlas.frame, 0
        image = self.assets.image(name)
        self._fetched += image.nbytes
        return image

    def _window(self, number: int, style: Style) -> Window:
        look = self._looks[number]
        return resample.drawn_window(look, self.assets.info(look.image).content, style)

    def _slot(self, number: int, style: Style) -> int:
        if number == NO_LOOK:
            return EMPTY
        look = self._looks[number]
        key = number, self.editions[look.image], style
        if (slot := self.atlas.find(key)) is not None:
            return slot
        may_be_large = _is_large(resample.drawn_window(look, self.assets.bounds(look.image), style))
        image = None if may_be_large else self._image(look.image)
        # A frame's own bounds, and not those that it shares with its sheet.
        content = content_bounds(image.pixels) if image else self.assets.info(look.image).content
        left, top, right, bottom = window = resample.drawn_window(look, content, style)
        if right <= left or bottom <= top or not any(content):
            return EMPTY
        return IN_BLOCKS if _is_large(window) else self._stamp(key, look, style, window, image)

    def _block(self, number: int, style: Style, window: Window) -> int:
        look = self._looks[number]
        key = number, self.editions[look.image], style, window
        return self.atlas.find(key) or self._stamp(key, look, style, window)

    def _stamp(
        self, key: Hashable, look: Look, style: Style, window: Window, image: Image | None = None
    ) -> int:
        planes, fit = resample.planes_of(
            image or self._image(look.image), look, style, window, self.projection
        )
        slot = self.atlas.add(key, planes, fit, window)
        if slot != EMPTY and resample.is_sealed(look, style):
            memory = self.atlas.memory
            color, *maps = planes_in(memory, slot)
            sealed = Planes(resample.sealed(color, maps), window[0], window[1], rise=planes.rise)
            scaling.write(memory, [slot], sealed, Fit())
        return slot


def _is_large(window: Window) -> bool:
    return (window[2] - window[0]) * (window[3] - window[1]) > 4 * BLOCK**2


@kernel
def _look_up(table: Array, looks: Array, stamps: Array, drawn: Array, frame: int, slots: Array) -> bool:
    """Find each look's stamp and keep it through this frame, and say whether all were known."""
    all_known = True
    for n, look in enumerate(looks):
        slots[n] = slot = table[look] + _UNKNOWN
        stamps[max(slot, EMPTY)].used = drawn[look] = frame
        all_known &= slot != _UNKNOWN
    return all_known
