"""Setting the scene in tests of the sample game."""

from isoecs.components import Decal
from isoecs.game import build, inventory
from isoecs.game.common import heros, place_of, spawn, spells, the_hero
from isoecs.game.components import Enemy, Fighter, Pack


def begin():
    """A game that has just begun, on an island with no enemies."""
    app = build(3)
    app.schedule.enable("reveal", False)
    app.world.despawn_many(app.world.entities(Enemy))
    app.tick(2)
    return app


def here(app, x=0, y=0):
    """A place relative to the hero. The beach is open for a few cells towards -x."""
    own = place_of(app, the_hero(app))
    return own[0] + x, own[1] + y


def put(app, prefab, x, y, **changes):
    return spawn(app, prefab, here(app, x, y), **changes)


def dummy(app, x, y):
    """An enemy that does nothing, with 500 health."""
    return put(app, "skeleton", x, y, Fighter={"speed": 0, "spells": []}, Health={"maximum": 500})


def give(app, **amounts):
    for item, amount in amounts.items():
        inventory.gain(app, app.content.kind("item").id(item), amount)


def held(app):
    return {item.partition(":")[2]: count for item, count in heros(app, Pack).items.items()}


def teach(app, spell):
    heros(app, Fighter).spells.append(spells(app)[spell].id)


def pixel(app, entity):
    return app.camera.to_screen(*place_of(app, entity), 0.2)


def decals(app, image):
    return [decal for _, (decal,) in app.world.query(Decal) if decal.image.startswith(image)]
