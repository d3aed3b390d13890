"""The pixels of tiles and image layers: cut from their sheets, and handed to the assets once all is well."""

import contextlib
import math
import os
import zlib
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from isoecs.arrays import Pixels
from isoecs.assets import Assets, Image, read_pixels, read_size
from isoecs.assets.decoding import side_map_names, with_side_maps
from isoecs.errors import ContentError
from isoecs.maps.files import Blame, Files
from isoecs.maps.model import ImageData, TileRef

MAX_MAP_PIXELS = 2**29
"""In all of the images that one map uses."""
_WORTH_A_THREAD = 2**15  # bytes in a file


class Pictures:
    """Reads only the images that are asked for: tilesets may list others that are missing."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._sheets: dict[ImageData, Image] = {}
        self._decoders: dict[ImageData, Callable[[], Pixels]] = {}
        self._images: dict[str, Image] = {}
        self._registered: set[str] = set()
        self._area = 0

    def __getitem__(self, name: str) -> Pixels:
        return self._images[name].pixels

    def size(self, name: str) -> tuple[int, int]:
        return self._images[name].size

    def read_ahead(self, tiles: Iterable[TileRef]) -> None:
        """Start decoding these tiles' larger images, on all cores. A fault waits for the tile that it spoils."""
        pool, area = ThreadPoolExecutor(os.cpu_count()), 0
        with contextlib.suppress(ContentError):
            for image in {tile.image: None for tile in tiles if tile.image}:
                content = self._content(image)
                self._decoders[image] = partial(read_pixels, content, _label(image))
                if len(content) > _WORTH_A_THREAD:
                    if (area := area + math.prod(read_size(content))) > MAX_MAP_PIXELS:
                        break
                    self._decoders[image] = pool.submit(self._decoders[image]).result
        pool.shutdown(wait=False)

    def of_image(self, image: ImageData) -> str:
        name = _name(image)
        self._images[name] = self._sheet(image)
        return name

    def of_tile(self, tile: TileRef) -> str:
        with Blame(f'tileset "{tile.tileset.name}"'):
            if (image := tile.image) is None:
                raise ContentError(f"it has no tile {tile.id}")
            sheet = self._sheet(image)
            left, top, width, height = _place(tile, *sheet.size)
        name = f"{_name(image)}#{left},{top},{width},{height}"
        if name not in self._images:
            self._images[name] = sheet.each_layer(
                lambda layer: layer[top : top + height, left : left + width]
            )
        return name

    def altered(self, name: str, *, opacity: float = 1, tinted: bool = False) -> str:
        """Tiled tints art as if it lay on white, which pales its soft pixels."""
        if opacity == 1 and not tinted:
            return name
        if (altered := f"{name} at {opacity:g}{', to tint' * tinted}") not in self._images:
            self._count(self[name])
            self._images[altered] = replace(self._images[name], pixels=(pixels := self[name].copy()))
            if tinted:
                pixels[..., :3] = (
                    255 - ((255 - pixels[..., :3]) * pixels[..., 3:].astype(np.uint16) + 127) // 255
                )
            pixels[..., 3] = np.rint(pixels[..., 3] * opacity)
        return altered

    def slid(self, name: str, axes: tuple[int, ...]) -> str:
        """Between two of the art's pixels Tiled takes the earlier, so flipped art slides by one in its place."""
        for axis in axes:
            image, name = self._images[name], f"{name} slid {'yx'[axis]}"
            if name not in self._images:
                self._count(image.pixels)
                earlier = np.maximum(np.arange(image.pixels.shape[axis]) - 1, 0)
                self._images[name] = image.each_layer(partial(np.take, indices=earlier, axis=axis))
        return name

    def register(self, assets: Assets) -> None:
        """Add those that are new since the last call."""
        for name in self._images.keys() - self._registered:
            image = self._images[name]
            assets.add_source(name, image.size, partial(image.each_layer, np.ascontiguousarray))
            self._registered.add(name)

    def _sheet(self, image: ImageData) -> Image:
        if image not in self._sheets:
            decode = self._decoders.pop(image, None)
            self._count(pixels := decode() if decode else read_pixels(self._content(image), _label(image)))
            if image.key_color:
                pixels[pixels.view("<u4")[..., 0] == int.from_bytes(image.key_color, "little")] = 0
            self._sheets[image] = self._with_side_maps(pixels, image.source)
        return self._sheets[image]

    def _with_side_maps(self, pixels: Pixels, source: Path | bytes) -> Image:
        if isinstance(source, bytes):
            return Image(pixels)
        found = {kind: self._files.beside(source, name) for kind, name in side_map_names(source).items()}
        sides = {kind: side for kind, side in found.items() if side}
        return with_side_maps(pixels, source, sides, read=self._read)

    def _content(self, image: ImageData) -> bytes:
        return image.source if isinstance(image.source, bytes) else self._read(image.source)

    def _read(self, path: Path) -> bytes:
        with Blame(f"image {path}"):
            return self._files.read(path)

    def _count(self, pixels: Pixels) -> None:
        self._area += pixels.size // 4
        if self._area > MAX_MAP_PIXELS:
            raise ContentError(
                f"the map's images have more than the limit of {MAX_MAP_PIXELS:,} pixels in all"
            )


def _place(tile: TileRef, sheet_width: int, sheet_height: int) -> tuple[int, int, int, int]:
    """A tile's left, top, width and height in its image."""
    tileset, data = tile.tileset, tile.data
    if data.image:
        width, height = data.width or sheet_width - data.x, data.height or sheet_height - data.y
        if not (0 < width <= sheet_width - data.x and 0 < height <= sheet_height - data.y):
            raise ContentError(f"tile {tile.id} reaches outside its {sheet_width} x {sheet_height} image")
        return data.x, data.y, width, height
    # As in Tiled, the image's own size counts, whatever the file says of it.
    width, height, margin, spacing = tileset.tilewidth, tileset.tileheight, tileset.margin, tileset.spacing
    columns = max(sheet_width - margin + spacing, 0) // (width + spacing)
    rows = max(sheet_height - margin + spacing, 0) // (height + spacing)
    if tile.id >= columns * rows:
        raise ContentError(f"it has no tile {tile.id}: its image holds {columns * rows} tiles")
    row, column = divmod(tile.id, columns)
    return margin + column * (width + spacing), margin + row * (height + spacing), width, height


def _label(image: ImageData) -> str:
    return f"image {image.source}" if isinstance(image.source, Path) else "embedded image"


def _name(image: ImageData) -> str:
    source, key = image
    name = source.as_posix() if isinstance(source, Path) else f"embedded {len(source)} {zlib.crc32(source):x}"
    return f"{name}-{bytes(key).hex()}" if key else name
