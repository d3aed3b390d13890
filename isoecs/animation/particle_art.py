"""From particles to the motes that draw the small ones, and the items that draw the rest."""

import math
from typing import NamedTuple

import numpy as np

from isoecs.animation.particle_kinds import ParticleKind
from isoecs.arrays import Array
from isoecs.assets import Assets, Tag
from isoecs.assets.image import to_bytes
from isoecs.assets.look import Look
from isoecs.errors import NotFoundError
from isoecs.geometry import Projection
from isoecs.jit import fixed_kernel, float32, inline, unsigned
from isoecs.render import crew
from isoecs.render.art import Art
from isoecs.render.bins import RANGE, bin_ranges, tiles_between
from isoecs.render.blending import WHOLE
from isoecs.render.buffers import grown
from isoecs.render.crew import GO_ON
from isoecs.render.culling import Batch, pixel_of, to_plane
from isoecs.render.motes import LARGEST, Motes, forms_of
from isoecs.render.native import Arguments, defer
from isoecs.render.records import AUTOMATIC, BLENDS, ITEM, LOOSE, MOTE, NO_LOOK, UNRANKED, Lens, record
from isoecs.render.signatures import key_of_words
from isoecs.render.view import View

DOT = "isoecs/dot"
"""The image of a particle or a stain that names none."""
_DOT_WIDTH = 0.2  # cells
_DOT_SIDE = 64
_SIZES_TO_AN_OCTAVE = 6
_MOMENTS = 256
_RUN = 1024  # particles
_RUNS_TO_A_THREAD = 8
_MOTE_WORDS = MOTE.itemsize // 8
_FRINGE = 1  # pixels by which resampling may carry a look past its extent

MOMENT = record(("f4", "red", "green", "blue", "alpha", "level"), ("i4", "frame"))
"""How a kind looks at one point of its life. `level` counts up the ladder of its sizes."""
DRESS = record(
    ("f4", "bulk"),  # the levels between the least bulk and the most
    ("i4", "first", "levels", "variants"),  # its looks, frame by frame
    ("u2", "material"),
    ("i1", "blend"),
    ("?", "has_maps"),
)


class _Tables(NamedTuple):
    dresses: Array
    moments: Array
    looks: Array
    reaches: Array
    """Beside `looks`: the pixels that each may draw on, from where it stands."""
    materials: Array


class _Made(NamedTuple):
    items: Array
    is_item: Array
    """By particle, as `items` is."""
    motes: Array
    mote_words: Array
    ranges: Array
    """Each run's motes begin at its first particle's place, and the rest of its places touch no tile."""
    keys: Array
    """A hash of each run's motes."""
    looks: Array
    """By form, where any mote has it."""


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
        self._reaches: tuple[object, Array] = None, np.zeros((0, 4), np.int64)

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
        first = art.assets.image(tag.frames[0])
        self._dresses[number] = (
            2 * bulk / 255,
            len(self._looks),
            len(scales),
            len(tag.frames) if kind.variants else 0,
            material,
            AUTOMATIC if kind.blend is None else BLENDS.index(kind.blend),
            any(plane is not None for plane in (first.depth, first.normals, first.emissive)),
        )
        self._looks = np.append(self._looks, np.array(looks, np.int32))
        self.added.add(number)
        self._images.update([kind.image, *tag.frames])

    def show(self, particles: Array, view: View, materials: Array, rewind: float, dt: float) -> Batch:
        """Give a view its motes, and return its items, as the particles were a share of a tick ago."""
        count, lens, zoom, get = len(particles), view.lens, view.style.zoom, view.buffers.get
        if len(self._items) < count:
            self._items = np.zeros(count * 3 // 2, ITEM)
            self._items["id"], self._items["rank"], self._items["shading"] = LOOSE, UNRANKED, AUTOMATIC
        if self._reaches[0] != (zoom, len(self._looks)):
            extents = self.art.extents[self._looks] * zoom
            reaches = np.hstack([np.floor(extents[:, :2]) - _FRINGE, np.ceil(extents[:, 2:]) + _FRINGE])
            self._reaches = (zoom, len(self._looks)), reaches.astype(np.int64)
        tables = _Tables(self._dresses, self._moments, self._looks, self._reaches[1], materials)
        runs, records = -(-count // _RUN), get("motes", count, MOTE)
        made = _Made(
            self._items,
            np.zeros(count, bool),
            records,
            records.view(np.uint64),
            get("mote ranges", count, RANGE),
            np.empty(runs, np.uint64),
            np.full(len(self._looks), NO_LOOK),
        )
        moment = float(rewind), float(dt), float(zoom)
        threads = min(view.threads, 1 + runs // _RUNS_TO_A_THREAD)
        crew.run(threads, runs, [(_bind, (particles, *moment, tables, self.art.projection, lens, made))])
        if made.looks.any():
            forms = forms_of(self.art.atlas, self.art.slots(made.looks, view.style))
            bins = bin_ranges(view.buffers, "motes", made.ranges, lens.columns, lens.rows)
            view.motes = Motes(records, made.keys, forms, bins)
        return Batch(self._items, made.is_item.nonzero()[0])

    def _look(self, image: str, scale: float) -> Look:
        info = self.art.assets.info(image)
        left, top = info.anchor or (info.size[0] / 2, info.size[1] / 2)
        return Look(image, (-left * scale, -top * scale), (scale, 0.0, 0.0, scale))


def _curve(values: float | tuple[float, ...] | Array) -> Array:
    """[channel, moment], from values that are evenly spread over a life."""
    keys = np.atleast_1d(values)
    times, moments = np.linspace(0, 1, len(keys)), np.linspace(0, 1, _MOMENTS)
    return np.array([np.interp(moments, times, channel) for channel in keys.reshape(len(keys), -1).T])


@inline
def _lost(share: float) -> int:
    return int(max(float32(1) - float32(share), float32(0)) * float32(WHOLE))


@inline
def _fill(
    run: int,
    worker: int,
    particles: Array,
    rewind: float,
    dt: float,
    zoom: float,
    tables: _Tables,
    projection: Projection,
    lens: Lens,
    made: _Made,
) -> int:
    """Write a run's motes, and what differs from one item to the next. An item's box is a point."""
    first, end, reaches = run * _RUN, min((run + 1) * _RUN, len(particles)), tables.reaches
    next_mote = first
    for index in range(first, end):
        particle = particles[unsigned(index)]
        life, back = particle.life - particle.pace * rewind * dt, rewind
        if not -1e-6 < life < 1:
            continue
        if rewind > 0 and particle.life < particle.pace * dt:  # its last move began at its birth
            back = min(rewind * dt * particle.pace / max(particle.life, 1e-9), 1.0)
        x = particle.x - particle.dx * back
        y = particle.y - particle.dy * back
        z = particle.z - particle.dz * back
        across, down = to_plane(projection, x, y, z)
        dress = tables.dresses[particle.kind]
        moment = tables.moments[particle.kind, np.uint32(life * (_MOMENTS - 1) + 0.5)]
        frame = particle.variant * dress.variants >> 8 if dress.variants else moment.frame
        level = min(int(moment.level + particle.bulk * dress.bulk), dress.levels - 1)
        size = np.uint64(dress.first + frame * dress.levels + level)
        column, row = pixel_of(lens, zoom, across, down)
        left, top = column + reaches[size, 0], row + reaches[size, 1]
        right, bottom = column + reaches[size, 2], row + reaches[size, 3]
        if left >= lens.clip[2] or top >= lens.clip[3] or right <= lens.clip[0] or bottom <= lens.clip[1]:
            continue
        red = moment.red * particle.red
        green = moment.green * particle.green
        blue = moment.blue * particle.blue
        if dress.has_maps or max(right - left, bottom - top, abs(left - column), abs(top - row)) > LARGEST:
            item, made.is_item[index] = made.items[index], True
            item.x0, item.x1, item.y0, item.y1, item.z0, item.z1 = x, x, y, y, z, z
            item.red, item.green, item.blue, item.alpha = red, green, blue, moment.alpha
            item.across, item.down, item.look = across, down, tables.looks[size]
            item.material, item.blend = dress.material, dress.blend
            continue
        mote, material = made.motes[unsigned(next_mote)], tables.materials[dress.material]
        mote.x, mote.y, mote.z, mote.across, mote.down = x, y, z, column, row
        mote.red, mote.green = _lost(red), _lost(green)
        mote.blue, mote.alpha = _lost(blue), _lost(moment.alpha)
        mote.flags, mote.stage = material.flags, material.stage
        mote.blend = material.blend if dress.blend == AUTOMATIC else dress.blend
        tiles, next_mote = made.ranges[unsigned(next_mote)], next_mote + 1
        tiles.left, tiles.right = tiles_between(left, right, lens.columns)
        tiles.top, tiles.bottom = tiles_between(top, bottom, lens.rows)
        mote.form = size
        if made.looks[size] == NO_LOOK:  # threads that all wrote it would fight over its cache line
            made.looks[size] = tables.looks[size]
    for tiles in made.ranges[next_mote:end]:
        tiles.left = tiles.top = tiles.right = tiles.bottom = 0
    made.keys[run] = key_of_words(made.mote_words[first * _MOTE_WORDS : next_mote * _MOTE_WORDS])
    return GO_ON


@fixed_kernel
def _bind(job: Array, arguments: Arguments) -> None:
    defer(job, _fill, arguments)
