"""What a triangle's surface is like, and the tables in which kernels look that up."""

import functools
from dataclasses import dataclass
from typing import Literal

import numpy as np

from isoecs.arrays import Array, Pixels
from isoecs.assets import Image
from isoecs.errors import InvalidValueError, unknown

TEXTURE_SIDE = 2048
"""A larger texture is halved until it fits: sprites never show more."""

Wrap = Literal["repeat", "clamp", "mirror"]
REPEAT, CLAMP, MIRROR = range(3)
_WRAPS = {"repeat": REPEAT, "clamp": CLAMP, "mirror": MIRROR}
_LEVELS = TEXTURE_SIDE.bit_length()

MATERIAL_ROW = np.dtype(
    [
        ("two_sided", np.bool_),
        ("see_through", np.bool_),
        ("nearest", np.bool_),
        ("cutoff", np.float32),  # negative where alpha blends
        ("wrap", np.int32, 2),
        ("levels", np.int32),  # 0 without a texture
        ("mips", np.int32, (_LEVELS, 3)),  # each level's first texel, width and height
    ],
    align=True,
)


@dataclass(frozen=True, eq=False)
class Material:
    texture: Pixels | None = None
    """Multiplies the vertices' colours. The uv (0, 0) is its top-left corner."""
    glow: Array | None = None
    """H x W uint8, of the texture's size: multiplies the vertices' emissive share."""
    two_sided: bool = True
    alpha: Literal["opaque", "mask", "blend"] = "opaque"
    cutoff: float = 0.5
    """With alpha "mask", what is less opaque than this is a hole."""
    nearest: bool = False
    """Show texels as sharp squares."""
    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat")

    def __post_init__(self) -> None:
        for given, known in (
            (self.alpha, ("opaque", "mask", "blend")),
            *((wrap, _WRAPS) for wrap in self.wrap),
        ):
            if given not in known:
                raise InvalidValueError(unknown("material setting", given, known))
        if self.texture is not None:
            Image(self.texture, emissive=self.glow)  # checks shapes and types

    @functools.cached_property
    def mips(self) -> list[Array]:
        """The texture at ever halved sizes. A texel's 8 bytes multiply a vertex's 8 attributes."""
        if self.texture is None:
            return []
        level = np.full((*self.texture.shape[:2], 8), 255, np.uint8)
        level[..., :4] = self.texture
        if self.glow is not None:
            level[..., 7] = self.glow
        if self.alpha == "opaque":
            level[..., 3] = 255
        else:  # premultiplied, so that what is painted in holes does not bleed out of them
            level[..., :3] = np.rint(level[..., :3] * (level[..., 3:4] / np.float32(255)))
        levels = [level]
        while levels[-1].size > 8:
            levels.append(_halved(levels[-1]))
        return [level for level in levels if max(level.shape[:2]) <= TEXTURE_SIDE]


@functools.lru_cache(maxsize=8)  # the poses of one model share their materials
def material_tables(materials: tuple[Material, ...]) -> tuple[Array, Array]:
    """A row for each material, and all their texels in one flat array."""
    rows = np.zeros(len(materials), MATERIAL_ROW)
    texels, count = [np.zeros(0, np.uint8)], 0
    for row, material in zip(rows, materials, strict=True):
        row["two_sided"], row["nearest"] = material.two_sided, material.nearest
        row["see_through"] = material.alpha != "opaque"
        row["cutoff"] = material.cutoff if material.alpha == "mask" else -1
        row["wrap"] = [_WRAPS[wrap] for wrap in material.wrap]
        row["levels"] = len(material.mips)
        for index, level in enumerate(material.mips):
            row["mips"][index] = count, level.shape[1], level.shape[0]
            texels.append(level.ravel())
            count += level.size // 8
    return rows, np.concatenate(texels)


def _halved(level: Array) -> Array:
    import PIL.Image

    size = max(level.shape[1] // 2, 1), max(level.shape[0] // 2, 1)
    half = np.full((size[1], size[0], 8), 255, np.uint8)
    for channel in (0, 1, 2, 3, 7):
        half[..., channel] = PIL.Image.fromarray(level[..., channel]).resize(size, PIL.Image.Resampling.BOX)
    return half
