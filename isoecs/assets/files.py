"""Reading image files, in the few formats that artists use and within the size limit."""

import contextlib
import io
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from isoecs.arrays import Array, Pixels
from isoecs.errors import ContentError

from .image import check_size

if TYPE_CHECKING:
    import PIL.Image

FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TGA")  # TGA has no signature, so it is tried last
IMAGE_SUFFIXES = (".png", ".tga", ".webp", ".gif", ".bmp", ".jpg", ".jpeg")

PathLike = str | os.PathLike[str]


def read_pixels(source: PathLike | bytes, label: str | None = None) -> Pixels:
    """Decode a file or its bytes to H x W x 4 uint8, straight alpha. Errors name `label`, or the file."""
    with _opened(source, label) as picture:
        if not picture.mode.startswith("I"):
            return np.array(picture.convert("RGBA"))
        grey = np.asarray(picture)  # 16 bits, which Pillow would clip rather than scale
        alpha = np.where(grey == picture.info.get("transparency", -1), 0, 255)
        return np.dstack([grey >> 8] * 3 + [alpha]).astype(np.uint8)


def read_shares(path: PathLike) -> Array:
    """Decode a grey file to H x W float32, 0..1, keeping all of its 8 or 16 bits."""
    with _opened(path) as picture:
        if picture.mode.startswith("I"):
            return np.asarray(picture, np.float32) / 65535
        return np.asarray(picture.convert("L"), np.float32) / 255


def read_size(path: PathLike) -> tuple[int, int]:
    """The width and height that a file's header states."""
    with _opened(path) as picture:
        return picture.size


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
