"""The pixels of tiles and image layers: cut from their sheets, and handed to the assets once all is well."""

import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from isoecs.arrays import Array, Pixels
from isoecs.assets import Assets, Image, read_pixels
from isoecs.assets.files import side_map_names, with_side_maps
from isoecs.errors import ContentError
from isoecs.maps.files import Blame, Files
from isoecs.maps.model import ImageData, TileRef

MAX_MAP_PIXELS = 2**29
"""In all of the images that one map uses."""


class Pictures:
    """Reads only the images that are asked for: tilesets may list others that are missing."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._sheets: dict[ImageData, Image] = {}
        self._images: dict[str, Image] = {}
        self._registered: set[str] = set()
        self._area = 0

    def __getitem__(self, name: str) -> Pixels:
        return self._images[name].pixels

    def size(self, name: str) -> tuple[int, int]:
        return self._images[name].size

    def of_image(self, image: ImageData) -> str:
        name = _name(image)
        self._images[name] = self._sheet(image)
        return name

    def of_tile(self, tile: TileRef) -> str:
        tileset, data = tile.tileset, tile.data
        image = data.image or tileset.image
        with Blame(f'tileset "{tileset.name}"'):
            if image is None:
                raise ContentError(f"it has no tile {tile.id}")
            sheet = self._sheet(image)
            sheet_width, sheet_height = sheet.size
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
                left = tileset.margin + column * (width + spacing)
                top = tileset.margin + row * (height + spacing)
        name = f"{_name(image)}#{left},{top},{width},{height}"
        if name not in self._images:
            self._images[name] = _each_layer(
                sheet, lambda layer: layer[top : top + height, left : left + width]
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
                self._images[name] = _each_layer(image, partial(np.take, indices=earlier, axis=axis))
        return name

    def register(self, assets: Assets) -> None:
        """Add those that are new since the last call."""
        for name in self._images.keys() - self._registered:
            assets.add_source(
                name, self.size(name), partial(_each_layer, self._images[name], np.ascontiguousarray)
            )
            self._registered.add(name)

    def _sheet(self, image: ImageData) -> Image:
        if image not in self._sheets:
            label = f"image {image.source}" if isinstance(image.source, Path) else "embedded image"
            with Blame(label):
                content = self._files.read(image.source) if isinstance(image.source, Path) else image.source
            pixels = read_pixels(content, label)
            self._count(pixels)
            if image.key_color:
                pixels[pixels.view("<u4")[..., 0] == int.from_bytes(image.key_color, "little")] = 0
            self._sheets[image] = (
                self._with_side_maps(pixels, image.source)
                if isinstance(image.source, Path)
                else Image(pixels)
            )
        return self._sheets[image]

    def _with_side_maps(self, pixels: Pixels, path: Path) -> Image:
        def read(side: Path) -> bytes:
            with Blame(f"image {side}"):
                return self._files.read(side)

        found = {kind: self._files.beside(path, name) for kind, name in side_map_names(path).items()}
        return with_side_maps(pixels, path, {kind: side for kind, side in found.items() if side}, read=read)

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


def _each_layer(image: Image, change: Callable[[Array], Array]) -> Image:
    maps = (None if each is None else change(each) for each in (image.depth, image.normals, image.emissive))
    return Image(change(image.pixels), None, None, *maps)
