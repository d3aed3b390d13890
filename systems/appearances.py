"""From Sprite columns to looks and boxes, with whichever of anchor and box is missing inferred."""

import numpy as np

from isoecs.arrays import Array
from isoecs.assets import ImageInfo
from isoecs.assets.look import Look
from isoecs.ecs import Table
from isoecs.errors import naming
from isoecs.geometry import Projection
from isoecs.render.art import Art
from isoecs.render.records import record

APPEARANCE = record(("(3,)f8", "box"), ("i4", "look"), ("?", "has_box"))

_NARROWEST = 0.25  # of the art's width: the least footing of a sprite that is anchored at its very bottom
_NO_BOX = (1 << 23) - 1


class Appearances:
    """Sprites that share an image, a flip, a scale and a footprint share an appearance, worked out once."""

    def __init__(self, sprites: Table, art: Art) -> None:
        self._sprites, self._art = sprites, art
        self.forget()

    def forget(self) -> None:
        self._keys = np.array([np.iinfo(np.int64).max])
        self._known = np.zeros(1, APPEARANCE)

    def of(self, rows: Array) -> Array:
        """The appearance of each row, all of which have a Sprite."""
        columns = self._sprites.columns
        # Eleven bits of scale are finer than can be seen, and keep a tween from making looks without end.
        scales, boxes = columns["scale"][rows].astype(np.float16), columns["box"].take(rows, axis=0)
        feet = np.fmin(self._art.projection.footprint(boxes[:, 0], boxes[:, 1])[1] * 4 + 0.5, _NO_BOX).astype(
            np.int64
        )
        keys = columns["image"][rows].astype(np.int64) << 39 | scales.view(np.int16).astype(np.int64) << 24
        keys |= feet << 1 | columns["flip"][rows]
        places = self._keys.searchsorted(keys)
        if len(new := np.flatnonzero(self._keys[places] != keys)):
            new = new[np.unique(keys[new], return_index=True)[1]]
            found = [self._work_out(int(rows[n]), float(scales[n]), int(feet[n])) for n in new]
            self._known = np.insert(self._known, places[new], np.array(found, APPEARANCE))
            self._keys = np.insert(self._keys, places[new], keys[new])
            places = self._keys.searchsorted(keys)
        return self._known.take(places)

    def _work_out(self, row: int, scale: float, foot: int) -> tuple[tuple[float, ...], int, bool]:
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
        return box, self._art.number(look), info.box is not None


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
