"""A game's state that belongs to no entity."""

import contextlib
import copy
import dataclasses
from collections.abc import Iterator
from typing import Any

from isoecs.errors import InvalidValueError, naming
from isoecs.saves.aside import Unpacker, put_back
from isoecs.saves.entities import pack_value
from isoecs.saves.model import Item
from isoecs.saves.values import Packed, Packer


@dataclasses.dataclass
class Unclaimed:
    """Whole states that nothing here has asked to keep, and items of missing mods taken from the others."""

    states: dict[str, Packed] = dataclasses.field(default_factory=dict)
    items: list[Item] = dataclasses.field(default_factory=list)


class Kept:
    def __init__(self) -> None:
        self.unclaimed = Unclaimed()
        self._holders: dict[str, Any] = {}
        self._first: dict[str, Packed] = {}

    def add(self, name: str, holder: Any, packer: Packer, unpacker: Unpacker) -> None:
        is_record = dataclasses.is_dataclass(holder) and not isinstance(holder, type)
        if not (_has_methods(holder) or is_record or isinstance(holder, dict | list | set)):
            raise InvalidValueError(
                f'"{name}" must be a dataclass, dict, list or set, or have state() and restore(state), not {holder!r}'
            )
        if not isinstance(name, str) or name in self._holders:
            raise InvalidValueError(f"what is kept needs a name of its own, not {name!r}")
        self._first[name] = pack_value(packer, _state(holder), f'kept "{name}"')
        if name in self.unclaimed.states:  # the game was loaded before this was asked for
            _restore(holder, unpacker.most(self.unclaimed.states[name], 0, name, self._first[name]))
            self.unclaimed.items += unpacker.items
            del self.unclaimed.states[name]
        self._holders[name] = holder

    def pack(self, packer: Packer) -> tuple[dict[str, Packed], list[Item]]:
        states = {
            name: pack_value(packer, _state(each), f'kept "{name}"') for name, each in self._holders.items()
        }
        waiting = put_back(self.unclaimed.items, lambda item: states.get(item.holder))
        return states | self.unclaimed.states, waiting

    def unpack(
        self, saved: dict[str, Packed], waiting: list[Item], unpacker: Unpacker
    ) -> tuple[dict[str, Any], Unclaimed]:
        """What a save lacks goes back to how it was when the game asked to keep it."""
        unclaimed = Unclaimed({name: node for name, node in saved.items() if name not in self._holders})
        states, first_item = {}, len(unpacker.items)
        for name in self._holders:
            first = self._first[name]
            with naming(f'kept "{name}"'):
                states[name] = unpacker.most(saved.get(name, first), 0, name, first)
        unclaimed.items = waiting + unpacker.items[first_item:]
        return states, unclaimed

    @contextlib.contextmanager
    def restoring(self, states: dict[str, Any], unclaimed: Unclaimed) -> Iterator[None]:
        """Restore them, and undo that if it or the block fails."""
        with contextlib.ExitStack() as undo:
            for name, state in states.items():
                holder = self._holders[name]
                undo.callback(_restore, holder, copy.copy(_state(holder)))
                _restore(holder, state)
            yield
            undo.pop_all()
        self.unclaimed = unclaimed


def _has_methods(holder: Any) -> bool:
    return callable(getattr(holder, "state", None)) and callable(getattr(holder, "restore", None))


def _state(holder: Any) -> Any:
    return holder.state() if _has_methods(holder) else holder


def _restore(holder: Any, state: Any) -> None:
    if _has_methods(holder):
        holder.restore(state)
    elif dataclasses.is_dataclass(holder):
        is_saved = dict.fromkeys(getattr(state, "__dict__", ()), True)
        is_saved |= {each.name: each.metadata.get("save", True) for each in dataclasses.fields(holder)}
        for name in filter(is_saved.get, is_saved):
            object.__setattr__(holder, name, getattr(state, name))
    else:
        holder.clear()
        holder.extend(state) if isinstance(holder, list) else holder.update(state)
