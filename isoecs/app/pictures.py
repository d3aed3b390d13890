"""Frames as pictures: in a file, or in a notebook."""

import io
import os
from typing import Any, ClassVar, SupportsIndex

import numpy as np

from isoecs.arrays import Pixels
from isoecs.errors import IsoecsError


def save(pixels: Pixels, path: str | os.PathLike[str]) -> None:
    from PIL import Image

    try:
        is_jpeg = os.fspath(path).lower().endswith((".jpg", ".jpeg"))
        Image.fromarray(pixels).convert("RGB" if is_jpeg else "RGBA").save(path, quality=90)
    except (OSError, ValueError) as error:
        raise IsoecsError(f"{path}: cannot save the picture: {error}") from None


class Screenshot(np.ndarray[Any, np.dtype[np.uint8]]):
    """An array like any other, but for how a notebook shows it. What is computed from one is a plain array."""

    _MODE: ClassVar[str] = "RGBA"

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False, /) -> Any:
        return array[()] if return_scalar else array

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    def __reduce_ex__(self, protocol: SupportsIndex, /) -> Any:
        return np.asarray(self).__reduce_ex__(protocol)

    def _repr_png_(self) -> bytes | None:
        """None, for a slice that is no picture, has its numbers shown."""
        from PIL import Image

        if self.dtype != np.uint8 or self.shape[2:] not in ((3,), (4,)) or not self.size:
            return None
        mode, file = self._MODE if self.shape[2] == 4 else "RGB", io.BytesIO()
        picture = Image.frombytes(mode, (self.shape[1], self.shape[0]), self.tobytes())
        picture.convert(mode.upper()).save(file, "PNG", compress_level=1)
        return file.getvalue()


class Premultiplied(Screenshot):
    _MODE = "RGBa"
