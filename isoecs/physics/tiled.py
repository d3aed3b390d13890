"""What a Tiled map says about collisions: its collision layers, tile shapes and shape objects."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from isoecs import checks
from isoecs.arrays import Array
from isoecs.errors import naming
from isoecs.physics.outlines import Outline, Outlines, Point, centered
from isoecs.physics.records import BARRIER, LOOSE, SENSING, SOLID, WALL
from isoecs.render.buffers import joined
from isoecs.render.layers import MAX_COST, MIN_COST, Tile, TileLayer
from isoecs.terrain import TALL
from isoecs.terrain.slopes import cell_shape

if TYPE_CHECKING:
    from isoecs.maps import Level, MapLayer, MapObject, MapTile

_SOLID_NAMES = {"collision", "collisions", "collider", "colliders", "solid"}
_SENSOR_NAMES = {"sensor", "sensors", "trigger", "triggers"}
_CORNER_TOLERANCE = 0.08  # a shape that is drawn by hand round a whole cell misses by a pixel or two


class MapRules:
    """Reads a level for the terrain, and for the physics."""

    def __init__(self, level: "Level", overrides: Mapping[str, Any] | None) -> None:
        self.level = level
        self.objects: list[MapObject] = []
        """The objects that are colliders or sensors."""
        self._roles: list[tuple[bool, Mapping[str, Any]]] = []
        self._said: dict[MapLayer, tuple[dict[str, Any], dict[str, Any]]] = {}
        self._layers: dict[object, MapLayer] = {layer.scenery: layer for layer in level.layers}
        self._tiles: dict[TileLayer, list[Tile]] = {}
        self._shapes: dict[TileLayer, dict[int, Sequence[MapObject]]] = {}
        for layer in level.layers:  # groups come first, and hand down what they say
            said, forced = self._said.get(layer, ({}, {}))
            given = [(overrides or {}).get(name) for name in (layer.name, layer.path)]
            forced = forced | {k: v for each in given if isinstance(each, Mapping) for k, v in each.items()}
            said = said | _said_by(layer.properties, layer.name, layer.class_name)
            self._said |= dict.fromkeys([layer, *layer.children], (said, forced))
            for item in layer.objects:
                self._consider(item, said | _said_by(item.properties, item.class_name) | forced)

    def tiles_of(self, scenery: TileLayer) -> Sequence[Tile]:
        """A layer's tiles, with what their properties and shapes say about walking."""
        if scenery not in self._layers:
            return scenery.tiles
        layer, tiles = self._layers[scenery], self._tiles.setdefault(scenery, [])
        for kind in range(len(tiles), len(scenery.tiles)):
            with naming(f'{self.level.path}: layer "{layer.path}"'):
                tiles.append(self._tile(layer, scenery, kind))
        return tiles

    def shaped(self) -> Iterator[tuple[TileLayer, dict[int, Sequence["MapObject"]]]]:
        """The layers whose tiles have shapes, with those shapes by kind."""
        return iter(self._shapes.items())

    def solids(self, outlines: Outlines) -> Array:
        """The objects' colliders and sensors."""
        solids = []
        for number, (item, (sensor, said)) in enumerate(zip(self.objects, self._roles, strict=True)):
            own = item.tile.shapes if item.tile and not sensor else ()
            height = said.get("height")
            height = float(height) if isinstance(height, Real) and float(height) >= 0 else np.inf
            for shape, place in [(each, item.position) for each in own] or [(item, (0.0, 0.0))]:
                solid = placed(shape, place, item.z, height if height or not sensor else np.inf, outlines)
                solid["owner"], solid["sensor"], solid["level"] = (
                    ~number,
                    sensor,
                    SENSING if sensor else LOOSE,
                )
                solids.append(solid)
        return joined(solids, SOLID)

    def _consider(self, item: "MapObject", said: Mapping[str, Any]) -> None:
        sensor = said.get("sensor") is True
        solid = said.get("solid", bool(item.tile and item.tile.shapes)) is True
        if (sensor or solid) and item.shape not in ("point", "text"):
            self.objects.append(item)
            self._roles.append((sensor, said))

    def _tile(self, layer: "MapLayer", scenery: TileLayer, kind: int) -> Tile:
        assert layer.palette
        tile, described = scenery.tiles[kind], layer.palette.describe(kind)
        said, forced = self._said[layer]
        said = said | _said_by(described.properties, described.class_name) | forced
        shapes = [shape for shape in described.shapes if shape.shape not in ("point", "text")]
        solid = said.get("solid", tile.solid or bool(shapes)) is True
        shaped = solid and bool(shapes) and not self._fills_cell(described)
        if shaped:
            self._shapes.setdefault(scenery, {})[kind] = shapes
        cost = said.get("cost")
        if cost is not None:
            cost = checks.number(f'the "cost" of tile {described.id}', cost, MIN_COST, MAX_COST)
        return replace(tile, solid=solid, shaped=shaped, cost=cost, ramp=said.get("ramp") is True)

    def _fills_cell(self, tile: "MapTile") -> bool:
        corners, points = cell_shape(self.level.grid).corners, np.array(tile.shapes[0].points)
        if len(tile.shapes) > 1 or tile.shapes[0].shape == "polyline" or len(points) != len(corners):
            return False
        return bool((np.abs(points[:, None] - corners).max(axis=2).min(axis=0) < _CORNER_TOLERANCE).all())


def placed(shape: "MapObject", place: Point, z: float, height: float, outlines: Outlines) -> Array:
    """One SOLID for a shape. What is lower than TALL is a barrier, which nothing walks or jumps over."""
    outline, middle = centered(shape.points, closed=shape.shape != "polyline")
    reaches = np.hypot(*np.transpose(outline.points))
    if shape.shape == "ellipse" and np.ptp(reaches) < 1e-6:
        outline = Outline(((0.0, 0.0),), float(reaches[0]))
    solid = outlines.solid(outline)
    solid["x"], solid["y"] = np.add(middle, place)
    solid["bottom"], solid["top"] = z, z + height if height >= TALL else np.inf
    solid["category"] = WALL if height >= TALL else BARRIER
    return solid


def _said_by(properties: Mapping[str, Any], *names: str) -> dict[str, Any]:
    """Properties, with "solid" or "sensor" added where a name or a class says so."""
    words = {name.strip().casefold() for name in names}
    implied = {
        key: True for key, known in (("solid", _SOLID_NAMES), ("sensor", _SENSOR_NAMES)) if words & known
    }
    return implied | dict(properties)
