"""pyglet's window with its quirks evened out, and our names for its keys and mouse buttons."""

import math
from typing import Any

import pyglet
from pyglet.window import key, mouse

from isoecs.input.controls import KEYS, MOUSE_BUTTONS

_SPELLINGS = {
    "left_shift": ["LSHIFT"],
    "right_shift": ["RSHIFT"],
    "left_ctrl": ["LCTRL"],
    "right_ctrl": ["RCTRL"],
    "left_alt": ["LALT", "LOPTION"],
    "right_alt": ["RALT", "ROPTION"],
    "left_meta": ["LMETA", "LWINDOWS", "LCOMMAND"],
    "right_meta": ["RMETA", "RWINDOWS", "RCOMMAND"],
    "left_bracket": ["BRACKETLEFT"],
    "right_bracket": ["BRACKETRIGHT"],
    "print_screen": ["PRINT"],
    **{name: [name.replace("_", "").upper()] for name in KEYS if name.startswith("page") or "_lock" in name},
    **{name: [f"_{name}"] for name in KEYS if name.isdigit()},
}

KEY_NAMES: dict[int, str] = {
    getattr(key, spelling): name for name in KEYS for spelling in _SPELLINGS.get(name, [name.upper()])
}
BUTTON_NAMES = dict(
    zip((mouse.LEFT, mouse.RIGHT, mouse.MIDDLE, mouse.MOUSE4, mouse.MOUSE5), MOUSE_BUTTONS, strict=True)
)


class NativeWindow(pyglet.window.Window):  # type: ignore[misc]
    _size_to_restore: tuple[int, int] | None = None

    def toggle_fullscreen(self) -> None:
        if not self.fullscreen:
            width, height = self.get_size()
            self._size_to_restore = math.ceil(width / self.scale), math.ceil(height / self.scale)
        self.set_fullscreen(not self.fullscreen)

    def get_requested_size(self) -> tuple[int, int]:
        """pyglet comes back from full screen at this size, which would forget the player's resizing."""
        return self._size_to_restore or super().get_requested_size()

    def _event_text_symbol(self, event: Any) -> tuple[str | None, int]:
        """Give a key one symbol, whatever else is held. Only X11 calls this.

        There pyglet reports the shifted symbol: "1" pressed before Shift would come up as "!" and so stay
        held, and Shift+Tab would not be Tab.
        """
        from pyglet.libs.x11 import xlib

        text, symbol = super()._event_text_symbol(event)
        if symbol and event.xkey.keycode:
            plain, shifted = (xlib.XLookupKeysym(event.xkey, level) for level in (0, 1))
            # The number pad's digits are on the second level, as are a French keyboard's.
            is_digit = KEY_NAMES.get(shifted, "").removeprefix("num_") in {*"0123456789", "decimal"}
            symbol = shifted if is_digit else plain
        return text, symbol
