"""Icons, 40 pixels square: small models, seen from the front."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
import PIL.Image
import PIL.ImageFilter
from numpy.random import Generator

from isoecs.arrays import Array
from isoecs.geometry import Projection
from isoecs.meshes import Model, rasterize, shapes

from . import camp, gear, stones
from .clay import (
    around,
    ball,
    blade,
    block,
    flames,
    hoop,
    join,
    limb,
    mix,
    pair,
    polar,
    rock,
    striped,
    turned,
)
from .palette import (
    BARK,
    BONE,
    CLOTH,
    FLINT,
    GOLD,
    GRASS,
    IRON,
    LEAF,
    MAGIC,
    RED,
    ROCK,
    SHELL,
    STEEL,
    STRAW,
    WHITE,
    WOOD,
    Ramp,
)
from .recipes import RECIPES, glazed, recipe, write_picture

SIDE = 40
FINE = SIDE * 4


def shrunk(large: PIL.Image.Image) -> Array:
    return np.asarray(large.resize((SIDE, SIDE), PIL.Image.Resampling.LANCZOS))


def _write_thing(name: str, model: Model) -> None:
    """Fit a model's front into the square, and ink round it."""
    image = rasterize(
        model.scaled(1 / np.ptp(model.bounds, axis=0).max()),
        Projection.diamond(400, 200),
        heading=math.pi / 4,
    )
    assert image.normals is not None
    glow = 0 if image.emissive is None else image.emissive[..., None] / 255
    art = PIL.Image.fromarray(
        np.dstack([glazed(image.pixels, image.normals, glow), image.pixels[..., 3]]).astype(np.uint8)
    )
    art.thumbnail((FINE - 14, FINE - 14))
    square = PIL.Image.new("RGBA", (FINE, FINE))
    square.paste(art, ((FINE - art.width) // 2, (FINE - art.height) // 2))
    outline = PIL.Image.new("RGBA", square.size, "#261a28")
    outline.putalpha(
        square.getchannel("A").filter(PIL.ImageFilter.GaussianBlur(3)).point(lambda a: min(a * 7, 235))
    )
    write_picture(name, shrunk(PIL.Image.alpha_composite(outline, square)))


thing = recipe(_write_thing, "icons")


def _aslant(model: Model) -> Model:
    """Turn something tall side-on, and lean it from corner to corner."""
    return model.turned(-math.pi / 2).turned(roll=-0.75)


@thing
def wood(dice: Generator) -> Model:
    return join(*(camp.log(1, 0.17).moved(0, y, z) for y, z in ((-0.18, 0), (0.18, 0), (0, 0.3)))).turned(
        0.75
    )


@thing
def stone(dice: Generator) -> Model:
    return rock(dice, (0, 0, 0.3), (0.5, 0.55, 0.45), ROCK, 64) + rock(dice, (0.4, -0.35, 0.12), 0.24, ROCK)


@thing
def flint(dice: Generator) -> Model:
    shard = shapes.lathe([(0, 0), (0.3, 0.15), (0.34, 0.45), (0.2, 0.78), (0, 1.1)], sides=7)
    shard = shard.warped(lambda points: points * (0.5, 1, 1) + 0.04 * np.sin(points[:, ::-1] * 19)).flat()
    return shard.painted(mix((FLINT[0], STEEL[0]), 0.3 + shard.normals @ (0, 0.5, 0.6))).turned(roll=-0.5)


@thing
def fibre(dice: Generator) -> Model:
    stalks = [
        limb(
            [polar(a, 0.17, -0.45), polar(a, 0.04), polar(a, 0.26, dice.uniform(0.45, 0.65))],
            (0.03, 0.035, 0.015),
            (GRASS[1], STRAW[1]),
        )
        for a in around(11)
    ]
    return join(*stalks, hoop((0, 0, 0), 0.09, 0.04, BARK)).turned(roll=-0.6)


@thing
def rope(dice: Generator) -> Model:
    path = [
        polar(turn * math.tau, 0.4 + 0.4 * max(0.2 - turn, 0) ** 0.7, turn * 0.15)
        for turn in np.linspace(-0.05, 2.9, 170)
    ]
    coil = shapes.tube(path, 0.08)
    ring, side = np.divmod(np.arange(len(coil.points)), 10)
    return coil.painted(
        mix((BARK[0], STRAW[1]), 0.75 + 0.45 * np.sin(ring * 1.6 + side * math.tau / 10))
    ).turned(pitch=-0.3)


@thing
def berries(dice: Generator) -> Model:
    places = (0, -0.2, 0.2), (0, 0.2, 0.2), (0.2, 0, 0)
    fruit = [ball(at, 0.22, RED, 24) + ball(np.add(at, (0.14, 0.07, 0.15)), 0.035, WHITE) for at in places]
    return join(*fruit, pair(blade([(0, 0, 0.4), (-0.05, 0.2, 0.62), (0, 0.48, 0.6)], 0.15, LEAF)))


@thing
def coconut(dice: Generator) -> Model:
    husk = turned([(0, -0.4), (0.3, -0.27), (0.4, 0)], BARK)
    flesh = shapes.lathe([(0.36, 0), (0.27, 0.01), (0.2, -0.12), (0, -0.16)], CLOTH[1]).glowing(0.5)
    half = join(husk, flesh, hoop((0, 0, 0), 0.38, 0.025, BARK[0])).turned(pitch=-0.5)
    return ball((-0.4, 0.28, 0.1), 0.4, BARK, 24) + half


def _bone(length: float) -> Model:
    knobs = [ball((x, 0, z), 0.1, BONE) for x in (-0.07, 0.07) for z in (0, length)]
    return join(limb([(0, 0, 0), (0, 0, length)], (0.075, 0.058, 0.075), BONE), *knobs)


def _haunch(color: Ramp, streak: tuple[float, float, float]) -> Model:
    flesh = turned([(0.07, 0.28), (0.22, 0.52), (0.3, 0.8), (0, 1.05)], color, 48, 32)
    return _aslant(_bone(0.6) + striped(flesh, streak, lambda p: np.sin(p[:, 2] * 30 + p[:, 0] * 9) > 0.85))


@thing
def raw_meat(dice: Generator) -> Model:
    return _haunch((RED[0], SHELL[0]), SHELL[1])


@thing
def cooked_meat(dice: Generator) -> Model:
    return _haunch(((130, 62, 30), (216, 134, 56)), (86, 42, 28))


@thing
def shell(dice: Generator) -> Model:
    return gear.scallop().turned(pitch=0.4)


@thing
def bone(dice: Generator) -> Model:
    return _aslant(_bone(0.8))


@thing
def hide(dice: Generator) -> Model:
    out, angle = np.mgrid[0.01:1:9j, 0 : math.tau : 81j]
    reach = out * (0.4 + 0.17 * np.sin(2 * angle) ** 8 + 0.1 * np.sin(angle) ** 30)
    pelt = shapes.patch(
        np.dstack([-0.15 * out**2, reach * np.cos(angle) * 0.95, reach * np.sin(angle) * 1.1])
    )
    return pelt.painted(
        mix((BARK[0], WOOD[1]), np.abs(pelt.points[:, 1]) * 2.2 + out.ravel() ** 6 * 0.5)
    ).turned(pitch=0.5)


@thing
def sail(dice: Generator) -> Model:
    return camp.sail(1, 1).turned(0.3, pitch=0.3)


@thing
def rudder(dice: Generator) -> Model:
    boards = [
        block((0, -0.17 * at, 0.3 - 0.03 * at), (0.07, 0.18, 0.62 - 0.1 * at), WOOD, 0.1 * at, 0)
        for at in (1, 2, 3)
    ]
    straps = [block((0, -0.22, z), (0.11, 0.6, 0.06), IRON, 0.3, 0) for z in (0.12, 0.36)]
    return join(
        limb([(0, 0, 0), (0, 0, 1)], 0.07, BARK),
        limb([(0, 0, 0.92), (0, 0.45, 1)], 0.05, WOOD),
        *boards,
        *straps,
    )


@thing
def crystal(dice: Generator) -> Model:
    color = (30, 140, 190), MAGIC[1]
    return stones.gem(1, color).scaled((1.3, 1.3, 1)) + pair(stones.gem(0.62, color).turned(roll=0.65))


@thing
def key(dice: Generator) -> Model:
    bow = hoop((0, 0, 0), 0.17, 0.055, GOLD).turned(roll=math.pi / 2).moved(z=0.85)
    wards = [limb([(0, 0, z), (0.18, 0, z)], 0.048, GOLD) for z in (0.05, 0.22)]
    return _aslant(
        join(bow, limb([(0, 0, 0), (0, 0, 0.66)], 0.052, GOLD), hoop((0, 0, 0.58), 0.05, 0.03, GOLD), *wards)
    )


@thing
def potion(dice: Generator) -> Model:
    flask = striped(ball((0, 0, 0), 0.36, RED, 40).glowing(0.4), (200, 226, 236), lambda p: p[:, 2] > 0.2)
    neck = limb([(0, 0, 0.3), (0, 0, 0.48)], 0.11, STEEL) + hoop((0, 0, 0.52), 0.115, 0.04, STEEL)
    return join(
        flask,
        neck,
        shapes.cylinder(0.09, 0.2, WOOD[1], top=0.11).moved(z=0.5),
        ball((0.29, 0.17, 0.1), 0.05, WHITE),
    )


def _borrow(name: str, model: Callable[[], Model]) -> None:
    RECIPES[f"icons/{name}"] = lambda: _write_thing(f"icons/{name}", model())


def _weapon(make: Callable[[], Model]) -> Model:
    return _aslant(make().scaled((1.3, 1.3, 1)))


_dice = partial(np.random.default_rng, 0)
for _make in (gear.club, gear.spear, gear.cutlass, gear.staff):
    _borrow(_make.__name__, partial(_weapon, _make))
_borrow("shield", lambda: gear.shield().turned(pitch=0.4))
_borrow("helmet", lambda: gear.helmet().turned(0.9).turned(pitch=0.25))
_borrow("campfire_icon", lambda: camp.cold_campfire(_dice()) + flames(0, 0.8).moved(z=0.1))
_borrow("palisade_icon", lambda: camp.palisade_x(_dice()).turned(-1.2))
_borrow("raft_icon", lambda: camp.raft(_dice()).turned(-0.6).scaled((1, 1, 0.8)))
_borrow(
    "torch_icon",
    lambda: (limb([(0, 0, 0), (0, 0, 0.6)], (0.05, 0.09), WOOD) + flames(0, 0.6).moved(z=0.55)).turned(
        roll=-0.5
    ),
)
