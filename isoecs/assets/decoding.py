"""Reading image files, in the few formats that artists use and within the size limit."""

import contextlib
import io
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from isoecs.arrays import Array, Pixels
from isoecs.errors import ContentError, InvalidValueError

from .files import PathLike, find_file
from .image import Image, check_size, to_bytes

if TYPE_CHECKING:
    import PIL.Image

FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TGA")  # TGA has no signature, so it is tried last
IMAGE_SUFFIXES = (".png", ".tga", ".webp", ".gif", ".bmp", ".jpg", ".jpeg")

SIDE_MAPS = ("depth", "normals", "emissive")
"""NAME.depth.png and its like belong to the image NAME."""
DEPTH_RANGE = (0.0, 4.0)
"""The heights, in cells, that black and white stand for in a depth map, unless others are given."""


def read_pixels(source: PathLike | bytes, label: str | None = None) -> Pixels:
    """Decode a file or its bytes to H x W x 4 uint8, straight alpha. Errors name `label`, or the file."""
    with _opened(source, label) as picture:
        if not picture.mode.startswith("I"):
            return _as_rgba(picture)
        grey = np.asarray(picture)  # 16 bits, which Pillow would clip rather than scale
        alpha = np.where(grey == picture.info.get("transparency", -1), 0, 255)
        return np.dstack([grey >> 8] * 3 + [alpha]).astype(np.uint8)


def _as_rgba(picture: "PIL.Image.Image") -> Pixels:
    """`np.array` would make three copies, which take a third as long as decoding does."""
    import PIL.Image

    pixels = np.empty((picture.height, picture.width, 4), np.uint8)
    shared = PIL.Image.frombuffer("RGBA", picture.size, pixels, "raw", "RGBA", 0, 1)
    shared.readonly = 0
    shared.paste(picture)
    return pixels


def _read_side_map(
    kind: str, source: PathLike | bytes, label: str, depth_range: tuple[float, float]
) -> Array:
    """As an Image holds it. Depth keeps all of its 8 or 16 bits."""
    with _opened(source, label) as picture:
        mode = "RGB" if kind == "normals" else picture.mode if picture.mode.startswith("I") else "L"
        values = np.array(picture if picture.mode == mode else picture.convert(mode))
    white = 65535 if mode.startswith("I") else 255
    if kind != "depth":
        return values if white == 255 else to_bytes(values / white)
    depth: Array = np.divide(values, white, dtype=np.float32)
    depth *= depth_range[1] - depth_range[0]
    depth += depth_range[0]
    return depth


def read_size(source: PathLike | bytes) -> tuple[int, int]:
    """The width and height that a file's header states."""
    with _opened(source) as picture:
        return picture.size


def read_image(
    path: Path, depth_range: tuple[float, float] = DEPTH_RANGE, within: Path | None = None
) -> Image:
    """Read a file together with the side maps that lie next to it."""
    found = {kind: find_file(name, path.parent, within) for kind, name in side_map_names(path).items()}
    sides = {kind: side for kind, side in found.items() if side}
    return with_side_maps(read_pixels(path), path, sides, depth_range)


def side_map_names(path: Path) -> dict[str, str]:
    return {kind: f"{path.stem}.{kind}.png" for kind in SIDE_MAPS}


def with_side_maps(
    pixels: Pixels,
    path: Path,
    sides: Mapping[str, Path],
    depth_range: tuple[float, float] = DEPTH_RANGE,
    read: Callable[[Path], Path | bytes] = Path,
) -> Image:
    """The image of the file `path`. `sides` are by kind, and `read` may give their bytes."""
    maps = {}
    for kind, side in sides.items():
        maps[kind] = _read_side_map(kind, read(side), str(side), depth_range)
        if (size := maps[kind].shape[1::-1]) != pixels.shape[1::-1]:
            raise ContentError(
                f"{side}: its size is {size}, but that of {path.name} is {pixels.shape[1::-1]}"
            )
    try:
        return Image(pixels, None, None, *map(maps.get, SIDE_MAPS))
    except InvalidValueError as error:
        raise ContentError(f"{path}: {error}") from None


def strip_image_suffix(name: str) -> str:
    return name.rpartition(".")[0] if name.lower().endswith(IMAGE_SUFFIXES) else name


@contextlib.contextmanager
def _opened(source: PathLike | bytes, label: str | None = None) -> Iterator["PIL.Image.Image"]:
    import PIL.Image

    label = label or ("image data" if isinstance(source, bytes) else str(source))
    file = io.BytesIO(source) if isinstance(source, bytes) else Path(source)
    try:
        with PIL.Image.open(file, formats=FORMATS) as picture:
            check_size(*picture.size)
            yield picture
    except FileNotFoundError:
        raise ContentError(f"{label}: no such image file") from None
    except PIL.UnidentifiedImageError:
        raise ContentError(f"{label}: not a PNG, TGA, JPEG, WebP, GIF or BMP image") from None
    except (OSError, ValueError, SyntaxError, EOFError, PIL.Image.DecompressionBombError) as error:
        raise ContentError(f"{label}: cannot read the image: {error}") from None
