"""What the rules look and sound like: flashes, blood, footprints, corpses and lightning."""

import itertools
import math

import numpy as np

from isoecs import App
from isoecs.animation import FrameEvent
from isoecs.components import Animation, Light, Marker, Sprite, Transform

from .common import add_rule, ahead, listen, place_of, spawn
from .components import Arc, Fighter, Fleeting, Health, Hero
from .events import Did, Died, Hurt

_WHITE, _WOUND, _ICE = (255, 255, 255), (255, 120, 110), (150, 205, 255)
_CORPSE_SECONDS = 6


def install(app: App) -> None:
    listen(app, Hurt, _hurt)
    listen(app, Died, _died)
    listen(app, FrameEvent, _stepped)
    add_rule(app, fade_away)
    add_rule(app, crackle)


def fade_away(app: App, dt: float) -> None:
    for entity, (fleeting,) in app.world.query(Fleeting):
        if fleeting.seconds <= dt:
            app.world.despawn(entity)
            continue
        if light := app.world.try_get(entity, Light):
            light.intensity *= 1 - dt / fleeting.seconds
        fleeting.seconds -= dt


def crackle(app: App, dt: float) -> None:
    for _, (arc,) in app.world.query(Arc):
        for start, end in itertools.pairwise(arc.points):
            points = np.linspace(start, end, 3 + int(math.dist(start, end) * 2))
            points[1:-1] += app.world.random.normal(0, 0.13, points[1:-1].shape)
            for color, width in (((110, 140, 255, 70), 10), ((170, 210, 255, 170), 4), (_WHITE, 1.5)):
                app.draw.lines(points[:-1], points[1:], color, width=width)


def _hurt(app: App, event: Hurt) -> None:
    world, entity, place = app.world, event.entity, place_of(app, event.entity)
    fighter = world.try_get(entity, Fighter)
    chill = fighter.chilled_until - world.time if fighter else 0
    if world.has(entity, Sprite):
        tint, seconds = (_ICE, chill) if chill > 0 else (_WOUND, 0.18)
        app.tweens.start(entity, Sprite, "tint", _WHITE, seconds, start=tint, ease="quad_in")
    app.sound.play("hurt" if world.has(entity, Hero) else "hit", at=place, vary=0.15)
    app.particles.burst("hit", *place, 0.6, heading=event.heading)
    if mark := world.get(entity, Health).bleeds:
        # It is thrown on and down, so that it spatters a wall behind the victim as well as the floor.
        slant = {"direction": (*ahead((0, 0), event.heading, 0.8), -1)}
        spot = ahead(place, event.heading, world.random.uniform(0.3, 0.9))
        spawn(app, mark, spot, 0.15, world.random.uniform(0, math.tau), Decal=slant)


def _died(app: App, event: Died) -> None:
    world, entity = app.world, event.entity
    animation = world.try_get(entity, Animation)
    if animation:
        animation.clip, animation.speed = "death", 1
    if not world.has(entity, Hero):
        seconds = _CORPSE_SECONDS if animation else 1
        app.sound.play("enemy_death", at=place_of(app, entity), vary=0.2)
        world.try_remove(entity, Marker)
        world.add(entity, Fleeting(seconds))
        if world.has(entity, Sprite):
            app.tweens.start(entity, Sprite, "alpha", 0, 1, delay=seconds - 1)


def _stepped(app: App, event: FrameEvent) -> None:
    if event.name == "step":
        heading = app.world.get(event.entity, Transform).heading
        foot = ahead(place_of(app, event.entity), heading + math.pi / 2, 0.12 if event.frame < 4 else -0.12)
        spawn(app, "footprint", foot, heading=heading)
        app.sound.play("step", volume=0.4, vary=0.2)
        app.world.emit(Did("do", "walk"))
