"""An app's animation sets, and the system that plays them."""

from typing import TYPE_CHECKING

from isoecs.animation import AnimationSet
from isoecs.animation.catalog import Catalog
from isoecs.systems import AnimationSystem

if TYPE_CHECKING:
    from isoecs.app import App


class Animations(Catalog[AnimationSet]):
    """Rules for sheets, by name. A sheet whose tags follow the usual conventions needs none."""

    def __init__(self, app: "App") -> None:
        super().__init__("animation set", AnimationSet)
        self._system = AnimationSystem(app.renderer, self)
        self.settle = self._system.settle
        app.add_system(self._system, after="reveal")
        app.add_system(lambda _, dt: self._system.process(0.0), name="pose", before="camera")

    def clips(self, sheet: str) -> list[str]:
        """The names of the clips of a sheet or a set."""
        return self._system.clips.names(sheet)
