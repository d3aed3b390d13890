"""What is wrong with some content, gathered so that it can all be told at once."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from isoecs.errors import ContentError, unknown

_COMPARISONS = 60_000  # of names, in one run: thousands of slips among thousands of names must not take hours
_FEW = 100


class Problem(NamedTuple):
    mod: str
    file: str
    key: str
    message: str
    is_error: bool = True
    """Otherwise it is a warning, and the content loads."""

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.file, self.key, self.message)))


class BrokenContentError(ContentError):
    """Every error that was found in the content, one to a line."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class ContentWarning(UserWarning):
    """The content loads, but mods are in conflict or one was left out."""


class Problems:
    """Each problem once, in the order found."""

    def __init__(self) -> None:
        self._found: dict[Problem, None] = {}
        self._comparisons = 0

    def add(self, *problems: Problem) -> None:
        self._found.update(dict.fromkeys(problems))

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self._found if problem.is_error]

    @property
    def has_patience(self) -> bool:
        return self._comparisons <= _COMPARISONS

    def unknown(self, noun: str, name: str, known: Collection[str]) -> str:
        is_worthwhile = len(known) <= _FEW or self.has_patience
        self._comparisons += len(known) if len(known) > _FEW else 0
        return unknown(noun, name[:200], known if is_worthwhile else ())

    def __iter__(self) -> Iterator[Problem]:
        return iter(self._found)
