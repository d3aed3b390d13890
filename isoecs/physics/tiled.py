"""What a Tiled map says about collisions: its collision layers, tile shapes and shape objects."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from isoecs.arrays import Array
from isoecs.errors import ContentError
from isoecs.physics.outlines import Outline, Outlines, Point, centered
from isoecs.physics.records import BARRIER, LOOSE, SENSING, SOLID, WALL
from isoecs.render.buffers import joined
from isoecs.render.layers import Tile, TileLayer
from isoecs.terrain import TALL
from isoecs.terrain.slopes import cell_shape

if TYPE_CHECKING:
    from isoecs.maps import Level, MapLayer, MapObject, MapTile

MAX_OBJECT_SPAN = 4096
MAX_TILE_REACH = 32
"""In cells: how wide a solid object may be, and how far from its cell a tile's shape."""

_SOLID_NAMES = {"collision", "collisions", "collider", "colliders", "solid"}
_SENSOR_NAMES = {"sensor", "sensors", "trigger", "triggers"}
_NO_AREA = ("point", "text")
_CORNER_TOLERANCE = 0.08  # a shape that is drawn by hand round a whole cell misses by a pixel or two


class Outlined(NamedTuple):
    """One of Tiled's shapes, as an outline about a middle."""

    outline: Outline
    middle: Point

    @classmethod
    def of(cls, shape: "MapObject") -> "Outlined":
        outline, middle = centered(shape.points, closed=shape.shape != "polyline")
        reaches = np.hypot(*np.transpose(outline.points))
        is_circle = shape.shape == "ellipse" and np.ptp(reaches) < 1e-6
        return cls(Outline(((0.0, 0.0),), float(reaches[0])) if is_circle else outline, middle)

    @property
    def reach(self) -> float:
        return float(np.abs(np.add(self.outline.points, self.middle)).max() + self.outline.radius)

    def solid(self, place: Point, z: float, height: float, outlines: Outlines) -> Array:
        """One SOLID. What is lower than TALL is a barrier, which nothing walks or jumps over."""
        solid = outlines.solid(self.outline)
        solid["x"], solid["y"] = np.add(self.middle, place)
        solid["bottom"], solid["top"] = z, z + height if height >= TALL else np.inf
        solid["category"] = WALL if height >= TALL else BARRIER
        return solid


class MapRules:
    """Reads a level for the terrain, and for the physics."""

    def __init__(self, level: "Level", overrides: Mapping[str, Any] | None) -> None:
        self.level = level
        self.objects: list[MapObject] = []
        """The objects that are colliders or sensors."""
        self.shapes: dict[TileLayer, dict[int, list[Outlined]]] = {}
        """The shapes of tiles that do not simply fill their cells, by layer and kind."""
        self.reach = 1.0
        """No shape is farther than this from its cell's centre, along either axis."""
        self._roles: list[tuple[bool, Mapping[str, Any]]] = []
        self._said: dict[MapLayer, tuple[dict[str, Any], dict[str, Any]]] = {}
        self._layers: dict[object, MapLayer] = {layer.scenery: layer for layer in level.layers}
        self._tiles: dict[TileLayer, list[Tile]] = {}
        for layer in level.layers:  # groups come first, and hand down what they say
            said, forced = self._said.get(layer, ({}, {}))
            given = [(overrides or {}).get(name) for name in (layer.name, layer.path)]
            forced = forced | {k: v for each in given if isinstance(each, Mapping) for k, v in each.items()}
            said = said | _said_by(layer.properties, layer.name, layer.class_name)
            self._said |= dict.fromkeys([layer, *layer.children], (said, forced))
            for item in layer.objects:
                self._consider(item, said | _said_by(item.properties, item.class_name) | forced)

    def tiles_of(self, scenery: TileLayer) -> Sequence[Tile]:
        """A layer's tiles, with what their names and shapes say about being solid."""
        if scenery not in self._layers:
            return scenery.tiles
        layer, tiles = self._layers[scenery], self._tiles.setdefault(scenery, [])
        tiles += [self._tile(layer, scenery, kind) for kind in range(len(tiles), len(scenery.tiles))]
        return tiles

    def solids(self, outlines: Outlines) -> Array:
        """The objects' colliders and sensors."""
        solids = []
        for number, (item, (sensor, said)) in enumerate(zip(self.objects, self._roles, strict=True)):
            own = _outlined(item.tile) if item.tile and not sensor else []
            height = said.get("height")
            is_given = isinstance(height, int | float) and height >= (TALL if sensor else 0)
            for shape in own or [self._footing(item)]:
                place = item.position if own else (0.0, 0.0)
                solid = shape.solid(place, item.z, said["height"] if is_given else np.inf, outlines)
                if not sensor and 2 * max(solid["half_x"][0], solid["half_y"][0]) > MAX_OBJECT_SPAN:
                    raise ContentError(
                        f"{self.level.path}: object {item.id}: it is solid, and wider than the limit"
                        f" of {MAX_OBJECT_SPAN:,} cells"
                    )
                solid["owner"] = ~number
                solid["sensor"] = sensor
                solid["level"] = SENSING if sensor else LOOSE
                solids.append(solid)
        return joined(solids, SOLID)

    def _footing(self, item: "MapObject") -> Outlined:
        """Where the world is seen askew a tile object is an upright picture, and stands on one cell."""
        if not item.tile or self.level.grid.orientation == "orthogonal":
            return Outlined.of(item)
        corners, foot = cell_shape(self.level.grid).corners, np.mean(item.points[2:], axis=0)
        points = corners - corners[corners.sum(axis=1).argmax()] + foot
        return Outlined(*centered(tuple(map(tuple, points.tolist())), closed=True))

    def _consider(self, item: "MapObject", said: Mapping[str, Any]) -> None:
        sensor = said.get("sensor") is True
        solid = said.get("solid", bool(item.tile and item.tile.shapes)) is True
        if (sensor or solid) and item.shape not in _NO_AREA:
            self.objects.append(item)
            self._roles.append((sensor, said))

    def _tile(self, layer: "MapLayer", scenery: TileLayer, kind: int) -> Tile:
        assert layer.palette
        tile, described = scenery.tiles[kind], layer.palette.describe(kind)
        if described is None:  # the game has added it
            return tile
        said, forced = self._said[layer]
        said = said | _said_by(described.properties, described.class_name) | forced
        shapes = _outlined(described)
        solid = said.get("solid", tile.solid or bool(shapes)) is True
        shaped = solid and bool(shapes) and not self._fills_cell(described)
        if shaped:
            if (reach := max(shape.reach for shape in shapes)) > MAX_TILE_REACH:
                raise ContentError(
                    f'{self.level.path}: tileset "{described.tileset}": tile {described.id}: a collision shape'
                    f" is farther from its cell than the limit of {MAX_TILE_REACH} cells"
                )
            self.shapes.setdefault(scenery, {})[kind], self.reach = shapes, max(self.reach, reach)
        return replace(tile, solid=solid, shaped=shaped)

    def _fills_cell(self, tile: "MapTile") -> bool:
        corners, points = cell_shape(self.level.grid).corners, np.array(tile.shapes[0].points)
        if len(tile.shapes) > 1 or tile.shapes[0].shape == "polyline" or len(points) != len(corners):
            return False
        return bool((np.abs(points[:, None] - corners).max(axis=2).min(axis=0) < _CORNER_TOLERANCE).all())


def _outlined(tile: "MapTile") -> list[Outlined]:
    return [Outlined.of(shape) for shape in tile.shapes if shape.shape not in _NO_AREA]


def _said_by(properties: Mapping[str, Any], *names: str) -> dict[str, Any]:
    """Properties, with "solid" or "sensor" added where a name or a class says so."""
    words = {name.strip().casefold() for name in names}
    implied = {
        key: True for key, known in (("solid", _SOLID_NAMES), ("sensor", _SENSOR_NAMES)) if words & known
    }
    return implied | dict(properties)
