"""The errors that bad input raises. Each names the file or entity, and the cause."""

import contextlib
import difflib
from collections.abc import Iterable, Iterator


class IsoecsError(Exception):
    """A mistake that the user can put right. Commands print these without a traceback."""


class InvalidValueError(IsoecsError, ValueError):
    """An argument or a component's field is outside what it may be."""


class ContentError(IsoecsError, ValueError):
    """A file is missing, broken or past a stated limit."""


class NotFoundError(IsoecsError, KeyError):
    """No entity, component or name is as asked."""

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would put the message in quotes


def unknown(kind: str, name: object, known: Iterable[str]) -> str:
    """Say that `name` is no known `kind`, and suggest the nearest that is."""
    known, folded = list(known), str(name).casefold()
    nearest = [each for each in known if each.casefold() == folded and each != name]
    nearest = nearest or difflib.get_close_matches(str(name), known, n=1)
    return f'unknown {kind} "{name}"' + (f' (did you mean "{nearest[0]}"?)' if nearest else "")


@contextlib.contextmanager
def naming(subject: str) -> Iterator[None]:
    """Put the file or entity that was being worked on in front of any error of ours."""
    try:
        yield
    except IsoecsError as error:
        raise type(error)(f"{subject}: {error}") from None
