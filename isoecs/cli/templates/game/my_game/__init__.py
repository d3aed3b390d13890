"""The game: its content, map, systems and interface, put together."""

from functools import partial
from pathlib import Path

import isoecs
from isoecs.gui import Label, Panel

from .components import Player, Treasure
from .systems import animate, gather, steer

CONTENT = Path(__file__).parent.parent / "content"


def build(seed: int | None = None) -> isoecs.App:
    app = isoecs.App(content=CONTENT, seed=seed, background=(24, 30, 48))
    app.title = app.content.mods[0].name
    app.content.component(Player)
    app.content.component(Treasure)

    app.load_map("glade")
    app.physics.fenced = True
    app.ambient = (225, 215, 225)
    hero, (player,) = next(app.world.query(Player))
    app.camera.follow(hero, lag=0.3)

    app.add_system(partial(steer, app))
    app.add_system(partial(gather, app))
    app.add_system(animate)

    def score() -> str:
        left = len(app.world.entities(Treasure))
        return app.content.text("score", count=left, score=player.score)

    app.gui.add(Panel(Label(name="score", size=18).watch(text=score), anchor="top_left"))
    app.gui.add(Label(app.content.text("help"), anchor="bottom"))
    return app
