"""The goblin, who walks by keys or to a click, and the camera that follows him."""

import math
from dataclasses import dataclass

import isoecs
from isoecs.animation import FrameEvent
from isoecs.components import Animation, Decal, Reveal, ShadowCaster, Transform

from .island import Place

SPEED = 3.6
_RADIUS = 0.25
_ZOOMS = (0.6, 2.5)
_KEYS = {"left": "a", "right": "d", "up": "w", "down": "s"}


@dataclass
class Hero:
    goal: Place | None = None


def install(app: isoecs.App, start: Place) -> int:
    """Spawn the hero, and wire up his controls."""
    app.input.bind_all({way: [key, way, f"pad_left_stick_{way}"] for way, key in _KEYS.items()})
    app.input.bind_all({"go": ["mouse_left"], "overlay": ["f3"]})
    app.animations.add("goblin", clips={"walk": {"events": {"step": [2, 6]}}})
    hero = app.world.spawn(
        Transform(*start, heading=math.pi / 4),
        Animation("goblin", "idle"),
        Hero(),
        ShadowCaster(),
        Reveal(0.35),
    )
    app.camera.look_at(*start)
    app.camera.follow(hero, lag=0.15)
    app.add_system(lambda world, dt: _walk(app, dt), name="walk")
    app.add_system(lambda world, dt: _look(app), name="look")
    app.world.on(FrameEvent, lambda event: _leave_footprint(app.world, event))
    return hero


def _walk(app: isoecs.App, dt: float) -> None:
    right, down = app.input.vector(*_KEYS)
    for _, (hero, at, animation) in app.world.query(Hero, Transform, Animation):
        if app.input.held("go") or app.input.pressed("go"):
            hero.goal = app.camera.to_world(*app.input.pointer)
        if app.input.pressed("go") and hero.goal:
            app.world.spawn(Transform(*hero.goal), Decal("decals/click", lifetime=0.6, fade=0.5, layer=2))
        way = complex(down + right, down - right) / math.sqrt(2)
        if not way and hero.goal and abs(rest := complex(hero.goal[0] - at.x, hero.goal[1] - at.y)) > 0.1:
            way = rest / abs(rest)
        else:
            hero.goal = None
        before, step = (at.x, at.y), way * SPEED * dt
        if way:
            at.heading = math.atan2(way.imag, way.real)
            at.x += step.real * _is_clear(app, at.x + step.real, at.y)
            at.y += step.imag * _is_clear(app, at.x, at.y + step.imag)
        animation.clip = "idle" if (at.x, at.y) == before else "walk"


def _is_clear(app: isoecs.App, x: float, y: float) -> bool:
    app.terrain.update()
    return not app.terrain.solid[
        int(y - _RADIUS) : int(y + _RADIUS) + 1, int(x - _RADIUS) : int(x + _RADIUS) + 1
    ].any()


def _look(app: isoecs.App) -> None:
    if app.input.pressed("overlay"):
        app.overlay = not app.overlay
    if app.input.smooth_wheel:
        least, most = (zoom * app.display_scale for zoom in _ZOOMS)
        app.camera.zoom = min(max(app.camera.zoom * 1.2**app.input.smooth_wheel, least), most)


def _leave_footprint(world: isoecs.World, event: FrameEvent) -> None:
    if event.name == "step":
        at = world.get(event.entity, Transform)
        side = 0.12 if event.frame < 4 else -0.12
        x, y = at.x - side * math.sin(at.heading), at.y + side * math.cos(at.heading)
        mark = Decal("decals/footprint", (0.42, 0.42), lifetime=14, fade=6, receivers=["ground"])
        world.spawn(Transform(x, y, at.z, at.heading), mark)
