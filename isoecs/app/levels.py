"""`app.levels`: leaving a level, and coming back to it as it was."""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from isoecs import checks
from isoecs.app import features
from isoecs.app.staging import Showing, Staging
from isoecs.arrays import Array
from isoecs.components import Attached, Body, Route, Transform, WalkTo
from isoecs.errors import InvalidValueError, NotFoundError, naming, unknown
from isoecs.geometry import COORDINATE_LIMIT
from isoecs.saves.entities import blocks_of, with_attached
from isoecs.saves.errors import fitting
from isoecs.saves.model import Stage

if TYPE_CHECKING:
    from isoecs.app import App

FIRST_LEVEL = "main"


@dataclass(frozen=True)
class LevelEntered:
    name: str
    previous: str
    is_new: bool
    """Whether it has just been built."""


class Levels:
    def __init__(self, app: "App") -> None:
        self._app, self.staging = app, Staging(app)
        self._builders: dict[str, Callable[[], object]] = {}
        self._current = FIRST_LEVEL
        self.stages: dict[str, Stage] = {}
        """The levels that were left, as a save holds them."""
        self._at_hand: dict[str, Showing] = {}
        self._build: object = None

    @property
    def current(self) -> str:
        """The name of the level that is running. Assign to it to give that another."""
        return self._current

    @current.setter
    def current(self, name: str) -> None:
        if _checked(name) in self.stages:
            raise InvalidValueError(f'there is already a level "{name}"')
        self._current = name

    @property
    def visited(self) -> list[str]:
        """The levels that were left, and then the current one."""
        return [*self.stages, self._current]

    def add(self, name: str, build: Callable[[], object] | str | os.PathLike[str]) -> None:
        """Say how a level is made when it is first entered: by a function, or from a map."""
        self._builders[_checked(name)] = build if callable(build) else lambda: self._app.load_map(build)

    def enter(
        self, name: str, bring: int | Iterable[int] = (), *, at: str | Sequence[float] | None = None
    ) -> None:
        """Put the running level away and run another, now. If anything fails, nothing has changed.

        The entities in `bring` come along, with all that is Attached to them. They arrive `at` a point, or at
        the map's object of that name.
        """
        app, staging, previous = self._app, self.staging, self._current
        if name not in self._builders and name not in self.visited:
            raise NotFoundError(unknown("level", name, [*self._builders, *self.visited]))
        leaders = [bring] if isinstance(bring, int | np.integer) else list(bring)
        app.world.rows(leaders)
        if name == previous:
            self._arrive(leaders, at)
            return
        before = staging.now()
        with naming(f'leaving the level "{previous}"'):
            left = staging.pack(before)
        party = with_attached(np.array(leaders, np.int64), left.blocks)
        with self._entering(name):
            new, missed = self._unpack(name, before)
            new.features = _with_party(new.features, before.features, party)
        new.aside += before.aside.of(party)
        is_new, stages, at_hand = name not in self.stages, self.stages, self._at_hand
        others = {key: stage for key, stage in stages.items() if key != name}
        with staging.undoing(before):
            with self._entering(name):
                staging.show(new, staying=party)
            try:
                self.adopt(name, others | {previous: _without(left, party)}, {previous: before})
                if is_new:
                    self._builders[name]()
                self._arrive(leaders, at)
                app.animations.settle()
            except BaseException:
                self._current, self.stages, self._at_hand = previous, stages, at_hand
                raise
        if missed:
            app.saves.tell_of_missing(missed)
        app.world.emit(LevelEntered(name, previous, is_new))

    def forget(self, name: str) -> None:
        """Drop a level that was left, so that it is built afresh when it is next entered."""
        if name == self._current:
            raise InvalidValueError(f'the level "{name}" is running; enter another first')
        if name not in self.stages and name not in self._builders:
            raise NotFoundError(unknown("level", name, [*self._builders, *self.stages]))
        self.stages.pop(name, None)
        self._at_hand.pop(name, None)

    def clear(self) -> None:
        """Forget every level, and empty the running one of entities and layers."""
        self.staging.show(Showing(self._app.own_grid, features.of_new_level(features.state(self._app))))
        self.adopt(FIRST_LEVEL, {}, {})

    # What follows is for the saves.

    def adopt(self, current: str, stages: dict[str, Stage], just_left: dict[str, Showing]) -> None:
        self._current, self.stages = current, stages
        self._at_hand = {
            name: Showing(each.grid, {}, ground=each.ground, layout=each.layout)
            for name, each in (self._at_hand | just_left).items()
            if name in stages
        }

    def at_hand(self, name: str) -> Showing | None:
        """The map and layers that a level had when it was left, unless the content has been read again since."""
        if (build := self._app._content and self._app.content.load()) is not self._build:
            self._at_hand, self._build = {}, build
        return self._at_hand.get(name)

    @contextlib.contextmanager
    def _entering(self, name: str) -> Iterator[None]:
        """A level that came from a save is unpacked, and so found to be damaged, only now."""
        with (
            naming(f'entering the level "{name}"'),
            fitting() if name in self.stages else contextlib.nullcontext(),
        ):
            yield

    def _unpack(self, name: str, before: Showing) -> tuple[Showing, list[str]]:
        at_hand, staging = self.at_hand(name), self.staging
        if name not in self.stages:
            return Showing(self._app.own_grid, features.of_new_level(before.features)), []
        unpacker = staging.unpacker()
        return staging.unpack(self.stages[name], unpacker, at_hand), sorted(unpacker.missed)

    def _arrive(self, leaders: list[int], at: str | Sequence[float] | None) -> None:
        app, world = self._app, self._app.world
        place = None if at is None else self._place(at)
        for entity in leaders:
            if world.try_remove(entity, WalkTo) and world.has(entity, Body):
                world.get(entity, Body).walk = 0, 0
            world.try_remove(entity, Route)
            if (parent := world.try_get(entity, Attached)) and parent.parent not in world:
                world.remove(entity, Attached)  # or it would be despawned for want of its parent
            if own := world.try_get(entity, Transform):
                x, y, z = place or (own.x, own.y, own.z)
                world.teleport(entity, x, y, z)
                for camera in app.cameras:
                    if camera.target == entity:
                        camera.center = camera.grid.projection.to_plane(x, y, z)
        if leaders and "attach" in app.schedule:
            app.schedule.run_system("attach", 0.0)

    def _place(self, at: str | Sequence[float]) -> tuple[float, float, float]:
        app = self._app
        if isinstance(at, str):
            if app.level is None:
                raise InvalidValueError(f'the level "{self._current}" has no map in which to find "{at}"')
            found = app.level.objects[at]
            at = found.position[:2] if found.shape in ("point", "tile") else found.center
        if not hasattr(at, "__len__") or len(at) not in (2, 3):
            raise InvalidValueError(f"at must be (x, y), (x, y, z) or the name of a map's object, not {at!r}")
        x, y, *z = checks.numbers("at", at, len(at), -COORDINATE_LIMIT, COORDINATE_LIMIT)
        app.terrain.update()
        return x, y, z[0] if z else float(app.terrain.height_at(x, y))


def _checked(name: str) -> str:
    if not (isinstance(name, str) and name and name.isprintable()):
        raise InvalidValueError(f"a level's name must be text, not {name!r}")
    return name


def _with_party(there: dict[str, Any], here: dict[str, Any], party: Array) -> dict[str, Any]:
    """Those who travel keep their tweens, and the cameras that follow them. Zoom is the player's."""
    members = set(party.tolist())
    cameras = [
        own | {name: now[name] for name in ("zoom", *(("target", "lag") if now["target"] in members else ()))}
        for own, now in zip(there["cameras"], here["cameras"], strict=False)
    ]
    tweens = [tween for tween in here["tweens"] if tween["entity"] in members]
    return there | {"cameras": cameras, "tweens": there["tweens"] + tweens}


def _without(stage: Stage, party: Array) -> Stage:
    members = set(party.tolist())
    stage.entities = np.setdiff1d(stage.entities, party, assume_unique=True)
    stage.blocks = blocks_of(stage.blocks, stage.entities)
    stage.waiting = [item for item in stage.waiting if item.entity not in members]
    tweens = [tween for tween in stage.features["tweens"] if tween["entity"] not in members]
    stage.features = stage.features | {"tweens": tweens}
    return stage
