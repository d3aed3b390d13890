"""An app's world."""

from collections.abc import Callable

from isoecs import ecs
from isoecs.components import Transform


class World(ecs.World):
    """Entities, components and events. Inside `with world:`, esper's own functions act on it."""

    def __init__(self, seed: int | None = None) -> None:
        super().__init__(seed)
        self.on_teleport: list[Callable[[int], None]] = []

    def teleport(self, entity: int, x: float, y: float, z: float | None = None) -> None:
        """Move an entity with no glide between frames. Without `z` it keeps its height."""
        self.write([entity], Transform, x=x, y=y, z=self.get(entity, Transform).z if z is None else z)
        for listener in self.on_teleport:
            listener(entity)
