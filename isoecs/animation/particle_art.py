"""From particles to the items that draw them."""

import math

import numpy as np

from isoecs.animation.particle_kinds import ParticleKind
from isoecs.arrays import Array
from isoecs.assets import Assets, Tag
from isoecs.assets.image import to_bytes
from isoecs.assets.look import Look
from isoecs.errors import NotFoundError
from isoecs.geometry import Projection
from isoecs.jit import kernel
from isoecs.render.art import Art
from isoecs.render.buffers import grown
from isoecs.render.records import AUTOMATIC, BLENDS, ITEM, LOOSE, UNRANKED, record
from isoecs.render.spatial import Rect

DOT = "isoecs/dot"
"""The image of a particle or a stain that names none."""
_DOT_WIDTH = 0.2  # cells
_DOT_SIDE = 64
_SIZES_TO_AN_OCTAVE = 6
_MOMENTS = 256

MOMENT = record(("f4", "red", "green", "blue", "alpha", "level"), ("i4", "frame"))
"""How a kind looks at one point of its life. `level` counts up the ladder of its sizes."""
DRESS = record(
    ("f4", "margin", "bulk"),  # the pixels that it may reach; the levels between the least bulk and the most
    ("i4", "first", "levels", "variants"),  # its looks, frame by frame
    ("u2", "material"),
    ("i1", "blend"),
)


def add_dot(assets: Assets) -> None:
    if DOT not in assets:
        across = np.linspace(-1, 1, _DOT_SIDE)
        inside = np.clip((1 - np.hypot(across, across[:, None])) / 0.75, 0, 1)
        alpha = inside * inside * (3 - 2 * inside)
        assets.add_image(DOT, to_bytes(np.dstack([np.ones((_DOT_SIDE, _DOT_SIDE, 3)), alpha])))


def frames_of(assets: Assets, kind: ParticleKind) -> Tag:
    image = kind.image or DOT
    try:
        sheet = assets.sheet(image)
    except NotFoundError:
        if kind.tag:
            raise
        assets.info(image)
        return Tag((image,), (1,))
    return sheet.clip(kind.tag)[0] if kind.tag else Tag(sheet.frames, sheet.durations)


class ParticleArt:
    """The looks of the kinds that have been added."""

    def __init__(self, art: Art) -> None:
        self.art = art
        self.added: set[int] = set()
        self._images: set[str] = set()
        self._replaced = len(art.assets.replaced)
        self._dresses, self._moments = np.zeros(0, DRESS), np.zeros((0, _MOMENTS), MOMENT)
        self._looks = np.zeros(0, np.int32)
        self._items = np.zeros(0, ITEM)

    def holds_for(self, art: Art) -> bool:
        """Whether its looks are still right: not after a change of grid, or of any of their images."""
        replaced, self._replaced = art.assets.replaced[self._replaced :], len(art.assets.replaced)
        return art is self.art and self._images.isdisjoint(replaced)

    def add(self, number: int, kind: ParticleKind, material: int) -> None:
        art, tag = self.art, frames_of(self.art.assets, kind)
        width = art.assets.info(tag.frames[0]).size[0]
        own = width / art.projection.unit_width if kind.image else _DOT_WIDTH
        pixels = _curve(own if kind.size is None else kind.size)[0] * art.projection.unit_width
        # Level 0 is the image's own size, so that pixel art can be drawn as it was painted.
        levels = np.log2(np.maximum(pixels, 1) / width) * _SIZES_TO_AN_OCTAVE
        bulk = math.log2(kind.size_spread) * _SIZES_TO_AN_OCTAVE
        least, most = round(levels.min() - bulk), round(levels.max() + bulk)
        scales = [max(2 ** (level / _SIZES_TO_AN_OCTAVE), 1 / width) for level in range(least, most + 1)]
        looks = [art.number(self._look(image, scale)) for image in tag.frames for scale in scales]

        self._dresses, self._moments = grown(self._dresses, number + 1), grown(self._moments, number + 1)
        moments, ends = self._moments[number], np.cumsum(np.maximum(tag.durations, 1e-9))
        colors = _curve(np.reshape(kind.color, (-1, 3))) / 255**2  # a particle's own tint is 0..255 too
        moments["red"], moments["green"], moments["blue"] = colors
        moments["alpha"] = _curve(kind.alpha)[0] * np.minimum(pixels, 1) ** 2  # what is under a pixel fades
        moments["level"] = levels - bulk - least + 0.5
        moments["frame"] = ends.searchsorted((np.arange(_MOMENTS) + 0.5) / _MOMENTS * ends[-1])
        self._dresses[number] = (
            np.abs(art.extents[looks]).max(),
            2 * bulk / 255,
            len(self._looks),
            len(scales),
            len(tag.frames) if kind.variants else 0,
            material,
            AUTOMATIC if kind.blend is None else BLENDS.index(kind.blend),
        )
        self._looks = np.append(self._looks, np.array(looks, np.int32))
        self.added.add(number)
        self._images.update([kind.image, *tag.frames])

    def items(self, particles: Array, rect: Rect, rewind: float, dt: float) -> Array:
        """Those that may draw on a rectangle of the plane, as they were a share of a tick ago."""
        if len(self._items) < len(particles):
            self._items = np.zeros(len(particles) * 3 // 2, ITEM)
            self._items["id"], self._items["rank"], self._items["shading"] = LOOSE, UNRANKED, AUTOMATIC
        tables = self._dresses, self._moments, self._looks
        return self._items[: _fill(particles, rewind, dt, tables, self.art.projection, rect, self._items)]

    def _look(self, image: str, scale: float) -> Look:
        info = self.art.assets.info(image)
        left, top = info.anchor or (info.size[0] / 2, info.size[1] / 2)
        return Look(image, (-left * scale, -top * scale), (scale, 0.0, 0.0, scale))


def _curve(values: float | tuple[float, ...] | Array) -> Array:
    """[channel, moment], from values that are evenly spread over a life."""
    keys = np.atleast_1d(values)
    times, moments = np.linspace(0, 1, len(keys)), np.linspace(0, 1, _MOMENTS)
    return np.array([np.interp(moments, times, channel) for channel in keys.reshape(len(keys), -1).T])


@kernel
def _fill(
    particles: Array,
    rewind: float,
    dt: float,
    tables: tuple[Array, Array, Array],
    projection: Projection,
    rect: Rect,
    items: Array,
) -> int:
    """Write what differs from one particle's item to the next. Each one's box is a point."""
    (dresses, moments, looks), (left, top, right, bottom) = tables, rect
    count = 0
    for particle in particles:
        life, back = particle.life - particle.pace * rewind * dt, rewind
        if rewind > 0 and particle.life < particle.pace * dt:  # its last move began at its birth
            back = min(rewind * dt * particle.pace / max(particle.life, 1e-9), 1.0)
        x, y, z = (
            particle.x - particle.dx * back,
            particle.y - particle.dy * back,
            particle.z - particle.dz * back,
        )
        across = projection.right_per_x * x + projection.right_per_y * y
        down = projection.down_per_x * x + projection.down_per_y * y - projection.rise * z
        dress = dresses[particle.kind]
        margin = dress.margin
        if not (
            -1e-6 < life < 1
            and left - margin < across < right + margin
            and top - margin < down < bottom + margin
        ):
            continue
        moment, item = moments[particle.kind, int(life * (_MOMENTS - 1) + 0.5)], items[count]
        count += 1
        frame = particle.variant * dress.variants >> 8 if dress.variants else moment.frame
        level = min(int(moment.level + particle.bulk * dress.bulk), dress.levels - 1)
        item.x0, item.x1, item.y0, item.y1, item.z0, item.z1 = x, x, y, y, z, z
        item.across, item.down, item.alpha = across, down, moment.alpha
        item.red, item.green, item.blue = (
            moment.red * particle.red,
            moment.green * particle.green,
            moment.blue * particle.blue,
        )
        item.look = looks[dress.first + frame * dress.levels + level]
        item.material, item.blend = dress.material, dress.blend
    return count
