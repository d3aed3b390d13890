"""The goblin, who walks by keys or to a click, and the camera that follows him."""

import math
from dataclasses import dataclass

import isoecs
from isoecs.animation import FrameEvent
from isoecs.components import Animation, Body, Decal, Marker, Reveal, ShadowCaster, Transform, WalkTo

from .island import Place

SPEED = 3.6
_ZOOMS = (0.6, 2.0)
_KEYS = {"left": "a", "right": "d", "up": "w", "down": "s"}


@dataclass
class Hero:
    """Marks whom the player controls."""


def install(app: isoecs.App, start: Place) -> int:
    """Spawn the hero, and wire up his controls."""
    app.input.bind_all({way: [key, way, f"pad_left_stick_{way}"] for way, key in _KEYS.items()})
    app.input.bind_all({"go": ["mouse_left"], "overlay": ["f3"]})
    app.animations.add("goblin", clips={"walk": {"events": {"step": [2, 6]}}})
    hero = app.world.spawn(
        Hero(),
        Transform(*start, heading=math.pi / 4),
        Body(0.25),
        Animation("goblin", "idle"),
        ShadowCaster(),
        Decal("shade", (0.9, 0.9), alpha=0.7, receivers=["ground"]),
        Reveal(0.35),
        Marker(shape="arrow", size=9),
    )
    app.camera.look_at(*start)
    app.camera.follow(hero, lag=0.15)
    app.add_system(lambda world, dt: _steer(app), name="steer")
    app.add_system(lambda world, dt: _look(app), name="look")
    app.world.on(FrameEvent, lambda event: _leave_footprint(app.world, event))
    return hero


def _steer(app: isoecs.App) -> None:
    world, controls = app.world, app.input
    right, down = controls.vector(*_KEYS)
    for entity, (_, at, body, animation) in world.query(Hero, Transform, Body, Animation):
        if right or down:
            world.try_remove(entity, WalkTo)
            at.heading = math.atan2(down, right) - math.pi / 4  # the screen is turned by this much
            speed = SPEED * math.hypot(right, down)
            body.walk = speed * math.cos(at.heading), speed * math.sin(at.heading)
        elif controls.pressed("go") or (controls.held("go") and world.ticks % 10 == 0):
            x, y = app.camera.to_world(*controls.pointer)
            world.add(entity, WalkTo(x, y, SPEED))
            if controls.pressed("go"):
                world.spawn(Transform(x, y), Decal("click", lifetime=0.6, fade=0.5, layer=2))
        elif not world.has(entity, WalkTo):
            body.walk = 0, 0
        animation.clip = "walk" if math.hypot(*body.velocity) > 0.5 else "idle"


def _look(app: isoecs.App) -> None:
    if app.input.pressed("overlay"):
        app.overlay = not app.overlay
    if app.input.smooth_wheel:
        app.camera.zoom = min(max(app.camera.zoom * 1.2**app.input.smooth_wheel, _ZOOMS[0]), _ZOOMS[1])


def _leave_footprint(world: isoecs.World, event: FrameEvent) -> None:
    if event.name == "step":
        at = world.get(event.entity, Transform)
        side = 0.12 if event.frame < 4 else -0.12
        x, y = at.x - side * math.sin(at.heading), at.y + side * math.cos(at.heading)
        mark = Decal("footprint", (0.5, 0.5), lifetime=14, fade=6, receivers=["ground"])
        world.spawn(Transform(x, y, at.z, at.heading), mark)
