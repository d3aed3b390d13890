"""A map's objects and its tiles' collision shapes, in the world's units."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from isoecs.assets.look import Look
from isoecs.errors import NotFoundError, unknown
from isoecs.maps.model import ObjectData, Properties, TileRef
from isoecs.maps.properties import merged
from isoecs.maps.space import Pair, Space, placed, turned

Shape = Literal["point", "rectangle", "ellipse", "capsule", "polygon", "polyline", "text", "tile"]
_ARC_STEPS = 8  # to a quarter turn


@dataclass(eq=False)
class MapObject:
    id: int
    name: str
    class_name: str
    shape: Shape
    position: Pair
    """The x and y of its origin in Tiled: a rectangle's first corner, a tile object's foot."""
    properties: Properties
    visible: bool = True
    rotation: float = 0.0
    """In radians, clockwise on the screen. `points` are already turned."""
    z: float = 0.0
    layer: str = ""
    text: str | None = None
    tile: "MapTile | None" = None
    _source: "tuple[Placing, ObjectData, Pair]" = field(kw_only=True, repr=False)

    @cached_property
    def points(self) -> tuple[Pair, ...]:
        """Its outline. Ellipses and capsules have 32 points or so."""
        placing, data, corner = self._source
        return placing.outline(data, self.shape, corner)

    @property
    def center(self) -> Pair:
        """The middle of its outline's bounds."""
        xs, ys = zip(*self.points, strict=True)
        return (min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2


@dataclass(frozen=True, eq=False)
class MapTile:
    """A tile of a tileset, as a cell or an object shows it."""

    gid: int | None
    """With its flips. None if only a template has its tileset."""
    tileset: str
    id: int
    class_name: str
    properties: Properties
    image: str
    """Its name among the assets."""
    shapes: tuple[MapObject, ...]
    """Its collision shapes, flipped and scaled with it: from the cell's centre, or the object's position."""


class Objects:
    """A map's objects, by name or by id, in the order of the file."""

    def __init__(self, objects: Iterable[MapObject]) -> None:
        self._objects = list(objects)
        self._first: dict[str | int, MapObject] = {
            key: item for item in reversed(self._objects) for key in (item.name, item.id) if key
        }

    def __getitem__(self, key: str | int) -> MapObject:
        """The first of that name, or the one with that id."""
        if key not in self._first:
            names = (name for name in self._first if isinstance(name, str))
            raise NotFoundError(unknown("object", key, names))
        return self._first[key]

    def get(self, key: str | int) -> MapObject | None:
        return self._first.get(key)

    def named(self, name: str) -> list[MapObject]:
        return [item for item in self._objects if item.name == name]

    def of_class(self, class_name: str) -> list[MapObject]:
        return [item for item in self._objects if item.class_name == class_name]

    def __contains__(self, key: object) -> bool:
        return key in self._first

    def __iter__(self) -> Iterator[MapObject]:
        return iter(self._objects)

    def __len__(self) -> int:
        return len(self._objects)


class Placing(NamedTuple):
    """The way into the world from the space that some objects are drawn in."""

    to_screen: Callable[[float, float], Pair]
    to_world: Callable[[Pair], Pair]
    layer: str = ""
    z: float = 0.0

    def object(self, data: ObjectData, tile: MapTile | None = None, corner: Pair = (0.0, 0.0)) -> MapObject:
        """`corner` is from a tile object's position to its top-left."""
        return MapObject(
            data.id,
            data.name,
            data.class_name or (tile.class_name if tile else ""),
            _shape(data),
            self.to_world(self.to_screen(data.x, data.y)),
            merged(tile.properties, data.properties) if tile and tile.properties else data.properties,
            data.visible,
            math.radians(data.rotation),
            self.z,
            self.layer,
            None if data.text is None else str(data.text.get("text", "")),
            tile,
            _source=(self, data, corner),
        )

    def outline(self, data: ObjectData, shape: Shape, corner: Pair) -> tuple[Pair, ...]:
        """Tiled projects a shape, then turns it about its origin. Tiles and text face us."""
        origin = self.to_screen(data.x, data.y)
        if shape in ("tile", "text"):
            arms = [(x + corner[0], y + corner[1]) for x, y in _outline(data, shape)]
        else:
            projected = (self.to_screen(data.x + x, data.y + y) for x, y in _outline(data, shape))
            arms = [(right - origin[0], down - origin[1]) for right, down in projected]
        turns = (turned(arm, data.rotation) for arm in arms)
        return tuple(self.to_world((origin[0] + right, origin[1] + down)) for right, down in turns)


def collision_shapes(tile: TileRef, look: Look, size: tuple[int, int], space: Space) -> tuple[MapObject, ...]:
    """Of a tile whose image, of this size, is placed by `look`."""
    grid = tile.tileset.grid

    def to_image(x: float, y: float) -> Pair:
        if grid.orientation != "isometric" or not grid.height:
            return x, y
        # They are drawn on a diamond at the bottom of the image.
        return ((x - y) / grid.height + 1) * grid.width / 2, (x + y) / 2 + size[1] - grid.height

    def to_world(point: Pair) -> Pair:
        return space.grid.projection.to_world(*placed(look, [point])[0])

    return tuple(map(Placing(to_image, to_world).object, tile.data.shapes))


def _shape(data: ObjectData) -> Shape:
    if data.tile or data.text is not None:
        return "tile" if data.tile else "text"
    if data.polygon or data.polyline:
        return "polygon" if data.polygon else "polyline"
    if data.point or not (data.width or data.height):  # Old files have points as objects with no size.
        return "point"
    return "ellipse" if data.ellipse else "capsule" if data.capsule else "rectangle"


def _outline(data: ObjectData, shape: Shape) -> list[Pair]:
    width, height = data.width, data.height
    if shape in ("polygon", "polyline"):
        return [(point.x, point.y) for point in data.polygon or data.polyline or ()]
    if shape == "ellipse":
        return _rounded(width, height, width / 2, height / 2)
    if shape == "capsule":
        return _rounded(width, height, min(width, height) / 2, min(width, height) / 2)
    return [(0.0, 0.0)] if shape == "point" else [(0.0, 0.0), (width, 0.0), (width, height), (0.0, height)]


def _rounded(width: float, height: float, across: float, down: float) -> list[Pair]:
    """A rectangle whose corners are arcs of these radii."""
    centers = [
        (width - across, height - down),
        (across, height - down),
        (across, down),
        (width - across, down),
    ]
    points = []
    for quarter, (x, y) in enumerate(centers):
        for step in range(_ARC_STEPS + 1):
            cos, sin = turned((1, 0), 90 * (quarter + step / _ARC_STEPS))
            points.append((round(x + across * cos, 9), round(y + down * sin, 9)))
    return list(dict.fromkeys(points))
