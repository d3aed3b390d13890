"""The small records that pass between the stages of a frame.

After culling, positions are in *view space*, which is the world turned about z and still measured in cells:
`right` runs across the screen, `near` along the ground toward the camera, and `z` up.
"""

from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array

TILE = 64
"""The side of a screen tile in pixels, so that one row's coverage is one uint64."""
STRIPS = 8
"""A tile is shaded in upright strips, each one set of lanes wide."""

BLENDS = ("normal", "additive", "multiply")
NORMAL, ADDITIVE, MULTIPLY = range(3)

# An item's flags.
TAKES_DECALS = 1 << 0
TAKES_SHADOWS = 1 << 1
TAKES_LIGHT = 1 << 2
FIGURE = 1 << 3  # lit evenly from any side, unless it has a normal map
FADES = 1 << 4  # gives way in front of a revealed entity
PICKABLE = 1 << 5
FLOOR = 1 << 6  # never hides what stands on it
BACKDROP = 1 << 7  # composed ground: behind all else, in the layers' order
COVER = 1 << 8  # a flat tile, already in the backdrop, drawn again only over tall tiles that precede it
DEEP = 1 << 9  # has a depth map
HIDDEN = 1 << 10

# What an item's shadow is cast from. Larger numbers index the table of shapes.
NO_SHADOW, BOX_SHADOW, SILHOUETTE_SHADOW, MESH_SHADOW = range(4)

UNRANKED = -1
NO_LOOK = 0
LOOSE = -(1 << 62)  # the id of what is neither an entity nor a tile, such as a particle: never picked
AUTOMATIC = -1  # a shading or blend that is left to the material class


def record(*fields: tuple[object, ...]) -> np.dtype[np.void]:
    """A structured type from (numpy type, name, name...) groups, padded as a C struct is."""
    return np.dtype([(name, kind) for kind, *names in fields for name in names], align=True)


ITEM = record(  # two cache lines, of which drawing needs only the first
    ("f4", "red", "green", "blue", "alpha", "shading"),
    ("i4", "look", "stamp", "shadow"),
    ("u2", "material", "flags"),
    ("u2", "cut"),  # one more than the index of the hole that is cut in it
    ("u1", "stage"),
    ("i1", "blend"),  # AUTOMATIC until culling has asked its material class
    ("i8", "id"),  # an entity, or a negative number that stands for a layer's tile
    ("i8", "rank"),  # its place in the layers' order, or UNRANKED
    ("f8", "heading"),
    ("f8", "x0", "x1", "y0", "y1", "z0", "z1"),  # its box
    ("f8", "across", "down"),  # where its look stands on the plane
)
"""One picture in the world: an entity's sprite, a map's tile or a page of ground."""

STAMP = record(
    ("i8", "start", "size"),  # its block of the atlas
    ("i8", "color", "depth", "normals", "emissive"),  # from `start` to each plane; 0 where there is none
    ("i8", "masks"),  # likewise, to its bit masks
    ("i8", "serial", "used"),
    ("i4", "left", "top", "width", "height"),  # from the pixel where it stands
    ("f4", "high", "far", "near"),  # with a depth map: its greatest depth, and bounds on row + rise * depth
    ("?", "opaque"),
    ("?", "mapped"),  # its normals are the artist's, and not worked out from its depth
)
"""A look at one zoom, with straight alpha, ready to copy pixel for pixel."""

PIECE = record(
    ("i8", "color", "stride"),  # to the texel at the tile's corner, and from row to row
    ("i4", "item"),
    ("u2", "flags"),  # its item's, so that a stage can pass it over unfetched
    ("?", "patched"),  # its colours are in the view's patches, tint applied, and not in its stamp
)
"""The fragments that one item gives one tile."""

MOTE = record(
    ("f8", "x", "y", "z"),
    ("u2", "red", "blue", "green", "alpha"),  # the share of each that it loses
    ("i4", "across", "down"),  # the pixel where it stands, from the first tile's corner
    ("u4", "form"),
    ("u2", "flags"),
    ("u1", "stage"),
    ("i1", "blend"),
)
"""A particle so small that it is sorted and shaded as a point."""

DAB = record(
    ("i8", "color"),  # to the texel that would be at the tile's corner
    ("(5,)i4", "paint"),  # its gain and the fog that is added, in two ints each, and how clear it is
    ("i4", "piece"),  # how many of the tile's pieces are drawn after it
    ("i4", "next"),
    ("i2", "left", "top", "right", "bottom", "stride", "blend"),
)
"""What one mote gives one tile."""
LAST_DAB, NO_DABS = -1, -2

MASKS, MASK_COLUMN, MASK_KIND, TRAITS = range(4, 8)
"""After an item's rect comes all that the raster needs to find it hidden: its masks' start and strides."""
SOLID, ONLY_COVERS = 1, 2

TOP, BOTTOM = range(2)
FIRST, END, IS_CLOSED = range(3)


AREA = record(("u1", "left", "top", "right", "bottom"))
"""The pixels of a tile that are to be painted, in whole lines and bands."""
LINE, BAND = 16, 8
"""The pixels across a cache line, and the rows that the raster takes at once."""


class Lens(NamedTuple):
    """Where a view's tiles lie, and how their pixels turn into view space."""

    left: int
    top: int
    """The first tile's corner, in output pixels from the world's origin. Tiles never move against the world."""
    columns: int
    rows: int
    clip: tuple[int, int, int, int]
    """The left, top, right and bottom of what is seen, from the first tile's corner."""
    right_per_pixel: float
    near_per_pixel: float
    near_per_z: float
    """How far a ray comes toward the camera as it climbs one unit."""
    x_axis: tuple[float, float]
    y_axis: tuple[float, float]
    """The world's axes in view space, as (right, near)."""
    jitter: tuple[float, float] = (0.0, 0.0)
    """How far right of and below their centres pixels are sampled, in pixels. Art does not move with it."""


class Bins(NamedTuple):
    """Tile `n` is touched by the things that `entries[starts[n]:starts[n + 1]]` lists, in their order."""

    starts: Array
    entries: Array


class Room(NamedTuple):
    """Each worker's part of an array. It is used again for every tile, unless the results are to be kept."""

    size: int
    used: Array
    """By worker: how much is kept so far. Empty where nothing is."""


class Dabs(NamedTuple):
    """Those of the tile that each worker has in hand. Empty where a view has no motes."""

    records: Array
    heads: Array
    """[worker, a dab's `piece`]: the first of a list, from back to front. [worker, 0] may be NO_DABS."""


class Scene(NamedTuple):
    """What is in view. `rects` holds each item's left, top, right and bottom, from the first tile's corner."""

    items: Array
    rects: Array
    stamps: Array
    texels: Array


class Fragments(NamedTuple):
    """All that shows, as pieces: each tile's run from front to back.

    A fragment is one set bit of a piece's mask. Its colour stays in the atlas, and its position and normal
    are worked out from its item when a stage needs them.
    """

    tiles: Array
    """[tile, FIRST | END]: its pieces. [tile, IS_CLOSED]: whether every pixel has an opaque fragment."""
    pieces: Array
    masks: Array
    """[piece, row, strip]: a bit for each pixel."""
    spans: Array
    """[piece, TOP | BOTTOM, strip]: the rows that have any."""
