"""`app.physics`: pushes, jumps and questions about what is solid."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from isoecs import checks
from isoecs.components import SPEED_LIMIT, Body
from isoecs.errors import InvalidValueError
from isoecs.geometry import COORDINATE_LIMIT
from isoecs.physics import RayHit
from isoecs.physics.records import BARRIER, EVERY_LAYER, GRAVITY, PATH
from isoecs.physics.tiled import MapRules

if TYPE_CHECKING:
    from isoecs.app.setting import Setting
    from isoecs.gui import Draw
    from isoecs.maps import Level
    from isoecs.physics.colliders import Colliders

RAY_HEIGHT = 0.4
"""Above any step, and below the top of the lowest wall."""
LONGEST_RAY = 16_384
Names = Collection[str] | str


class Physics:
    def __init__(self, setting: "Setting") -> None:
        self.fenced = False
        """Whether cells that have no tile, and the edge of the map, are barriers."""
        self.debug = False
        """Whether frames show the outlines of colliders and sensors."""
        self.touching: set[tuple[int, int]] = set()
        self.inside: set[tuple[int, int]] = set()
        self.generation = 0
        """Grows each time that the simulation is to be built afresh."""
        self._setting, self._world, self._table = setting, setting.world, setting.world.table(Body)
        self._rules: MapRules | None = None
        self._colliders: Colliders | None = None
        setting.terrain.before_update.append(self._cover_cells)

    @property
    def is_used(self) -> bool:
        """Whether there is a body, or has been."""
        return self._colliders is not None or len(self._table) > 0

    def push(self, entity: int, impulse: Sequence[float]) -> None:
        """Add an impulse, (x, y) or (x, y, z), divided by the body's mass, to its velocity."""
        body, (x, y, z) = self._world.get(entity, Body), _point("impulse", impulse, 0.0)
        sums = np.array([*body.velocity, body.z_speed]) + np.divide((x, y, z), body.mass)
        x, y, body.z_speed = sums.clip(-SPEED_LIMIT, SPEED_LIMIT).tolist()
        body.velocity = x, y

    def jump(self, entity: int, height: float = 1.0) -> bool:
        """Have a body leap so high, if it stands on something. Returns whether it did."""
        body, height = self._world.get(entity, Body), checks.number("height", height, 0, 1000)
        if not body.grounded:
            return False
        body.z_speed = math.sqrt(2 * height * (GRAVITY if body.gravity is None else body.gravity))
        body.grounded = False
        return True

    def ray(
        self,
        start: Sequence[float],
        end: Sequence[float],
        *,
        radius: float = 0.0,
        hits: Names | None = None,
        ignores: Names = (),
        skip: int | None = None,
    ) -> RayHit | None:
        """The first thing between two points, but for sensors, projectiles and the entity `skip`.

        With no z it runs level, just above the ground at `start`. It passes barriers unless `hits` has them.
        """
        colliders = self.colliders()
        x, y, z = _point("start", start, math.nan)
        z = float(colliders.terrain.height_at(x, y)) + RAY_HEIGHT if math.isnan(z) else z
        way = np.subtract(_point("end", end, z), (x, y, z))
        checks.number("the length of a ray", math.hypot(*way), 0, LONGEST_RAY)
        from isoecs.physics.casting import QUERY

        paths = np.zeros(1, PATH)
        path = paths[0]
        path["x"], path["y"], path["z"], (path["dx"], path["dy"], path["dz"]) = x, y, z, way
        path["radius"], path["t"], path["skip"] = checks.number("radius", radius, 0, 64), 1, skip or 0
        path["category"] = EVERY_LAYER
        path["mask"] = self._mask(hits, ignores) & ~(BARRIER if hits is None else 0)
        colliders.cast(paths, QUERY)
        return colliders.hit(path) if path["t"] < 1 else None

    def within(
        self,
        center: Sequence[float],
        radius: float = 0.0,
        *,
        hits: Names | None = None,
        ignores: Names = (),
        sensors: bool = False,
    ) -> list[int]:
        """The bodies with any part within `radius` of a point, nearest first. With a z it is a ball."""
        x, y, z = _point("center", center, math.nan)
        solids, gaps = self.colliders().near(x, y, checks.number("radius", radius, 0, COORDINATE_LIMIT))
        if not math.isnan(z):
            gaps = np.hypot(gaps.clip(0), z - np.clip(z, solids["bottom"], solids["top"]))
        wanted = (gaps <= radius) & (solids["category"] & self._mask(hits, ignores) != 0)
        wanted &= sensors | ~solids["sensor"]
        entities = solids["owner"][wanted]
        return list(entities[np.lexsort([entities, gaps[wanted]])].tolist())

    def in_sensor(self, sensor: int) -> list[int]:
        """The bodies that were in a sensor at the end of the last tick, oldest first."""
        return sorted(entity for entity, area in self.inside if area == sensor and self._world.has(entity))

    def state(self) -> dict[str, list[tuple[int, int]]]:
        """What has been reported as touching or entered. All else is in the components."""
        return {"touching": sorted(self.touching), "inside": sorted(self.inside)}

    def restore(self, state: Mapping[str, Sequence[Sequence[int]]]) -> None:
        """Build the simulation afresh from the components, reporting nothing that `state` already knew."""
        self.touching, self.inside = ({(a, b) for a, b in state[name]} for name in ("touching", "inside"))
        self.generation += 1

    def use_level(self, level: "Level | None", overrides: Mapping[str, Any] | None = None) -> None:
        """Take colliders and sensors from a map, as `load_map` does."""
        self._rules = MapRules(level, overrides) if level else None
        self._setting.terrain.tiles_of = self._rules.tiles_of if self._rules else lambda layer: layer.tiles
        self.restore(
            {name: [pair for pair in pairs if min(pair) > 0] for name, pairs in self.state().items()}
        )

    def draw(self, draw: "Draw") -> None:
        """Outline the colliders and sensors that the first camera sees."""
        from isoecs.physics.debug import draw_colliders

        width, height = self._setting.size
        corners = [self._setting.camera.to_world(x, y) for x in (0, width) for y in (0, height * 1.5)]
        xs, ys = [corner[0] for corner in corners], [corner[1] for corner in corners]
        draw_colliders(draw, self.colliders(), (min(xs), min(ys), max(xs), max(ys)))

    def colliders(self) -> "Colliders":
        """Everything solid, brought up to date."""
        colliders = self._made_colliders()
        self._setting.terrain.update()
        colliders.scenery.follow(self.fenced)
        return colliders

    def _made_colliders(self) -> "Colliders":
        if self._colliders is None:
            from isoecs.physics.colliders import Colliders

            self._colliders = Colliders(self._world, self._setting.terrain)
        return self._colliders

    def _cover_cells(self) -> None:
        if self.is_used or (self._rules and self._rules.objects):
            self._made_colliders().refresh(self._setting.grid, self._rules)

    def _mask(self, hits: Names | None, ignores: Names) -> int:
        layers = self._made_colliders().layers
        return (EVERY_LAYER if hits is None else layers.known(hits)) & ~layers.known(ignores)


def _point(what: str, point: Sequence[float], z: float) -> tuple[float, float, float]:
    if not hasattr(point, "__len__") or len(point) not in (2, 3):
        raise InvalidValueError(f"{what} must be (x, y) or (x, y, z), not {point!r}")
    x, y, z = (*checks.numbers(what, point, len(point), -COORDINATE_LIMIT, COORDINATE_LIMIT), z)[:3]
    return x, y, z
