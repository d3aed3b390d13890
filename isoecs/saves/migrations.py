"""Bringing a save up to date with a game or a mod that has changed."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from isoecs.errors import InvalidValueError
from isoecs.saves.classes import Classes, short_name
from isoecs.saves.errors import NewerSaveError, SaveError
from isoecs.saves.file import Header
from isoecs.saves.model import Block, Game
from isoecs.saves.values import Instance, Packer, UnsaveableError, unpack


class OldSave:
    """A save, with every level in it, as a migration sees it. A class goes by its own name, as in "Health"."""

    def __init__(self, game: Game, classes: Classes) -> None:
        self._game, self._classes = game, classes
        self._instances: list[Instance] = []
        self._renamed: dict[str, str] = {}
        game.convert(lambda node: unpack(node, self._note))
        self.kept = game.kept
        """What `app.saves.keep` was given, by name."""

    def each(self, kind: str) -> list[Instance]:
        """Every instance of a class, as a component or inside anything, to be changed in place."""
        for stage in self._game.stages.values():
            for at, block in enumerate(stage.blocks):
                if block.objects is None and _is(block.kind, kind):
                    pack = Packer(self._classes).pack
                    block.values = {name: list(map(pack, values)) for name, values in block.values.items()}
                    stage.blocks[at] = block = block.as_objects()
                    block.objects = unpack(block.objects, self._note)
        return [instance for instance in self._instances if _is(instance.kind, kind)]

    def components(self, kind: str) -> dict[int, Instance]:
        """Those that are components, by entity."""
        self.each(kind)
        return {
            entity: component
            for block in self._game.blocks()
            if _is(block.kind, kind)
            for entity, component in zip(block.entities.tolist(), block.objects or (), strict=True)
        }

    def add(self, entity: int, component: object) -> None:
        """Give an entity a component of today's, of a type that it lacks."""
        name = self._classes.name(type(component))
        for stage in self._game.stages.values():
            at = stage.entities.searchsorted(entity)
            if entity in stage.entities[at : at + 1]:
                stage.blocks.append(Block(name, np.array([entity]), objects=[component]))
                return
        raise InvalidValueError(f"the save has no entity {entity}")

    def remove(self, kind: str) -> None:
        """Take a type of component off every entity."""
        for stage in self._game.stages.values():
            stage.blocks = [block for block in stage.blocks if not _is(block.kind, kind)]

    def rename(self, kind: str, to: type) -> None:
        """Say which of today's classes an old one has become."""
        holders: list[Any] = [*self._instances, *self._game.blocks()]
        for each in holders:
            if _is(each.kind, kind):
                each.kind = self._classes.name(to)

    def rename_id(self, old: str, new: str) -> None:
        """Replace every string that is exactly `old`, as this migration ends."""
        self._renamed[old] = new

    def _note(self, kind: str, fields: dict[str, Any]) -> Instance:
        self._instances.append(Instance(kind, **fields))
        return self._instances[-1]

    def _close(self) -> None:
        self._game.kept = self.kept
        self._game.convert(Packer(self._classes, self._renamed).pack)


Migration = Callable[[OldSave], object]


class Migrations:
    def __init__(self) -> None:
        self._steps: dict[str, dict[int, Migration]] = {}

    def add(self, owner: str, version: int, step: Migration) -> None:
        if not (type(version) is int and 1 <= version < 2**63):
            raise InvalidValueError(
                f"a migration's version must be a whole number, 1 or more, not {version!r}"
            )
        if self._steps.setdefault(owner, {}).setdefault(version, step) is not step:
            raise InvalidValueError(f"{_called(owner)} already has a migration to version {version}")

    def versions(self, owners: list[str]) -> dict[str, int]:
        return {owner: max(self._steps.get(owner, [0])) for owner in owners}

    def check(self, header: Header, owners: list[str]) -> None:
        for owner, version in self.versions(owners).items():
            if (saved := header.versions.get(owner, 0)) > version:
                raise NewerSaveError(
                    f"it is from a newer version of {_called(owner)} (its saves are at {saved}; this reads {version})"
                )

    def run(self, game: Game, saved: Mapping[str, int], owners: list[str], classes: Classes) -> None:
        """A mod that the save never had has nothing in it to migrate."""
        for owner in owners:
            for version, step in sorted(self._steps.get(owner, {}).items()):
                if owner in saved and saved[owner] < version:
                    old = OldSave(game, classes)
                    try:
                        step(old)
                        old._close()
                    except Exception as error:
                        cause = error if isinstance(error, UnsaveableError) else repr(error)
                        raise SaveError(f"migration {version} of {_called(owner)} failed: {cause}") from error


def _is(name: str, kind: str) -> bool:
    return kind in (name, short_name(name))


def _called(owner: str) -> str:
    return f'the mod "{owner}"' if owner else "the game"
