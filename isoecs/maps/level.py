"""A loaded map, as a game sees it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from isoecs.arrays import Array
from isoecs.errors import InvalidValueError, NotFoundError, unknown
from isoecs.geometry import Grid
from isoecs.maps.model import Properties
from isoecs.maps.objects import MapTile, Objects
from isoecs.maps.palette import Palette
from isoecs.maps.space import Bounds
from isoecs.render.layers import Layer, TileLayer


@dataclass(eq=False)
class MapLayer:
    name: str
    path: str
    """Its name after those of its groups, as in "House/Roof"."""
    id: int
    kind: Literal["tilelayer", "objectgroup", "imagelayer", "group"]
    class_name: str
    properties: Properties
    objects: Objects = field(default_factory=lambda: Objects(()), repr=False)
    children: list["MapLayer"] = field(default_factory=list, repr=False)
    scenery: Layer | None = field(default=None, repr=False)
    """What the renderer draws of it, if anything. Its alpha, tint and offset may be assigned."""
    palette: Palette | None = field(default=None, repr=False)
    as_read: Array | None = field(default=None, repr=False)
    """A tile layer's cells before any edit, so that a save need hold only the difference."""
    _parent: "MapLayer | None" = field(default=None, repr=False)
    _visible: bool = True

    @property
    def visible(self) -> bool:
        """Its own switch: it shows only while its groups do too."""
        return self._visible

    @visible.setter
    def visible(self, visible: bool) -> None:
        self._visible = bool(visible)
        for layer in self.walk():
            if layer.scenery:
                layer.scenery.visible = layer.shown

    @property
    def shown(self) -> bool:
        return self._visible and (self._parent is None or self._parent.shown)

    def adopt(self, child: "MapLayer") -> None:
        child._parent = self
        self.children.append(child)

    def walk(self) -> Iterator["MapLayer"]:
        """Itself, and all that it holds if it is a group."""
        yield self
        for child in self.children:
            yield from child.walk()

    def get(self, i: int, j: int) -> MapTile | None:
        """The tile on a cell of a tile layer, or None where there is none of the map's."""
        cells, palette = self._cells()
        if cells.get(i, j) is None:
            return None
        return palette.describe(int(cells.cells[j - cells.origin[1], i - cells.origin[0]]))

    def set(self, i: int, j: int, gid: int | None) -> None:
        """Put any tile of the map's tilesets on a cell, by its global id. None or 0 empties the cell."""
        cells, palette = self._cells()
        cells.set(i, j, palette.kind_of(gid, cells) if gid else -1)

    def _cells(self) -> tuple[TileLayer, Palette]:
        if not (isinstance(self.scenery, TileLayer) and self.palette):
            raise InvalidValueError(f'layer "{self.path}" has no cells: it is not a tile layer')
        return self.scenery, self.palette


class Layers:
    """A map's layers and groups, bottom first, by name or by path."""

    def __init__(self, layers: Iterable[MapLayer]) -> None:
        self._layers = list(layers)
        self._first = {layer.name: layer for layer in reversed(self._layers)}
        self._first |= {layer.path: layer for layer in reversed(self._layers)}

    def __getitem__(self, name: str) -> MapLayer:
        if name not in self._first:
            raise NotFoundError(unknown("layer", name, self._first))
        return self._first[name]

    def get(self, name: str) -> MapLayer | None:
        return self._first.get(name)

    def __contains__(self, name: object) -> bool:
        return name in self._first

    def __iter__(self) -> Iterator[MapLayer]:
        return iter(self._layers)

    def __len__(self) -> int:
        return len(self._layers)


@dataclass(eq=False)
class Level:
    path: Path
    grid: Grid
    size: tuple[int, int]
    """In cells, as the file states it. An infinite map's layers may lie anywhere."""
    class_name: str
    properties: Properties
    background: tuple[int, int, int, int] | None
    bounds: Bounds
    """The left, top, right and bottom, on the plane, of its cells and of all that it shows when loaded."""
    layers: Layers = field(repr=False)
    objects: Objects = field(repr=False)
    scenery: list[Layer] = field(repr=False)
    """What the renderer draws, bottom first."""
