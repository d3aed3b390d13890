"""What a map's properties, and the game's overrides, say about how tiles stand."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Annotated, Any, Literal

from msgspec import Meta

from isoecs.errors import ContentError, InvalidValueError, unknown
from isoecs.geometry import Grid
from isoecs.maps.model import Properties, checked
from isoecs.maps.relief import Stance
from isoecs.render.layers import MAX_COST, MIN_COST, Tile

Settings = dict[str, Any]
Overrides = Mapping[str, str | Mapping[str, object]]

_Length = Annotated[float, Meta(ge=0, le=1000)]
_KINDS: dict[str, Any] = {
    "material": str,
    "height": _Length,
    "footprint": tuple[_Length, _Length],
    "z": Annotated[float, Meta(ge=-1000, le=1000)],
    "solid": bool,
    "ramp": bool,
    "cost": Annotated[float, Meta(ge=MIN_COST, le=MAX_COST)],
    "shadow": Literal["box", "silhouette", "none"],
}
_STANDING = ("wall", "prop", "actor")


class MapWarning(UserWarning):
    """Something in a map is left aside, and the rest loads."""


def checked_overrides(
    overrides: Overrides, layer_names: Collection[str], materials: Collection[str] | None
) -> dict[str, Settings]:
    if not isinstance(overrides, Mapping):
        raise InvalidValueError(f"layers must be a dict by layer name, not {overrides!r}")
    result = {}
    for name, given in overrides.items():
        if name not in layer_names:
            raise InvalidValueError(unknown("layer", name, layer_names))
        fields = {"material": given} if isinstance(given, str) else given
        try:
            if not isinstance(fields, Mapping):
                raise ContentError(f"give a material class or a dict of settings, not {given!r}")
            result[name] = {key: _setting(key, value, materials) for key, value in fields.items()}
        except ContentError as error:
            raise InvalidValueError(f'layer "{name}": {error}') from None
    return result


def settings_in(
    properties: Properties, materials: Collection[str] | None, warn: Callable[[str], None]
) -> Settings:
    """A game may have its own use for these names, as in material = "wood", so a misfit is only a warning."""
    settings = {}
    for key in _KINDS.keys() & properties.keys():
        try:
            settings[key] = _setting(key, properties[key], materials)
        except ContentError as error:
            warn(f"{error}, so that property is left to the game")
    return settings


def _setting(key: str, value: object, materials: Collection[str] | None) -> Any:
    if key not in _KINDS:
        raise ContentError(unknown("setting", key, _KINDS))
    if key == "footprint":
        value = value.replace(",", " ").split() if isinstance(value, str) else value
        sides = list(value) if isinstance(value, list | tuple) else [value]
        value = sides * 2 if len(sides) == 1 else sides
    elif key == "shadow" and isinstance(value, bool):
        value = "silhouette" if value else "none"
    setting = checked(value, _KINDS[key], key)
    if key == "material" and materials is not None and setting not in materials:
        raise ContentError(unknown("material class", setting, materials))
    return setting


def stood(tile: Tile, stance: Stance, settings: Settings, grid: Grid) -> Tile:
    """A flat tile, made as tall as its settings say or, where they are silent, as its art suggests."""
    material, height = settings.get("material"), settings.get("height")
    traits = {key: settings[key] for key in ("solid", "ramp", "cost") if key in settings}
    tall = (stance.tall and material != "ground") or material in _STANDING or "footprint" in settings
    if not (tall if height is None else height > 0):
        return replace(tile, material=material or "ground", **traits) if material or traits else tile
    size_x, size_y = settings.get("footprint", (stance.side, stance.side))
    shadow = settings.get(
        "shadow", "none" if material == "effect" else "box" if height or stance.block else "silhouette"
    )
    return replace(
        tile,
        box=(size_x, size_y, height or stance.height),
        foot=grid.projection.to_world(*stance.foot),
        material=material or ("wall" if stance.side >= 0.45 else "prop"),
        shadow=None if shadow == "none" else shadow,
        keeps_order=height is None,
        **traits,
    )
