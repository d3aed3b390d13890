"""The isoecs command."""

import argparse
import gc
import io
import os
import signal
import sys
import traceback
from collections.abc import Callable, Sequence
from types import FrameType

from isoecs.cli.bake import bake
from isoecs.cli.bench import bench
from isoecs.cli.check import check
from isoecs.cli.maps import render, view
from isoecs.cli.new import new
from isoecs.cli.parsing import parser_of
from isoecs.cli.play import play
from isoecs.errors import IsoecsError, unknown

_INTERRUPTED = 130
COMMANDS: dict[str, Callable[..., int | None]] = {
    each.__name__: each for each in (play, view, render, bake, check, new, bench)
}


def run(words: Sequence[str]) -> int:
    """Do what a command line says, and return the exit status."""
    if words and words[0] in COMMANDS:
        function = COMMANDS[words[0]]
        return function(**vars(parser_of(function).parse_intermixed_args(words[1:]))) or 0
    parser = argparse.ArgumentParser(
        "isoecs",
        description="Play, inspect and make isometric games.",
        epilog="Start with `isoecs new NAME`, or see the sample game with `isoecs play`.",
    )
    parser.add_argument("--version", action="store_true", help="Show the version.")
    listing = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, function in COMMANDS.items():
        listing.add_parser(name, help=function.__doc__)
    if words and not words[0].startswith("-"):
        parser.error(unknown("command", words[0], COMMANDS))
    if not parser.parse_args(words).version:
        parser.print_help()
        return 2
    from importlib.metadata import version

    print(f"isoecs {version('isoecs')}")
    return 0


def main() -> None:
    """A mistake gets a message. Only a fault in Python code, the game's or ours, gets a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows cannot carry every file's name
        sys.stdout.reconfigure(errors="backslashreplace")
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)
    try:
        sys.exit(run(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except BrokenPipeError:  # whoever was reading has had enough
        os._exit(1)
    except (IsoecsError, OSError) as error:
        message = (
            f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else error
        )
        sys.exit("\n".join([f"isoecs: {message}", *getattr(error, "__notes__", ()), *_games_line(error)]))
    finally:
        gc.freeze()  # the collector's last passes would only delay the exit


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
