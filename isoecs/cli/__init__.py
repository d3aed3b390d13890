"""The isoecs command."""

import io
import os
import signal
import sys
import traceback
from types import FrameType
from typing import Annotated

import typer

from isoecs.cli.bake import bake
from isoecs.cli.bench import bench
from isoecs.cli.check import check
from isoecs.cli.maps import render, view
from isoecs.cli.new import new
from isoecs.cli.play import play
from isoecs.errors import IsoecsError

_INTERRUPTED = 130

commands = typer.Typer(
    help="Play, inspect and make isometric games.",
    epilog="Start with `isoecs new NAME`, or see the sample game with `isoecs play`.",
    context_settings={"help_option_names": ["-h", "--help"]},
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
commands.command()(play)
commands.command()(view)
commands.command()(render)
commands.command()(bake)
commands.command()(check)
commands.command()(new)
commands.command()(bench)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"isoecs {version('isoecs')}")
        raise typer.Exit


@commands.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    pass


def main() -> None:
    """A mistake gets a message. Only a fault in Python code, the game's or ours, gets a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows cannot carry every file's name
        sys.stdout.reconfigure(errors="backslashreplace")
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)
    try:
        commands(prog_name="isoecs")
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except (IsoecsError, OSError) as error:
        message = (
            f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else error
        )
        sys.exit("\n".join([f"isoecs: {message}", *getattr(error, "__notes__", ()), *_games_line(error)]))


def _interrupt(number: int, frame: FrameType | None) -> None:
    """Ctrl-C. The compiler cannot be unwound: it swallows the exception in a callback, or crashes later."""
    if not any(_package(each) in ("numba", "llvmlite") for each, _ in traceback.walk_stack(frame)):
        raise KeyboardInterrupt
    from rich.console import Console

    Console(file=sys.__stderr__).show_cursor()  # a progress bar hides it
    sys.stdout.flush()
    os._exit(_INTERRUPTED)


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def _games_line(error: Exception) -> list[str]:
    """The innermost line of the user's own code that led to an error."""
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        file = frame.f_code.co_filename
        is_library = _package(frame) in {"isoecs", *sys.stdlib_module_names} or "-packages" in file
        if not (is_library or file.startswith("<")):
            return [f"at {file}:{line}"]
    return []
