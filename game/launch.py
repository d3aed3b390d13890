"""Putting the game together."""

from isoecs import App
from isoecs.components import Animation

from . import (
    casting,
    controls,
    effects,
    enemies,
    ground,
    interface,
    nights,
    quests,
    settings,
    spells,
    things,
    voyage,
)
from .common import nearby, place_of, the_hero
from .components import IN_PLAY, IN_PREFABS
from .definitions import KINDS
from .files import CONTENT

_IN_VIEW = 20  # cells


def build(seed: int | None = None) -> App:
    """The game, on the island that `seed` gives, or on a new one."""
    seed = voyage.new_seed() if seed is None else seed
    # Frames are drawn between ticks, so thirty a second look as smooth as sixty.
    app = App(content=CONTENT, seed=seed, title="Castaway", tick_rate=30)
    for component in (*IN_PREFABS, *IN_PLAY):
        app.content.component(component)
    for kind, schema in KINDS.items():
        app.content.kind(kind, schema)

    app.scenes.add("play")
    for part in (
        ground,
        controls,
        enemies,
        casting,
        spells,
        things,
        nights,
        quests,
        effects,
        interface,
        voyage,
    ):
        part.install(app)
    voyage.wash_ashore(app, seed)

    def start() -> None:
        """Only now is it known whether there is a window. Without one, nobody could click on a title."""
        app.assets.preload(_first_art(app))
        settings.load(app)
        nights.set_the_mood(app)
        if app.headless:
            voyage.set_out(app)
        else:
            app.scenes.switch("title")

    app.scenes.add("start").on_enter = start
    app.scenes.switch("start")
    return app


def _first_art(app: App) -> list[str]:
    """The large pictures of the first frame, which another core can decode while the first tick runs."""
    figures = nearby(app, Animation, place_of(app, the_hero(app)), _IN_VIEW)
    near = [app.world.get(figure, Animation).sheet for figure in figures]
    return [name for name in (*ground.ART, *near) if name in app.assets]
