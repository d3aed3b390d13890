"""What happens in each tick. A system is a function of the world and the time step."""

import math

from isoecs import App, World
from isoecs.components import Animation, Body, Transform, WalkTo
from isoecs.gui import FloatingText

from .components import Player, Treasure


def steer(app: App, world: World, dt: float) -> None:
    """A click finds a path, and the keys take over from it."""
    right, down = app.input.vector("left", "right", "up", "down")
    click = app.input.pressed_at("walk")
    for entity, (player, body, at) in world.query(Player, Body, Transform):
        if right or down:
            # x runs down-right on the screen, and y down-left.
            x, y = (down + right) / math.sqrt(2), (down - right) / math.sqrt(2)
            world.try_remove(entity, WalkTo)
            body.walk, at.heading = (x * player.speed, y * player.speed), math.atan2(y, x)
        elif click and (hit := app.pick(*click)):
            place = hit.position[:2] if hit.entity is None else _foot(world, hit.entity)
            world.add(entity, WalkTo(*place, speed=player.speed))
        elif not world.has(entity, WalkTo):
            body.walk = (0, 0)


def gather(app: App, world: World, dt: float) -> None:
    for hero, (player,) in world.query(Player):
        for thing, (treasure, at) in world.query(Treasure, Transform):
            if math.dist(_foot(world, hero), (at.x, at.y)) < player.reach:
                player.score += treasure.worth
                app.sound.play("pickup", vary=0.1)
                app.particles.burst("sparkle", at.x, at.y, 0.4)
                app.gui.add(FloatingText(f"+{treasure.worth}", follow=hero, above=1.4))
                world.despawn(thing)


def animate(world: World, dt: float) -> None:
    for _, (body, animation) in world.query(Body, Animation):
        if body.kind == "dynamic":
            animation.clip = "walk" if any(body.walk) else "idle"


def _foot(world: World, entity: int) -> tuple[float, float]:
    at = world.get(entity, Transform)
    return at.x, at.y
