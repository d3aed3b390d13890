"""Taking the running level out of an app, and setting one up: what saves and levels have in common."""

import contextlib
import functools
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from isoecs import components
from isoecs.app import features
from isoecs.arrays import Array
from isoecs.assets.look import Look
from isoecs.ecs import snapshot
from isoecs.errors import IsoecsError
from isoecs.geometry import Grid
from isoecs.render.layers import Layer, Tile
from isoecs.saves.aside import Absent, Unpacker
from isoecs.saves.classes import Classes
from isoecs.saves.entities import NO_ENTITIES, Aside, pack_part, pack_value, rejoin, unpack_entities
from isoecs.saves.errors import SaveError
from isoecs.saves.file import SavedMod
from isoecs.saves.model import SavedMap, Stage
from isoecs.saves.scenery import BLANK, Layout, Scenery, key_of
from isoecs.saves.values import Packer

if TYPE_CHECKING:
    from isoecs.app import App
    from isoecs.app.content_maps import LoadedMap
    from isoecs.maps import Level
    from isoecs.mods import Mod

_ENGINE_CLASSES = {name: each for name, each in vars(components).items() if isinstance(each, type)}
_ENGINE_CLASSES |= {"Grid": Grid, "Look": Look, "Tile": Tile}


class Ground(NamedTuple):
    """A map as it was read. `loaded` is the content's own record of that."""

    level: "Level"
    overrides: Mapping[str, Any] | None
    loaded: "LoadedMap | None" = None


@dataclass
class Showing:
    """A level as live objects, checked and ready to be put into the app."""

    grid: Grid
    features: dict[str, Any]
    entities: Array = field(default_factory=NO_ENTITIES.copy)
    parts: list[snapshot.Part] = field(default_factory=list)
    aside: Aside = field(default_factory=Aside)
    ground: Ground | None = None
    layout: Layout = field(default_factory=Layout)


class Staging:
    def __init__(self, app: "App") -> None:
        self._app, self._scenery = app, Scenery()
        self.classes = Classes(self._declared, self._mod_of)
        self.ignored: set[type] = set()
        self.aside = Aside()
        self.saved_mods: dict[str, SavedMod] = {}
        """Those that the loaded game has had, whether they are here or not."""
        self.owners: dict[str, str] = {}

    @property
    def mods(self) -> "list[Mod]":
        """Those that are loaded, with the game's own content first."""
        if self._app._content is None:
            return []
        self._app.content.load()
        return self._app.content.mods

    def now(self) -> Showing:
        app = self._app
        app.world.sync()
        loaded = app.content.maps.loaded if app._content else None
        ground = Ground(app.level, app.level_overrides, loaded) if app.level else None
        entities, parts = snapshot.living(app.world), snapshot.take(app.world)
        layout = Layout.of(app.layers, app.level)
        return Showing(app.grid, features.state(app), entities, parts, self.aside, ground, layout)

    def pack(self, now: Showing) -> Stage:
        """`now` must be how the app still is."""
        packer, level = Packer(self.classes), self._app.level
        blocks = [
            pack_part(part, self.classes, packer) for part in now.parts if part.kind not in self.ignored
        ]
        layers = self._scenery.pack(self._app.layers, level, packer)
        self.note_owners(packer)
        saved_map = self._pack_map(level, packer) if level else None
        joined = rejoin(now.entities, blocks, now.aside)
        return Stage(*joined, packer.pack(now.grid), saved_map, layers, now.features)

    def unpack(self, stage: Stage, unpacker: Unpacker, before: Showing | None) -> Showing:
        """Changes nothing that shows. The map and layers of `before` are used again if they are the same."""
        ground = self._ground(stage.map, unpacker, before.ground if before else None) if stage.map else None
        at_hand: list[Layer] = list(before.layout.layers) if before else []
        if before and before.ground:
            at_hand = [layer for layer in at_hand if layer not in before.ground.level.scenery]
        visible = stage.map.visible if stage.map else {}
        layout = self._scenery.unpack(
            stage.layers, ground.level if ground else None, visible, at_hand, unpacker
        )
        if unpacker.missed and BLANK not in self._app.assets:
            self._app.assets.add_image(BLANK, np.zeros((1, 1, 4), np.uint8))
        grid = ground.level.grid if ground else unpacker.plain(stage.grid)
        for layer in layout.layers:
            for material in {tile.material for tile in layout.layers[layer].get("tiles", layer.tiles)}:
                self._app.materials.number(material)
        return Showing(grid, stage.features, *unpack_entities(stage, unpacker), ground, layout)

    def show(
        self, new: Showing, *, staying: Array = NO_ENTITIES, numbers: snapshot.Numbering | None = None
    ) -> None:
        """Replace all but the entities that are `staying`. With `numbers` it is another game, and none stays."""
        app, world = self._app, self._app.world
        world.despawn_many(np.setdiff1d(snapshot.living(world), staying, assume_unique=True))
        features.forget(app)
        if new.ground is None:
            app.drop_level(new.grid)
        elif new.ground.loaded is None:
            app.use_level(new.ground.level, new.ground.overrides)
        else:
            app.content.maps.use(new.ground.loaded)
        app.layers[:] = new.layout.apply()
        if numbers is not None:
            snapshot.renumber(world, numbers)
        snapshot.put(world, new.entities, new.parts)
        self.aside = new.aside
        features.restore(app, new.features)

    @contextlib.contextmanager
    def undoing(self, before: Showing) -> Iterator[None]:
        """Put everything back as it was if the block fails."""
        world = self._app.world
        clock, held = (world.time, world.ticks), snapshot.handles(world)
        numbers, chance = snapshot.numbering(world), world.random.bit_generator.state
        try:
            yield
        except BaseException:
            self.show(before, numbers=numbers)
            snapshot.rebind(world, held)
            world.random.bit_generator.state, (world.time, world.ticks) = chance, clock
            features.resume(self._app)
            raise

    def unpacker(self, saved: tuple[Mapping[str, SavedMod], Mapping[str, str]] | None = None) -> Unpacker:
        """For a save with these mods and owners, or else for what the running game has put away."""
        saved_mods, owners = saved or (self.saved_mods, self.owners)
        return Unpacker(self.classes, self._absent(saved_mods, owners) if saved_mods else None)

    def note_owners(self, packer: Packer) -> None:
        """A mod's things may go by short names, which say nothing once the mod is gone."""
        others = {mod.id for mod in self.mods[1:]}
        for text in packer.texts if others else ():
            if ":" not in text and len(text) < 200 and (owner := self._app.content.owner(text)) in others:
                self.owners[text] = str(owner)

    def _absent(self, saved_mods: Mapping[str, SavedMod], owners: Mapping[str, str]) -> Absent:
        app, loaded = self._app, {mod.id for mod in self.mods}
        homes: dict[str, list[Any]] = {"image": [app.assets], "animation": [app.animations, app.assets]}
        homes |= {"particle": [app.particles], "material": [app.materials.numbers], "sound": [app.sound]}
        homes["model"] = [app.models]
        library = app.content.library
        own_kinds = library.kinds.keys() - library.engine_kinds.keys() - {"prefab"}

        @functools.cache
        def absent(kind: str, name: str) -> str | None:
            mod = name.partition(":")[0] if ":" in name else owners.get(name)
            if mod not in saved_mods or kind in ("string", "file"):
                return None
            if kind in own_kinds:  # a mod that is here may still have dropped a definition
                return None if name in app.content.kind(kind) else mod
            is_provided = ":" not in name and any(name in home for home in homes.get(kind, ()))
            return None if mod in loaded or is_provided else mod

        return absent

    def _declared(self) -> Mapping[str, type]:
        return _ENGINE_CLASSES | (dict(self._app.content.components) if self._app._content else {})

    def _mod_of(self, cls: type) -> str | None:
        source = getattr(sys.modules.get(cls.__module__), "__file__", None)
        return next(
            (mod.id for mod in self.mods[1:] if source and Path(source).is_relative_to(mod.folder)), None
        )

    def _roots(self) -> dict[Any, Path]:
        content = self._app._content and self._app.content.library.folder
        script = getattr(sys.modules.get("__main__"), "__file__", None)
        roots = {"content": content, "script": script and Path(script).parent, "working": Path.cwd()}
        return {name: folder.resolve() for name, folder in roots.items() if folder}

    def _address(self, level: "Level") -> tuple[Any, str]:
        if self._app._content and (map_id := self._app.content.load().map_id(level.path)):
            return "id", map_id
        path = level.path.resolve()
        for root, folder in self._roots().items():
            if path.is_relative_to(folder):
                return root, path.relative_to(folder).as_posix()
        return "absolute", str(path)

    def _pack_map(self, level: "Level", packer: Packer) -> SavedMap:
        overrides = pack_value(packer, _as_dicts(self._app.level_overrides), "the map's layers")
        return SavedMap(
            *self._address(level), overrides, {key_of(each): each.visible for each in level.layers}
        )

    def _ground(self, saved: SavedMap, unpacker: Unpacker, at_hand: Ground | None) -> Ground:
        app, overrides = self._app, unpacker.plain(saved.overrides)
        if saved.root == "id" and unpacker.absent and (mod := unpacker.absent("map", saved.name)):
            raise SaveError(f'its map "{saved.name}" needs the mod "{mod}", which is not loaded')
        is_same = at_hand and self._address(at_hand.level) == (saved.root, saved.name)
        if at_hand and is_same and _as_dicts(at_hand.overrides) == overrides:
            return at_hand
        name = saved.name if saved.root == "id" else self._roots().get(saved.root, Path()) / saved.name
        try:
            if app._content is None:
                return Ground(app.read_level(name, overrides), overrides)
            loaded = app.content.maps.checked(name, overrides)
        except IsoecsError as error:
            raise SaveError(f"its map cannot be loaded: {error}") from None
        return Ground(loaded.level, overrides, loaded)


def _as_dicts(value: Any) -> Any:
    return {key: _as_dicts(item) for key, item in value.items()} if isinstance(value, Mapping) else value
