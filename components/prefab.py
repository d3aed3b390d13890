"""Where an entity came from."""

from isoecs.ecs import Component


class Prefab(Component):
    """Names the prefab that an entity was spawned from, and so the mod that it belongs to.

    Attributes:
        id: The prefab's full id, `mod:name`.
        map: The map whose object it stands for, if any: its id, or its path if it is in no mod.
        object: That object's id in the map.
    """

    id: str
    map: str = ""
    object: int = 0
