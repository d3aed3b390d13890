"""Everything on the screen that is not the world."""

from isoecs import App

from . import feedback, hud, menus, pages, pointer


def install(app: App) -> None:
    for part in (hud, feedback, pointer, pages, menus):
        part.install(app)
