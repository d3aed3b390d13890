"""Which controls work which named action."""

import os
from collections.abc import Iterable, Mapping

from isoecs.errors import ContentError, InvalidValueError, NotFoundError, unknown
from isoecs.input import controls
from isoecs.input.files import read_json, write_json


class Bindings:
    def __init__(self) -> None:
        self._bindings: dict[str, tuple[str, ...]] = {}
        self._actions: dict[str, list[controls.Chord]] = {}

    @property
    def bindings(self) -> dict[str, tuple[str, ...]]:
        """A copy of every action's controls."""
        return dict(self._bindings)

    def bind(self, action: str, *names: str) -> None:
        """Let any of these controls, or chords such as "ctrl+s", work an action, in place of its old ones."""
        self.bind_all({action: names})

    def bind_all(self, bindings: Mapping[str, str | Iterable[str]]) -> None:
        """Bind several actions; or, if any control is unknown, none."""
        given = {
            action: (names,) if isinstance(names, str) else tuple(names) for action, names in bindings.items()
        }
        parsed = {}
        for action, names in given.items():
            try:
                parsed[action] = [chord for name in names for chord in controls.chords(name)]
            except InvalidValueError as error:
                raise InvalidValueError(f'action "{action}": {error}') from None
        self._bindings |= given
        self._actions |= parsed

    def save_bindings(self, path: str | os.PathLike[str]) -> None:
        write_json(path, self._bindings, indent=2)

    def load_bindings(self, path: str | os.PathLike[str]) -> None:
        """Bind the actions in a file. Those that it leaves out keep their controls."""
        try:
            self.bind_all(read_json(path, dict[str, str | list[str]]))
        except InvalidValueError as error:
            raise ContentError(f"{path}: {error}") from None

    def _chords(self, name: str) -> list[controls.Chord]:
        """The ways to work an action; or, where no action has the name, a control or a chord."""
        if name in self._actions:
            return self._actions[name]
        try:
            return controls.chords(name)
        except InvalidValueError:
            known = [*self._actions, *sorted(controls.CONTROLS)]
            raise NotFoundError(unknown("action or control", name, known)) from None
