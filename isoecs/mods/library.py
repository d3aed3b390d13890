"""Reading a game's content and its mods, as often as they change."""

import contextvars
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from isoecs.garbage import uncollected
from isoecs.mods.build import Build
from isoecs.mods.documents import Document, Layer, read_document
from isoecs.mods.kinds import Kind, component_kinds, engine_kinds
from isoecs.mods.manifest import GAME_ID, MANIFEST
from isoecs.mods.media import Media
from isoecs.mods.ordering import load_order
from isoecs.mods.packages import MODS, SCRIPT, Finder, Mod, mod_paths, mods_folder, shown_path
from isoecs.mods.player import Choices, player_folder
from isoecs.mods.prefabs import built_in_components
from isoecs.mods.problems import Problem, Problems


@dataclass
class Inspection:
    """During one, apps load every mod, read no player's folder and hold back their first errors."""

    mod: Path | None = None
    """One more mod. With it, the others are on or off as they would be for a new player."""
    reads_player: bool = False
    runs_python: bool = False
    contents: list[Any] = field(default_factory=list)
    """The content of each app that has been made."""


INSPECTION: contextvars.ContextVar[Inspection | None] = contextvars.ContextVar("inspection", default=None)


class Library:
    def __init__(self, folder: Path | None, from_code: Callable[[str, str], bool]) -> None:
        self.folder = folder.resolve() if folder else None
        self.inspection = INSPECTION.get()
        self.components = built_in_components()
        self.engine_kinds = engine_kinds()
        self.kinds: dict[str, Kind] = self.engine_kinds | component_kinds(self.components)
        self.available: list[Mod] = []
        """Every mod that was last found, whether it loaded or not."""
        self.started: dict[str, Problem | None] = {}
        """The mods whose Python has run, with what went wrong."""
        self._label = shown_path(folder.absolute()) if folder else ""
        self._from_code, self._finder = from_code, Finder()
        self._documents: dict[object, Document] = {}
        self.last: Build | None = None
        """The latest reading, sound or not."""
        self.left_out: list[Problem] = []
        """Why the latest reading went without some of the player's mods."""
        self._settled: Build | None = None
        self._kept: Collection[Path] = ()
        self.player_folder: Path | None = None
        if self.folder and (self.inspection is None or self.inspection.reads_player):
            game = self._finder.game(self.folder, self._label, Problems())
            self.player_folder = player_folder(self.folder.parent.name if game.id == GAME_ID else game.id)
        self.choices = Choices(self.player_folder)

    @property
    def player_mods(self) -> Path | None:
        return self.player_folder / MODS if self.player_folder else None

    def read(self, *, is_final: bool, kept: Collection[Path] = ()) -> Build:
        """Read everything. A player's mod that causes errors is left out, unless it is among `kept`."""
        self._kept, left_out = kept, dict[Path, list[Problem]]()
        with uncollected():
            while True:
                build = self._read(is_final, left_out)
                errors = build.problems.errors
                spare = [mod for mod in self.available if self._is_spare(mod.path)]
                spare = [mod for mod in spare if mod.path not in left_out]
                if not errors or not spare:
                    return build
                blamed = {mod.path: own for mod in spare if (own := _errors_in(mod, errors))}
                if not (blamed := blamed or self._culprit(build, spare, left_out)):
                    return self._read(is_final, left_out)
                left_out |= blamed

    def _is_spare(self, path: Path) -> bool:
        """Whether the game is to go on without this mod, should it be broken."""
        return path.parent == self.player_mods and path not in self._kept and not self.inspection

    def _culprit(
        self, build: Build, spare: list[Mod], left_out: dict[Path, list[Problem]]
    ) -> dict[Path, list[Problem]]:
        """A mod can cause errors in others' files, by removing what they use: add mods until they appear."""
        suspects = [mod.path for mod in build.mods if mod in spare]
        for count in range(len(suspects) + 1):
            trial = self._read(build.is_final, left_out | {path: [] for path in suspects[count:]})
            if errors := trial.problems.errors:
                return {suspects[count - 1]: errors} if count else {}
        return {}

    def _read(self, is_final: bool, left_out: dict[Path, list[Problem]]) -> Build:
        problems = Problems()
        problems.add(*self.choices.problems)
        game, mods = self._find(problems)
        self._choose(game, mods, left_out, problems)
        problems.add(*(problem._replace(is_error=False) for problem in self.left_out))
        candidates = [mod for mod in mods if mod.path not in left_out and mod.id != game.id]
        order = load_order(game, candidates, problems)
        self.available = [*order, *(mod for mod in mods if mod not in order)]
        known, self._documents = self._documents, {}
        documents = [self._layers(mod, known, problems) for mod in order]
        media = Media(order, problems, self.last.media if self.last else None)
        kinds = dict(self.kinds if is_final else self.engine_kinds)
        build = Build(order, kinds, media, problems, is_final, self._from_code)
        build.read(documents, self._settled)
        self.last, self._settled = build, build if is_final else self._settled
        return build

    def _find(self, problems: Problems) -> tuple[Mod, list[Mod]]:
        game = self._finder.game(self.folder, self._label, problems)
        mods, self.left_out = list[Mod](), []
        for folder in filter(None, (self.folder and mods_folder(game), self.player_mods)):
            for path in mod_paths(folder, problems):
                mod, found = self._finder.open(path)
                mods += filter(None, [mod])
                if self._is_spare(path):
                    self.left_out += found
                else:
                    problems.add(*found)
        if self.inspection and self.inspection.mod not in (None, self.folder):
            assert self.inspection.mod is not None
            extra, found = self._finder.open(self.inspection.mod)
            problems.add(*found)
            if extra:
                mods = [*(mod for mod in mods if mod.id != extra.id), extra]
        return game, mods

    def _choose(
        self, game: Mod, mods: list[Mod], left_out: dict[Path, list[Problem]], problems: Problems
    ) -> None:
        """Give each mod its status."""
        game.status, wanted, seen = "loaded", self._wanted(mods), {game.id: game}
        for mod in mods:
            if mod.path in left_out:
                mod.status, mod.problems = "broken", left_out[mod.path]
                self.left_out += [
                    Problem(mod.id, mod.label, "", "it is left out, for what follows"),
                    *mod.problems,
                ]
            elif (other := seen.setdefault(mod.id, mod)) is not mod:
                mod.status = "broken"
                problems.add(
                    mod.source(MANIFEST).problem("id", f'"{mod.id}" is also the id of {other.label}')
                )
            elif mod.id in wanted:
                mod.status = "loaded" if self._may_load(mod, problems) else "not allowed"
                if mod.status == "loaded" and (failure := self.started.get(mod.id)):
                    problems.add(failure)

    def _wanted(self, mods: list[Mod]) -> set[str]:
        wanted = {mod.id for mod in mods if self.choices.enabled.get(mod.id, mod.manifest.enabled)}
        if self.inspection is None or self.inspection.mod in (None, self.folder):
            return {mod.id for mod in mods} if self.inspection and not self.player_folder else wanted
        needed = [mod for mod in mods if mod.path == self.inspection.mod]
        for mod in needed:
            needed += [each for each in mods if each.id in mod.manifest.requirements and each not in needed]
        return wanted | {mod.id for mod in needed}

    def awaits_scripts(self) -> bool:
        """Whether any Python has been allowed and has not yet run."""
        return bool(self.choices.allowed.keys() - self.started.keys())

    def may_run(self, mod: Mod) -> bool:
        if self.inspection:
            return self.inspection.runs_python
        is_running = mod.id in self.started and self.started[mod.id] is None
        return is_running or self.choices.allowed.get(mod.id) == mod.fingerprint

    def _may_load(self, mod: Mod, problems: Problems) -> bool:
        if not mod.scripts or self.may_run(mod):
            return True
        message = "the mod is left out until the player allows its Python to run"
        if self.inspection:
            message = "it was not run, so what it declares is unknown; --run-python runs it"
        problems.add(mod.source(SCRIPT).problem("", message, is_error=False))
        return self.inspection is not None

    def _layers(self, mod: Mod, known: dict[object, Document], problems: Problems) -> list[Layer]:
        layers = []
        for name, stamp in mod.files.items():
            if name.lower().endswith(".toml") and name.lower() not in (MANIFEST, "pyproject.toml"):
                source = mod.source(name)
                document = known.get((source, stamp)) or read_document(mod.folder / name, source)
                self._documents[source, stamp] = document
                layers += document.layers
                problems.add(*document.problems)
            elif name.lower().endswith(".toml.txt"):
                problems.add(
                    mod.source(name).problem("", "it is not read: take .txt off its name", is_error=False)
                )
        problems.add(*mod.problems)
        return layers


def _errors_in(mod: Mod, errors: list[Problem]) -> list[Problem]:
    return [problem for problem in errors if problem.file.startswith(f"{mod.label}/")]
