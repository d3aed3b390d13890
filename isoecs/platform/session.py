"""An open window: its events go to the host's input, and the host's frames go to it."""

import contextlib
import gc
import sys
import time
from typing import TYPE_CHECKING

import pyglet
from pyglet.event import EVENT_HANDLED
from pyglet.window import key

from isoecs.arrays import Pixels
from isoecs.platform.controllers import Controllers
from isoecs.platform.native import BUTTON_NAMES, KEY_NAMES, NativeWindow
from isoecs.platform.presenter import Presenter
from isoecs.platform.scaling import Viewport

if TYPE_CHECKING:
    from isoecs.platform.window import Host

_USUAL_REFRESH_RATE = 60
_AHEAD_OF_VSYNC = 1.1  # the timer must not be what holds a frame back, where vsync works
_CALM_TO_REST = 0.75  # seconds without input or change, after which a paused game rests
_RESTING_INTERVAL = 0.18  # seconds between its frames, which is within what the app will catch up
_RESTING_GLANCE = 0.05  # and between its looks for input
_LONGEST_PASTE = 100_000
_BOTTOM_ROW = 1 if sys.platform == "win32" else 0  # pyglet counts rows upward from this


class Session:
    """The methods named `on_...` are pyglet's events."""

    def __init__(self, host: "Host", *, title: str, scaling: str, resizable: bool, vsync: bool) -> None:
        self._host, self._input, self._scaling, self._vsync = host, host.input, scaling, vsync
        width, height = (round(side / host.display_scale) for side in host.size)
        self._window = NativeWindow(width, height, caption=title, resizable=resizable, vsync=vsync)
        try:
            self._presenter = Presenter()
        except Exception:
            self._window.close()
            raise
        self._controllers = Controllers(host.input)
        self._wants_fullscreen = False
        self._hidden = self._has_skipped = False
        self._last_frame = self._last_stir = self._interval = self._frame_interval = 0.0
        self._shown: Viewport | None = None  # None while the window has lost its picture

    def run(self, *, fullscreen: bool, max_fps: float | None) -> None:
        self._wants_fullscreen = fullscreen
        try:
            self._window.push_handlers(self)
            self._controllers.watch()
            gc.freeze()  # a full collection of all that has been loaded would drop several frames
            rate = max_fps or self._refresh_rate() * (_AHEAD_OF_VSYNC if self._vsync else 1)
            self._last_frame = self._last_stir = time.perf_counter()
            self._frame_interval = 1 / rate
            self._pace(self._frame_interval)
            pyglet.app.run(None)
        finally:
            gc.unfreeze()
            pyglet.clock.unschedule(self._frame)
            self._controllers.close()
            self._window.close()
            self._input.lose_focus()

    def _pace(self, interval: float) -> None:
        if interval != self._interval:
            self._interval = interval
            pyglet.clock.unschedule(self._frame)
            pyglet.clock.schedule_interval(self._frame, interval)

    def _refresh_rate(self) -> float:
        rate = getattr(self._window.screen.get_mode(), "rate", None)
        return float(rate) if rate and 24 <= rate <= 1000 else _USUAL_REFRESH_RATE

    def _frame(self, _: float) -> None:
        if not self._host.running:
            pyglet.app.exit()
            return
        now, before = time.perf_counter(), self._last_frame
        is_resting = self._host.paused and before - self._last_stir > _CALM_TO_REST
        is_toggled = self._window.fullscreen != self._wants_fullscreen
        if self._input.is_pending or is_toggled or self._shown is None:
            self._last_stir = now
            if is_resting:  # or the time spent at rest would be played, once the input ends the pause
                before = now - min(self._frame_interval, now - before)
        elif is_resting and now - before < _RESTING_INTERVAL:
            self._pace(max(self._frame_interval, _RESTING_GLANCE))
            return
        if is_toggled:
            self._window.toggle_fullscreen()
            self.on_deactivate()  # the system may have made a new window, which hears of no old key's release
            self.on_expose()
        if self._scaling == "expand" and not self._input.replaying:
            self._expand()
        self._last_frame = now
        self._show(self._host.advance(now - before))
        if self._last_stir == now or not self._host.paused:
            self._pace(self._frame_interval)
        if self._input.copied is not None:
            self._window.set_clipboard_text(self._input.copied)
            self._input.copied = None

    def _show(self, frame: Pixels) -> None:
        changes, viewport = self._host.take_changes(), self._viewport((frame.shape[1], frame.shape[0]))
        has_changed = changes is None or bool(changes.parts)
        if has_changed:
            self._last_stir = self._last_frame
        if self._hidden:
            self._has_skipped |= has_changed
        elif has_changed or self._has_skipped or viewport != self._shown:
            self._window.switch_to()
            self._presenter.upload(frame, None if self._has_skipped else changes)
            self._presenter.present(viewport)
            self._window.flip()
            self._has_skipped = False
        self._shown = viewport

    def _expand(self) -> None:
        """Give the frame a pixel for each of the display's."""
        width, height = self._window.get_framebuffer_size()
        if self._host.display_scale != self._window.scale:
            self._host.display_scale = self._window.scale
        if width and height and self._host.size != (width, height):
            self._host.resize((width, height))

    def _viewport(self, frame: tuple[int, int]) -> Viewport:
        width, height = self._window.get_framebuffer_size()
        return Viewport.of(frame, (max(width, 1), max(height, 1)), self._scaling)

    def _point(self, x: float, y: float) -> None:
        width, height = self._window.get_size()
        if width and height:
            down = height - 1 - (y - _BOTTOM_ROW)
            self._input.move_pointer(*self._viewport(self._host.size).to_frame(x, down, (width, height)))

    def on_key_press(self, symbol: int, modifiers: int) -> bool:
        if symbol == key.F11 or (symbol == key.ENTER and modifiers & key.MOD_ALT):
            self._wants_fullscreen = not self._wants_fullscreen
        elif symbol in KEY_NAMES:
            self._input.press(KEY_NAMES[symbol])
            if symbol == key.V and modifiers & key.MOD_ACCEL and not modifiers & key.MOD_ALT:
                # Pasted text comes as an event like any other, so that a recording holds it.
                with contextlib.suppress(UnicodeError):  # the clipboard holds something that is not text
                    self._input.type_text(self._window.get_clipboard_text()[:_LONGEST_PASTE])
        return EVENT_HANDLED  # or pyglet would close the window on Escape

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        if symbol in KEY_NAMES:
            self._input.release(KEY_NAMES[symbol])

    def on_text(self, text: str) -> None:
        self._input.type_text(text.strip("\r\n\t"))

    def on_mouse_motion(self, x: float, y: float, *_: float) -> None:
        self._point(x, y)

    on_mouse_drag = on_mouse_enter = on_mouse_motion

    def on_mouse_leave(self, x: float, y: float) -> None:
        self._input.leave()

    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int) -> None:
        if button in BUTTON_NAMES:
            self._point(x, y)
            self._input.press(BUTTON_NAMES[button])

    def on_mouse_release(self, x: float, y: float, button: int, modifiers: int) -> None:
        if button in BUTTON_NAMES:
            self._point(x, y)
            self._input.release(BUTTON_NAMES[button])

    def on_mouse_scroll(self, x: float, y: float, right: float, up: float) -> None:
        self._point(x, y)
        self._input.scroll(up, right)

    def on_deactivate(self) -> None:
        # On X11 pyglet would take the next press of a key that it never saw released for a repeat.
        getattr(self._window, "pressed_keys", set()).clear()
        self._input.lose_focus()

    def on_hide(self) -> None:
        self._hidden = True

    def on_show(self) -> None:
        self._hidden, self._shown = False, None

    def on_expose(self) -> None:
        self._shown = None

    def on_resize(self, width: int, height: int) -> None:
        self._shown = None

    def on_close(self) -> bool:
        pyglet.app.exit()
        return EVENT_HANDLED
