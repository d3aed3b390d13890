"""An item for every entity that is drawn or casts a shadow, kept up to date from what has changed."""

from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array
from isoecs.components import Box, Cylinder, MaterialClass, Prism, ShadowCaster, Silhouette, Sprite, Transform
from isoecs.ecs import World
from isoecs.errors import naming
from isoecs.geometry import Projection
from isoecs.jit import fixed_kernel, inline, kernel
from isoecs.render import shapes, spatial
from isoecs.render.art import Art
from isoecs.render.buffers import grown
from isoecs.render.culling import Batch, to_plane
from isoecs.render.materials import Materials
from isoecs.render.records import (
    AUTOMATIC,
    BLENDS,
    BOX_SHADOW,
    FLOOR,
    HIDDEN,
    ITEM,
    MESH_SHADOW,
    NO_LOOK,
    NO_SHADOW,
    SILHOUETTE_SHADOW,
    UNRANKED,
)
from isoecs.render.spatial import Buckets, Rect, SpatialIndex

from .appearances import Appearances
from .motion import Motion
from .rows import NO_ROWS, showing, union


class _Coded(NamedTuple):
    """A column of codes, and the number that each stands for. The last is for rows that are not present."""

    present: Array
    codes: Array
    numbers: Array


class _Styles(NamedTuple):
    """What rows' components say. `places` has some rows' places among the `appearances`."""

    places: Array
    appearances: Array
    materials: _Coded
    shadows: _Coded
    blends: _Coded
    concealed: Array
    has_sprite: Array
    box: Array
    alpha: Array
    tint: Array
    visible: Array


class SpriteIndex:
    def __init__(self, world: World, art: Art, materials: Materials, motion: Motion) -> None:
        self.items = np.zeros(0, ITEM)
        """By row."""
        self.caster_limits = np.zeros(2)
        """The greatest height, and the greatest half-width in pixels, that any caster has had."""
        self._world, self._art, self._materials, self._motion = world, art, materials, motion
        self._transforms, self._sprites = world.table(Transform), world.table(Sprite)
        self._classes, self._casters = world.table(MaterialClass), world.table(ShadowCaster)
        self._moves = self._transforms.watch()
        self._restyles = [table.watch() for table in (self._sprites, self._classes, self._casters)]
        self._appearances = Appearances(self._sprites, art)
        self._index = SpatialIndex()
        self._sizes = np.zeros((0, 3))
        self._shadow_of_code: list[int] = []
        self.is_concealed = np.zeros(0, bool)
        self._unstyled = self._glided = self._concealed = NO_ROWS

    def refresh(self, replaced: set[str], concealed: Array) -> None:
        """Catch up with the world, with images that have been replaced, and with the rows to leave out."""
        capacity = self._world.capacity
        self.items, self._sizes = grown(self.items, capacity), grown(self._sizes, capacity)
        self._index.reserve(capacity)
        self.is_concealed = grown(self.is_concealed, capacity)
        if concealed is not self._concealed:
            self.is_concealed[self._concealed], self.is_concealed[concealed] = False, True
            self._unstyled = union(
                self._unstyled, np.setxor1d(self._concealed, concealed, assume_unique=True)
            )
            self._concealed = concealed
        # Kept until they are done, so that a row with a bad name is met again once that is put right.
        self._unstyled = restyled = union(self._unstyled, *(watcher.take() for watcher in self._restyles))
        if replaced:
            self._appearances.forget()
            self._unstyled = restyled = union(restyled, showing(self._sprites, replaced))
        if len(restyled):
            _restyle(restyled, self._styles(restyled), self.items, self._sizes)
        gliding = self._motion.gliding()
        moved = union(self._moves.take(), self._glided, gliding)
        # Placing a row twice costs less than finding that it is in both.
        if len(rows := np.concatenate([moved, restyled]) if len(restyled) else moved):
            place = self._transforms.present, self._transforms.columns["heading"], self._world.entity_of_row
            reach = self._art.extents, self._art.shapes.shapes.radii, self._art.shapes.shapes.heights
            _move(
                rows,
                self._motion.at(rows),
                place,
                self._sizes,
                reach,
                self._art.projection,
                self.items,
                self._index.buckets,
                self.caster_limits,
            )
        self._unstyled, self._glided = NO_ROWS, gliding

    def near(self, rect: Rect) -> Batch:
        return Batch(self.items, self._index.query(rect))

    def casters(self, rect: Rect) -> Array:
        rows = self._index.query(rect)
        return np.asarray(self.items.take(rows[self.items["shadow"][rows] != NO_SHADOW]))

    def _styles(self, rows: Array) -> _Styles:
        sprites, casters, columns = self._sprites, self._casters, self._sprites.columns
        self._shadow_of_code += map(self._shadow_of, casters.values("shape")[len(self._shadow_of_code) :])
        blends = [AUTOMATIC if name is None else BLENDS.index(name) for name in sprites.values("blend")]
        return _Styles(
            self._appearances.of(rows),
            self._appearances.known,
            self._material_codes(rows),
            _Coded(casters.present, casters.columns["shape"], np.array([*self._shadow_of_code, NO_SHADOW])),
            _Coded(sprites.present, columns["blend"], np.array([*blends, AUTOMATIC])),
            self.is_concealed,
            sprites.present,
            *(columns[name] for name in ("box", "alpha", "tint", "visible")),
        )

    def material_numbers(self, rows: Array) -> Array:
        present, codes, numbers = self._material_codes(rows)
        return np.asarray(numbers[np.where(present[rows], codes[rows], -1)])

    def _material_codes(self, rows: Array) -> _Coded:
        """Raises if any of the rows names a class that there is not."""
        classes, known = self._classes, self._materials.numbers
        names, codes = [*classes.values("name"), "actor"], classes.columns["name"]
        for code in (code for code, name in enumerate(names) if name not in known):
            for row in rows[classes.present[rows] & (codes[rows] == code)]:
                with naming(f"entity {classes.entity(row)}"):
                    self._materials.number(names[code])
        return _Coded(classes.present, codes, np.array([known.get(name, -1) for name in names]))

    def _shadow_of(self, shape: object) -> int:
        match shape:
            case Box(x, y, height):
                return self._art.shapes.add(shapes.rectangle(x, y), height, turns=False)
            case Cylinder(radius, height):
                return self._art.shapes.add(shapes.circle(radius), height, turns=False)
            case Prism(points, height):
                return self._art.shapes.add(points, height, turns=True)
        return SILHOUETTE_SHADOW if isinstance(shape, Silhouette) else AUTOMATIC


@inline
def _number(column: _Coded, row: int) -> int:
    return int(column.numbers[column.codes[row] if column.present[row] else -1])


@kernel
def _restyle(rows: Array, styles: _Styles, items: Array, sizes: Array) -> None:
    for n, row in enumerate(rows):
        item, appearance = items[row], styles.appearances[styles.places[n]]
        has_sprite = styles.has_sprite[row]
        given = has_sprite and not np.isnan(styles.box[row, 0])
        for axis in range(3):
            sizes[row, axis] = styles.box[row, axis] if given else appearance.box[axis]
        shown = has_sprite and styles.visible[row] and styles.alpha[row] > 0 and not styles.concealed[row]
        item.look, item.material = appearance.look, _number(styles.materials, row)
        item.blend = _number(styles.blends, row)
        item.red = styles.tint[row, 0] / 255
        item.green = styles.tint[row, 1] / 255
        item.blue = styles.tint[row, 2] / 255
        item.alpha, item.shading, item.rank = styles.alpha[row], AUTOMATIC, UNRANKED
        item.flags = (0 if shown else HIDDEN) | (FLOOR if sizes[row, 2] == 0 else 0)
        shadow = _number(styles.shadows, row)
        if shadow == AUTOMATIC:
            shadow = BOX_SHADOW if given else SILHOUETTE_SHADOW
        # A shape with no sprite at all is an unseen caster, such as a roof that is left out.
        item.shadow = shadow if shown or (not has_sprite and shadow > MESH_SHADOW) else NO_SHADOW


@fixed_kernel
def _move(
    rows: Array,
    at: Array,
    place: tuple[Array, Array, Array],
    sizes: Array,
    reach: tuple[Array, Array, Array],
    projection: Projection,
    items: Array,
    index: Buckets,
    caster_limits: Array,
) -> None:
    """Put items where their entities are, and file each under all that it draws on or casts from."""
    (placed, headings, entities), (extents, radii, heights) = place, reach
    unit_width = np.hypot(projection.right_per_x, projection.right_per_y)
    for n, row in enumerate(rows):
        item = items[row]
        if not placed[row] or ((item.look == NO_LOOK or item.flags & HIDDEN) and item.shadow == NO_SHADOW):
            spatial.remove(index, row)
            continue
        x, y, z = at[n, 0], at[n, 1], at[n, 2]
        half_x, half_y = sizes[row, 0] / 2, sizes[row, 1] / 2
        item.x0, item.x1 = x - half_x, x + half_x
        item.y0, item.y1 = y - half_y, y + half_y
        item.z0, item.z1 = z, z + sizes[row, 2]
        item.across, item.down = to_plane(projection, x, y, z)
        item.id, item.heading = entities[row], headings[row]
        left, top = extents[item.look, 0], extents[item.look, 1]
        right, bottom = extents[item.look, 2], extents[item.look, 3]
        if item.shadow != NO_SHADOW:
            radius, height = radii[item.shadow] * unit_width, heights[item.shadow]
            if item.shadow == BOX_SHADOW:
                radius, height = (half_x + half_y) * unit_width, sizes[row, 2]
            elif item.shadow == SILHOUETTE_SHADOW:
                radius, height = max(-left, right), -top / projection.rise
            caster_limits[0], caster_limits[1] = (
                max(caster_limits[0], z + height),
                max(caster_limits[1], radius),
            )
            top = min(top, -height * projection.rise)
            left, right, bottom = min(left, 0), max(right, 0), max(bottom, 0)
        spatial.put(index, row, item.across + left, item.down + top, item.across + right, item.down + bottom)
