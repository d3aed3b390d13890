"""Commands as plain functions, and the words that call them.

This is argparse because it loads in a few milliseconds, and every start of a game waits for it.
"""

import argparse
import inspect
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

Command = TypeVar("Command", bound=Callable[..., int | None])
"""It may return the exit status."""


class Argument(NamedTuple):
    names: Sequence[str]
    help: str
    settings: dict[str, Any]


def argument(names: str, help: str, type: Callable[[str], object] = str, **settings: Any) -> Argument:
    """Its name is that of the command's parameter, whose default it has."""
    return Argument(names.split(), help, {"type": type, **settings})


def flag(name: str, help: str) -> Argument:
    return Argument([name], help, {"action": "store_true"})


def within(kind: Callable[[str], float], least: float, most: float = math.inf) -> Callable[[str], float]:
    def checked(text: str) -> float:
        if not least <= (value := kind(text)) <= most:
            span = f"from {least} to {most}" if most < math.inf else f"at least {least}"
            raise argparse.ArgumentTypeError(f"must be {span}, not {text}")
        return value

    checked.__name__ = kind.__name__  # argparse's word for what was wanted
    return checked


def command(*arguments: Argument) -> Callable[[Command], Command]:
    def declare(function: Command) -> Command:
        vars(function)["arguments"] = arguments
        return function

    return declare


def parser_of(function: Callable[..., int | None]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        f"isoecs {function.__name__}", description=function.__doc__, allow_abbrev=False
    )
    parameters = inspect.signature(function).parameters
    for names, text, settings in vars(function)["arguments"]:
        action = parser.add_argument(*names, help=text, **settings)
        if (default := parameters[action.dest].default) is not inspect.Parameter.empty:
            action.default = default
            if default:
                action.help = f"{text} The default is {default}."
    return parser
