"""How the GUI looks, as data. Lengths are in units: pixels at scale 1."""

import os
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from isoecs.assets.files import parse_toml
from isoecs.errors import ContentError, IsoecsError, unknown
from isoecs.gui.fonts import load_font
from isoecs.gui.pixels import Paint, rgba
from isoecs.gui.skins import Length, Skin, read_slices

Part = TypeVar("Part", bound=Struct)
TextSize = Annotated[float, Meta(ge=1, le=128)]

_FILES = ("font", "bold_font", "image")


class Theme(Struct, frozen=True, kw_only=True, cache_hash=True):
    font: str | None = None
    """A TrueType, OpenType or BMFont file; without one, Noto Sans."""
    bold_font: str | None = None
    text_size: TextSize = 15
    small_size: TextSize = 12
    title_size: TextSize = 19

    text: Paint = "#ece7dc"
    muted: Paint = "#9aa3b5"
    accent: Paint = "#f0bd5e"
    on_accent: Paint = "#2a1d08"
    outline: Paint = "#0b0d14e6"
    """Round text that has no panel behind it."""
    line: Paint = "#ffffff1f"
    backdrop: Paint = "#070910a0"
    """Over everything behind a dialog."""
    bar: Paint = "#e0524d"

    gap: Length = 8
    padding: Length = 14
    margin: Length = 12
    """Between the frame's edge and what is anchored to it."""
    control_height: Length = 32
    slot_size: Length = 48
    tooltip_delay: Annotated[float, Meta(ge=0, le=60)] = 0.45

    panel: Skin = Skin(
        fill="#262c3df5", fill_to="#191d2af5", border="#4d566e", shine="#ffffff14", radius=9, shadow=12
    )
    tooltip: Skin = Skin(fill="#11141efa", border="#7d6a45", radius=6, shadow=6)
    button: Skin = Skin(fill="#47516c", fill_to="#333b52", border="#10131c", shine="#ffffff2e", radius=6)
    well: Skin = Skin(fill="#0c0e16", fill_to="#151926", border="#3c445a", radius=6)
    """Sunken: behind text fields, lists, bars, tracks and check boxes."""
    slot: Skin = Skin(fill="#10131d", fill_to="#202637", border="#454e66", radius=6)
    highlight: Skin = Skin(fill="#ffffff", fill_to="#c4b8b0", border="#3a3430", shine="#ffffff", radius=6)
    """Pale, to be tinted: a bar's or a slider's filled part, a ticked box, a primary button."""
    selection: Skin = Skin(fill="#ffffff38", radius=4)
    """Pale, to be tinted: a list's chosen row, and selected text."""
    knob: Skin = Skin(fill="#f6f1e6", fill_to="#c5bfb2", border="#10131c", radius=16, shadow=3)
    focus: Skin = Skin(border="#ffffff", border_width=2, radius=8)
    """Tinted with the accent, round the widget that has the keyboard."""

    def __post_init__(self) -> None:
        for name in ("text", "muted", "accent", "on_accent", "outline", "line", "backdrop", "bar"):
            rgba(getattr(self, name))

    def replace(self, **changes: Any) -> "Theme":
        """A copy with some fields changed. A dict changes some fields of a skin."""
        try:
            return _changed(self, changes, Path())
        except (msgspec.ValidationError, IsoecsError) as error:
            raise ContentError(f"theme: {error}") from None

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Theme":
        """The default theme with a TOML file's changes. Fonts and images are relative to the file."""
        try:
            return _changed(cls(), parse_toml(Path(path).read_text("utf-8-sig")), Path(path).parent)
        except (OSError, ValueError, IsoecsError) as error:
            raise ContentError(f"{path}: {getattr(error, 'strerror', error)}") from None


def forget_files() -> None:
    """Have fonts and skins' images read again, after an edit."""
    from isoecs.gui import bmfont, skins

    for cached in (skins._read, skins._cached, skins._cached_large, load_font, bmfont._read):
        cached.cache_clear()


def _changed(base: Part, changes: dict[str, Any], folder: Path) -> Part:
    fields = msgspec.structs.asdict(base)
    # Plain fields go first, so that a skin's hover and pressed states start from the changed skin.
    for name, value in sorted(changes.items(), key=lambda change: isinstance(change[1], dict)):
        if name not in fields:
            raise ContentError(unknown("field", name, fields))
        if name in _FILES and isinstance(value, str | Path):
            value = str(folder / str(value).replace("\\", "/"))
        elif isinstance(value, dict) and (isinstance(fields[name], Skin) or name in ("hover", "pressed")):
            try:
                skin = fields[name] or msgspec.convert(fields | {"hover": None, "pressed": None}, Skin)
                value = _changed(skin, value, folder)
            except (msgspec.ValidationError, IsoecsError) as error:
                raise ContentError(f"[{name}]: {error}") from None
        fields[name] = value
    if "fill" in changes and "fill_to" not in changes:
        fields["fill_to"] = None  # a new colour should not shade into the old one
    part = msgspec.convert(fields, type(base))
    if isinstance(part, Skin) and part.image:
        read_slices(part.image, part.slices)
    for name in ("font", "bold_font"):
        if fields.get(name):
            load_font(fields[name], 16)
    return part
