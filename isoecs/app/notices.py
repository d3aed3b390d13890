"""What the player is shown about content: its errors, and the question that comes before a mod's Python."""

from collections.abc import Callable, Sequence

from isoecs.gui import Button, Dialog, Label, Panel, Row, Spacer
from isoecs.mods import Mod, Problem

_MOST_SHOWN = 5
_LONGEST = 300


def error_panel(title: str, problems: Sequence[Problem], frame_width: float) -> Panel:
    lines = [
        Label(f"{problem!s:.{_LONGEST}}", color="#ffb4a8", size=13) for problem in problems[:_MOST_SHOWN]
    ]
    if len(problems) > _MOST_SHOWN:
        lines.append(Label(f"and {len(problems) - _MOST_SHOWN} more, which isoecs check lists", size=13))
    dismiss = Row(Spacer(), Button("Dismiss", lambda: panel.close()))
    width = min(720, max(frame_width - 24, 100))
    panel: Panel = Panel(*lines, dismiss, title=title, name="content errors", anchor="top", width=width)
    return panel


def permission_dialog(mod: Mod, allow: Callable[[], object], refuse: Callable[[], object]) -> Dialog:
    return Dialog(
        "Run this mod's program?",
        f'"{mod.name:.80}" ({mod.path.name}) has Python in it, which can do anything on this computer that '
        "you can. Allow it only if you trust whoever made it.",
        buttons={"Turn it off": refuse, "Allow": allow},
        name="mod permission",
    )
