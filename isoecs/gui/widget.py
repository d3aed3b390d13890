"""What all widgets share. Assigning to an attribute is enough to have a widget painted again."""

import itertools
from collections.abc import Callable, Iterator
from numbers import Integral
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypedDict, Unpack

from isoecs.errors import InvalidValueError, unknown
from isoecs.gui.attributes import ANCHORS, FINITE, LENGTH, POINT, Check, is_same, one_of, optional, passes
from isoecs.gui.canvas import Canvas, State
from isoecs.gui.pixels import Point, Rect, Size
from isoecs.gui.style import Style
from isoecs.gui.surface import Stroke
from isoecs.gui.text import RichText

if TYPE_CHECKING:
    from isoecs.gui.gui import Gui
    from isoecs.gui.root import Root

_SIZES_KEPT = 8
_UNPAINTED = {"_rendered": None}
_UNMEASURED = {"_rendered": None, "_sizes": None, "_arranged": None}
_editions = itertools.count(1)


class Options(TypedDict, total=False):
    """The keywords that every widget takes. Each is an attribute of Widget."""

    name: str
    width: float | None
    height: float | None
    grow: float
    anchor: str | None
    offset: Point
    margin: float | None
    follow: int | Callable[[], Point | None] | None
    above: float
    modal: bool
    solid: bool
    visible: bool
    enabled: bool
    opacity: float
    tooltip: "RichText | Widget | None"


class Widget:
    """A rectangle that measures, paints and answers for itself. Lengths given to it are in units.

    The methods that a subclass overrides work in pixels, from the widget's own top-left corner.
    """

    name: str = ""
    """For `gui.find`."""
    width: float | None = None
    height: float | None = None
    grow: float = 0
    """Its share of the spare room in a row or a column."""
    anchor: str | None = None
    """Where it sits in the frame or in a Stack; or which point of it is on what it follows."""
    offset: Point = (0, 0)
    margin: float | None = None
    follow: int | Callable[[], Point | None] | None = None
    """An entity, or a function that gives a point of the frame."""
    above: float = 0
    """How many cells over the entity that it follows."""
    modal: bool = False
    """While it shows, it has the focus, and neither other widgets nor the game get input."""
    solid: bool = False
    """The pointer stops at it, and does not reach the game."""
    visible: bool = True
    enabled: bool = True
    opacity: float = 1
    tooltip: "RichText | Widget | None" = None

    hovered = pressed = focused = False

    focusable: ClassVar[bool] = False
    takes_text: ClassVar[bool] = False
    lingers: ClassVar[bool] = False
    """It stays where it was when what it follows is gone."""
    clips: ClassVar[bool] = False
    """Its children are neither seen nor clicked outside it."""
    looks: ClassVar[frozenset[str]] = frozenset({"hovered", "pressed", "focused"})
    """The attributes that change its picture but no size."""
    _checks: ClassVar[dict[str, Check]] = {
        **dict.fromkeys(("width", "height", "grow", "margin"), LENGTH),
        "anchor": optional(one_of(ANCHORS)),
        "offset": POINT,
        "opacity": FINITE,
        "above": FINITE,
        "follow": optional(
            passes("an entity or a function", lambda it: isinstance(it, Integral) or callable(it))
        ),
    }
    """By attribute, so that a mistake raises where it is made, and not in some later frame."""

    _parent: "Widget | None" = None
    _root: "Root | None" = None
    _children: tuple["Widget", ...] = ()
    _watches: tuple[tuple[str, Callable[[], Any]], ...] = ()
    _box = Rect(0, 0, 0, 0)  # from its parent's corner
    # What was last worked out for it. A change forgets these, for the widget and for all that hold it.
    _sizes: dict[int, Size] | None = None  # by the room that it was offered
    _arranged: Size | None = None
    _rendered: tuple[object, list[Stroke]] | None = None
    _spills = False  # something that it holds shows outside it
    _edition = 0  # of its latest change, which may alter how its children look

    def __init__(self, **options: Unpack[Options]) -> None:
        for name, value in options.items():
            if name not in Options.__annotations__:
                raise TypeError(f"{type(self).__name__}: {unknown('option', name, Options.__annotations__)}")
            setattr(self, name, value)

    def __setattr__(self, name: str, value: Any) -> None:
        if name[0] == "_":
            object.__setattr__(self, name, value)
            return
        is_news = not is_same(getattr(self, name, self), value)
        if is_news and name in self._checks:
            try:
                self._checks[name](name, value)
            except InvalidValueError as error:
                raise InvalidValueError(f"{self!r}: {error}") from None
        object.__setattr__(self, name, value)
        if not is_news:
            return
        if self._root is not None and name in ("offset", "opacity", "above"):
            self._root.displace()
        elif self._root is not None and name in ("modal", "follow"):
            self._root.gui.add(self)  # these decide what it is in front of
        elif self._root or self._parent or self._sizes:
            self.invalidate(layout=name not in self.looks)

    def __repr__(self) -> str:
        return type(self).__name__ + (f' "{self.name}"' if self.name else "")

    @property
    def parent(self) -> "Widget | None":
        return self._parent

    @property
    def children(self) -> tuple["Widget", ...]:
        return self._children

    @property
    def gui(self) -> "Gui | None":
        root = self._top()._root
        return None if root is None else root.gui

    @property
    def rect(self) -> Rect:
        """Where it is in the frame, in pixels."""
        if (root := self._top()._root) is None:
            raise InvalidValueError(f"{self!r} has no place until it is added to a GUI")
        root.settle()
        rect = self._box
        for ancestor in list(self.lineage())[1:]:
            rect = rect.moved(ancestor._box.left, ancestor._box.top)
        return rect

    @property
    def label(self) -> str:
        """The words on it, for `gui.find`."""
        return ""

    @property
    def explanation(self) -> "RichText | Widget | None":
        """What its tooltip shows just now."""
        return self.tooltip

    @property
    def notices_pointer(self) -> bool:
        return self.solid or self.tooltip is not None

    @property
    def usable(self) -> bool:
        """It and all that hold it are visible and enabled, and not set aside."""
        root = self._top()._root
        return not (root and root.inert) and all(each.visible and each.enabled for each in self.lineage())

    @property
    def state(self) -> State:
        return "normal" if not self.hovered else "pressed" if self.pressed else "hover"

    def lineage(self) -> Iterator["Widget"]:
        """Itself, its parent, and so on outward."""
        widget: Widget | None = self
        while widget is not None:
            yield widget
            widget = widget._parent

    def walk(self) -> Iterator["Widget"]:
        """Itself and all that it holds, in reading order, leaving out what is not visible."""
        if self.visible:
            yield self
            for child in self._children:
                yield from child.walk()

    def watch(self, **sources: Callable[[], Any]) -> Self:
        """Keep attributes up to date from functions: `Bar().watch(value=lambda: health.points)`."""
        for name in sources:
            if not hasattr(self, name):
                raise InvalidValueError(f"{self!r}: {unknown('attribute', name, dir(self))}")
        self._watches = tuple((dict(self._watches) | sources).items())
        for name, source in sources.items():
            setattr(self, name, source())
        self.invalidate(layout=True)
        return self

    def close(self) -> None:
        """Take it out of its parent, or out of the GUI."""
        if self._root is not None:
            self._root.gui.remove(self)
        elif (parent := self._parent) is not None:
            self._parent = None
            parent._children = tuple(child for child in parent._children if child is not self)
            parent.invalidate(layout=True)

    def invalidate(self, layout: bool = False) -> None:
        """Have it painted again, after a change that was not an assignment; `layout` if sizes may change."""
        top = self
        vars(self)["_edition"] = next(_editions)
        for top in self.lineage():
            vars(top).update(_UNMEASURED if layout else _UNPAINTED)
        if top._root is not None:
            top._root.invalidate(layout)

    def _forget(self) -> None:
        """Drop all that was worked out for it and for what it holds, when their style or surroundings change."""
        vars(self).update(_UNMEASURED)
        for child in self._children:
            child._forget()

    def _top(self) -> "Widget":
        widget = self
        while widget._parent is not None:
            widget = widget._parent
        return widget

    def _adopt(self, *children: "Widget") -> None:
        for child in children:
            if not isinstance(child, Widget):
                raise InvalidValueError(f"{self!r} holds widgets, not {child!r}")
            if child in self.lineage():
                raise InvalidValueError(f"{child!r} cannot be put inside itself")
        for child in children:
            child.close()
            child._parent = self
            child._forget()
        self._children += tuple(dict.fromkeys(children))
        self.invalidate(layout=True)

    def wanted(self, style: Style, room: int) -> Size:
        """Its own `width` and `height`, or failing those its measure, and never wider than `room`."""
        if self._sizes is None or len(self._sizes) > _SIZES_KEPT:
            self._sizes = {}
        sizes = self._sizes
        if room not in sizes:
            widest = room if self.width is None else min(room, style.px(self.width))
            width, height = self.measure(style, widest)
            sizes[room] = (
                min(width, widest) if self.width is None else widest,
                height if self.height is None else style.px(self.height),
            )
        return sizes[room]

    def place(self, style: Style, box: Rect) -> None:
        """Put it at `box`, from its parent's corner."""
        if box != self._box:
            self._box = box
        if self._arranged != box[2:]:
            self.arrange(style, Rect(0, 0, box.width, box.height))
            self._arranged = width, height = box[2:]
            self._spills = not self.clips and any(
                child._spills
                or min(child._box[:2]) < 0
                or child._box.right > width
                or child._box.bottom > height
                for child in self._children
            )

    def hit(self, x: float, y: float) -> "Widget | None":
        """The innermost widget that cares about a point, which is measured from its parent's corner."""
        left, top, width, height = self._box
        x, y = x - left, y - top
        inside = 0 <= y < height and 0 <= x < width
        if not (inside or self._spills) or not self.visible:
            return None
        for child in reversed(self._children):
            if found := child.hit(x, y):
                return found
        return self if inside and self.notices_pointer else None

    # What subclasses override.

    def measure(self, style: Style, room: int) -> Size:
        """The size that it needs, given `room` pixels of width."""
        return 0, 0

    def arrange(self, style: Style, area: Rect) -> None:
        """Place its children."""

    def paint(self, canvas: Canvas) -> None:
        """Paint itself, behind its children."""

    def update(self, dt: float) -> None:
        """Called in each tick, while it shows."""

    def pointer_down(self, at: Point, button: str) -> bool:
        """True takes the pointer, until the button is up; False leaves the press to its parent."""
        return False

    def pointer_moved(self, at: Point) -> None:
        """Called while it is `hovered` or `pressed`."""

    def pointer_up(self, at: Point, button: str, inside: bool) -> None:
        """The press that it took is over."""

    def scrolled(self, notches: float) -> bool:
        return False

    def key_down(self, key: str) -> bool:
        """True keeps a key from its parent. A controller's buttons come as arrows, "enter" and "escape"."""
        return False

    def typed(self, text: str) -> None:
        """Called while it has the focus, if it `takes_text`."""

    def reveal(self, rect: Rect) -> None:
        """Scroll so that `rect` can be seen."""
