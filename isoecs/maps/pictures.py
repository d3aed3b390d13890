"""The pixels of tiles and image layers: cut from their sheets, and handed to the assets once all is well."""

import zlib
from functools import partial
from pathlib import Path

import numpy as np

from isoecs.arrays import Pixels
from isoecs.assets import Assets, Image, read_pixels
from isoecs.errors import ContentError
from isoecs.maps.files import Blame, Files
from isoecs.maps.model import ImageData, TileRef

MAX_MAP_PIXELS = 2**29
"""In all of the images that one map uses."""


class Pictures:
    """Reads only the images that are asked for: tilesets may list others that are missing."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._sheets: dict[ImageData, Pixels] = {}
        self._pixels: dict[str, Pixels] = {}
        self._registered: set[str] = set()
        self._area = 0

    def __getitem__(self, name: str) -> Pixels:
        return self._pixels[name]

    def size(self, name: str) -> tuple[int, int]:
        height, width = self._pixels[name].shape[:2]
        return width, height

    def of_image(self, image: ImageData) -> str:
        name = _name(image)
        self._pixels[name] = self._sheet(image)
        return name

    def of_tile(self, tile: TileRef) -> str:
        tileset, data = tile.tileset, tile.data
        image = data.image or tileset.image
        with Blame(f'tileset "{tileset.name}"'):
            if image is None:
                raise ContentError(f"it has no tile {tile.id}")
            sheet = self._sheet(image)
            sheet_height, sheet_width = sheet.shape[:2]
            if data.image:
                left, top = data.x, data.y
                width, height = data.width or sheet_width - left, data.height or sheet_height - top
                if not (0 < width <= sheet_width - left and 0 < height <= sheet_height - top):
                    raise ContentError(
                        f"tile {tile.id} reaches outside its {sheet_width} x {sheet_height} image"
                    )
            else:
                # As in Tiled, the image's own size counts, whatever the file says of it.
                width, height, spacing = tileset.tilewidth, tileset.tileheight, tileset.spacing
                columns = max(sheet_width - tileset.margin + spacing, 0) // (width + spacing)
                rows = max(sheet_height - tileset.margin + spacing, 0) // (height + spacing)
                if tile.id >= columns * rows:
                    raise ContentError(f"it has no tile {tile.id}: its image holds {columns * rows} tiles")
                row, column = divmod(tile.id, columns)
                left, top = (
                    tileset.margin + column * (width + spacing),
                    tileset.margin + row * (height + spacing),
                )
        name = f"{_name(image)}#{left},{top},{width},{height}"
        self._pixels[name] = sheet[top : top + height, left : left + width]
        return name

    def altered(self, name: str, *, opacity: float = 1, tinted: bool = False) -> str:
        """Tiled tints art as if it lay on white, which pales its soft pixels."""
        if opacity == 1 and not tinted:
            return name
        if (altered := f"{name} at {opacity:g}{', to tint' * tinted}") not in self._pixels:
            self._count(self._pixels[name])
            pixels = self._pixels[altered] = self._pixels[name].copy()
            if tinted:
                pixels[..., :3] = (
                    255 - ((255 - pixels[..., :3]) * pixels[..., 3:].astype(np.uint16) + 127) // 255
                )
            pixels[..., 3] = np.rint(pixels[..., 3] * opacity)
        return altered

    def register(self, assets: Assets) -> None:
        """Add those that are new since the last call."""
        for name in self._pixels.keys() - self._registered:
            assets.add_source(name, self.size(name), partial(_image, self._pixels[name]))
            self._registered.add(name)

    def _sheet(self, image: ImageData) -> Pixels:
        if image not in self._sheets:
            label = f"image {image.source}" if isinstance(image.source, Path) else "embedded image"
            with Blame(label):
                content = self._files.read(image.source) if isinstance(image.source, Path) else image.source
            pixels = read_pixels(content, label)
            self._count(pixels)
            if image.key_color:
                pixels[pixels.view("<u4")[..., 0] == int.from_bytes(image.key_color, "little")] = 0
            self._sheets[image] = pixels
        return self._sheets[image]

    def _count(self, pixels: Pixels) -> None:
        self._area += pixels.size // 4
        if self._area > MAX_MAP_PIXELS:
            raise ContentError(
                f"the map's images have more than the limit of {MAX_MAP_PIXELS:,} pixels in all"
            )


def _name(image: ImageData) -> str:
    source, key = image
    name = source.as_posix() if isinstance(source, Path) else f"embedded {len(source)} {zlib.crc32(source):x}"
    return f"{name}-{bytes(key).hex()}" if key else name


def _image(pixels: Pixels) -> Image:
    return Image(np.ascontiguousarray(pixels))
