"""Saving, loading and going on gives what going on gives."""

from dataclasses import dataclass, field

import esper
import numpy as np
import pytest
from PIL import Image

from isoecs import InvalidValueError, Look, PictureLayer, Tile
from isoecs.animation import FrameEvent, TweenFinished
from isoecs.app.saves import Loaded
from isoecs.components import (
    Animation,
    Arrived,
    Attached,
    Body,
    Box,
    DayCycle,
    Decal,
    Emitter,
    Sight,
    Sprite,
    Transform,
    WalkTo,
)
from isoecs.physics import Entered, Left
from isoecs.saves import SaveError


@dataclass
class Wanderer:
    friend: int = 0
    visits: list = field(default_factory=list)


@dataclass
class Diary:
    lines: list = field(default_factory=list)


def wire(app):
    """The game's code, which no save holds."""
    Image.fromarray(np.random.default_rng(0).integers(256, size=(16, 64, 4), dtype=np.uint8)).save("bug.png")
    app.assets.add_grid("bug", "bug.png", (16, 16), tags={"walk": range(3), "rest": [3]})
    app.animations.add("bug", clips={"walk": {"events": {"step": [1]}}})
    app.particles.add("drip", rate=30, lifetime=1, speed=1, gravity=9, decal={"image": "red", "lifetime": 1})
    diary = app.saves.keep("diary", Diary())
    for kind in (Arrived, Entered, Left, FrameEvent, TweenFinished):
        app.world.on(kind, lambda event: diary.lines.append((app.world.ticks, repr(event))))

    def wander(world, dt):
        for entity, (wanderer, at, animation) in world.query(Wanderer, Transform, Animation):
            if not world.has(entity, WalkTo):
                wanderer.visits.append((at.x, at.y))
                world.add(entity, WalkTo(*world.random.uniform(1, 11, 2), speed=4))
            animation.clip = "rest" if world.ticks % 50 > 40 else "walk"
            if world.random.random() < 0.05:
                world.despawn(wanderer.friend) if wanderer.friend else None
                wanderer.friend = world.spawn(Transform(0, 0), Sprite("blue"), Attached(entity, (0.5, 0, 0)))
                app.tweens.start(wanderer.friend, Sprite, "scale", 0.2, 0.3, ease="quad_in")
                world.spawn(
                    Transform(at.x, at.y, 1), Body(0.1, "projectile", velocity=(3, 1), range=2, hits=())
                )
        if world.ticks % 45 == 0:
            app.layers[0].set(*world.random.integers(12, size=2), int(world.random.random() < 0.5))

    app.add_system(wander)
    return diary


def populate(app):
    world = app.world
    app.add_tiles(np.zeros((12, 12), int), ["grass", "stone"], costs={"stone": 3})
    app.terrain.set(np.full(6, 6), np.arange(3, 9), solid=True)
    app.fog_of_war.enable(fade=0)
    world.spawn(DayCycle(length=20))
    world.spawn(Transform(3, 6), Body(Box(4, 10, 1), "static", sensor=True))
    hero = world.spawn(Transform(2, 2), Wanderer(), Animation("bug"), Sight(4), Body(0.2))
    world.spawn(Transform(9, 9, 1), Wanderer(), Animation("bug"), Emitter("drip", offset=(0, 0, 1)))
    world.spawn_many(300, Transform.many(*world.random.uniform(0, 12, (2, 300))), Sprite("stone", scale=0.1))
    app.camera.follow(hero, lag=0.3)
    app.camera.zoom = 0.5


def state(app, diary):
    world = app.world
    return {
        "entities": {entity: sorted(map(repr, world.components(entity))) for entity in world},
        "clock": (world.time, world.ticks, world.random.bit_generator.state),
        "cells": app.layers[0].cells.tolist(),
        "fog": app.fog_of_war.known.tolist(),
        "particles": app.particles.positions().tolist(),
        "view": (app.camera.center, app.ambient),
        "diary": list(diary.lines),
    }


@pytest.mark.parametrize("into_the_same_app", [False, True])
@pytest.mark.parametrize("ticks", [1, 97, 143])
def test_saving_loading_and_going_on_is_going_on(new_app, ticks, into_the_same_app):
    app = new_app(seed=5)
    diary = wire(app)
    populate(app)
    app.tick(ticks)
    app.saves.save("slot")
    then, picture = state(app, diary), app.render().copy()
    app.tick(200)
    expected, last_picture = state(app, diary), app.render().copy()
    kinds = {line.partition("(")[0] for _, line in diary.lines}
    assert {"Arrived", "Entered", "FrameEvent", "TweenFinished"} <= kinds

    if not into_the_same_app:
        diary = wire(app := new_app(seed=99))
    app.saves.load("slot")
    assert state(app, diary) == then
    assert (app.render() == picture).all()
    app.tick(200)
    assert state(app, diary) == expected
    assert (app.render() == last_picture).all()


@pytest.mark.parametrize("ticks", [90, 100, 135])
def test_walkers_heed_edits_made_just_before_a_save_and_just_after_a_load(new_app, ticks):
    app, later = new_app(seed=8), new_app()
    diaries = wire(app), wire(later)
    populate(app)
    app.tick(ticks)
    if ticks % 45:  # or else the game makes its own edit, on the next tick
        app.layers[0].paste(0, 0, np.ones((12, 6), int))
    later.saves.load(app.saves.save("slot"))
    app.tick(20)
    later.tick(20)
    assert state(later, diaries[1]) == state(app, diaries[0])


def test_ids_are_not_given_out_again(app, reloaded):
    entities = app.world.spawn_many(1000, Transform(0, 0))
    app.world.despawn_many(entities[10:])
    world = reloaded(app).world
    assert (list(world), world.spawn(), world.despawn(500)) == (list(range(1, 11)), 1001, False)


def test_queries_that_were_made_before_a_load_see_what_it_brings(app):
    entity = app.world.spawn(Transform(1, 2), Wanderer())
    app.saves.save("slot")
    app.world.despawn(entity)
    app.world.spawn(Transform(5, 5), Wanderer())
    assert len(list(app.world.query(Transform, Wanderer))) == len(list(app.world.query(Transform))) == 1
    app.saves.load("slot")
    assert list(app.world.query(Transform, Wanderer)) == [(entity, (Transform(1, 2), Wanderer()))]
    with app.world:
        assert esper.get_component(Transform) == [(entity, Transform(1, 2))]


def stack_decals(app):
    """Neither ids nor rows are in the order of the decals' ages."""
    app.add_tiles(np.zeros((4, 4), int), ["grass"])
    app.camera.look_at(2, 2)
    gone, blue, red = (app.world.spawn(Transform(2, 2)) for _ in range(3))
    app.world.despawn(gone)
    app.world.add(red, Decal("red", (2, 2)))
    app.world.spawn(Transform(2, 2), Decal("red", (1.5, 1.5), tint=(100, 0, 0)))
    app.world.add(blue, Decal("blue", (0.8, 0.8)))


def assert_stacked(app):
    frame = app.render()
    seen = [frame[48, 80 + right, :3].tolist() for right in (0, 36, 56)]
    assert seen == [[0, 0, 255], [100, 0, 0], [255, 0, 0]]
    newest = app.world.spawn(Transform(2, 2), Decal("red"))
    assert app.render()[48, 80, :3].tolist() == [255, 0, 0]
    app.world.despawn(newest)


def test_decals_keep_their_order_through_a_save(app, reloaded):
    stack_decals(app)
    assert_stacked(app)
    assert_stacked(reloaded(app))


def test_decals_keep_their_order_through_leaving_and_coming_back(app, reloaded):
    stack_decals(app)
    app.levels.add("cave", lambda: None)
    app.levels.enter("cave")
    for each in (reloaded(app), app):
        each.levels.enter("main")
        assert_stacked(each)


def test_layers_come_back_with_their_heights_and_settings(app, reloaded):
    ground = app.add_tiles([[0, 1]], ["grass", "stone"], origin=(-3, 2), solid="stone", name="ground")
    ground.set(-3, 2, 0, height=1.5)
    ground.tint, ground.visible = (9, 8, 7), False
    tiles = (Tile(Look("red", (1, 2)), frames=((Look("blue", (0, 0)), 0.5),)),)
    app.layers.append(PictureLayer(tiles=tiles, kinds=[0], positions=[(4, 5)], repeat=(99, 0)))
    later = reloaded(app, tile=(32, 16))
    first, second = later.layers
    assert (first.tiles, first.origin, first.tint, first.visible) == (ground.tiles, (-3, 2), (9, 8, 7), False)
    assert (first.cells.tolist(), first.heights.tolist()) == ([[0, 1]], [[1.5, 0]])
    assert (second.tiles, second.positions.tolist(), second.repeat) == (tiles, [[4, 5]], (99, 0))
    assert later.grid.tile == (64, 32)


def test_a_layer_that_the_game_holds_is_still_the_one_shown(app):
    ground = app.add_tiles([[0, 0]], ["grass", "stone"])
    app.saves.save("slot")
    ground.set(0, 0, 1, height=2)
    app.add_tiles([[0]], ["red"])
    app.saves.load("slot")
    assert (app.layers, ground.cells.tolist(), ground.heights) == ([ground], [[0, 0]], None)


class Counter:
    count, breaks_at = 0, None

    def state(self):
        return {"count": self.count}

    def restore(self, state):
        if state["count"] == self.breaks_at:
            raise ValueError("no good")
        self.count = state["count"]


def test_kept_state_is_loaded_in_place_and_what_the_save_lacks_starts_afresh(app):
    counter, flags = app.saves.keep("counter", Counter()), app.saves.keep("flags", {"a": 1})
    counter.count = 2
    app.saves.save("slot")
    late = app.saves.keep("late", [1])
    counter.count, flags["b"], late[:] = 3, 2, [7, 8]
    app.saves.load("slot")
    assert (counter.count, flags, late) == (2, {"a": 1}, [1])
    with pytest.raises(InvalidValueError, match="dataclass, dict, list or set"):
        app.saves.keep("score", 5)


def test_state_that_nothing_asks_for_is_passed_on(app, reloaded):
    app.saves.keep("flags", {"a"}).add("b")
    flags = reloaded(reloaded(app)).saves.keep("flags", set())
    assert flags == {"a", "b"}


@pytest.mark.parametrize("fault", ["kept", "particles"])
def test_a_load_that_fails_leaves_the_game_as_it_was(new_app, fault):
    app = new_app(seed=5)
    diary, counter = wire(app), app.saves.keep("counter", Counter())
    populate(app)
    app.tick(30)
    app.particles.add("odd", burst=1, lifetime=0.1)
    app.particles.burst("odd", 0, 0)
    counter.count = 1
    app.saves.save("slot")

    app = new_app(seed=6)
    diary, counter = wire(app), app.saves.keep("counter", Counter())
    populate(app)
    app.tick(50)
    counter.breaks_at = 1 if fault == "kept" else None
    app.particles.add("odd", image="missing")
    before, held = state(app, diary), next(app.world.query(Transform, Wanderer))
    with pytest.raises(SaveError, match="no good" if fault == "kept" else "missing"):
        app.saves.load("slot")
    assert (state(app, diary), counter.count) == (before, 0)
    held[1][0].x = 7.5
    assert app.world.read([held[0]], Transform, "x") == [7.5]
    assert next(app.world.query(Transform, Wanderer))[1][0] is held[1][0]


def test_a_system_can_load_in_the_middle_of_a_query(app):
    entities = [app.world.spawn(Transform(x, 0)) for x in range(3)]
    app.saves.save("slot")
    app.world.write(entities, Transform, y=9)
    heard = []
    app.world.on(Loaded, heard.append)
    app.add_system(lambda world, dt: [app.saves.load("slot") for _, (at,) in world.query(Transform) if at.y])
    app.tick()
    assert (app.world.read(entities, Transform, "y").tolist(), heard) == (
        [0, 0, 0],
        [Loaded("slot", (), False)],
    )


def test_reset_readies_a_new_game(app):
    diary = wire(app)
    populate(app)
    app.tick(60)
    app.levels.add("cave", lambda: app.add_tiles([[0]], ["red"]))
    app.levels.enter("cave")
    app.saves.reset()
    assert (len(app.world), app.layers, diary.lines, app.levels.visited) == (0, [], [], ["main"])
    assert (app.world.time, app.world.ticks) == (0, 0)
