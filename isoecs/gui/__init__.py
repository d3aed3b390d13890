"""Text, panels and widgets, drawn into the framebuffer."""

from isoecs.gui.canvas import Canvas
from isoecs.gui.controls import Button, Checkbox, Control, Slider
from isoecs.gui.dialog import Dialog
from isoecs.gui.display import Bar, Label, Picture
from isoecs.gui.draw import Draw
from isoecs.gui.field import TextField
from isoecs.gui.gui import Gui
from isoecs.gui.layout import Column, Grid, Panel, Row, Separator, Spacer, Stack
from isoecs.gui.lists import ListBox, Scroll
from isoecs.gui.pixels import Rect
from isoecs.gui.readouts import FloatingText, Overlay
from isoecs.gui.skins import Skin
from isoecs.gui.slots import Item, Slot
from isoecs.gui.style import Style
from isoecs.gui.text import Span
from isoecs.gui.theme import Theme
from isoecs.gui.widget import Options, Widget

__all__ = [
    "Bar",
    "Button",
    "Canvas",
    "Checkbox",
    "Column",
    "Control",
    "Dialog",
    "Draw",
    "FloatingText",
    "Grid",
    "Gui",
    "Item",
    "Label",
    "ListBox",
    "Options",
    "Overlay",
    "Panel",
    "Picture",
    "Rect",
    "Row",
    "Scroll",
    "Separator",
    "Skin",
    "Slider",
    "Slot",
    "Spacer",
    "Span",
    "Stack",
    "Style",
    "TextField",
    "Theme",
    "Widget",
]
