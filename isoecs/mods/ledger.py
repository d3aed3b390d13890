"""What every file says of every definition, in load order, and where mods tread on one another."""

from collections.abc import Iterable, Mapping, Sequence

from isoecs.errors import NotFoundError, unknown
from isoecs.mods.documents import VERBS, KeyPath, Layer, ListEdit, Source
from isoecs.mods.kinds import Kind
from isoecs.mods.media import MOUNTED, Media
from isoecs.mods.merging import leaves, shown
from isoecs.mods.names import Names, name_of, owner_of
from isoecs.mods.packages import Mod
from isoecs.mods.problems import Problems
from isoecs.mods.strings import language_tag

BUILT_IN = "built in"


class Ledger:
    def __init__(
        self, mods: Sequence[Mod], kinds: Mapping[str, Kind], media: Media, problems: Problems
    ) -> None:
        self.names = {name: Names(name) for name in kinds}
        self.layers: dict[str, dict[str, list[Layer]]] = {name: {} for name in kinds}
        """By kind and id: the definition that stands, and then its patches."""
        self.mods, self._kinds, self._problems = {mod.id: mod for mod in mods}, kinds, problems
        ours = Source(mods[0].id, BUILT_IN, mods[0].folder)
        for kind in kinds.values():
            for name, table in kind.built_in.items():
                self._define(Layer(ours, "define", kind.name, name, table))
        if "map" in kinds:
            self.names["map"] = media.names["map"]
            for full_id, file in media.files("map"):
                self.layers["map"][full_id] = [
                    Layer(file.mod.source(file.name), "define", "map", full_id, {})
                ]

    def enter(self, layers: Iterable[Layer]) -> None:
        """Take in all that one mod says."""
        for layer in sorted(layers, key=lambda layer: VERBS.index(layer.verb)):
            kind = self._kinds[layer.kind]
            if (table := kind.tidy(layer.table)) is not layer.table:
                layer = layer._replace(table=table)
            if kind.is_shared:
                self._share(layer)
            elif layer.kind == "map" and layer.verb in ("define", "replace"):
                self._fail(layer, "a map is a Tiled file: put one in replace/, or write [patch.map.NAME]")
            elif layer.verb == "define":
                self._define(layer)
            elif full_id := self._target(layer):
                self._change(layer, full_id)

    def unknown(self, names: Names, name: str, others: Iterable[str] = (), *, is_asked: bool = False) -> str:
        """Why a name was not found. `is_asked` is for the game's code, which always gets a suggestion."""
        if name in names.removed:
            return f'{names.noun} "{name}" was removed by {names.removed[name]}'
        if ":" in name and owner_of(name) not in self.mods:
            mod = self._problems.unknown("mod", owner_of(name), self.mods)
            return f'{names.noun} "{name}" is of no mod that is loaded: {mod}'
        if is_asked:
            return unknown(names.noun, name, names.suggestions(name))
        known = [*names.suggestions(name), *others] if self._problems.has_patience else []
        return self._problems.unknown(names.noun, name, known)

    def _define(self, layer: Layer) -> None:
        names, full_id = self.names[layer.kind], f"{layer.source.mod}:{layer.name}"
        if ":" in layer.name or not layer.name.strip():
            forms = " or ".join(f'[{verb}.{layer.kind}."{layer.name}"]' for verb in ("patch", "replace"))
            self._fail(
                layer, f"a name cannot be empty or have a colon; to change another mod's, write {forms}"
            )
        elif names.files.get(full_id) == BUILT_IN:
            self.layers[layer.kind][full_id].append(layer)
        elif full_id in names.files:
            self._fail(layer, f"it is already defined in {names.files[full_id]}")
        else:
            names.add(full_id, layer.source.file)
            self.layers[layer.kind][full_id] = [layer]

    def _share(self, layer: Layer) -> None:
        if layer.verb == "remove":
            return self._fail(layer, 'to take one away, write unset = ["NAME"] in its table')
        layers = self.layers[layer.kind].setdefault(language_tag(layer.name), [])
        if layer.verb == "replace":
            layers.clear()
        layers.append(layer)

    def _target(self, layer: Layer) -> str | None:
        names, mod = self.names[layer.kind], self.mods[layer.source.mod]
        try:
            if full_id := names.find(layer.name, mod):
                return full_id
        except NotFoundError as error:
            self._fail(layer, str(error))
            return None
        owner = owner_of(layer.name) if ":" in layer.name else None
        if owner in self.mods and list(self.mods).index(owner) > list(self.mods).index(mod.id):
            self._fail(layer, f'"{owner}" loads later: add it to `needs` or `after` in mod.toml')
        elif owner not in mod.manifest.after or owner in self.mods:  # else it is for a mod that is optional
            self._fail(layer, self.unknown(names, layer.name), is_error=layer.name not in names.removed)
        return None

    def _change(self, layer: Layer, full_id: str) -> None:
        layers = self.layers[layer.kind][full_id]
        if layer.verb == "patch":
            return layers.append(layer)
        if layer.verb == "remove" and layers[0].source.file == BUILT_IN:
            return self._fail(layer, "the engine needs it; it can be patched or replaced")
        for earlier in layers:
            if earlier.verb != "define" and self._are_strangers(earlier, layer):
                self._fail(layer, f"this undoes the {earlier.verb} in {earlier.source.file}", is_error=False)
        if layer.verb == "replace":
            layers[:] = [layer]
        else:
            self.names[layer.kind].remove(full_id, layer.source.file)
            del self.layers[layer.kind][full_id]

    def note_conflicts(self, media: Media) -> None:
        for names in (*self.names.values(), *(media.names[kind] for kind in MOUNTED)):
            for first, second in names.clashes():
                verb = f'write [replace.{names.noun}."{first}"]'
                how = "put this file in replace/" if names.suffixes else verb
                message = f'{names.files[first]} has one too. Both are kept, as "{first}" and "{second}"; '
                source = Source(owner_of(second), names.files[second], self.mods[owner_of(second)].folder)
                key = f'{names.noun} "{name_of(second)}"'
                self._problems.add(source.problem(key, f"{message}to take its place, {how}", is_error=False))
        for definitions in self.layers.values():
            for layers in definitions.values():
                if len(layers) > 1:
                    self._note_overwrites(layers)

    def _note_overwrites(self, layers: list[Layer]) -> None:
        is_shared = self._kinds[layers[0].kind].is_shared
        setters: dict[KeyPath, tuple[Layer, object]] = {}
        inside: dict[KeyPath, tuple[Layer, object]] = {}
        for layer in layers if is_shared else [layer for layer in layers if layer.verb == "patch"]:
            for path, value in leaves(layer.table):
                if value == {}:
                    continue
                above = (setters.get(path[:end]) for end in range(len(path), 0, -1))
                earlier, old = next(filter(None, above), None) or inside.get(path) or (layer, value)
                is_repeat = earlier is not layer and earlier.source.mod == layer.source.mod
                is_lost = old != value and not isinstance(value, ListEdit)
                if is_lost and (is_repeat or self._are_strangers(earlier, layer)):
                    message = (
                        f"{shown(value):.60} takes the place of {shown(old):.60} from {earlier.source.file}"
                    )
                    self._problems.add(layer.source.problem(layer.key(path), message, is_error=False))
                setters[path] = layer, value
                inside |= {path[:end]: (layer, value) for end in range(1, len(path))}

    def _are_strangers(self, earlier: Layer, later: Layer) -> bool:
        mod = self.mods[later.source.mod]
        return earlier.source.mod != mod.id and earlier.source.mod not in mod.known

    def _fail(self, layer: Layer, message: str, *, is_error: bool = True) -> None:
        self._problems.add(layer.source.problem(layer.key(), message, is_error=is_error))
