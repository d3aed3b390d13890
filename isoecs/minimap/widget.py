"""The minimap as a widget: its place, its zoom, and the pointer."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, Self

from msgspec.structs import replace

from isoecs import checks
from isoecs.arrays import Array, Pixels
from isoecs.assets import Assets
from isoecs.errors import InvalidValueError, unknown
from isoecs.geometry import COORDINATE_LIMIT, Camera, Grid
from isoecs.gui import Canvas, Gui, Options, Rect, Skin, Stack, Style, Widget
from isoecs.gui.pixels import Point, Save, Size, Stamp, Surface
from isoecs.gui.skins import LONGEST_SHADOW
from isoecs.minimap.chart import Chart
from isoecs.minimap.picture import Picture, Window
from isoecs.render.layers import Layer
from isoecs.render.veil import Veil

CLOSEST_ZOOM = 64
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

    def marks(self) -> Array:
        """The markers that show, lowest first."""

    def followed(self) -> Point | None:
        """Where on the plane the ground is under the entity that the camera follows."""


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

    def __init__(self, subject: Subject, host: Host, gui: Gui, emit: Callable[[object], object]) -> None:
        super().__init__()
        self._subject, self._host, self._gui, self._emit = subject, host, gui, emit
        self._chart = Chart(subject.assets)
        self._picture = Picture(self._chart)
        self._held: Window | None = None
        self._framing: tuple[object, Window, Rect] | None = None
        self.watch(inlay=self._inlay)

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "zoom" and value is not None:
            checks.number("the minimap's zoom", value, 1e-4, CLOSEST_ZOOM)
        elif name == "border":
            checks.number("the minimap's border", value, 0, 64)
        elif name == "skin" and not isinstance(value, Skin | None):
            raise InvalidValueError(f"the minimap's skin must be a Skin, not {value!r}")
        super().__setattr__(name, value)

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
        (left, top, _, _), scale = self._window(area)
        right, down = self._subject.grid.projection.to_plane(x, y)
        return area.left + right * scale - left, area.top + down * scale - top

    def to_world(self, px: float, py: float) -> Point:
        """The point of the world that it shows at a point of the frame."""
        area = self._area()
        (left, top, _, _), scale = self._window(area)
        return self._subject.grid.projection.to_world(
            (px - area.left + left) / scale, (py - area.top + top) / scale
        )

    def draw(self, frame: Pixels, save: Save | None = None) -> None:
        """Lay its picture in the frame that the GUI has drawn for it.

        That repaints no widget. But while anything may lie over it, the GUI paints the picture in its turn.
        """
        if self.inlay is None and self.shown:
            area = self._area()
            Surface(frame, save).lay(self._stamp(area), area.left, area.top)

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
        if self.round:
            (middle_x, middle_y), (_, _, width, height) = self._box.center, self._box
            radius = min(width, height) / 2
            across, down = abs(x - middle_x) - width / 2 + radius, abs(y - middle_y) - height / 2 + radius
            if math.hypot(max(across, 0), max(down, 0)) > radius:
                return None
        return super().hit(x, y)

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
        left, top, right, bottom = self._chart.bounds or (
            0,
            0,
            *(32 * n for n in self._subject.grid.cell_size),
        )
        margin, grid = 4 * self._gui.scale, self._subject.grid
        width, height = max(right - left, 1), max(bottom - top, 1)
        if self.round and grid.orientation != "isometric":  # a diamond has no corners to lose
            width = height = math.hypot(width, height)
        closest = CLOSEST_ZOOM * self._gui.scale / grid.cell_size[0]
        return min(max(area.width - margin, 1) / width, max(area.height - margin, 1) / height, closest)

    def _window(self, area: Rect) -> Window:
        fitting = self._fitting(area)
        if self._held is not None and self._held.rect[2:] == area[2:]:
            return self._held
        scale = self.zoom * self._gui.scale / self._subject.grid.cell_size[0] if self.zoom else fitting
        middle, bounds = self._host.followed() or self._subject.cameras[0].center, self._chart.bounds
        if bounds is not None and scale <= fitting:
            middle = (bounds[0] + bounds[2]) / 2, (bounds[1] + bounds[3]) / 2
        left, top = math.floor(middle[0] * scale), math.floor(middle[1] * scale)
        return Window(Rect(left - area.width // 2, top - area.height // 2, *area[2:]), scale)

    def _view(self, window: Window) -> Rect:
        camera, scale = self._subject.cameras[0], window.scale
        width, height = (max(round(side * scale / camera.magnification), 3) for side in camera.viewport[2:])
        left, top = (math.floor(each * scale) for each in camera.center)
        return Rect(left - width // 2 - window.rect.left, top - height // 2 - window.rect.top, width, height)

    def _stamp(self, area: Rect) -> Stamp:
        subject, camera = self._subject, self._subject.cameras[0]
        self._chart.update(subject.grid, subject.layers)
        aim = camera.center, camera.magnification, camera.viewport, self._host.followed()
        key = area, aim, self._chart.revision, self._held, self.zoom, self.round, self._gui.scale
        if self._framing is None or self._framing[0] != key:
            window = self._window(area)
            self._framing = key, window, self._view(window)
        window, view = self._framing[1], self._framing[2] if self.outline else None
        self._picture.ground(window, subject.grid.projection, subject.veil)
        return self._picture.finished(window, view, self._host.marks(), self._gui.style, self._corner(area))

    def _inlay(self) -> Stamp | None:
        if not self._subject.is_drawing:
            return self.inlay
        return self._stamp(self._area()) if self.shown and self._may_be_covered() else None

    def _may_be_covered(self) -> bool:
        gui, lineage = self._gui, list(self.lineage())
        if gui.modal or gui.tooltip or gui.carried or lineage[-1].follow is not None:
            return True
        if any(it.opacity < 1 or not it.enabled or it.clips or isinstance(it, Stack) for it in lineage):
            return True
        widgets = gui.widgets
        later = [each for each in widgets[widgets.index(lineage[-1]) + 1 :] if each.visible]
        near = self._area().inset(-gui.style.px(LONGEST_SHADOW)) if later else Rect(0, 0, 0, 0)
        return any(all(near.overlap(each.rect)[2:]) for each in later)
