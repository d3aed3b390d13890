"""How long content takes to load, to check, to spawn, and to show on screen after an edit."""

import gc
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from mod_files import BLUE, GREEN, RED, Drop, Health, Loot, declare, write
from tiled_files import element

import isoecs
from isoecs.app.inspecting import inspect
from isoecs.components import ShadowCaster, Sprite, Transform
from isoecs.mods.library import Inspection

PER_FILE = 100
HERO = '[prefab.hero]\nSprite = "{image}"\n'


def make_content(folder, count, slip=""):
    """Half items and half prefabs, which inherit and refer to others. A mod patches a tenth of them."""
    files = {
        "mod.toml": 'id = "bench"',
        "red.png": RED,
        "green.png": GREEN,
        "hero.toml": HERO.format(image="red"),
    }
    files["base.toml"] = "[prefab.base]\nabstract = true\nShadowCaster = true\nHealth.armour = 1"
    for first in range(0, count // 2, PER_FILE // 2):
        files[f"data/{first}.toml"] = "".join(
            f'[item.item_{n}]\nstack = 5\nicon = "red"\ntags = ["a", "b"]\ncost.item_{n // 2} = 2\n'
            f'[prefab.beast_{n}]\nextends = "base"\nSprite = {{ image = "red", scale = 2 }}\n'
            f'Health.points = {n}\nLoot.drops = [{{ item = "item_{n}{slip}", count = 2 }}]\n'
            for n in range(first, first + PER_FILE // 2)
        )
    files["mods/more/mod.toml"] = 'id = "more"'
    patches = (f'[patch.item.item_{n}]\nstack = 9\ntags.append = ["c"]\n' for n in range(0, count // 2, 5))
    files["mods/more/patches.toml"] = "".join(patches)
    files["beach.tmx"] = beach(0)
    return write(folder, files)


def beach(x):
    layer = element("objectgroup", element("object", id=1, type="hero", x=x, y=0))
    return element("map", layer, orientation="isometric", width=1, height=1, tilewidth=64, tileheight=32)


def build(folder):
    app = declare(isoecs.App(content=folder))
    app.content.load()
    return app


def best(action, runs=3):
    times = []
    for _ in range(runs):
        gc.collect()
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)


def until_shown(app, folder, files):
    """From the write to the first frame that differs, in a game that runs at 60 frames a second."""
    before, start = app.screenshot(), time.perf_counter()
    write(folder, files)
    while (app.step()[200:520, 400:880] == before[200:520, 400:880]).all():
        assert time.perf_counter() - start < 20, app.content.problems
        time.sleep(1 / 60)
    return time.perf_counter() - start


def edits(folder):
    app = build(folder)
    app.load_map("beach")
    app.camera.look_at(0, 0)
    app.content.watch()
    app.step()
    changes = {
        "data": lambda n: {"hero.toml": HERO.format(image=("green", "red")[n % 2])},
        "art": lambda n: {"red.png": (BLUE, RED)[n % 2]},
        "map": lambda n: {"beach.tmx": beach(32 - n % 2 * 32)},
    }
    delays = {
        name: [until_shown(app, folder, change(n)) for n in range(6)] for name, change in changes.items()
    }
    app.content.watch(False)
    return "  ".join(
        f"{name} {statistics.median(each):.2f} s (worst {max(each):.2f})" for name, each in delays.items()
    )


def spawning(folder):
    app, count = build(folder), 5000

    def by_hand():
        for _ in range(count):
            loot = Loot([Drop("bench:item_1", 2)])
            app.world.spawn(Transform(1, 2), Sprite("red", scale=2), ShadowCaster(), Health(1, 1), loot)

    prefab = best(lambda: [app.content.spawn("beast_1", Transform(1, 2)) for _ in range(count)])
    print(f"spawn: {prefab / count * 1e6:.1f} us as a prefab, {best(by_hand) / count * 1e6:.1f} us by hand")


def measure(root, count):
    sound, broken = (
        make_content(root / f"sound{count}", count),
        make_content(root / f"bad{count}", count, "x"),
    )
    times = [
        best(lambda: build(sound)),
        best(lambda: inspect(lambda: build(sound), Inspection())),
        best(lambda: inspect(lambda: build(broken), Inspection()), runs=1),
    ]
    print(f"{count:>11,}" + "".join(f"{each:>9.2f} s {each / count * 1e6:>5.0f} us" for each in times))
    return sound


def main():
    with tempfile.TemporaryDirectory() as name:
        print(f"definitions{'load, and each':>20}{'check':>20}{'check, half wrong':>20}")
        folders = {count: measure(Path(name), count) for count in (1000, 3000, 10_000)}
        spawning(folders[1000])
        for count in (1000, 10_000):
            print(f"edit on screen, among {count:,} definitions: {edits(folders[count])}")


if __name__ == "__main__":
    main()
