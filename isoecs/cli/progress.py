"""Showing that long work is under way: on a terminal, and never in a log or a pipe."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import TypeVar

Step = TypeVar("Step")


def counted(steps: Iterable[Step], doing: str, total: int) -> Iterable[Step]:
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    return track(steps, doing, total, console=console, transient=True, disable=not console.is_terminal)


@contextlib.contextmanager
def busy(doing: str) -> Iterator[None]:
    from rich.console import Console

    console = Console(stderr=True)
    with console.status(doing) if console.is_terminal else contextlib.nullcontext():
        yield
