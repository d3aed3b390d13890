"""From Sprite columns to looks and boxes, with whichever of anchor and box is missing inferred."""

import math

import numpy as np

from isoecs.arrays import Array
from isoecs.assets import ImageInfo
from isoecs.assets.look import Look
from isoecs.ecs import Table
from isoecs.errors import naming
from isoecs.geometry import Projection
from isoecs.jit import int64, kernel
from isoecs.render.art import Art
from isoecs.render.records import record

APPEARANCE = record(("(3,)f8", "box"), ("i4", "look"))

_NARROWEST = 0.25  # of the art's width: the least footing of a sprite that is anchored at its very bottom
_NO_BOX = (1 << 23) - 1
_SCALE_STEPS = (
    1024  # to a doubling: finer than can be seen, and it keeps a tween from making looks without end
)
_LEAST_SCALE = -8  # as a power of two


class Appearances:
    """Sprites that share an image, a flip, a scale and a footprint share an appearance, worked out once."""

    def __init__(self, sprites: Table, art: Art) -> None:
        self._sprites, self._art = sprites, art
        self.forget()

    def forget(self) -> None:
        self._keys = np.array([-1, np.iinfo(np.int64).max])  # the first is for rows with no Sprite
        self.known = np.zeros(2, APPEARANCE)

    def of(self, rows: Array) -> Array:
        """The place of each row's appearance among the `known`."""
        columns, projection = self._sprites.columns, self._art.projection
        sprites = self._sprites.present, columns["image"], columns["scale"], columns["box"], columns["flip"]
        keys, places = np.empty((2, len(rows)), np.int64)
        if not _find(rows, sprites, projection.down_per_x, projection.down_per_y, self._keys, keys, places):
            new = np.flatnonzero(self._keys[places] != keys)
            new = new[np.unique(keys[new], return_index=True)[1]]
            found = list(map(self._work_out, rows[new].tolist(), keys[new].tolist()))
            self.known = np.insert(self.known, places[new], np.array(found, APPEARANCE))
            self._keys = np.insert(self._keys, places[new], keys[new])
            places = self._keys.searchsorted(keys)
        return np.asarray(places)

    def _work_out(self, row: int, key: int) -> tuple[tuple[float, ...], int]:
        (power, step), foot = divmod(key >> 24 & 0x7FFF, _SCALE_STEPS), key >> 1 & _NO_BOX
        scale = (1 + step / _SCALE_STEPS) * 2.0 ** (power + _LEAST_SCALE)
        columns, projection = self._sprites.columns, self._art.projection
        image = self._sprites.values("image")[columns["image"][row]]
        with naming(f"entity {self._sprites.entity(row)}: Sprite.image"):
            info = self._art.assets.sketch(image)
            if foot == _NO_BOX and info.box is None:  # only inferring a box needs the pixels
                info = self._art.assets.info(image)
        left, top = info.anchor or _anchor(info, projection, None if foot == _NO_BOX else foot / 4 / scale)
        across = -scale if columns["flip"][row] else scale
        look = Look(image, (-left * across, -top * scale), (across, 0.0, 0.0, scale))
        box = tuple(size * scale for size in info.box or _box(info, projection, top))
        return box, self._art.number(look)


@kernel
def _find(
    rows: Array,
    sprites: tuple[Array, Array, Array, Array, Array],
    down_per_x: float,
    down_per_y: float,
    known: Array,
    keys: Array,
    places: Array,
) -> bool:
    """Pack each row's image, scale, foot and flip into a key, and find its place. Says whether all were known."""
    present, images, scales, boxes, flips = sprites
    all_known = True
    for n, row in enumerate(rows):
        key = -1
        if present[row]:
            share, power = (0.5, 1) if scales[row] == 1 else math.frexp(scales[row])
            scale = (power - 2 - _LEAST_SCALE) * _SCALE_STEPS + int(share * 2 * _SCALE_STEPS + 0.5)
            quarters = (boxes[row, 0] * down_per_x + boxes[row, 1] * down_per_y) * 4 + 0.5
            foot = int(quarters) if quarters < _NO_BOX else _NO_BOX
            key = int64(images[row]) << 39 | scale << 24 | foot << 1 | flips[row]
        place, count = 0, len(known)
        while count > 1:  # a binary search with no branch to mispredict
            place += count // 2 * (known[place + count // 2 - 1] < key)
            count -= count // 2
        keys[n], places[n] = key, place
        all_known &= known[place] == key
    return all_known


def _anchor(info: ImageInfo, projection: Projection, foot: float | None) -> tuple[float, float]:
    """Centred, with the nearest corner of a foot so many pixels deep on the image's bottom edge."""
    width, height = info.size
    if foot is None and info.box:
        foot = projection.footprint(*info.box[:2])[1]
    elif foot is None:
        cell_width, cell_height = projection.footprint(1.0, 1.0)
        foot = min(width / cell_width * cell_height, height)
    return width / 2, height - foot / 2


def _box(info: ImageInfo, projection: Projection, anchor_y: float) -> tuple[float, float, float]:
    """A square foot, no wider than the art and no deeper than what hangs below the anchor, up to the art's top."""
    left, top, right, bottom = info.content
    cell_width, cell_height = projection.footprint(1.0, 1.0)
    widest = (right - left) / cell_width
    side = min(max(2 * (bottom - anchor_y) / cell_height, widest * _NARROWEST), widest)
    return side, side, max((anchor_y - top - side * cell_height / 2) / projection.rise, 0.0)
