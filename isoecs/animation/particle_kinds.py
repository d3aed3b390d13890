"""Kinds of particle. Lengths are in cells, times in seconds, angles in radians and colours 0..255."""

import math
from typing import Annotated, Literal, TypeAlias

from msgspec import Meta

from .catalog import Definition

PARTICLE_LIMIT = 1_000_000
"""The highest that an app's cap on particles may be set."""

_Share: TypeAlias = Annotated[float, Meta(ge=0, le=1)]
_Amount: TypeAlias = Annotated[float, Meta(ge=0, le=1000)]
_Signed: TypeAlias = Annotated[float, Meta(ge=-1000, le=1000)]
_Size: TypeAlias = Annotated[float, Meta(ge=0, le=32)]
_Lifetime: TypeAlias = Annotated[float, Meta(ge=0.001, le=3600)]
_Channel: TypeAlias = Annotated[float, Meta(ge=0, le=255)]
# msgspec 0.23 crashes on a union of a limited number and a fixed tuple, so lengths are given as limits.
_Pair = Meta(min_length=2, max_length=2)
_Rgb: TypeAlias = Annotated[tuple[_Channel, ...], Meta(min_length=3, max_length=3)]
_Blend: TypeAlias = Literal["normal", "additive", "multiply"]
_Curve = Meta(min_length=1, max_length=64)


class Stain(Definition, frozen=True, kw_only=True):
    """The Decal that a particle leaves where it first lands, turned at random."""

    image: str = ""
    """By default a soft dot."""
    size: Annotated[float, Meta(gt=0, le=256)] = 0.25
    chance: _Share = 1
    lifetime: Annotated[float, Meta(ge=0, le=1e9)] | None = 30
    alpha: _Share = 1
    tint: _Rgb = (255, 255, 255)
    blend: _Blend = "normal"
    layer: Annotated[int, Meta(ge=-(2**31), le=2**31)] = 0


class ParticleKind(Definition, frozen=True, kw_only=True):
    """A pair (least, most) gives each particle a random value. A curve's are spread over its life."""

    rate: Annotated[float, Meta(ge=0, le=PARTICLE_LIMIT)] = 0
    """How many an Emitter makes in a second."""
    burst: Annotated[int, Meta(ge=0, le=PARTICLE_LIMIT)] = 0
    """How many are made at once when an Emitter starts, and by `app.particles.burst`."""
    lifetime: _Lifetime | Annotated[tuple[_Lifetime, ...], _Pair] = 1

    radius: _Amount = 0
    """They start anywhere in a level disc of this radius."""
    height: _Signed | Annotated[tuple[_Signed, ...], _Pair] = 0
    speed: _Signed | Annotated[tuple[_Signed, ...], _Pair] = 1
    direction: tuple[_Signed, _Signed, _Signed] = (0, 0, 1)
    """It turns with the emitter's heading."""
    spread: Annotated[float, Meta(ge=0, le=math.tau)] = 0.5
    """How far from `direction` they may stray. From pi up, they go every way."""
    flat: bool = False
    """Whether they stray only round the upright axis, to make a fan or a ring."""
    gravity: _Signed = 0
    drag: _Amount = 0
    """How quickly, per second, their velocity becomes that of the wind."""
    wind: tuple[_Signed, _Signed, _Signed] = (0, 0, 0)

    landing: Literal["rest", "vanish", "pass"] = "rest"
    bounce: _Share = 0
    """The share of its speed that one keeps on landing, until it is slow enough to rest."""
    decal: Stain | None = None

    image: str = ""
    """By default a soft dot. A sheet's frames, or those of its `tag`, play once over a life."""
    tag: str = ""
    variants: bool = False
    """Whether each keeps one of the frames, at random, instead."""
    size: _Size | Annotated[tuple[_Size, ...], _Curve] | None = None
    """A curve of widths. None is the image's own."""
    size_spread: Annotated[float, Meta(ge=1, le=16)] = 1
    """Each is up to this many times larger, or smaller."""
    color: Annotated[tuple[_Channel | _Rgb, ...], _Curve] = (255, 255, 255)
    """One colour or a curve of them, which multiplies the image's."""
    alpha: _Share | Annotated[tuple[_Share, ...], _Curve] = (1, 1, 0)
    material: str = "translucent"
    """The material class: "translucent" is lit, and "effect" additive and unlit."""
    blend: _Blend | None = None
    """None leaves it to the material class."""

    def __post_init__(self) -> None:
        if max(map(abs, self.direction)) < 1e-9:
            raise ValueError("direction must not be all zeros")
        curve = [each for each in self.color if isinstance(each, tuple | list)]
        if len(curve) != len(self.color) and (curve or len(self.color) != 3):
            raise ValueError(
                f"color must be red, green and blue, or a list of such colours, not {self.color}"
            )
        if self.decal and self.landing == "pass":
            raise ValueError('particles whose landing is "pass" never land, and so can leave no decal')
