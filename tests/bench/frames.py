"""Whole frames beside pygame-ce: `python tests/bench/frames.py [SCENE...] [--flare MAP]`."""

import argparse
import dataclasses
import time

import numpy as np
from peer import MODES, Peer

import isoecs
from isoecs.bench.scenes import RECIPES, Plan, Recipe, Stage
from isoecs.render.crew import available_cores
from isoecs.render.layers import TileLayer

RUN = 20
"""The frames that one side draws before the other has its turn."""


def alternate(sides, plans, frames, repaint=False):
    """Each side's milliseconds for each frame but the first run's, which warms it up."""
    times = [[] for _ in sides]
    for start in range(0, frames, RUN):
        moves = {
            plan: [(frame, *plan.positions(frame)) for frame in range(start, start + RUN)]
            for plan in set(plans)
        }
        for side, plan, taken in zip(sides, plans, times, strict=True):
            for move in moves[plan]:
                for view in side.app.renderer.views if repaint and isinstance(side, Stage) else ():
                    view.forget()
                began = time.perf_counter()
                side.draw(*move)
                taken.append((time.perf_counter() - began) * 1e3)
    return [np.array(taken[RUN:]) for taken in times]


def on_tiled_map(plan, path):
    """Move a plan to the thickest woods of a map. Returns the map as the peer takes it."""
    app = isoecs.App()
    level = app.load_map(path)
    art, flat, standing = {}, [], []
    plan.free, grounded = np.ones_like(plan.free), np.zeros_like(plan.free)
    for layer in level.scenery:
        if isinstance(layer, TileLayer) and layer.visible:
            j, i = np.nonzero(layer.cells >= 0)
            across, down = level.grid.center_on_plane(i, j)
            for n in np.lexsort((across, down)):
                tile = layer.tiles[layer.cells[j[n], i[n]]]
                name = f"{tile.look}"
                art[name] = app.assets.image(tile.look.image).pixels, -np.array(tile.look.offset)
                (standing if tile.box else flat).append((name, across[n], down[n]))
                plan.free[j[n], i[n]] &= not tile.box
                grounded[j[n], i[n]] |= not tile.box
    names, across, down = map(np.array, zip(*standing, strict=True))
    weights = np.array([len(art[name][0]) >= 192 for name in names])  # trees
    spots = [
        (x, y)
        for y in range(1400, 6800, 100)
        for x in range(-3000, 3000, 100)
        if abs(x) / 2 + abs(y - 4096) < 2600
    ]
    reach = (plan.size[0] + plan.frames * 3) / 2, plan.size[1] / 2
    x, y = max(
        spots,
        key=lambda spot: weights[(abs(across - spot[0]) < reach[0]) & (abs(down - spot[1]) < reach[1])].sum(),
    )
    plan.decals += plan.projection.to_world(x, y - plan.start[1])
    plan.start = plan.start[0] + x, y
    plan.decals = plan.decals[grounded[tuple(plan.decals.astype(int).T[::-1])]]
    return art, tuple(map(np.array, zip(*flat, strict=True))), (names, across, down)


def compare(name, options):
    recipe = Recipe(50) if name == "flare" else RECIPES[name]
    plan = Plan(recipe, options.frames, tuple(options.size), options.zoom, options.seed)
    scenery = on_tiled_map(plan, options.flare) if name == "flare" else None
    stages = []
    for threads in sorted({1, available_cores()}):
        app = None
        if scenery:
            app = isoecs.App(plan.size, threads=threads)
            app.load_map(options.flare)
        stages.append(Stage(plan, threads, app=app))
    timings, schedule = [], stages[0].app.schedule
    if options.systems:
        stages[0].app.add_system(lambda *_: timings.append(dict(schedule.timings)), stage="input")
    peers = [Peer(plan, mode, scenery) for mode in MODES]
    times = alternate([*peers, *stages], [plan] * (len(peers) + len(stages)), options.frames, options.repaint)
    best = int(np.argmin([np.median(each) for each in times[: len(peers)]]))
    theirs = np.median(times[best])
    ours = stages[-1].app.screenshot(options.save and f"{options.save}/{name}.png")[..., :3]
    alike = (np.abs(ours.astype(int) - peers[best].picture()).max(axis=2) <= 8).mean()
    line = f"{name:8} pygame-ce {theirs:6.2f} ms ({MODES[best]}, p99 {np.percentile(times[best], 99):.1f})"
    for stage, taken in zip(stages, times[len(peers) :], strict=True):
        middle, worst = np.median(taken), np.percentile(taken, 99)
        line += f" | {stage.app.threads} thread(s) {middle:5.2f} ms, p99 {worst:.1f}, {theirs / middle:.2f}x"
    print(line + ("" if recipe.lights else f" | alike {alike:.2%}"), flush=True)
    if options.systems:
        taken = {name: np.median([each[name] for each in timings[RUN:]]) * 1e3 for name in timings[-1]}
        print("  ", {name: round(float(ms), 2) for name, ms in taken.items() if ms > 0.02})


def variation(label, base, options, **changes):
    """How much longer a scene takes when its recipe is changed."""
    plans = [Plan(dataclasses.replace(RECIPES[base], **each), options.frames) for each in changes.values()]
    first, second = map(np.median, alternate([Stage(plan) for plan in plans], plans, options.frames))
    print(f"{label}: {first:.2f} ms to {second:.2f} ms, {second / first:.2f}x", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", help=f"any of {', '.join(RECIPES)}, flare, big-map and decals")
    parser.add_argument("--flare", help="the path of Flare's frontier_plains.tmx")
    parser.add_argument("--frames", type=int, default=320)
    parser.add_argument("--size", type=int, nargs=2, default=(1920, 1080))
    parser.add_argument("--zoom", type=float, default=1.0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--save", help="a folder for each scene's last frame")
    parser.add_argument("--repaint", action="store_true", help="repaint every tile in every frame")
    parser.add_argument("--systems", action="store_true", help="show each system's time, on one thread")
    options = parser.parse_args()
    for name in options.scenes or [*RECIPES, *["flare"] * bool(options.flare), "big-map", "decals"]:
        if name == "big-map":
            variation(
                "village, 256 to 2,048 cells a side", "village", options, small={}, large={"cells": 2048}
            )
        elif name == "decals":
            variation(
                "village, 0 to 10,000 decals in view",
                "village",
                options,
                none={"decals": 0},
                many={"decals": 10_000},
            )
        else:
            compare(name, options)


if __name__ == "__main__":
    main()
