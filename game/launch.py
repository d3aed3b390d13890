"""Putting the game together."""

import secrets

import isoecs
from isoecs.components import DayCycle, Sun
from isoecs.gui import Skin

from . import hero
from .files import CONTENT
from .ground import lay_ground
from .island import generate
from .scenery import lay_scenery

_MINIMAP_FRAME = Skin(fill="#e2b270", fill_to="#8e5c34", border="#40281c", shadow=6)


def build(seed: int | None = None) -> isoecs.App:
    """The game, on the island that `seed` gives, or on a new one."""
    seed = secrets.randbelow(1_000_000) if seed is None else seed
    app = isoecs.App(content=CONTENT, seed=seed, title="Castaway")
    app.assets.budget = 512 * 2**20  # room for every frame of the surf, zoomed in
    island = generate(seed)
    lay_ground(app, island)
    lay_scenery(app, island)
    app.world.spawn(
        DayCycle(length=360, hour=9.5, night=(74, 104, 176), shadow=0.38), Sun((0, 0, -1), softness=0.05)
    )
    hero.install(app, island.start)
    app.minimap.show(round=True, zoom=5, width=170, height=170, outline=False, skin=_MINIMAP_FRAME)
    return app
