"""isoecs play: the project's game, or else the sample."""

import contextlib
import gc
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from isoecs.cli.progress import counted

if TYPE_CHECKING:
    from isoecs import App


def play(
    headless: Annotated[bool, typer.Option("--headless", help="Run with no window.")] = False,
    frames: Annotated[
        int | None, typer.Option(min=1, help="Stop after so many; headless, the default is 60.")
    ] = None,
    screenshot: Annotated[Path | None, typer.Option(help="Save the last frame to this PNG.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Passed to the game's function as seed=.")] = None,
    fullscreen: Annotated[bool, typer.Option("--fullscreen", help="Fill the screen.")] = False,
    autoplay: Annotated[
        bool,
        typer.Option(
            "--autoplay", help="Have a bot play the sample game. Headless, exit with 1 unless it wins."
        ),
    ] = False,
    inspect: Annotated[bool, typer.Option("--inspect", help="Open the inspector, as F12 does.")] = False,
) -> None:
    """Play the game that pyproject.toml names, or the sample game where it names none."""
    if autoplay and headless and frames is not None:
        raise typer.BadParameter("a headless --autoplay runs to the end of the game", param_hint="--frames")
    with _scratch_home() if headless or autoplay else contextlib.nullcontext():
        with _uncollected():
            app, is_won = _build(seed, is_sample=autoplay), True
        if inspect:
            app.inspector.open()
        if not headless and app.inspector.key is None:
            app.inspector.enable()
        if autoplay and headless:
            is_won = _autoplay(app)
        elif headless:
            for _ in counted(range(frames or 60), "Playing", frames or 60):
                app.step()
        else:
            if autoplay:
                from isoecs.game import Bot

                Bot(app).take_over()
            if frames is not None:
                _quit_after(app, frames)
            app.run(fullscreen=fullscreen)
        if screenshot is not None:
            app.screenshot(screenshot)
    if not is_won:
        raise typer.Exit(1)


def _build(seed: int | None, *, is_sample: bool) -> "App":
    from isoecs.app.project import build_project

    app = None if is_sample else build_project(Path.cwd(), **({} if seed is None else {"seed": seed}))
    if app is None:
        from isoecs.game import build

        app = build(seed=seed)
    return app


def _quit_after(app: "App", frames: int) -> None:
    left = iter(range(frames, -1, -1))  # `run` draws one more, before its window opens

    def frame_limit(world: object, dt: float) -> None:
        if not next(left, 0):
            app.quit()

    app.add_system(frame_limit, stage="frame")


def _autoplay(app: "App") -> bool:
    from isoecs.game import Bot

    is_won = Bot(app).play()
    minutes, seconds = divmod(round(app.world.time), 60)
    typer.echo(f"The bot {'won' if is_won else 'lost'} after {minutes} min {seconds} s of game time.")
    app.tick(round(3 * app.tick_rate))  # so that the last frame shows how it ended
    return is_won


@contextlib.contextmanager
def _uncollected() -> Iterator[None]:
    """Modules and content last as long as the process, so looking for garbage among them only takes time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@contextlib.contextmanager
def _scratch_home() -> Iterator[None]:
    """Keep a run that nobody plays away from the player's saves and mods, unless it was given a home."""
    if os.environ.get("ISOECS_HOME"):
        yield
        return
    with tempfile.TemporaryDirectory(prefix="isoecs-") as os.environ["ISOECS_HOME"]:
        try:
            yield
        finally:
            del os.environ["ISOECS_HOME"]
