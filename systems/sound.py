"""Sounds that entities make, and where they are heard from."""

import math

from isoecs.components import SoundSource, Transform
from isoecs.errors import naming
from isoecs.sound import Sound, Voice
from isoecs.sound.voice import Position

from .base import RenderSystem
from .renderer import Renderer

_WIDEST_PAN = 0.8  # a sound in one ear alone seems to be inside the head


class SoundSystem(RenderSystem):
    """Keeps a loop playing for each SoundSource, and listens from the centre of the first camera's view."""

    name = "sound"

    def __init__(self, renderer: Renderer) -> None:
        super().__init__(renderer)
        self.sound = Sound(self, lambda: self.world.time)
        self._table = self.world.table(SoundSource)
        self._watcher = self._table.watch()
        self._voices: dict[int, Voice] = {}  # by row
        self._unplaced: list[int] = []

    def process(self, dt: float) -> None:
        if not (len(self._table) or self._voices):
            return
        stopped = [row for row, voice in self._voices.items() if not voice.playing]
        rows, self._unplaced = {*self._watcher.take().tolist(), *stopped, *self._unplaced}, []
        for row in sorted(rows):
            self._refresh(row)

    def locate(self, entity: int) -> Position | None:
        at = self.world.try_get(entity, Transform)
        return None if at is None else (at.x, at.y, at.z)

    def hear(self, position: Position) -> tuple[float, float]:
        camera = self.renderer.cameras[0]
        projection, center = camera.grid.projection, camera.center
        right, down = projection.to_plane(*position)
        right, down = right - center[0], down - center[1]
        side = right * camera.magnification / max(camera.viewport[2] / 2, 1)
        return math.hypot(*projection.to_world(right, down)), min(max(side, -1), 1) * _WIDEST_PAN

    def _refresh(self, row: int) -> None:
        entity, voice = int(self.world.entity_of_row[row]), self._voices.pop(row, None)
        source = self.world.get(entity, SoundSource) if self._table.present[row] else None
        wanted = source and (True, entity, source.sound, source.group)
        if voice is not None and (voice.playing, voice.entity, voice.name, voice.group.name) != wanted:
            voice.stop()
            voice = None
        if source is None:
            return
        if not self.world.has(entity, Transform):
            self._unplaced.append(row)
        elif voice is None:
            with naming(f"entity {entity}: SoundSource"):
                self._voices[row] = self.sound.play(
                    source.sound,
                    volume=source.volume,
                    pitch=source.pitch,
                    reach=source.reach,
                    group=source.group,
                    on=entity,
                    loop=True,
                )
        else:
            voice.volume, voice.pitch, voice.reach = source.volume, source.pitch, source.reach
            self._voices[row] = voice
