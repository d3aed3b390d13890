"""The definitions of one kind, as a game's code sees them."""

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, TypeVar

from isoecs.errors import NotFoundError

if TYPE_CHECKING:
    from isoecs.mods.build import Build

T = TypeVar("T")


class Definitions(Mapping[str, T]):
    """Looked up by id or by short name, and iterated by id, in load order. It follows every reload."""

    def __init__(self, kind: str, current: Callable[[], "Build"]) -> None:
        self.kind, self._current = kind, current
        self._build: Build | None = None
        self._found: dict[str, T] = {}

    def id(self, name: str) -> str:
        """The full id, `mod:name`. To the game's code, a short name is the game's own before any mod's."""
        build = self._current()
        names = build.ledger.names[self.kind]
        if not isinstance(name, str):
            raise NotFoundError(f"a {self.kind} is looked up by its name, not by {name!r}")
        if (full_id := names.find(name, build.mods[0])) is None:
            raise NotFoundError(build.ledger.unknown(names, name, is_asked=True))
        if full_id not in build.values[self.kind]:
            raise NotFoundError(f'{self.kind} "{name}" is abstract: it can only be extended')
        return full_id

    def __getitem__(self, name: str) -> T:
        if (build := self._current()) is not self._build:
            self._build, self._found = build, dict(build.values[self.kind])
        if name not in self._found:
            self._found[name] = build.values[self.kind][self.id(name)]
        return self._found[name]

    def __contains__(self, name: object) -> bool:
        build = self._current()
        try:
            found = isinstance(name, str) and build.ledger.names[self.kind].find(name, build.mods[0])
        except NotFoundError:
            return False
        return found in build.values[self.kind]

    def get(self, name: str, default: object = None) -> T | None:  # type: ignore[override]
        """Unlike a failed lookup, a miss spends no time on a suggestion."""
        return self[name] if name in self else default  # type: ignore[return-value]  # noqa: SIM401

    def __iter__(self) -> Iterator[str]:
        return iter(self._current().values[self.kind])

    def __len__(self) -> int:
        return len(self._current().values[self.kind])
