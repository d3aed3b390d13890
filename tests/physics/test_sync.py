import copy
import os
import subprocess
import sys

import msgspec
import numpy as np
import pytest
from physics_rig import drawn, heard, lay_walls, new_app, place, spawn

from isoecs.components import Body, Box, Cylinder, Transform
from isoecs.physics import Collided, Entered, Left


def shape_count(app):
    return len(app.schedule.get("physics").simulation.space.native.static_body.shapes)


def test_a_write_or_a_teleport_moves_the_body():
    app = new_app()
    post, hero = spawn(app, (2, 0), kind="static"), spawn(app, (0, 0), walk=(4, 0))
    app.tick(40)
    app.world.get(post, Transform).x = 4
    app.tick(60)
    assert place(app, hero)[0] == pytest.approx(3.4, abs=0.005)
    app.world.get(hero, Body).walk = 0, 0
    app.world.teleport(hero, 50, 60)
    app.tick(5)
    assert place(app, hero) == pytest.approx((50, 60, 0), abs=1e-6)


def test_only_what_moved_is_written_back():
    app = new_app()
    spawn(app, (0, 0)), spawn(app, (0.3, 0)), spawn(app, (9, 0), kind="static")
    walker = spawn(app, (0, 5), walk=(1, 0))
    app.tick(60)
    watcher = app.world.table(Transform).watch()
    watcher.take()
    app.tick()
    assert app.world.entity_of_row[watcher.take()].tolist() == [walker]


def test_bodies_keep_their_own_places_as_others_come_go_and_change():
    app, random, due = new_app(), np.random.default_rng(0), {}
    for tick in range(150):
        for lane in (2 * tick, 2 * tick + 1):
            due[spawn(app, (0, lane), velocity=(lane / 60, 0), friction=0)] = lane, tick
        del due[gone := int(random.choice(list(due)))]
        app.world.despawn(gone) if tick % 2 else app.world.remove(gone, Body)
        app.world.get(int(random.choice(list(due))), Body).mass += 1
        app.tick()
    for entity, (lane, born) in due.items():
        assert place(app, entity) == pytest.approx((lane / 60 * (150 - born) / 60, lane, 0))


def test_a_huge_map_has_few_shapes_and_they_follow_the_body():
    app, walls = new_app(), np.zeros((2048, 2048), bool)
    walls[::8] = True
    lay_walls(app, walls)
    hero = spawn(app, (1000, 1004), walk=(30, 9))
    for _ in range(3):
        app.tick(256)
        assert 0 < shape_count(app) < 150
    assert place(app, hero)[0] > 1350
    assert place(app, hero)[1] == pytest.approx(1007.7, abs=0.005)


def test_edits_to_the_map_open_and_close_the_way():
    app = drawn("." * 15 + "#" + "." * 8)
    hero = spawn(app, (14, 0.5), walk=(4, 0))
    app.tick(30)
    assert place(app, hero)[0] == pytest.approx(14.7, abs=0.005)
    app.layers[1].set(15, 0, -1)
    app.terrain.set(18, 0, solid=True)
    app.tick(90)
    assert place(app, hero)[0] == pytest.approx(17.7, abs=0.005)
    app.terrain.unset(18, 0)
    app.physics.fenced = True
    app.tick(150)
    assert place(app, hero)[0] == pytest.approx(23.7, abs=0.005)


def test_a_body_inside_a_wall_is_put_on_the_nearest_open_cell():
    app = drawn("..###..")
    hero = spawn(app, (4.2, 0.5))
    app.tick()
    assert place(app, hero) == pytest.approx((5.5, 0.5, 0))
    app.layers[1].set(5, 0, 0)
    app.tick()
    assert place(app, hero) == pytest.approx((6.5, 0.5, 0))


def test_a_sensor_reports_each_entry_and_exit_once():
    app = new_app()
    entered, left = heard(app, Entered), heard(app, Left)
    trap = spawn(app, (2, 0), Box(1, 1, 0.5), "static", sensor=True)
    hero = spawn(app, (0, 0), velocity=(2, 0), friction=0)
    app.tick(35)
    assert not entered
    app.tick(2)
    app.world.get(hero, Body).mass = 2
    app.tick(46)
    assert (entered, left, app.physics.in_sensor(trap)) == ([Entered(hero, trap)], [], [hero])
    app.tick(2)
    assert (left, app.physics.in_sensor(trap)) == ([Left(hero, trap)], [])


def test_a_sensor_is_left_by_a_jump_or_a_despawn():
    app = new_app()
    events = heard(app, object)
    trap, hero = spawn(app, (0, 0), Cylinder(1, 0.5), sensor=True), spawn(app, (0, 0))
    app.tick()
    app.physics.jump(hero)
    app.tick(60)
    app.world.despawn(hero)
    app.tick()
    passes = [event for event in events if isinstance(event, Entered | Left)]
    assert passes == [Entered(hero, trap), Left(hero, trap)] * 2


def test_the_space_is_rebuilt_from_components_and_repeats_no_event():
    first, second = drawn("....#"), drawn("....#")
    first.world.on(Collided, id)
    spawn(first, (3.5, 0.5), 1, "static", sensor=True), spawn(first, (2, 0.5), walk=(3, 0))
    spawn(first, (0, 5, 30), walk=(1, 2))
    first.tick(60)
    for entity in first.world:
        second.world.spawn(*map(copy.copy, first.world.components(entity)))
    second.physics.restore(msgspec.json.decode(msgspec.json.encode(first.physics.state())))
    events = [heard(second, kind) for kind in (Collided, Entered, Left)]
    first.tick(60), second.tick(60)
    for entity in first.world:
        assert place(second, entity) == pytest.approx(place(first, entity), abs=0.002)
    assert events == [[], [], []]


BRAWL = """
import hashlib, sys
import numpy as np
from physics_rig import *
app = new_app()
app.tick()
assert "pymunk" not in sys.modules and "isoecs.physics.moving" not in sys.modules
random, asks, events = app.world.random, sys.argv[1] == "asks", heard(app, object)
walls = lay_walls(app, random.random((40, 40)) < 0.1)
litter = [bytearray(n % 700) for n in range(5000 * asks)][::2]
for tick in range(150):
    kind = ["dynamic", "dynamic", "static", "projectile"][tick % 4]
    at, walk = random.uniform(10, 20, 2), random.uniform(-4, 4, 2)
    spawn(app, at, 0.4, kind, walk=walk, velocity=(9, 1), sensor=tick % 7 == 0)
    if asks:
        app.physics.ray((0, 0), (40, tick)), app.physics.within((9, 9), 9), app.terrain.update()
    walls.set(*random.integers(40, size=2), 0)
    app.world.despawn(int(random.integers(1, 300)) % (tick + 1) + 1) if tick % 5 == 0 else None
    app.tick()
print(len(events), hashlib.sha256(repr([events, [place(app, e) for e in app.world]]).encode()).hexdigest())
"""


def test_runs_are_identical_across_processes_whatever_is_asked_on_the_way():
    def run(mode, seed):
        environment = os.environ | {"PYTHONHASHSEED": seed, "PYTHONPATH": os.pathsep.join(sys.path)}
        return subprocess.check_output([sys.executable, "-c", BRAWL, mode], env=environment, text=True)

    plain = run("plain", "1")
    assert int(plain.split()[0]) > 100
    assert run("asks", "2") == plain


@pytest.mark.parametrize("debug", [False, True])
def test_the_debug_view_outlines_a_body(debug):
    app = new_app(size=(200, 200))
    spawn(app, (0, 0), Box(2, 2, 1), "static")
    app.camera.look_at(0, 0)
    app.physics.debug = debug
    frame = app.step()
    x, y = map(round, app.camera.to_screen(1, 0))
    assert frame[y - 1 : y + 2, x - 1 : x + 2, :3].any() == debug
    assert not frame[100, 100, :3].any()


def test_a_first_step_of_a_whole_second_does_not_freeze_later_ones():
    script = """
import isoecs
from isoecs.components import Body, Transform

app = isoecs.App()
walker = app.world.spawn(Transform(0, 0), Body())
app.schedule.tick(1)
app.world.get(walker, Body).walk = 2, 0
app.tick(60)
print(app.world.get(walker, Transform).x)
"""
    assert float(subprocess.check_output([sys.executable, "-c", script])) == pytest.approx(2, abs=0.1)
