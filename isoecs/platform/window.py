"""Running a game in a window. pyglet is imported only once one is opened."""

import math
from typing import Protocol

from isoecs.arrays import Pixels
from isoecs.errors import InvalidValueError, IsoecsError
from isoecs.input import Input
from isoecs.input.state import Screen
from isoecs.platform.scaling import check_scaling
from isoecs.render.frame import Changes


class Host(Screen, Protocol):
    """What a window shows and feeds."""

    @property
    def input(self) -> Input: ...

    @property
    def running(self) -> bool:
        """The window closes when this is False."""

    @property
    def paused(self) -> bool:
        """While this is True and nothing happens, frames are asked for only now and then."""

    def take_changes(self) -> Changes | None:
        """How the last frame differs from what it was at the last call. None stands for everywhere."""

    def advance(self, seconds: float, /) -> Pixels:
        """Run the ticks that are due, and draw. The frame's rows may be strided."""


def run(
    host: Host,
    *,
    title: str = "isoecs",
    scaling: str = "expand",
    fullscreen: bool = False,
    resizable: bool = True,
    vsync: bool = True,
    max_fps: float | None = None,
) -> None:
    """Show `host` until it stops running or the player closes the window.

    Frames come at the display's rate, or at `max_fps`; between them the process sleeps.
    """
    check_scaling(scaling)
    if max_fps is not None and not 0 < max_fps < math.inf:
        raise InvalidValueError(f"max_fps must be above 0 and finite, not {max_fps!r}")
    try:
        import pyglet

        pyglet.options.shadow_window = False  # must precede every import from pyglet.window
        pyglet.options.debug_gl = False
        pyglet.options.dpi_scaling = "scaled"
        from isoecs.platform.session import Session

        session = Session(host, title=title, scaling=scaling, resizable=resizable, vsync=vsync)
    except Exception as error:  # each system and driver fails in its own way, some of them during import
        raise IsoecsError(
            f"cannot open a window ({str(error) or type(error).__name__}). It needs a display and "
            "OpenGL 3.3; without them, use app.step() or `isoecs play --headless`"
        ) from error
    session.run(fullscreen=fullscreen, max_fps=max_fps)
