"""isoecs play: the project's game, or else the sample."""

from pathlib import Path
from typing import Annotated

import typer

from isoecs.cli.progress import counted


def play(
    headless: Annotated[bool, typer.Option("--headless", help="Run with no window.")] = False,
    frames: Annotated[
        int | None, typer.Option(min=1, help="Stop after so many; headless, the default is 60.")
    ] = None,
    screenshot: Annotated[Path | None, typer.Option(help="Save the last frame to this PNG.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Passed to the game's function as seed=.")] = None,
    fullscreen: Annotated[bool, typer.Option("--fullscreen", help="Fill the screen.")] = False,
    inspect: Annotated[bool, typer.Option("--inspect", help="Open the inspector, as F12 does.")] = False,
) -> None:
    """Play the game that pyproject.toml names, or the sample game where it names none."""
    from isoecs.app.project import build_project

    app = build_project(Path.cwd(), **({} if seed is None else {"seed": seed}))
    if app is None:
        from isoecs.game import build

        app = build(seed=seed)
    if inspect:
        app.inspector.open()
    if headless:
        for _ in counted(range(frames or 60), "Playing", frames or 60):
            app.step()
    else:
        if app.inspector.key is None:
            app.inspector.enable()
        if frames is not None:
            left = iter(range(frames, -1, -1))  # `run` draws one more, before its window opens
            app.add_system(lambda world, dt: next(left, 0) or app.quit(), stage="frame", name="frame_limit")
        app.run(fullscreen=fullscreen)
    if screenshot is not None:
        app.screenshot(screenshot)
