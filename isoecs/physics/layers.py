"""Collision layers, from names to bits."""

from collections.abc import Iterable

from isoecs.errors import InvalidValueError
from isoecs.physics.records import EVERY_LAYER, MAP_LAYERS

MAX_LAYERS = 32


class Layers:
    def __init__(self) -> None:
        self._names = list(MAP_LAYERS)

    def bit(self, name: str) -> int:
        if name not in self._names:
            if len(self._names) == MAX_LAYERS:
                raise InvalidValueError(
                    f'"{name}" is one collision layer more than the limit of {MAX_LAYERS}'
                )
            self._names.append(name)
        return 1 << self._names.index(name)

    def name(self, bit: int) -> str:
        return self._names[bit.bit_length() - 1]

    def mask(self, hits: Iterable[str] | None, ignores: Iterable[str] = ()) -> int:
        wanted = EVERY_LAYER if hits is None else sum(set(map(self.bit, hits)))
        return wanted & ~sum(set(map(self.bit, ignores)))

    def known(self, names: Iterable[str] | str) -> int:
        """The bits of those names that are in use. Asking about another does not use it up."""
        return self.mask(
            name for name in ([names] if isinstance(names, str) else names) if name in self._names
        )
