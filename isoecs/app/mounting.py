"""Handing content to the parts of an app that use it: at first all of it, and later what has changed."""

import dataclasses
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from isoecs.components import Prefab
from isoecs.gui.theme import Theme, forget_files
from isoecs.mods.build import Build
from isoecs.mods.ledger import BUILT_IN
from isoecs.mods.media import MOUNTED, File
from isoecs.mods.names import name_of, owner_of
from isoecs.mods.references import FILES_BEHIND
from isoecs.sound.clips import Clip

if TYPE_CHECKING:
    from isoecs.app import App


class Mounting:
    def __init__(self, app: "App") -> None:
        self._app = app
        self._files: dict[tuple[str, str], tuple[File, list[str]]] = {}
        self._values: dict[tuple[str, str], Any] = {}
        self._clips: dict[str, Clip] = {}
        self._ours: set[tuple[str, str]] = set()
        self._build: Build | None = None

    def from_code(self, kind: str, name: str) -> bool:
        """Whether the game's code has made something that content may refer to."""
        app = self._app
        homes: dict[str, Any] = {"image": app.assets, "audio": app.sound, "material": app.materials.numbers}
        homes |= {"animation": app.animations, "particle": app.particles, "model": app.models}
        return any(
            name in homes.get(each, ()) and not {(each, name), (each, name.rpartition("/")[0])} & self._ours
            for each in (kind, FILES_BEHIND.get(kind, ""))
        )

    def changed_files(self, build: Build) -> Iterator[tuple[str, File]]:
        for kind in MOUNTED:
            for full_id, file in build.media.files(kind):
                if (old := self._files.get((kind, full_id))) is None or old[0].state != file.state:
                    yield kind, file

    def hold_changed_art(self, build: Build) -> None:
        """Keep showing the images whose files are no longer those that were mounted."""
        for (kind, full_id), (file, names) in self._files.items():
            now = build.media.history[kind].get(full_id)
            if kind == "image" and (now is None or now[-1].state != file.state):
                self._app.assets.hold(names[0])

    def mount(self, build: Build) -> None:
        previous, self._build = self._build, build
        replaced = len(self._app.assets.replaced)
        self._mount_files(build)
        self._mount_sounds(build)
        for kind in ("material", "animation", "particle"):
            for full_id, value in build.values[kind].items():
                is_usual = build.ledger.layers[kind][full_id][-1].source.file == BUILT_IN
                for name in self._names(build, kind, full_id):
                    if self._differs(kind, name, value, value if is_usual else None):
                        self._define(kind, name, value)
        bindings = build.values["keys"].get("", {})
        self._app.input.bind_all({a: keys for a, keys in bindings.items() if self._differs("keys", a, keys)})
        gui, theme = self._app.gui, build.values["theme"].get(f"{build.mods[0].id}:default", Theme())
        if previous is not None and (
            previous.files != build.files or len(self._app.assets.replaced) > replaced
        ):
            forget_files()
            gui.forget_images()
        if self._differs("theme", "default", theme, Theme()):
            gui.theme = theme
        if previous is not None and previous.is_final and build.is_final:
            self._update_entities(previous.values["prefab"], build.values["prefab"])

    def _mount_files(self, build: Build) -> None:
        for kind in MOUNTED:
            for full_id, file in build.media.files(kind):
                names, old = build.media.aliases(kind, full_id), self._files.get((kind, full_id))
                if old is None or (old[0].state, old[1]) != (file.state, names):
                    self._files[kind, full_id] = file, names
                    self._ours.update((kind, name) for name in names)
                    if kind == "image":
                        self._app.assets.add_found(names, file.layout or file.path, file.mod.folder)
                    elif kind == "model":
                        self._app.models.add_found(names, file.path, file.mod.folder)
                    else:
                        self._clips[full_id] = Clip(file.path)
        for kind, full_id in [key for key in self._files if key[1] not in build.media.history[key[0]]]:
            file, names = self._files.pop((kind, full_id))
            if kind == "image" and not file.path.exists():  # an entity may still show it
                self._app.assets.hold(names[0])

    def _mount_sounds(self, build: Build) -> None:
        """All at once, since a definition may hide the file of its own name, and holds on to its takes."""
        sound, effects = self._app.sound, build.values["sound"]
        clips = {
            name: self._clips[key]
            for (kind, key), (_, names) in self._files.items()
            if kind == "audio"
            for name in names
        }
        if self._differs("sound", "", (clips, effects, build.is_final and bool(effects))):
            sound.add_clips(clips)
            for full_id, effect in effects.items():
                if all(take in sound for take in effect.files):  # at first, the game may have yet to make one
                    first, *others = names = self._names(build, "sound", full_id)
                    sound.add_effect(
                        first, effect.files, volume=effect.volume, pitch=effect.pitch, vary=effect.vary
                    )
                    sound.add_aliases(first, others)
                    self._ours.update(("audio", name) for name in names)

    def _names(self, build: Build, kind: str, full_id: str) -> list[str]:
        """Its id, and its short name where that means nothing else to the game."""
        short, plain = name_of(full_id), build.media.plain_name(full_id)
        if owner_of(full_id) == build.mods[0].id:
            return [plain] if kind == "material" else [plain, full_id]
        is_free = build.means(kind, short, plain) and not self.from_code(kind, short)
        return [plain, short] if is_free else [plain]

    def _differs(self, kind: str, name: str, value: Any, usual: Any = None) -> bool:
        """What content has not changed is left as the game's code or the player may have set it."""
        old, self._values[kind, name] = self._values.get((kind, name), usual), value
        self._ours.add((kind, name))
        return old is not value and bool(old != value)

    def _define(self, kind: str, name: str, value: Any) -> None:
        app = self._app
        if kind == "material":
            app.materials.add(name, **dataclasses.asdict(value))
        else:
            catalog: Any = app.animations if kind == "animation" else app.particles
            catalog.add(name, value)

    def _update_entities(self, old: dict[str, Any], new: dict[str, Any]) -> None:
        changed = {key for key in old.keys() & new.keys() if old[key].parts != new[key].parts}
        for entity, (prefab,) in list(self._app.world.query(Prefab)) if changed else ():
            if prefab.id in changed:
                new[prefab.id].bring_up_to_date(self._app.world, entity, old[prefab.id])
