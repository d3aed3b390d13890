"""What the player is shown of content and saves: what went wrong, and the question before a mod's Python."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from isoecs.gui import Button, Dialog, Label, Panel, Row, Spacer

if TYPE_CHECKING:
    from isoecs.mods import Mod, Problem

_MOST_SHOWN = 5
_LONGEST = 300


def error_panel(title: str, problems: Sequence["Problem"], frame_width: float) -> Panel:
    lines = [
        Label(f"{problem!s:.{_LONGEST}}", color="#ffb4a8", size=13) for problem in problems[:_MOST_SHOWN]
    ]
    if len(problems) > _MOST_SHOWN:
        lines.append(Label(f"and {len(problems) - _MOST_SHOWN} more, which isoecs check lists", size=13))
    return _notice(lines, 720, frame_width, title=title, name="content errors")


def save_panel(message: str, frame_width: float) -> Panel:
    lines = [Label(line[:400]) for line in message.splitlines()[:8]]
    return _notice(lines, 560, frame_width, name="save notice")


def _notice(lines: Sequence[Label], widest: float, frame_width: float, **options: Any) -> Panel:
    dismiss = Row(Spacer(), Button("Dismiss", lambda: panel.close()))
    width = min(widest, max(frame_width - 24, 100))
    panel: Panel = Panel(*lines, dismiss, anchor="top", width=width, **options)
    return panel


def permission_dialog(mod: "Mod", allow: Callable[[], object], refuse: Callable[[], object]) -> Dialog:
    return Dialog(
        "Run this mod's program?",
        f'"{mod.name:.80}" ({mod.path.name}) has Python in it, which can do anything on this computer that '
        "you can. Allow it only if you trust whoever made it.",
        buttons={"Turn it off": refuse, "Allow": allow},
        name="mod permission",
    )
