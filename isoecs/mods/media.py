"""The images, sounds, models and maps of the loaded mods: their ids, and which file stands behind each."""

import functools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from isoecs.assets.decoding import IMAGE_SUFFIXES, SIDE_MAPS, read_image
from isoecs.assets.folders import art_among, name_of_file
from isoecs.assets.layouts import Layout, is_sheet, json_layout
from isoecs.assets.models import MODEL_SUFFIXES, read_model
from isoecs.errors import IsoecsError, NotFoundError
from isoecs.mods.companions import Companions
from isoecs.mods.names import Names, name_of, owner_of
from isoecs.mods.packages import Mod
from isoecs.mods.problems import Problems
from isoecs.sound.clips import SUFFIXES as SOUND_SUFFIXES
from isoecs.sound.clips import Clip

REPLACE = "replace/"
MOUNTED = ("image", "audio", "model")
"""The kinds of file that are handed to the engine by name."""
_MAP_SUFFIXES = (".tmx", ".tmj", ".json")


class File(NamedTuple):
    mod: Mod
    name: str
    """Its path within the mod."""
    state: object
    """Differs whenever it, or a file that belongs with it, has changed."""
    layout: Layout | None = None

    @property
    def path(self) -> Path:
        return self.mod.folder / self.name

    @property
    def label(self) -> str:
        return f"{self.mod.label}/{self.name}"


class Media:
    def __init__(self, mods: Sequence[Mod], problems: Problems, previous: "Media | None") -> None:
        self.names = {
            "image": Names("image", (*IMAGE_SUFFIXES, ".json")),
            "audio": Names("sound", SOUND_SUFFIXES),
            "map": Names("map", _MAP_SUFFIXES),
            "model": Names("model", MODEL_SUFFIXES),
        }
        self.history: dict[str, dict[str, list[File]]] = {kind: {} for kind in self.names}
        """For each id, the file that brought it and then those that replaced it."""
        self._game, self._mods, self._problems = mods[0], {mod.id: mod for mod in mods}, problems
        self._layouts: dict[object, Layout | None] = {}
        self._known_layouts = previous._layouts if previous else {}
        for mod in mods:
            self._add_art(mod)
            for kind in ("audio", "map", "model"):
                self._add_plain(mod, kind)
        self._known_layouts = {}

    def file(self, kind: str, full_id: str) -> File:
        return self.history[kind][full_id][-1]

    def files(self, kind: str) -> Iterator[tuple[str, File]]:
        return ((full_id, files[-1]) for full_id, files in self.history[kind].items())

    def plain_name(self, full_id: str) -> str:
        """What the engine knows it by: the game's own things need no prefix."""
        return name_of(full_id) if owner_of(full_id) == self._game.id else full_id

    def aliases(self, kind: str, full_id: str) -> list[str]:
        """Every name by which the game's code may ask for a file, its plain name first."""
        name = name_of(full_id)
        shorts = [name, name.rpartition("/")[2]]
        shorts += [short.lower() for short in shorts]
        wanted = dict.fromkeys(
            [self.plain_name(full_id), *shorts, *(f"{owner_of(full_id)}:{s}" for s in shorts)]
        )
        return [alias for alias in wanted if self.names[kind].means(alias, full_id, self._game)]

    def stored_name(self, kind: str, full_id: str, written: str) -> str:
        """The alias that is nearest to what was written, and that says whose the file is."""
        wanted = self.plain_name(f"{owner_of(full_id)}:{written.rpartition(':')[2]}")
        return wanted if wanted in self.aliases(kind, full_id) else self.plain_name(full_id)

    def find_image(self, name: str, mod: Mod) -> tuple[str, str] | None:
        """An image's id and "", or a sheet's id and a frame of it, as in "/3"."""
        head = name
        while head:
            if full_id := self.names["image"].find(head, mod):
                layout, frame = self.file("image", full_id).layout, name[len(head) :]
                if not frame or (layout and layout.sheet.name + frame in layout.cuts):
                    return full_id, frame
            head = head.rpartition("/")[0]
        return None

    def verify(self, kind: str, file: File) -> None:
        """Decode an image, a sound or a model now, to note what is wrong with it."""
        try:
            if kind == "audio":
                Clip(file.path).open(loop=False, stream=True)
            elif kind == "model":
                read_model(file.path, file.mod.folder)
            else:
                read_image(file.layout.image if file.layout else file.path, within=file.mod.folder)
        except IsoecsError as error:
            self._problems.add(file.mod.problem(file.name, error))

    def _add_art(self, mod: Mod) -> None:
        files = [name for name in mod.files if name.lower().endswith((".json", *IMAGE_SUFFIXES))]
        stamps = {name.casefold(): stamp for name, stamp in mod.files.items()}
        listing = hash(tuple(files))  # a sheet's image is found among the others
        found = art_among(files, mod.folder, functools.partial(self._layout, mod, listing))
        for name, (file, layout) in found.items():
            page = layout.image.relative_to(mod.folder).as_posix() if layout else file
            stem = page.rpartition(".")[0]
            parts = [file, page, *(f"{stem}.{side}.png" for side in SIDE_MAPS)]
            state = mod.folder, file, *(stamps.get(part.casefold()) for part in parts)
            self._add("image", name, File(mod, file, state, layout))

    def _layout(self, mod: Mod, listing: int, name: str, file: str) -> Layout | None:
        path = mod.folder / file
        try:
            own = self.plain_name(self._id("image", name, mod))
            if (key := (path, own, mod.files[file], listing)) in self._known_layouts:
                layout = self._known_layouts[key]
            else:
                layout = json_layout(own, path, mod.folder) if is_sheet(path) else None
        except (IsoecsError, OSError) as error:
            self._problems.add(mod.problem(file, error))
            return None
        self._layouts[key] = layout
        return layout

    def _add_plain(self, mod: Mod, kind: str) -> None:
        companions = functools.cache(lambda: Companions(mod))
        for suffix in self.names[kind].suffixes:  # of one thing in two formats the first has the name
            for file, stamp in mod.files.items():
                if file.lower().endswith(suffix) and (suffix != ".json" or _is_map(mod.folder / file, stamp)):
                    name = name_of_file(file)
                    name += suffix * (f"{mod.id}:{name}" in self.history[kind])
                    parts = [file, *(companions().of(file) if kind == "model" else ())]
                    self._add(kind, name, File(mod, file, (mod.folder, *((n, mod.files[n]) for n in parts))))

    def _add(self, kind: str, name: str, file: File) -> None:
        try:
            full_id = self._id(kind, name, file.mod)
            if kind == "image":
                file = self._fitted(file, self.history[kind].get(full_id, [file])[-1])
        except IsoecsError as error:
            return self._problems.add(file.mod.problem(file.name, error))
        files = self.history[kind].setdefault(full_id, [])
        if not files:
            self.names[kind].add(full_id, file.label)
        elif len(files) > 1 and files[-1].mod.id not in file.mod.known:
            message = f'it replaces "{full_id}", as does {files[-1].label}; this one loads later and wins'
            self._problems.add(file.mod.source(file.name).problem("", message, is_error=False))
        files.append(file)

    def _fitted(self, file: File, earlier: File) -> File:
        """A lone image in place of a sheet is a new page for it. Raises if a sheet's frames are off its page."""
        if earlier.layout and not file.layout:
            layout = earlier.layout._replace(image=file.path)
            file = file._replace(state=(file.state, earlier.state), layout=layout)
        if file.layout:
            if file.state not in self._known_layouts:
                file.layout.page_size()
            self._layouts[file.state] = file.layout
        return file

    def _id(self, kind: str, name: str, mod: Mod) -> str:
        """A file in replace/ takes the id of what it names. The first folder in there may be a mod's id."""
        if mod.is_game or not name.lower().startswith(REPLACE):
            return f"{mod.id}:{name}"
        target, names = name[len(REPLACE) :], self.names[kind]
        first, _, rest = target.partition("/")
        found = names.find(f"{first}:{rest}", mod) if rest and first in self._mods else None
        if found := found or names.find(target, mod):
            return found
        if rest and first in mod.manifest.after and first not in self._mods:
            return f"{mod.id}:{name}"  # for a mod that is not there, so it waits unused
        message = self._problems.unknown(names.noun, target, names.suggestions(target))
        raise NotFoundError(f"nothing to replace: {message}")


@functools.lru_cache(4096)
def _is_map(path: Path, stamp: Any) -> bool:
    """Sheets and tilesets are JSON too. Tiled's own keys are at a file's two ends, round its layers."""
    try:
        with path.open("rb") as file:
            text = file.read(2**20)
            file.seek(max(stamp[2] - 2**20, len(text)))
            text += file.read(2**20)
    except OSError:
        return False
    return b'"layers"' in text and b'"tilewidth"' in text
