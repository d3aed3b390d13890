"""Paths beside tcod's, and what flow fields, walkers, fog and the minimap cost.

python tests/bench/navigation.py
"""

import functools
import itertools
import math
import sys
import time
from pathlib import Path

import numpy as np
import tcod.path

sys.path.insert(0, str(Path(__file__).parents[1]))

from grids import GRIDS, field

from isoecs.components import Marker, Sight, Sprite, Transform, WalkTo
from isoecs.navigation import Navigator


def best(*runs, rounds=15):
    """The least seconds of each function. They take turns, so that a busy machine slows them alike."""
    times = np.zeros((rounds, len(runs)))
    for row, (n, run) in itertools.product(times, enumerate(runs)):
        start = time.perf_counter()
        run()
        row[n] = time.perf_counter() - start
    return times.min(axis=0)


def report(what, seconds):
    print(f"{what:58}{seconds * 1e3:9.3f} ms")


def costs_of(name, side):
    """Whole numbers, with 0 for a wall, and both far corners open."""
    random = np.random.default_rng(1)
    costs = np.ones((side, side), np.int32)
    if name == "scattered":
        costs[random.random(costs.shape) < 0.25] = 0
    elif name == "rooms":
        costs[::16] = costs[:, ::16] = 0
        for a, b in itertools.product(range(0, side, 16), repeat=2):
            costs[a, b + random.integers(1, 16)] = costs[a + random.integers(1, 16), b] = 1
    elif name == "switchbacks":
        costs[8::16, :-3] = costs[16::16, 3:] = 0
    elif name == "swamps":
        costs = np.kron(random.integers(1, 6, (side // 8, side // 8)), np.ones((8, 8), np.int32)).astype(
            np.int32
        )
    costs[:3, :3] = costs[-3:, -3:] = 1
    return costs


def app_on(costs, grid="isometric"):
    app = field(GRIDS[grid], costs.shape, size=(640, 360))
    j, i = np.indices(costs.shape)
    app.terrain.set(i, j, solid=costs == 0, cost=np.maximum(costs, 1))
    return app


def strict_graph(costs):
    graph = tcod.path.CustomGraph(costs.shape)
    for dj, di in itertools.product((-1, 0, 1), repeat=2):
        clear = np.roll(costs > 0, -dj, 0) & np.roll(costs > 0, -di, 1)
        if dj or di:
            graph.add_edge((dj, di), 1414 if dj and di else 1000, cost=costs, condition=clear.view(np.int8))
    graph.set_heuristic(cardinal=1000, diagonal=1414)
    return graph


def race(name):
    """tcod keeps to our rule, and cuts no corner, only on a CustomGraph. None of its searches smooths."""
    costs = costs_of(name, 256)
    app, graph = app_on(costs), tcod.path.SimpleGraph(cost=costs, cardinal=1000, diagonal=1414)
    alike = strict_graph(costs)
    star, ends = tcod.path.AStar(costs, diagonal=math.sqrt(2)), ((1.5, 1.5), (254.5, 254.5))

    def pathfinder(graph):
        finder = tcod.path.Pathfinder(graph)
        finder.add_root((1, 1))
        return finder.path_to((254, 254))

    assert app.navigation.path(*ends).complete
    assert len(pathfinder(alike)) >= len(pathfinder(graph)) > 250
    assert len(star.get_path(1, 1, 254, 254)) > 250
    again, first, *peers = best(
        lambda: app.navigation.path(*ends),
        lambda: Navigator(app.terrain).path(*ends),
        lambda: pathfinder(alike),
        lambda: pathfinder(graph),
        lambda: star.get_path(1, 1, 254, 254),
    )
    print(f"{name:14}" + "".join(f"{each * 1e3:11.2f}" for each in (again, first, *peers)), end="")
    print(f"{again / peers[0]:11.2f}{again / min(peers):11.2f}")


def queries():
    for side in (64, 2048):
        navigation = app_on(costs_of("scattered", side)).navigation
        report(
            f"a path of 10 cells on {side} x {side}",
            *best(lambda it=navigation: it.path((1, 1), (9, 8)), rounds=200),
        )
    for grid in ("staggered-y-odd", "hexagonal-y-odd"):
        app = app_on(costs_of("scattered", 256), grid)
        ends = app.grid.center(1, 1), app.grid.center(254, 254)
        report(f"a path across 256 x 256, {grid}", *best(lambda it=app, ends=ends: it.navigation.path(*ends)))
    navigation = app_on(costs_of("rooms", 256)).navigation
    flow, (xs, ys) = navigation.flow((130, 130)), np.random.default_rng(0).uniform(0, 256, (2, 10_000))
    report("a flow field over 256 x 256", *best(lambda: navigation.flow((130, 130)).directions(1, 1)))
    report("sampling it at 10,000 points", *best(lambda: flow.directions(xs, ys)))
    report("a line of sight", *best(lambda: navigation.line_of_sight((2, 2), (12, 9)), rounds=200))


def flows():
    for side, within in ((64, math.inf), (2048, 40), (1024, math.inf)):
        flow, steps = (
            app_on(costs_of("rooms", side)).navigation.flow((40, 40), within=within),
            itertools.count(),
        )

        def chase(flow=flow, steps=steps):
            flow.aim((40 + next(steps) % 2, 40))
            flow.directions(1, 1)

        report(f"a flow to a goal that moved, {side} x {side}, within {within}", *best(chase, rounds=4))


def views():
    for name in ("open", "rooms", "scattered"):
        navigation = app_on(costs_of(name, 272)).navigation
        for radius in (12, 40, 128):
            look = functools.partial(navigation.field_of_view, (136, 136), radius)
            report(f"a field of view of radius {radius}, {name}", *best(look, rounds=5))


def armies():
    for side, count in ((64, 5), (256, 500), (2048, 500)):
        app = app_on(costs_of("rooms", side))
        app.fog_of_war.enable()
        xs, ys = np.random.default_rng(0).uniform(8, min(side, 256) - 16, (2, count))
        army = app.world.spawn_many(count, Transform.many(xs, ys), Sight(10), Sprite("sand"))
        app.camera.look_at(xs[0], ys[0])

        def march(world=app.world, army=army):
            world.write(army, Transform, x=world.read(army, Transform, "x") + 0.05)

        for name in ("sight", "veil"):
            report(f"{side} x {side}: {name}, {count} viewers walking", system_time(app, name, march, 60))
        fog = app.fog_of_war
        report(f"{side} x {side}: is_visible", *best(functools.partial(fog.is_visible, 9, 9)))
        report(
            f"{side} x {side}: explore, radius 10",
            *best(functools.partial(fog.explore, (9, 9), 10), rounds=3),
        )


def picks():
    for side, count in ((32, 10), (1024, 20_000)):
        app = app_on(costs_of("open", side))
        xs, ys = np.random.default_rng(0).uniform(0, min(side, 64), (2, count))
        crowd = app.world.spawn_many(count, Transform.many(xs, ys), Sprite("sand"))
        app.camera.look_at(xs[0], ys[0])
        app.step()
        assert app.pick(320, 180).entity in crowd
        report(f"picking a sprite among {count:,}", *best(functools.partial(app.pick, 320, 180)))
        report(f"picking the ground under {count:,}", *best(functools.partial(app.pick, 320, 180, "ground")))


def system_time(app, name, before=lambda: None, frames=200):
    """The median, over whole frames."""
    times = []
    for _ in range(frames):
        before()
        app.step()
        times.append(app.schedule.timings[name])
    return np.median(times[10:])


def walkers():
    for count in (10, 2000):
        app = app_on(costs_of("rooms", 256))
        xs, ys, to_xs, to_ys = np.random.default_rng(0).integers(0, 16, (4, count)) * 16 + 8.5
        app.world.spawn_many(count, Transform.many(xs, ys), WalkTo.many(to_xs, to_ys))
        report(f"a tick of {count:,} walkers", system_time(app, "walk", frames=100))


def fog_and_minimap(side):
    app = app_on(costs_of("rooms", side))
    app.fog_of_war.enable()
    app.minimap.show(zoom=6)
    hero = app.world.spawn(Transform(24, 24), Sight(12), Marker(shape="arrow"))
    places = np.random.default_rng(0).uniform(0, 96, (2, 200))
    app.world.spawn_many(200, Transform.many(*places), Sprite("sand"), Marker((255, 0, 0)))
    app.camera.follow(hero)
    at = app.world.get(hero, Transform)
    report(f"{side} x {side}: the minimap, unchanged", system_time(app, "minimap"))
    report(f"{side} x {side}: sight, standing", system_time(app, "sight"))
    for name in ("minimap", "sight", "veil"):
        report(
            f"{side} x {side}: {name}, walking", system_time(app, name, lambda: setattr(at, "x", at.x + 0.07))
        )
    app.minimap.zoom = None
    report(
        f"{side} x {side}: the whole map, walking",
        system_time(app, "minimap", lambda: setattr(at, "y", at.y + 0.07)),
    )


if __name__ == "__main__":
    print("A path across 256 x 256: ms for ours, again and with nothing kept; ms for tcod; ours over tcod's")
    heads = ("again", "first", "Custom", "Simple", "AStar", "/Custom", "/quickest")
    print(" " * 14 + "".join(f"{head:>11}" for head in heads))
    for name in ("open", "scattered", "rooms", "switchbacks", "swamps"):
        race(name)
    for part in (queries, flows, views, armies, picks, walkers):
        part()
    for side in (96, 1008):
        fog_and_minimap(side)
