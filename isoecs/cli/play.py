"""isoecs play: the project's game, or else the sample."""

import contextlib
import gc
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from isoecs.cli.parsing import argument, command, flag, within
from isoecs.cli.progress import counted
from isoecs.errors import InvalidValueError
from isoecs.garbage import uncollected

if TYPE_CHECKING:
    from isoecs import App


@command(
    flag("--headless", "Run with no window."),
    argument("--frames", "Stop after so many; headless, the default is 60.", within(int, 1)),
    argument("--screenshot", "Save the last frame to this PNG.", Path, metavar="PNG"),
    argument("--seed", "Passed to the game's function as seed=.", within(int, 0)),
    flag("--fullscreen", "Fill the screen."),
    flag("--autoplay", "Have a bot play the sample game. Headless, exit with 1 unless it wins."),
    flag("--inspect", "Open the inspector, as F12 does."),
)
def play(
    *,
    headless: bool,
    frames: int | None,
    screenshot: Path | None,
    seed: int | None,
    fullscreen: bool,
    autoplay: bool,
    inspect: bool,
) -> int:
    """Play the game that pyproject.toml names, or the sample game where it names none."""
    if autoplay and headless and frames is not None:
        raise InvalidValueError("leave out --frames: a headless --autoplay runs to the end of the game")
    with _scratch_home() if headless or autoplay else contextlib.nullcontext():
        with uncollected():
            app, is_won = _build(seed, is_sample=autoplay), True
            gc.freeze()  # modules and content last as long as the process, so they hold no garbage to look for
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
    return 0 if is_won else 1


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
    print(f"The bot {'won' if is_won else 'lost'} after {minutes} min {seconds} s of game time.")
    app.tick(round(3 * app.tick_rate))  # so that the last frame shows how it ended
    return is_won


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
