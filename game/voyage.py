"""One game from start to end: setting out, going underground, saving, resuming and sailing away."""

import math
import secrets

from isoecs import App, IsoecsError
from isoecs.components import Animation, Attached, Body, DayCycle, Transform

from . import casting, combat
from .common import add_rule, dress, heros, listen, place_of, spawn, the_hero
from .components import Enemy, Fighter, Journal, Passage, Voyage
from .events import Began, Progressed, Used
from .generator import generate
from .ground import lay_ground, paint_ground
from .island import Island
from .scenery import lay_scenery

SLOT = "Castaway"
_SAVE_EVERY = 90  # seconds


def install(app: App) -> None:
    wanted_at = None

    def want_save(app: App, _: Progressed) -> None:
        nonlocal wanted_at
        wanted_at = 0.0

    def autosave(app: App, dt: float) -> None:
        """Never in a fight, lest the save be one that cannot be survived."""
        nonlocal wanted_at
        wanted_at = _SAVE_EVERY if wanted_at is None else wanted_at - dt
        is_calm = not any(enemy.angry for _, (enemy,) in app.world.query(Enemy))
        if wanted_at <= 0 and is_calm and not app.headless and combat.is_alive(app, the_hero(app)):
            wanted_at = None
            try:
                save(app)
            except IsoecsError as error:
                app.saves.notify(str(error))

    add_rule(app, autosave, every=30)
    listen(app, Progressed, want_save)
    listen(app, Used, _pass_through)


def island_of(app: App, seed: int) -> Island:
    return generate(seed, app.content.kind("biome"), app.content.kind("landmark"))


def wash_ashore(app: App, seed: int) -> None:
    """Fill an empty world with an island and its castaway."""
    island = island_of(app, seed)
    lay_ground(app, island)
    lay_scenery(app, island)
    spawn(app, "island_sky", island.start)
    hero = spawn(app, "hero", island.start, heading=0.8)
    app.world.add(hero, Voyage(seed))
    app.camera.look_at(*island.start)
    app.camera.follow(hero, lag=0.12)


def set_out(app: App) -> None:
    """Begin a game: on the island that is there if it is untouched, or else on a new one."""
    if heros(app, Journal).seconds:
        app.saves.reset()
        app.fog_of_war.enabled = False  # the last game may have ended in the cave
        wash_ashore(app, new_seed())
    for _, (sky,) in app.world.query(DayCycle):  # the hours have passed behind the title
        sky.hour = app.content.prefabs["island_sky"].get(DayCycle).hour
    _begin(app)


def new_seed() -> int:
    return secrets.randbelow(1_000_000)


def save(app: App) -> None:
    app.saves.save(SLOT)


def can_resume(app: App) -> bool:
    return SLOT in app.saves


def resume(app: App) -> None:
    seed = heros(app, Voyage).seed
    app.saves.load(SLOT)
    if heros(app, Voyage).seed != seed:  # a save names the ground's pictures, and the seed paints them
        paint_ground(app, island_of(app, heros(app, Voyage).seed))
    _begin(app)


def sail(app: App, raft: int) -> None:
    """The hero steps aboard, and the raft drifts down the screen and out to sea."""
    hero, (x, y) = the_hero(app), place_of(app, raft)
    casting.halt(app, hero)
    casting.stand_or_walk(app, hero, False)
    for kind in (Body, Fighter):
        app.world.remove(hero, kind)
    app.world.add(hero, Attached(raft, (0.45, 0.45, 0.25)))
    heros(app, Transform).heading = math.pi / 4
    for axis, start in (("x", x), ("y", y)):
        app.tweens.start(raft, Transform, axis, start + 14, 24, ease="sine_out")
    app.sound.play("victory")
    app.scenes.switch("victory")


def _begin(app: App) -> None:
    app.world.emit(Began())
    if not app.headless:
        _fade_in(app)
    app.scenes.switch("play")


def _fade_in(app: App) -> None:
    """While it is dark, read the enemies' sheets, or the first sight of each would be a stutter."""
    if not app.headless:
        for sheet in {animation.sheet for _, (animation, _) in app.world.query(Animation, Enemy)}:
            app.assets.image(sheet)
    app.effects.fade = 1
    app.effects.fade_to(0, 0.8)


def _pass_through(app: App, event: Used) -> None:
    passage, hero = app.world.try_get(event.entity, Passage), the_hero(app)
    if passage is None:
        return

    def build() -> None:
        app.load_map(passage.level)
        app.fog_of_war.enable(unseen=0, remembered=0.7, fade=0.4)
        for entity in list(app.world):
            dress(app, entity)

    app.levels.add(passage.level, build)
    app.levels.enter(passage.level, bring=hero)
    for door, (back,) in app.world.query(Passage):
        x, y = place_of(app, door)
        app.levels.enter(passage.level, bring=hero, at=(x + back.doorstep[0], y + back.doorstep[1]))
        break
    _fade_in(app)
    app.world.emit(Progressed())
