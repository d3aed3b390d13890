"""Small worlds for bodies, drawn in text."""

import numpy as np

import isoecs
from isoecs.components import Body, Transform

GRIDS = {
    "isometric": isoecs.Grid((64, 32)),
    "orthogonal": isoecs.Grid((32, 32), "orthogonal"),
    "staggered": isoecs.Grid((64, 32), "staggered"),
    "staggered-x": isoecs.Grid((64, 32), "staggered", stagger_axis="x", stagger_index="even"),
    "hexagonal": isoecs.Grid((64, 64), "hexagonal", hex_side=32),
    "hexagonal-x": isoecs.Grid((64, 64), "hexagonal", hex_side=32, stagger_axis="x"),
}


def new_app(grid="isometric", size=(64, 64)):
    app = isoecs.App(size, GRIDS[grid], seed=1)
    for name in ("grass", "water", "ramp", "wall"):
        app.assets.add_image(name, np.full((32, 64, 4), 255, np.uint8))
    return app


def lay_walls(app, mask, height=1.0):
    return app.add_tiles(np.where(mask, 0, -1), ["wall"], material="wall", box=(1, 1, height), solid=True)


def drawn(*rows):
    """# is a wall 1 high, ~ water, / a ramp half a cell up, and a digit so many quarters of a cell up."""
    app, marks = new_app(), np.array([list(row) for row in rows])
    heights = [[int(c) / 4 if c.isdigit() else 0.5 * (c == "/") for c in row] for row in rows]
    kinds = (marks == "~") + 2 * (marks == "/")
    app.add_tiles(kinds, ["grass", "water", "ramp"], heights=heights, solid=["water"], ramps=["ramp"])
    lay_walls(app, marks == "#")
    return app


def spawn(app, place, *arguments, **fields):
    return app.world.spawn(Transform(*place), Body(*arguments, **fields))


def place(app, entity):
    at = app.world.get(entity, Transform)
    return at.x, at.y, at.z


def heard(app, kind):
    events = []
    app.world.on(kind, events.append)
    return events


def track(app, entity, ticks):
    """Where it is after each tick."""
    places = []
    for _ in range(ticks):
        app.tick()
        places.append(place(app, entity))
    return np.array(places)
