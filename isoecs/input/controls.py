"""The names of keys, mouse buttons and a controller's parts."""

import itertools
import string

from isoecs.errors import InvalidValueError, unknown

DIRECTIONS = ("left", "right", "up", "down")
MODIFIERS = {name: (f"left_{name}", f"right_{name}") for name in ("shift", "ctrl", "alt", "meta")}
FUNCTION_KEYS = frozenset(f"f{number}" for number in range(1, 25))
KEYS = frozenset({
    *string.ascii_lowercase, *string.digits, *DIRECTIONS, *FUNCTION_KEYS,
    *itertools.chain(*MODIFIERS.values()),
    "space", "enter", "escape", "tab", "backspace", "insert", "delete", "home", "end", "page_up", "page_down",
    "caps_lock", "num_lock", "scroll_lock", "print_screen", "pause", "menu",
    "minus", "plus", "equal", "comma", "period", "slash", "backslash", "semicolon", "apostrophe", "grave",
    "left_bracket", "right_bracket",
    *(f"num_{key}" for key in (*string.digits, "add", "subtract", "multiply", "divide", "decimal", "enter")),
})  # fmt: skip
MOUSE_BUTTONS = ("mouse_left", "mouse_right", "mouse_middle", "mouse_back", "mouse_forward")
STICKS = ("pad_left_stick", "pad_right_stick")
PAD = frozenset({
    *(f"pad_{button}" for button in ("a", "b", "x", "y", "start", "back", "guide", *DIRECTIONS)),
    *(f"pad_{side}_{part}" for side in ("left", "right") for part in ("shoulder", "trigger", "stick")),
    *(f"{stick}_{direction}" for stick in STICKS for direction in DIRECTIONS),
})  # fmt: skip
CONTROLS = KEYS | PAD | {*MOUSE_BUTTONS, "wheel_up", "wheel_down"}

HELD_FROM = 0.5
"""How far a stick or a trigger must move to count as a held button."""

Chord = tuple[str, ...]
"""Controls that must all be held."""


def check(control: str) -> str:
    if control not in CONTROLS:
        raise InvalidValueError(unknown("control", str(control), sorted({*CONTROLS, *MODIFIERS})))
    return control


def chords(binding: str) -> list[Chord]:
    """The ways to work a binding: "ctrl+s" is left_ctrl with s, or right_ctrl with s."""
    parts = dict.fromkeys(part.strip() for part in str(binding).lower().split("+"))
    return list(itertools.product(*(MODIFIERS.get(part) or (check(part),) for part in parts)))
