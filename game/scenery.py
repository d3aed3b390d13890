"""Turning an island's props into entities, with their shadows, lights and markings."""

import itertools
import math
from collections import defaultdict

import numpy as np

import isoecs
from isoecs.components import (
    Animation,
    Box,
    Cylinder,
    Decal,
    Emitter,
    Light,
    MaterialClass,
    ShadowCaster,
    Shape,
    Sprite,
    Transform,
)
from isoecs.ecs import Component

from .island import UNDERGROWTH, Island, Prop

_SHADOWLESS = {"driftwood"}.union(*UNDERGROWTH.values())
_FADING = {
    "palm",
    "tree",
    "fig_tree",
    "flame_tree",
    "banana",
    "wall_x",
    "wall_y",
    "pillar",
    "arch",
    "shipwreck",
}
"""These give way when they hide the hero."""
_SHADOWS: dict[str, Shape] = {
    "wall_x": Box(1, 0.56, 1.3),
    "wall_y": Box(0.56, 1, 1.3),
    "low_wall_x": Box(1, 0.56, 0.35),
    "low_wall_y": Box(0.56, 1, 0.35),
    "pillar": Cylinder(0.24, 2.4),
    "barrel": Cylinder(0.25, 0.7),
    "crag": Cylinder(0.5, 1.5),
}
_LIGHTS = {
    "campfire": Light((255, 140, 40), 8.5, 1.3, shadows=True, flicker=0.25, softness=0.1, falloff="smooth"),
    "torch": Light((200, 110, 36), 5.5, 1.6, flicker=0.2, falloff="smooth"),
    "altar": Light((20, 170, 150), 4, 1.8),
}
_FIRES = {"campfire", "torch"}


class Steady(Component):
    """Marks a light that burns day and night."""


def lay_scenery(app: isoecs.App, island: Island) -> None:
    by_kind = defaultdict(list)
    for prop in island.props:
        by_kind[prop.kind].append(prop)
    for kind, props in by_kind.items():
        spawn_props(app, kind, props)
    _mark(app, island)
    _kindle(app, island)
    app.add_system(lambda world, dt: _dim_lights(app), name="dim_lights")


def spawn_props(app: isoecs.App, kind: str, props: list[Prop]) -> None:
    """Each takes one of the kind's variants, if it has any."""
    numbered = (f"{kind}_{variant}" for variant in itertools.count())
    images = list(itertools.takewhile(app.assets.__contains__, numbered)) or [kind]
    x, y, z = np.transpose([prop[1:] for prop in props])
    parts: list[object] = [MaterialClass("wall" if kind in _FADING else "prop")]
    if kind in _LIGHTS:
        parts += [_LIGHTS[kind], Steady()]
    if kind in _FIRES:
        parts.append(Animation.many(images[0], time=app.world.random.random(len(props))))
    elif kind not in _SHADOWLESS:
        parts.append(ShadowCaster(_SHADOWS.get(kind)))
    sprites = Sprite.many(app.world.random.choice(images, len(props)).tolist())
    app.world.spawn_many(len(props), Transform.many(x, y, z), sprites, *parts)


def _dim_lights(app: isoecs.App) -> None:
    """Lights add to the daylight, so by day they are turned down, lest they glare."""
    if app.world.ticks % 15 == 0:
        intensity = np.interp(app.ambient[1], (110, 255), (1.1, 0.1))
        app.world.write(app.world.entities(Light, Steady), Light, intensity=round(float(intensity), 2))


def _kindle(app: isoecs.App, island: Island) -> None:
    """Smoke and embers over the campfire, and motes round the altar."""
    add, drift = app.particles.add, (0.25, -0.25, 0.6)
    add(
        "smoke",
        image="smoke",
        rate=4,
        lifetime=(2.5, 3.5),
        height=0.8,
        wind=drift,
        drag=1,
        size=(0.3, 0.8, 1.3),
        alpha=(0, 0.4, 0.2, 0),
    )
    add(
        "embers",
        image="spark",
        rate=6,
        lifetime=(0.8, 1.8),
        height=0.5,
        radius=0.2,
        speed=(0.8, 1.8),
        wind=drift,
        drag=1,
        size=(0.22, 0.08),
        material="effect",
    )
    add(
        "motes",
        image="glow",
        rate=5,
        lifetime=(2, 3),
        radius=2.2,
        speed=(0.2, 0.5),
        size=0.25,
        color=(70, 255, 225),
        alpha=(0, 1, 0),
        material="effect",
    )
    for kind, place in (("smoke", island.camp), ("embers", island.camp), ("motes", island.ruins)):
        app.world.spawn(Transform(*place), Emitter(kind))


def _mark(app: isoecs.App, island: Island) -> None:
    """Moss and runes on the ruins, and soot under the fire."""
    spawn, dice = app.world.spawn, app.world.random
    spawn(Transform(*island.camp), Decal("scorch", (2.2, 2.2), alpha=0.6, receivers=["ground"]))
    spawn(Transform(*island.ruins), Decal("rune_circle", (5, 5), receivers=["ground"]))
    for kind, x, y, _ in island.props:
        if kind in ("wall_x", "wall_y"):
            facing = (0, -1, 0) if kind == "wall_x" else (-1, 0, 0)
            if dice.random() < 0.3:
                spawn(Transform(x, y, 0.75), Decal(f"rune_{dice.integers(4)}", (0.75, 0.75), facing))
                spawn(
                    Transform(x - facing[0] * 0.8, y - facing[1] * 0.8),
                    Light((30, 255, 220), 1.7, 0.75),
                    Steady(),
                )
            elif dice.random() < 0.6:
                spawn(Transform(x, y, dice.uniform(0, 0.5)), Decal("moss", (1.7, 1.5), facing))
        elif kind.endswith("pillar"):
            spawn(
                Transform(x, y, heading=dice.uniform(0, math.tau)),
                Decal("moss", (2.2, 2.2), reach=0.3),
            )
