"""The minimap as a widget: its place, its zoom, and the pointer."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, Self

from msgspec.structs import replace

from isoecs.arrays import Array, Pixels
from isoecs.assets import Assets
from isoecs.errors import InvalidValueError, unknown
from isoecs.geometry import COORDINATE_LIMIT, Camera, Grid
from isoecs.gui import Canvas, Gui, Options, Rect, Skin, Stack, Style, Widget
from isoecs.gui.attributes import between, instance_of, optional
from isoecs.gui.pixels import Point, Size, from_rounded_box
from isoecs.gui.skins import LONGEST_SHADOW
from isoecs.gui.surface import Stamp, Stroke, Surface
from isoecs.minimap.chart import Chart
from isoecs.minimap.picture import Picture, Window
from isoecs.render.layers import Layer
from isoecs.render.underlay import Underlay
from isoecs.render.veil import Veil

CLOSEST_ZOOM = 64
_NO_VIEW = (0, 0, 0, 0)
_PER_NOTCH = 1.25
_SETTINGS = ("zoom", "round", "skin", "border", "outline", "moves_camera", "zooms")


@dataclass(frozen=True)
class MinimapClicked:
    """A button went down on the minimap, over this point of the world."""

    x: float
    y: float
    cell: tuple[int, int]
    button: str


class Subject(Protocol):
    """What a minimap shows."""

    assets: Assets
    grid: Grid
    layers: list[Layer]
    cameras: list[Camera]
    veil: Veil | None
    is_drawing: bool


class Host(Protocol):
    """What it needs of the entities."""

    def marks(self, window: Window, scale: float, corner: float) -> tuple[Array, int]:
        """The markers, lowest first and placed in a window; and a number that changes when their picture does."""

    def followed(self) -> Point | None:
        """Where on the plane the ground is under the entity that the camera follows."""


class _Seat(NamedTuple):
    """Its place in the GUI."""

    area: Rect
    corner: float
    may_be_covered: bool


class Minimap(Widget):
    """The map from above. `show` puts it in a corner, or add it to a panel like any other widget."""

    name = "minimap"
    anchor = "top_right"
    solid = True

    zoom: float | None = None
    """How many units wide a cell is. None fits the whole map; closer than that, it follows the camera."""
    round: bool = False
    skin: Skin | None = None
    """Its frame, in place of the theme's panel."""
    border: float = 5
    """The width of the frame, in units."""
    outline: bool = True
    """Whether the camera's view is outlined."""
    moves_camera: bool = True
    """Whether a left click, or a drag, takes the camera there."""
    zooms: bool = True
    """Whether the wheel changes `zoom`."""
    inlay: Stamp | None = None
    """Its picture, while the GUI has to paint that: see `draw`."""

    looks = frozenset({"inlay"})
    _checks = Widget._checks | {
        "zoom": optional(between(1e-4, CLOSEST_ZOOM)),
        "border": between(0, 64),
        "skin": instance_of(Skin),
    }

    def __init__(self, subject: Subject, host: Host, gui: Gui, emit: Callable[[object], object]) -> None:
        super().__init__()
        self._subject, self._host, self._gui, self._emit = subject, host, gui, emit
        self._chart = Chart(subject.assets)
        self._picture = Picture(self._chart)
        self._held: Window | None = None
        self._seated: tuple[object, _Seat | None] = None, None
        self._fitted: tuple[object, float] = None, 1.0
        self.watch(inlay=self._inlay)

    def show(self, **settings: Any) -> Self:
        """Put it on the screen, with any of its own settings and of every widget's options."""
        for name in settings:
            if name not in (known := (*_SETTINGS, *Options.__annotations__)):
                raise InvalidValueError(f"minimap: {unknown('setting', name, known)}")
        for name, value in {"visible": True, **settings}.items():
            setattr(self, name, value)
        if self.gui is None:
            self._gui.add(self)
        return self

    def hide(self) -> None:
        self.visible = False

    @property
    def shown(self) -> bool:
        root = self._top()._root
        return root is not None and not root.hidden and all(each.visible for each in self.lineage())

    def to_screen(self, x: float, y: float) -> Point:
        """The point of the frame at which it shows a point of the world."""
        area = self._area()
        left, top, _, _, scale = self._window(area)
        right, down = self._subject.grid.projection.to_plane(x, y)
        return area.left + right * scale - left, area.top + down * scale - top

    def to_world(self, px: float, py: float) -> Point:
        """The point of the world that it shows at a point of the frame."""
        area = self._area()
        left, top, _, _, scale = self._window(area)
        return self._subject.grid.projection.to_world(
            (px - area.left + left) / scale, (py - area.top + top) / scale
        )

    def draw(self, frame: Pixels, underlay: Underlay | None = None) -> None:
        """Lay its picture in the frame that the GUI has drawn for it.

        That repaints no widget. But while anything may lie over it, the GUI paints the picture in its turn.
        """
        if self.inlay is None and (seat := self._seat()):
            left, top, width, height = seat.area
            edges = left, top, left + width, top + height
            Surface(frame, underlay).lay([Stroke(self._stamp(seat), left, top, 255, edges)])

    def measure(self, style: Style, room: int) -> Size:
        width = style.px(self.width or self.height or (180 if self.round else 240))
        if self.width is None and self.height is not None and not self.round:
            return width * 8 // 5, width
        return width, width if self.round else width * 5 // 8

    def paint(self, canvas: Canvas) -> None:
        style, area = canvas.style, canvas.area.inset(canvas.style.px(self.border))
        skin = self.skin or style.theme.panel
        canvas.skin(replace(skin, radius=512) if self.round else skin)
        well = replace(style.theme.well, radius=min(self._corner(area) / style.scale + 1, 512))
        canvas.skin(well, area.inset(-style.hairline))
        if self.inlay is not None:
            canvas.stamp(self.inlay, area.left, area.top)

    def hit(self, x: float, y: float) -> Widget | None:
        if (found := super().hit(x, y)) and self.round:
            left, top, width, height = self._box
            if from_rounded_box(x - left, y - top, (width, height), min(width, height) / 2) > 0:
                return None
        return found

    def pointer_down(self, at: Point, button: str) -> bool:
        x, y = self._under(at)
        if self.moves_camera and button == "mouse_left":
            self._held = self._window(self._area())  # or the map would slide away from under a drag
            self.pointer_moved(at)
        self._emit(MinimapClicked(x, y, self._subject.grid.cell_at(x, y), button))
        return True

    def pointer_moved(self, at: Point) -> None:
        if self._held is not None:
            self._subject.cameras[0].look_at(*self._under(at))

    def pointer_up(self, at: Point, button: str, inside: bool) -> None:
        self._held = None

    def scrolled(self, notches: float) -> bool:
        if self.zooms:
            area = self._area()
            fitting = self._fitting(area) * self._subject.grid.cell_size[0] / self._gui.scale
            zoom = (self.zoom or fitting) * _PER_NOTCH ** min(max(notches, -100), 100)
            self.zoom = None if zoom <= fitting * 1.001 else min(zoom, CLOSEST_ZOOM)
        return self.zooms

    def _under(self, at: Point) -> Point:
        rect, area = self.rect, self._area()
        px = min(max(rect.left + math.floor(at[0]) + 0.5, area.left), area.right)
        py = min(max(rect.top + math.floor(at[1]) + 0.5, area.top), area.bottom)
        x, y = (min(max(each, -COORDINATE_LIMIT), COORDINATE_LIMIT) for each in self.to_world(px, py))
        return x, y

    def _area(self) -> Rect:
        """Inside the border, on the frame."""
        left, top, width, height = self.rect.inset(self._gui.style.px(self.border))
        return Rect(left, top, width or 1, height or 1)

    def _corner(self, area: Rect) -> float:
        radius = math.inf if self.round else (self.skin or self._gui.theme.panel).radius - self.border
        return min(max(radius, 0) * self._gui.scale, area.width / 2, area.height / 2)

    def _fitting(self, area: Rect) -> float:
        """The scale at which the whole map shows."""
        self._chart.update(self._subject.grid, self._subject.layers)
        key = area, self._chart.revision, self._gui.style.scale, self.round
        if key != self._fitted[0]:
            self._fitted = key, self._fit(area)
        return self._fitted[1]

    def _fit(self, area: Rect) -> float:
        margin, grid = 4 * self._gui.scale, self._subject.grid
        left, top, right, bottom = self._chart.bounds or (0, 0, *(32 * side for side in grid.cell_size))
        width, height = max(right - left, 1), max(bottom - top, 1)
        if self.round and grid.orientation != "isometric":  # a diamond has no corners to lose
            width = height = math.hypot(width, height)
        closest = CLOSEST_ZOOM * self._gui.scale / grid.cell_size[0]
        return min(max(area.width - margin, 1) / width, max(area.height - margin, 1) / height, closest)

    def _window(self, area: Rect) -> Window:
        scale = fitting = self._fitting(area)
        (_, _, width, height), bounds = area, self._chart.bounds
        if self._held is not None and self._held[2:4] == (width, height):
            return self._held
        if self.zoom:
            scale = self.zoom * self._gui.scale / self._subject.grid.cell_size[0]
        if bounds is not None and scale <= fitting:
            right, down = (bounds[0] + bounds[2]) / 2, (bounds[1] + bounds[3]) / 2
        else:
            right, down = self._host.followed() or self._subject.cameras[0].center
        left, top = math.floor(right * scale) - width // 2, math.floor(down * scale) - height // 2
        return Window(left, top, width, height, scale)

    def _view(self, window: Window) -> tuple[int, int, int, int]:
        """The left, top, width and height, in the window, of what the camera sees."""
        camera, (left, top, _, _, scale) = self._subject.cameras[0], window
        (_, _, width, height), (right, down), zoom = camera.viewport, camera.center, camera.magnification
        width, height = max(round(width * scale / zoom), 3), max(round(height * scale / zoom), 3)
        left = math.floor(right * scale) - width // 2 - left
        top = math.floor(down * scale) - height // 2 - top
        return left, top, width, height

    def _stamp(self, seat: _Seat) -> Stamp:
        window, style = self._window(seat.area), self._gui.style
        view = self._view(window) if self.outline else _NO_VIEW
        self._picture.ground(window, self._subject.grid.projection, self._subject.veil)
        marks, edition = self._host.marks(window, style.scale, seat.corner)
        return self._picture.finished(window, view, marks, edition, style, seat.corner)

    def _inlay(self) -> Stamp | None:
        if not self._subject.is_drawing:
            return self.inlay
        seat = self._seat()
        return self._stamp(seat) if seat and seat.may_be_covered else None

    def _seat(self) -> _Seat | None:
        """None while it does not show."""
        gui = self._gui
        key = gui.arrangement, gui.tooltip, gui.carried
        if key != self._seated[0]:
            area = self._area() if self.shown else None
            seat = area and _Seat(area, self._corner(area), self._may_be_covered())
            self._seated = key if self._top().follow is None else None, seat
        return self._seated[1]

    def _may_be_covered(self) -> bool:
        gui, lineage = self._gui, list(self.lineage())
        if gui.modal or gui.tooltip or gui.carried or lineage[-1].follow is not None:
            return True
        if any(it.opacity < 1 or not it.enabled or it.clips or isinstance(it, Stack) for it in lineage):
            return True
        widgets = gui.widgets
        later = [each for each in widgets[widgets.index(lineage[-1]) + 1 :] if each.visible]
        near = self._area().inset(-gui.style.px(LONGEST_SHADOW)) if later else Rect(0, 0, 0, 0)
        return any(near.meets(each.rect) for each in later)
