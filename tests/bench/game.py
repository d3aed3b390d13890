"""The sample game: `python tests/bench/game.py [fight] [start] [first] [memory]`."""

import argparse
import gc
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from isoecs.components import DayCycle
from isoecs.game import build, inventory, voyage
from isoecs.game.bot import Bot
from isoecs.game.common import heros, items, nearby, spawn, spells, spot_near, the_hero
from isoecs.game.components import Enemy, Fighter, Health, Pack, Voyage

FRAMES = 400
GANG = ["imp"] * 6 + ["skeleton"] * 4 + ["shaman"] * 3


class Fight:
    """The bot in the ruins at midnight, with every spell, against a gang that is kept at full strength."""

    def __init__(self):
        self.app = app = build(1)
        app.resize((1920, 1080))
        app.tick()
        self.ruins = voyage.island_of(app, heros(app, Voyage).seed).places["ruins"]
        app.world.teleport(the_hero(app), self.ruins[0] + 2, self.ruins[1] + 2)
        heros(app, Fighter).spells = [spell.id for spell in spells(app).values() if spell.icon]
        for gear in ("cutlass", "shield", "helmet"):
            inventory.gain(app, items(app)[gear].id)
            inventory.wear(app, items(app)[gear])
        Bot(app).take_over()
        self.recruits = 0
        app.add_system(self.keep_going)

    def keep_going(self, world, dt):
        if world.ticks % 10:
            return
        heros(self.app, Health).lost = min(heros(self.app, Health).lost, 20)
        heros(self.app, Pack).items[items(self.app)["roast"].id] = 9  # or the bot would run away
        for _, (sky,) in world.query(DayCycle):
            sky.hour = sky.hour if sky.hour < 4 else 0
        for _ in range(len(GANG) - len(nearby(self.app, Enemy, self.ruins, 14))):
            self.recruits += 1
            spot = spot_near(self.app, self.ruins, 5.5)
            spawn(self.app, GANG[self.recruits % len(GANG)], spot, Enemy={"angry": True})

    def draw(self, *_):
        """Every frame has a whole tick in it, though at 60 frames a second only every other one does."""
        self.app.step()


def fight(options):
    from frames import alternate
    from peer import MODES, Peer

    from isoecs.bench.scenes import RECIPES, Plan

    ours, plan = Fight(), Plan(RECIPES["crowd"], FRAMES)
    ours.app.tick(600)  # for the floor to be as scorched as it gets
    for _ in range(600):  # for the ground to be painted, and the figures loaded
        ours.draw()
    *peers, taken = alternate(
        [*(Peer(plan, mode) for mode in MODES), ours], [plan] * (len(MODES) + 1), FRAMES
    )
    assert the_hero(ours.app) in nearby(ours.app, Pack, ours.ruins, 14), "the hero has left the fight"
    theirs, middle = min(map(np.median, peers)), np.median(taken)
    print(
        f"fight: {middle:.2f} ms (p99 {np.percentile(taken, 99):.1f}) on {ours.app.threads} thread(s), "
        f"pygame-ce's crowd {theirs:.2f} ms: {middle / theirs:.2f}x, and the target is at most 1x"
    )
    if options.systems:
        samples = [(ours.draw(), dict(ours.app.schedule.timings))[1] for _ in range(100)]
        means = {name: np.mean([each[name] for each in samples]) * 1e3 for name in samples[0]}
        print("  ", {name: round(float(ms), 2) for name, ms in means.items() if ms > 0.05})
    if options.save:
        ours.app.screenshot(options.save)


def seconds_of(command, runs, **settings):
    """Warm means that Python's bytecode is kept too, even where the environment says not to."""
    settings |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": os.environ["ISOECS_HOME"]}
    seconds = []
    for _ in range(runs):
        began = time.perf_counter()
        subprocess.run([sys.executable, "-P", *command], check=True, env=os.environ | settings)
        seconds.append(time.perf_counter() - began)
    return seconds


def start(options):
    seconds = seconds_of(["-m", "isoecs", "play", "--headless", "--frames", "1", "--seed", "1"], 6)
    print(f"warm start: {np.median(seconds[1:]):.2f} s to the first frame and out again")


def first(options):
    """With no kernel compiled: the README's program, and the wait before a window opens."""
    readme = (Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8")
    programs = {
        "the README's program": readme.split("```python")[1].split("```")[0],
        "every kernel": "from isoecs.app import rehearsal; rehearsal.compile_all()",
    }
    seconds_of(["-c", "import isoecs.app.rehearsal"], 1)  # pip leaves bytecode
    for name, program in programs.items():
        with tempfile.TemporaryDirectory() as cache:
            seconds = seconds_of(["-c", program], 3, ISOECS_CACHE=cache)
        print(f"{name}: {seconds[0]:.1f} s the first time, and then {seconds[-1]:.2f}", flush=True)


def memory(options):
    """The bot plays game after game in one process, with a frame now and then."""
    app, games, samples = build(1), 1, []
    voyage.new_seed = lambda: 1  # the same island, so that the same pictures are needed
    Bot(app).take_over()
    for second in range(1, options.minutes * 60 + 1):
        app.tick(round(app.tick_rate))
        if second % options.every == 0:
            app.render()
        if app.scenes.current in ("victory", "death"):
            games += 1
            voyage.set_out(app)
        if second % 300 == 0:
            gc.collect()
            resident = (
                int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20
            )
            images = app.assets.loaded_bytes / 2**20
            samples.append(resident)
            print(
                f"{second // 60:3} min, game {games}: {resident:.0f} MiB resident, {images:.0f} of it images; "
                f"{sys.getallocatedblocks()} Python blocks, {len(app.world)} entities",
                flush=True,
            )
    half = len(samples) // 2
    print(
        f"memory: peaks of {max(samples[:half]):.0f} MiB in the first half and {max(samples[half:]):.0f} in the second"
    )


def main():
    parts = {part.__name__: part for part in (fight, start, first, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}")
    parser.add_argument("--minutes", type=int, default=60, help="of simulated play, at least 10")
    parser.add_argument("--every", type=int, default=10, help="the seconds between frames in that play")
    parser.add_argument("--systems", action="store_true", help="show each system's time in the fight")
    parser.add_argument("--save", help="a PNG for the fight's last frame")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as os.environ["ISOECS_HOME"]:
        for name in options.parts or parts:
            parts[name](options)


if __name__ == "__main__":
    main()
