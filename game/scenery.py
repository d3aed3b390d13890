"""Turning an island's plan into entities."""

import numpy as np

from isoecs import App

from .common import spawn
from .island import Island

_FACES = {"wall_x": (0, -1, 0), "wall_y": (-1, 0, 0)}
_SURF_SOURCES = 10


def lay_scenery(app: App, island: Island) -> None:
    for prefab, x, y, z in island.props:
        spawn(app, prefab, (x, y), z)
        if prefab in _FACES:
            _weather(app, x, y, _FACES[prefab])
    rows, columns = np.nonzero(abs(island.shore) < 0.5)
    order = np.argsort(np.arctan2(rows - rows.mean(), columns - columns.mean()))
    for index in order[:: len(order) // _SURF_SOURCES]:
        spawn(app, "surf", (columns[index], rows[index]))


def _weather(app: App, x: float, y: float, facing: tuple[int, int, int]) -> None:
    """Moss or a glowing rune, on the side of a wall that shows."""
    dice = app.world.random
    if dice.random() < 0.3:
        spawn(app, "rune", (x, y), 0.75, Decal={"direction": facing})
        spawn(app, "rune_glow", (x - facing[0] * 0.8, y - facing[1] * 0.8))
    elif dice.random() < 0.6:
        spawn(app, "moss", (x, y), dice.uniform(0, 0.5), Decal={"direction": facing})
