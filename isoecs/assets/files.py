"""Reading image files, in the few formats that artists use and within the size limit."""

import contextlib
import functools
import io
import os
import re
import tomllib
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from isoecs.arrays import Array, Pixels
from isoecs.errors import ContentError, InvalidValueError

from .image import Image, check_size, to_bytes

if TYPE_CHECKING:
    import PIL.Image

FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TGA")  # TGA has no signature, so it is tried last
IMAGE_SUFFIXES = (".png", ".tga", ".webp", ".gif", ".bmp", ".jpg", ".jpeg")

SIDE_MAPS = ("depth", "normals", "emissive")
"""NAME.depth.png and its like belong to the image NAME."""
DEPTH_RANGE = (0.0, 4.0)
"""The heights, in cells, that black and white stand for in a depth map, unless others are given."""

_ENDLESS_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){64}""")

PathLike = str | os.PathLike[str]


def read_pixels(source: PathLike | bytes, label: str | None = None) -> Pixels:
    """Decode a file or its bytes to H x W x 4 uint8, straight alpha. Errors name `label`, or the file."""
    with _opened(source, label) as picture:
        if not picture.mode.startswith("I"):
            return np.array(picture if picture.mode == "RGBA" else picture.convert("RGBA"))
        grey = np.asarray(picture)  # 16 bits, which Pillow would clip rather than scale
        alpha = np.where(grey == picture.info.get("transparency", -1), 0, 255)
        return np.dstack([grey >> 8] * 3 + [alpha]).astype(np.uint8)


def _read_normals(source: PathLike | bytes, label: str) -> Array:
    with _opened(source, label) as picture:
        return np.array(picture if picture.mode == "RGB" else picture.convert("RGB"))


def _read_shares(source: PathLike | bytes, label: str) -> Array:
    """Decode a grey file to H x W float32, 0..1, keeping all of its 8 or 16 bits."""
    with _opened(source, label) as picture:
        if picture.mode.startswith("I"):
            return np.asarray(picture, np.float32) / 65535
        return np.asarray(picture.convert("L"), np.float32) / 255


def read_size(path: PathLike) -> tuple[int, int]:
    """The width and height that a file's header states."""
    with _opened(path) as picture:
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
    maps, (low, high) = {}, depth_range
    for kind, side in sides.items():
        maps[kind] = (_read_normals if kind == "normals" else _read_shares)(read(side), str(side))
        if (size := maps[kind].shape[1::-1]) != pixels.shape[1::-1]:
            raise ContentError(
                f"{side}: its size is {size}, but that of {path.name} is {pixels.shape[1::-1]}"
            )
    try:
        return Image(
            pixels,
            depth=maps["depth"] * (high - low) + low if "depth" in maps else None,
            normals=maps.get("normals"),
            emissive=to_bytes(maps["emissive"]) if "emissive" in maps else None,
        )
    except InvalidValueError as error:
        raise ContentError(f"{path}: {error}") from None


def read_file(path: Path, limit: int) -> bytes:
    try:
        if (size := path.stat().st_size) > limit:
            raise ContentError(f"{path}: its {size:,} bytes are past the limit of {limit:,}")
        return path.read_bytes()
    except OSError as error:
        raise ContentError(f"{path}: cannot read the file: {error.strerror}") from None


def read_text(path: Path, limit: int) -> str:
    try:
        return read_file(path, limit).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise ContentError(f"{path}: byte {error.start} is not UTF-8 text; save the file as UTF-8") from None


def parse_toml(text: str) -> dict[str, Any]:
    """Raises ValueError. tomllib alone takes gigabytes over a key of some thousand parts."""
    with contextlib.suppress(RecursionError):
        if not _ENDLESS_KEY.search(text):
            return tomllib.loads(text)
    raise ContentError("it is nested too deeply")


def find_file(reference: str, folder: Path, within: Path | None = None) -> Path | None:
    """Find a file that another names, as any system writes it: by its path from `folder`, or else in it.

    Letter case matters only between files that differ in nothing else. Nothing outside `within` is found.
    """
    written = Path(reference.replace("\\", "/"))
    for parts in dict.fromkeys([written.parts, (written.name,)]):
        path = folder
        with contextlib.suppress(OSError, ValueError):
            for part in parts:
                path /= part if (path / part).exists() else _spellings(path).get(_folded(part), part)
            if path.is_file() and is_within(path, within):
                return path
    return None


def is_within(path: Path, folder: Path | None) -> bool:
    return folder is None or path.resolve().is_relative_to(folder.resolve())


def strip_image_suffix(name: str) -> str:
    return name.rpartition(".")[0] if name.lower().endswith(IMAGE_SUFFIXES) else name


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _spellings(folder: Path) -> dict[str, str]:
    return _listing(folder, folder.stat().st_mtime_ns)


@functools.lru_cache(maxsize=64)  # every image that loads looks for side maps, which are seldom there
def _listing(folder: Path, changed: int) -> dict[str, str]:
    return {_folded(entry.name): entry.name for entry in sorted(folder.iterdir())}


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
