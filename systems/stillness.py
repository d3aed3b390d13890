"""Knowing, without drawing it, that a scene is just as it was in the last frame."""

from dataclasses import fields
from operator import attrgetter

from isoecs.components import Decal, Fog, Light, MaterialClass, Mesh, ShadowCaster, Sprite, Sun, Transform

from .renderer import Renderer, Switches

_DRAWN = Transform, Sprite, Decal, Light, Sun, Fog, Mesh, ShadowCaster, MaterialClass
_settings = attrgetter(*(each.name for each in fields(Switches)))


class Stillness:
    """Whatever the systems from camera to composite read must be listed here."""

    def __init__(self, renderer: Renderer) -> None:
        self._renderer, self._lights = renderer, renderer.world.table(Light)
        self._tables = [renderer.world.table(kind) for kind in _DRAWN]
        self._moves: object = None
        self._rest: object = None

    def forget(self) -> None:
        self._moves = None

    def holds(self) -> bool:
        """Whether nothing has changed since the last call, which must have found no move."""
        renderer = self._renderer
        # Most frames differ in the first, and are spared the rest.
        moves = self._tables[0].edition, [camera.center for camera in renderer.cameras]
        if moves != self._moves:
            self._moves, self._rest = moves, None
            return False
        before, self._rest = self._rest, self._everything_else()
        return before == self._rest

    def _everything_else(self) -> object:
        renderer, lights = self._renderer, self._lights
        renderer.scenery.update(renderer.layers, renderer.world.time, set())  # for its edition
        flickers = len(lights) and (lights.columns["flicker"] > 0)[lights.present].any()
        return (
            [table.edition for table in self._tables],
            [
                (each, each.shown, each.origin, each.drift, each.parallax, renderer.style_of(each))
                for each in renderer.cameras
            ],
            [
                (identity, each.entity, each.strength, each.radius)
                for identity, each in renderer.fading.items()
            ],
            [source.edition for source in renderer.sources],
            (
                renderer.art,
                renderer.size,
                renderer.ambient,
                renderer.background,
                _settings(renderer.switches),
            ),
            (
                renderer.scenery.edition,
                renderer.materials.table.tobytes(),
                renderer.models.edition,
                len(renderer.assets.replaced),
            ),
            (renderer.veil and renderer.veil.edition, renderer.concealed.tobytes()),
            renderer.world.time if flickers else None,
            renderer.motion.blend if len(renderer.motion.gliding()) else None,
        )
