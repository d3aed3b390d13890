"""The list of assets, and the last steps that all of them share: baking, glazing and saving."""

import zlib
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import PIL.Image
from numpy.random import Generator

from isoecs.arrays import Array
from isoecs.assets import read_pixels
from isoecs.meshes import Clip, Model, bake

from ..files import CONTENT

ART = CONTENT / "art"
RECIPES: dict[str, Callable[[], object]] = {}

Source = Model | Mapping[str, Clip | Model]
Maker = TypeVar("Maker", bound=Callable[[Generator], Any])

_KEY_LIGHT = np.array([-0.45, 0.72, 0.53])  # right, up, toward the camera
_SHADE, _LIGHT = np.array([0.84, 0.83, 0.96]), np.array([1.2, 1.15, 1.03])
_INK = np.array([0.52, 0.56, 0.46])


def recipe(write: Callable[[str, Any], object], folder: str, variants: int = 1) -> Callable[[Maker], Maker]:
    """List a function as the asset of its name, or as NAME_0 and so on. Each gets its own dice."""

    def register(make: Maker) -> Maker:
        def run(name: str) -> None:
            write(name, make(np.random.default_rng(zlib.crc32(name.encode()))))

        for variant in range(variants):
            name = f"{folder}/{make.__name__}" + (f"_{variant}" if variants > 1 else "")
            RECIPES[name] = partial(run, name)
        return make

    return register


def prop(width: float, height: float, variants: int = 1, folder: str = "props") -> Callable[[Maker], Maker]:
    """A model that is seen from one side. It sorts as a box of this size."""
    return recipe(partial(write_sheet, facings=1, box=(width, width, height)), folder, variants)


def figure(width: float, height: float, scale: float = 1) -> Callable[[Maker], Maker]:
    """Clips that are seen from eight sides."""
    return recipe(partial(write_sheet, inked=True, scale=scale, box=(width, width, height)), "figures")


def picture(folder: str, variants: int = 1) -> Callable[[Maker], Maker]:
    return recipe(write_picture, folder, variants)


def write_picture(name: str, pixels: Array) -> None:
    _save(name, PIL.Image.fromarray(pixels.clip(0, 255).round().astype(np.uint8)))


def write_sheet(name: str, source: Source, *, inked: bool = False, **options: Any) -> None:
    """Bake and glaze a sheet, and bring each page down to a byte a pixel. Ink makes a figure stand out."""
    path = bake(source, (ART / name).parent, Path(name).name, occlusion=0.45, **options)
    pixels, normals = (read_pixels(path.with_suffix(each)) for each in (".png", ".normals.png"))
    glow = read_pixels(each)[..., :1] / 255 if (each := path.with_suffix(".emissive.png")).exists() else 0
    colors, alpha = glazed(pixels, normals, glow), pixels[..., 3] / 255
    if inked:
        inside = np.min([np.roll(alpha, step, axis) for step in (-1, 1) for axis in (0, 1)], axis=0)
        colors *= 1 - (1 - inside * alpha)[..., None] * (1 - glow) * _INK
        alpha = alpha**0.7
    cover = (alpha * 3).round().astype(int)
    _save(name, _indexed(colors, cover, {85: 24, 170: 40, 255: 191}))
    _save(f"{name}.normals", _indexed(normals[..., :3], (cover > 0) * 1, {255: 40 if inked else 64}))
    with PIL.Image.open(path.with_suffix(".depth.png")) as depth:
        write_picture(f"{name}.depth", (np.asarray(depth) / 514).round() * 2 * (cover > 0))


def glazed(pixels: Array, normals: Array, glow: Array | float = 0) -> Array:
    """The house style: warm where a surface faces up and left, and cool where it turns away."""
    facing = normals[..., :3] / 127.5 - 1
    lit = np.clip(0.35 + 0.7 * facing @ _KEY_LIGHT, 0, 1)[..., None]
    gain = (_SHADE + (_LIGHT - _SHADE) * lit) * np.interp(facing[..., 2:], (0.1, 0.5), (0.84, 1))
    return np.asarray(pixels[..., :3] * (gain + (1 - gain) * glow)).clip(0, 255)


def _indexed(colors: Array, levels: Array, counts: dict[int, int]) -> PIL.Image.Image:
    """Level 0 is clear. Each further level takes the next alpha in `counts`, and so many colours."""
    indices, palette = np.zeros(levels.shape, np.uint8), [(0, 0, 0, 0)]
    for level, (alpha, count) in enumerate(counts.items(), 1):
        if (chosen := levels == level).any():
            strip = PIL.Image.fromarray(colors[chosen][None].astype(np.uint8))
            strip = strip.quantize(count, PIL.Image.Quantize.MAXCOVERAGE, kmeans=strip.width // 20)
            indices[chosen] = np.asarray(strip)[0] + len(palette)
            palette += [(r, g, b, alpha) for r, g, b in np.reshape(strip.getpalette() or [], (-1, 3))[:count]]
    page = PIL.Image.fromarray(indices)
    page.putpalette(np.array(palette, np.uint8).tobytes(), "RGBA")
    return page


def _save(name: str, page: PIL.Image.Image) -> None:
    path = ART / f"{name}.png"
    path.parent.mkdir(parents=True, exist_ok=True)
    page.save(path)
