"""Finding the pixel at which a player would point."""

import math
from collections.abc import Iterator
from numbers import Integral
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from isoecs.components import Sprite, Transform
from isoecs.errors import InvalidValueError, NotFoundError
from isoecs.gui import Widget

if TYPE_CHECKING:
    from isoecs import App


class Cell(NamedTuple):
    """A cell of the map as a target, where a plain pair would be a pixel."""

    i: int
    j: int


Pixel: TypeAlias = tuple[int, int]
Target: TypeAlias = str | Widget | int | Cell | tuple[float, float]
"""A widget's name or words, a widget, an entity, a cell, or a pixel."""

_LISTED = 30
_LATTICES = (2, 8, 32)  # how many points to either side are tried on a sprite, from coarse to fine


def pixel_of(app: "App", target: Target, *, to_use: bool) -> Pixel:
    """Where a target shows. With `to_use`, fail unless a click there would reach it."""
    __tracebackhide__ = True
    app.scenes.apply()
    if isinstance(target, str | Widget):
        return _on_widget(app, find_widget(app, target) if isinstance(target, str) else target, to_use)
    if isinstance(target, Cell):
        point = app.camera.to_screen(*app.terrain.point(*target))
        return _in_view(app, f"cell {tuple(target)}", point, to_use)
    if isinstance(target, Integral):
        return _on_entity(app, int(target), to_use)
    if isinstance(target, tuple) and len(target) == 2:
        return _in_view(app, "the pixel", target, to_use=False)
    raise InvalidValueError(f"a target is a label, a widget, an entity, a Cell or a pixel, not {target!r}")


def find_widget(app: "App", label: str) -> Widget:
    __tracebackhide__ = True
    app.scenes.apply()
    try:
        return app.gui.find(label, Widget)
    except NotFoundError as error:
        showing = [f'"{text}"' for each in app.gui.showing() if (text := each.label or each.name)]
        raise AssertionError(f"{error}; showing: {', '.join(showing[:_LISTED]) or 'none'}") from None


def _describe(widget: Widget) -> str:
    return f'{type(widget).__name__} "{widget.label}"' if widget.label else repr(widget)


def _on_widget(app: "App", widget: Widget, to_use: bool) -> Pixel:
    __tracebackhide__ = True
    what = _describe(widget)
    if widget not in app.gui.showing():
        raise AssertionError(f"{what} is not on the screen")
    if to_use:
        if not widget.usable:
            cause = "under another scene" if all(each.enabled for each in widget.lineage()) else "disabled"
            raise AssertionError(f"{what} is {cause}")
        for holder in list(widget.lineage())[1:]:  # a player would scroll to it
            if holder.clips:
                holder.reveal(widget.rect.moved(-holder.rect.left, -holder.rect.top))
    pixel = _in_view(app, what, widget.rect.center, to_use=False)
    front = app.gui.widget_at(*pixel) or app.gui.modal
    if to_use and front and widget not in front.lineage() and front not in widget.lineage():
        raise AssertionError(f"{what}, at {pixel}, is behind {_describe(front)}")
    return pixel


def _on_entity(app: "App", entity: int, to_use: bool) -> Pixel:
    __tracebackhide__ = True
    at, what = app.world.get(entity, Transform), f"entity {entity}"
    foot = app.camera.to_screen(at.x, at.y, at.z)
    if (sprite := app.world.try_get(entity, Sprite)) is None:
        return _in_view(app, what, foot, to_use)
    covered = None
    for pixel in _over_sprite(app, sprite, foot):
        if _is_inside(app, pixel) and (hit := app.pick(*pixel)) and hit.entity == entity:
            if not (to_use and app.gui.covers(*pixel)):
                return pixel
            covered = covered or pixel
    pixel = _in_view(app, what, covered or foot, to_use)
    raise AssertionError(f"no pixel of {what} can be picked; at its foot, {pixel}, is {app.pick(*pixel)}")


def _over_sprite(app: "App", sprite: Sprite, foot: tuple[float, float]) -> Iterator[Pixel]:
    """Pixels where a sprite may show, whichever way it is flipped, from its middle outward."""
    info, scale = app.assets.info(sprite.image), sprite.scale * app.camera.magnification
    left, top, right, bottom = info.content
    anchor_x, anchor_y = info.anchor or ((left + right) / 2, bottom)
    across = max(abs(left - anchor_x), abs(right - anchor_x)) * scale
    down = ((bottom - top) / 2 + (0 if info.anchor else (right - left) / 4)) * scale
    middle = foot[1] + ((top + bottom) / 2 - anchor_y) * scale
    tried: set[Pixel] = set()
    for count in _LATTICES:
        steps = range(-count, count + 1)
        for i, j in sorted(((i, j) for i in steps for j in steps), key=lambda step: math.hypot(*step)):
            pixel = math.floor(foot[0] + across * i / count), math.floor(middle + down * j / count)
            if pixel not in tried:
                tried.add(pixel)
                yield pixel


def _is_inside(app: "App", pixel: Pixel) -> bool:
    return 0 <= pixel[0] < app.size[0] and 0 <= pixel[1] < app.size[1]


def _in_view(app: "App", what: str, point: tuple[float, float], to_use: bool) -> Pixel:
    __tracebackhide__ = True
    pixel = math.floor(point[0]), math.floor(point[1])
    if not _is_inside(app, pixel):
        raise AssertionError(f"{what} is at {pixel}, outside the frame of {app.size[0]} x {app.size[1]}")
    if to_use and app.gui.covers(*pixel) and (front := app.gui.widget_at(*pixel) or app.gui.modal):
        raise AssertionError(f"{what}, at {pixel}, is behind {_describe(front)}")
    return pixel
