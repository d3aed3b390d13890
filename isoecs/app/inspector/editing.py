"""Changing a field of a running game, in such a way that a mistake cannot stop it."""

import copy
import dataclasses
import inspect
from typing import TYPE_CHECKING, Any

import msgspec

from isoecs.app.inspector.values import Field, refusing
from isoecs.components import Attached, Body
from isoecs.ecs import Component
from isoecs.errors import InvalidValueError, IsoecsError, unknown
from isoecs.mods import Ref

if TYPE_CHECKING:
    from isoecs.app import App


def edit(app: "App", entity: int, field: Field, text: str) -> None:
    """Give a field the value that a text stands for; or raise an IsoecsError, and change nothing."""
    component: Any = app.world.get(entity, field.kind)
    value, before = field.read(text), getattr(component, field.name)
    for reference in field.marks(Ref) if isinstance(value, str) and value else ():
        value = _looked_up(app, reference.kind, value)
    with refusing():
        changed = _with(component, field.name, value)
    if isinstance(changed, Attached) and changed.parent not in app.world:
        raise InvalidValueError(f"there is no entity {changed.parent}")

    def put(whole: object, part: object) -> None:
        try:
            setattr(component, field.name, part)
        except AttributeError:  # it is frozen, and other entities may share it
            app.world.add(entity, whole)

    put(changed, value)
    if field.kind.__module__.startswith("isoecs.components"):
        try:
            _rehearse(app, changed)
        except IsoecsError:
            put(component, before)
            _rehearse(app, changed)
            raise


def _with(component: Any, name: str, value: object) -> Any:
    """A copy with one field changed, which has passed the class's own checks."""
    if isinstance(component, tuple):
        return component._replace(**{name: value})  # type: ignore[attr-defined]
    if isinstance(component, msgspec.Struct):
        return msgspec.structs.replace(component, **{name: value})
    changed = copy.copy(component)
    is_plain_dataclass = dataclasses.is_dataclass(component) and not isinstance(component, Component)
    (object.__setattr__ if is_plain_dataclass else setattr)(changed, name, value)
    check = getattr(changed, "__post_init__", None)
    if check is not None and not inspect.signature(check).parameters:
        check()
    return changed


def _looked_up(app: "App", kind: str, name: str) -> str:
    """Check a name that would otherwise fail only in some later tick."""
    if kind == "image":
        app.assets.info(name)
    elif kind == "particle":
        app.particles[name]
    elif kind == "sound" and name not in app.sound:
        raise InvalidValueError(unknown("sound", name, app.sound.names))
    elif kind == "prefab":
        return app.content.prefabs.id(name)
    elif kind not in ("animation", "file", "map", "material", "model", "sound", "string", "theme"):
        return app.content.kind(kind).id(name)
    return name


def _rehearse(app: "App", component: object) -> None:
    """Have the systems that read a built-in component see it now, while its old value is at hand."""
    if isinstance(component, Attached):
        app.schedule.run_system("attach", 0.0)
    elif isinstance(component, Body):
        app.physics.within((0, 0), 1)
    app.render()
