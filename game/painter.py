"""Paints an island's ground and surf, a page at a time, by blending textures along its smooth outlines."""

import functools
import itertools
import math

import numpy as np
import PIL.Image

from isoecs.arrays import Array
from isoecs.assets import Assets, Image
from isoecs.geometry import Projection

from .island import Biome, Island

PAGE = (256, 128)
SURF_FRAMES = 20
SHALLOWS = (-8.0, 2.0)
"""The stretch of `Island.shore` that water colours."""
SURF = (-4.5, 0.9)

TEXTURES = {Biome.MEADOW: "meadow", Biome.JUNGLE: "jungle", Biome.TRAIL: "trail", Biome.RUINS: "paving"}
_DETAIL = 4  # samples to a cell, between which it is enough to blend straight
_SKEWED = 4  # pixels between the samples that are taken from those
_GLANCE = 8  # pixels between the samples that tell whether a page has any of something
_MARGIN = 12  # cells of open sea round the island, for pages that overhang it
_SHADE, _SUNLIGHT = (26, 66, 58), (232, 226, 112)
_STEPS = 256
_MOMENTS, _LACES = SURF_FRAMES * 3, 8

# By distance inland: the colour over the sand, its opacity, and the opacity of both over the open sea.
_WATER = {
    -8.0: (30, 130, 172, 255, 0),
    -5.0: (34, 164, 188, 255, 130),
    -2.8: (52, 196, 198, 235, 205),
    -1.2: (92, 216, 204, 190, 245),
    -0.2: (150, 226, 204, 130, 255),
    0.1: (186, 160, 112, 120, 255),
    0.7: (190, 156, 104, 100, 255),
    1.2: (200, 166, 110, 25, 255),
    2.0: (200, 166, 110, 0, 255),
}


class Painter:
    """A page is named by its top-left corner, in pixels from the world's origin."""

    def __init__(self, island: Island, assets: Assets, projection: Projection) -> None:
        self._assets, self._projection = assets, projection
        self._shore = _enlarged(island.shore)
        self._covers = {name: _enlarged(island.cover[biome]) for biome, name in TEXTURES.items()}
        y, x = np.indices(island.shore.shape)
        self._lag = _enlarged(np.sin(x / 4.1) + np.sin(y / 5.3) + 2)
        self._shade = _shade_of(island)
        depths = np.linspace(*SHALLOWS, _STEPS)
        water = [np.interp(depths, list(_WATER), channel) for channel in zip(*_WATER.values(), strict=True)]
        self._water, self._opacity = _packed(np.transpose(water[:4])), water[4].astype(np.uint8)
        self._surf_places = functools.lru_cache(64)(self._find_surf_places)

    def ground(self, corner: tuple[int, int]) -> Image:
        page = PIL.Image.fromarray(self._texture("sand", corner))
        for name, cover in self._covers.items():
            rough = self._sample(cover, corner, _GLANCE)
            if rough.min() > 0.99:
                page = PIL.Image.fromarray(self._texture(name, corner))
            elif rough.max() > 0.02:
                texture = self._texture(name, corner)
                relief = texture[..., 3] * np.float32(0.75 / 255)
                share = (self._sample(cover, corner) + relief - 0.875) * 5 + 0.5
                page = PIL.Image.composite(PIL.Image.fromarray(texture), page, _mask(share))
        page, shade = page.convert("RGB"), self._sample(self._shade, corner, 2)
        for color, share in ((_SHADE, shade), (_SUNLIGHT, -shade)):
            if share.max() > 1 / 255:
                page.paste(color, mask=_mask(share).resize(PAGE, PIL.Image.Resampling.BILINEAR))
        if self._sample(self._shore, corner, _GLANCE).min() > SHALLOWS[1] + 0.5:
            return Image(np.array(page.convert("RGBA")))
        steps = self._steps(corner, SHALLOWS)
        water = PIL.Image.fromarray(self._water.take(steps)[..., None].view(np.uint8))
        page.paste(water, mask=water)
        page.putalpha(PIL.Image.fromarray(self._opacity.take(steps)))
        return Image(np.array(page))

    def surf(self, corner: tuple[int, int], frame: int) -> Image:
        foam = _foam()
        places = self._surf_places(corner) + frame * len(foam) // SURF_FRAMES
        return Image(foam.take(places, mode="wrap")[..., None].view(np.uint8))

    def _find_surf_places(self, corner: tuple[int, int]) -> Array:
        """Where each pixel is in the table of foam, at the first frame."""
        moment = (self._sample(self._lag, corner) * _MOMENTS / 5).astype(np.int32)
        lace = self._texture("lace", corner)[..., 0] // (256 // _LACES)
        return np.asarray((moment * _STEPS + self._steps(corner, SURF)) * _LACES + lace)

    def _steps(self, corner: tuple[int, int], span: tuple[float, float]) -> Array:
        """Each pixel's distance inland, roughened by the sand's relief, in _STEPS over a span."""
        relief = self._texture("sand", corner)[..., 3] * np.float32(0.5 / 255)
        steps = (self._sample(self._shore, corner) + relief - 0.25 - span[0]) * (_STEPS / (span[1] - span[0]))
        return np.asarray(steps.clip(0, _STEPS - 1), np.int32)

    def _texture(self, name: str, corner: tuple[int, int]) -> Array:
        pixels = self._assets.image(name).pixels
        left, top = corner[0] % pixels.shape[1], corner[1] % pixels.shape[0]
        return pixels[top : top + PAGE[1], left : left + PAGE[0]]

    def _sample(self, values: PIL.Image.Image, corner: tuple[int, int], step: int = 1) -> Array:
        """What lies under every `step`th pixel of a page. Stretching is far quicker than skewing."""
        coarse = max(step, _SKEWED)
        left, top, width, height = (
            corner[0] - coarse,
            corner[1] - coarse,
            PAGE[0] // coarse,
            PAGE[1] // coarse,
        )
        axes = np.transpose(
            [self._projection.to_world(*at) for at in ((coarse, 0), (0, coarse), (left, top))]
        )
        axes[:, 2] += _MARGIN
        affine, bilinear = PIL.Image.Transform.AFFINE, PIL.Image.Resampling.BILINEAR
        # With a rim of samples round it, so that pages meet without seams.
        skewed = values.transform(
            (width + 2, height + 2), affine, (axes * _DETAIL).ravel().tolist(), bilinear
        )
        size = PAGE[0] // step, PAGE[1] // step
        return np.asarray(skewed.resize(size, bilinear, (1, 1, width + 1, height + 1)))


def _mask(share: Array) -> PIL.Image.Image:
    return PIL.Image.fromarray((share.clip(0, 1) * 255).astype(np.uint8))


def _packed(colors: Array) -> Array:
    """A flat table with a uint32 for each RGBA colour, which is far quicker to look up in."""
    return np.ascontiguousarray(colors, np.uint8).view(np.uint32).ravel()


def _enlarged(cells: Array) -> PIL.Image.Image:
    picture = PIL.Image.fromarray(np.pad(cells, _MARGIN, "edge").astype(np.float32))
    return picture.resize((picture.width * _DETAIL, picture.height * _DETAIL), PIL.Image.Resampling.BICUBIC)


def _shade_of(island: Island) -> PIL.Image.Image:
    """Gloom round the feet of things, and broad patches of lush and of dry grass. Negative is light."""
    standing = np.pad(island.solid & (island.shore > 1), 1) * 1.0
    gloom = sum(
        np.roll(standing, step, (0, 1))[1:-1, 1:-1] for step in itertools.product((-1, 0, 1), repeat=2)
    )
    green = island.cover[Biome.MEADOW]
    return _enlarged(
        (0.035 * gloom + 0.12 * standing[1:-1, 1:-1]) * (0.25 + 0.75 * green) + 0.12 * island.lushness * green
    )


@functools.cache
def _foam() -> Array:
    """RGBA by moment, distance inland and lace: waves that roll in, and their wash up the sand."""
    time, shore, lace = np.ix_(
        np.arange(_MOMENTS) / _MOMENTS, np.linspace(*SURF, _STEPS), np.linspace(0, 1, _LACES)
    )

    def froth(behind: Array, length: float) -> Array:
        """A crisp front, and a trail that breaks up into lace."""
        return np.asarray(
            (behind / 0.05).clip(0, 1) * ((lace * 0.9 + 0.35 - behind / length) * 2.5).clip(0, 1)
        )

    wash = 0.2 + 0.42 * np.sin(time * math.tau - 0.4) - shore
    wave = (time - shore / 2.3 - 0.1) % 1 * 2.3
    strength = np.interp(shore, (SURF[0], -2.6, -1, -0.2), (0, 0.25, 0.8, 0))
    white = np.maximum(froth(wash, 0.55) * 0.95, froth(wave, 0.7) * strength)
    film = (wash / 0.05).clip(0, 1) * np.interp(shore, (-0.8, 0.1), (0, 0.42))
    alpha = white + film * (1 - white)
    color = (140, 224, 212) + (white / np.maximum(alpha, 1e-6))[..., None] * (112, 31, 38)
    return _packed(np.concatenate([color, alpha[..., None] * 255], axis=-1))
