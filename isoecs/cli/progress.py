"""Showing that long work is under way: on a terminal, and never in a log or a pipe."""

import contextlib
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress

Step = TypeVar("Step")


def bars() -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    return Progress(
        console=console,
        transient=True,
        disable=not console.is_terminal,
        redirect_stdout=sys.stdout.isatty(),  # what is printed goes above the bar, unless it is being piped
    )


def counted(steps: Iterable[Step], doing: str, total: int) -> Iterator[Step]:
    if not sys.stderr.isatty():  # so a script does not wait for rich to be imported
        yield from steps
        return
    with bars() as progress:
        yield from progress.track(steps, total, description=doing)


@contextlib.contextmanager
def busy(doing: str) -> Iterator[None]:
    with bars() as progress:
        progress.add_task(doing, total=None)
        yield
