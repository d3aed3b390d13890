"""isoecs view and isoecs render: Tiled maps, through the game's own pipeline."""

import contextlib
import math
import struct
import sys
import warnings
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from isoecs.cli.parsing import argument, command, flag
from isoecs.cli.progress import counted
from isoecs.errors import ContentError, InvalidValueError, IsoecsError

if TYPE_CHECKING:
    from isoecs.app.app import App
    from isoecs.arrays import Pixels
    from isoecs.maps import Level

MAX_PICTURE_SIDE = 2**17
MAX_PICTURE_PIXELS = 2**30
_PIECE = 4096, 512  # how much of a picture is drawn at once
_PAN_SPEED = 900  # pixels a second
_ZOOM_STEP = 1.2

_MAP = argument("path", "A Tiled map, in TMX or JSON.", Path, metavar="MAP")


@command(_MAP)
def view(path: Path) -> None:
    """Browse a map. Drag or use the arrows to pan, the wheel to zoom, and Home to see it all."""
    viewer(path).run()


@command(
    _MAP,
    argument("-o --output", "The PNG file to write.", Path, required=True, metavar="PNG"),
    flag("--repeat", "Fill the picture with image layers that repeat."),
)
def render(path: Path, output: Path, *, repeat: bool) -> None:
    """Draw all of a map, at its own scale on a clear background, with no parallax."""
    from isoecs import App
    from isoecs.render.layers import PictureLayer

    if output.suffix.lower() != ".png":
        raise InvalidValueError(f"{output}: the picture's name must end in .png")
    app = App(background=(0, 0, 0, 0))
    bounds = _load(app, path).bounds
    left, top = (math.floor(edge + 0.5) for edge in bounds[:2])
    width, height = (
        max(math.ceil(size - 1e-6), 1) for size in (bounds[2] - bounds[0], bounds[3] - bounds[1])
    )
    if max(width, height) > MAX_PICTURE_SIDE or width * height > MAX_PICTURE_PIXELS:
        raise ContentError(
            f"{path}: its picture would be {width:,} x {height:,} pixels, past the limit"
            f" of {MAX_PICTURE_SIDE:,} a side and {MAX_PICTURE_PIXELS:,} in all"
        )
    for layer in app.layers:
        if isinstance(layer, PictureLayer) and not repeat:
            layer.repeat = (0, 0)
    app.camera.sampling, app.camera.parallax = "nearest", False
    _write_png(output, width, height, _bands(app, left, top, width, height))


def viewer(path: Path) -> "App":
    """The app that `view` runs."""
    from isoecs import App
    from isoecs.gui import Label

    app = App(background=(32, 34, 40), title=f"{path.name} - isoecs")
    level, camera, keys = _load(app, path), app.camera, app.input
    if level.background:
        app.background = level.background[:3]
    if level.grid.tile[0] <= 32:  # Tiles this small are pixel art.
        camera.sampling = "nearest"
    app.overlay = True
    label = app.gui.add(Label("", anchor="bottom_left"))
    keys.bind_all({way: [way, key] for way, key in zip(("left", "right", "up", "down"), "adws", strict=True)})
    keys.bind("grab", "mouse_left", "mouse_middle", "mouse_right")

    def show_all() -> None:
        left, top, right, bottom = level.bounds
        camera.center = (left + right) / 2, (top + bottom) / 2
        fitting = min(app.size[0] / (right - left), app.size[1] / (bottom - top))
        camera.zoom = (math.floor(fitting) or fitting) / camera.display_scale

    def browse(world: object, dt: float) -> None:
        across, down = keys.vector("left", "right", "up", "down")
        camera.pan(across * _PAN_SPEED * dt, down * _PAN_SPEED * dt)
        if drag := keys.dragged("grab"):
            camera.pan(-drag.delta[0], -drag.delta[1])
        if keys.wheel:
            camera.zoom_at(*keys.pointer, camera.zoom * _ZOOM_STEP**keys.wheel)
        if keys.pressed("home"):
            show_all()
        if keys.pressed("f3"):
            app.overlay = not app.overlay
        if keys.pressed("escape"):
            app.quit()
        cell = f"cell {camera.to_cell(*keys.pointer)}    " if keys.pointer_inside else ""
        label.text = f"{cell}zoom {camera.zoom:.0%}"

    show_all()
    app.add_system(browse)
    return app


def _load(app: "App", path: Path) -> "Level":
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        level = app.load_map(path)
    for warning in caught:
        print(f"isoecs: warning: {warning.message}", file=sys.stderr)
    return level


def _bands(app: "App", left: int, top: int, width: int, height: int) -> Iterator["Pixels"]:
    """A rectangle of the plane, some rows at a time."""
    import numpy as np

    across, down = min(width, _PIECE[0]), min(height, _PIECE[1])
    app.resize((across, down))

    def piece(x: int, y: int) -> "Pixels":
        app.camera.center = left + x + across // 2, top + y + down // 2
        app.render()
        return app.screenshot()[: height - y, : width - x]

    for y in counted(range(0, height, down), "Drawing", math.ceil(height / down)):
        yield np.hstack([piece(x, y) for x in range(0, width, across)])


def _write_png(path: Path, width: int, height: int, bands: Iterable["Pixels"]) -> None:
    """Pillow needs a whole picture in memory, and a large map's takes gigabytes."""
    import numpy as np

    def chunk(kind: bytes, content: bytes) -> bytes:
        return (
            struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))
        )

    compressor, partial = zlib.compressobj(3), path.with_name(f"{path.name}.part")
    header = struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0)
    try:
        with partial.open("wb") as file:
            file.write(b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header))
            for band in bands:
                rows = np.pad(band.reshape(len(band), -1), ((0, 0), (1, 0)))  # each starts with "no filter"
                file.write(chunk(b"IDAT", compressor.compress(rows.data)))
            file.write(chunk(b"IDAT", compressor.flush()) + chunk(b"IEND", b""))
        partial.replace(path)
    except OSError as error:
        raise IsoecsError(f"{path}: cannot save the picture: {error.strerror}") from None
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()
