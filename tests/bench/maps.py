"""Time loading maps beside pytmx: python tests/bench/maps.py [MAP.tmx ...]

Both sides read the map, decode its images and cut them into tiles. Beyond that, isoecs measures the art to tell
ground from walls, checks every field and places objects in the world, while pytmx converts each tile for the screen
and also decodes images that no cell uses. isoecs converts tiles as they come into view, so the last column adds
its first frame. isoecs decodes on all cores, and "(CPU)" is their time together.

Without arguments it makes its own maps. Each figure is the best of several turns.
"""

import base64
import gc
import os
import sys
import tempfile
import zlib
from functools import partial
from pathlib import Path
from time import perf_counter, process_time

os.environ |= {"SDL_VIDEODRIVER": "dummy", "PYGAME_HIDE_SUPPORT_PROMPT": "1"}
sys.path.insert(0, str(Path(__file__).parents[1]))

import numpy as np
import pygame
from pytmx.util_pygame import load_pygame
from tiled_files import Folder, block, element, layer, objects, properties, tree

from isoecs import App
from isoecs.assets import Assets, read_pixels
from isoecs.assets.decoding import IMAGE_SUFFIXES
from isoecs.maps import load_level
from isoecs.maps.files import Files

REPEATS = 9


def deflated(cells, name):
    text = base64.b64encode(zlib.compress(cells.astype("<u4").tobytes())).decode()
    data = element("data", text, encoding="base64", compression="zlib")
    return element("layer", data, name=name, width=len(cells), height=len(cells))


def generated(path, side, write_layer, object_count):
    folder, random = Folder(path), np.random.default_rng(0)
    art = [block(0, (n, 160, 60, 255)) for n in range(48)] + [block(64), tree()] * 8
    folder.write("sheet.png", np.hstack(art))
    image = element("image", source="sheet.png", width=64 * len(art), height=128)
    sheet = element("tileset", image, firstgid=1, tilewidth=64, tileheight=128, tilecount=64, columns=64)
    ground = random.integers(1, 49, (side, side))
    standing = random.integers(49, 65, (side, side)) * (random.random((side, side)) < 0.12)
    things = [
        element("object", properties(gold=n), id=n + 1, gid=50 * (n % 2), x=x, y=y, width=64, height=128)
        for n, (x, y) in enumerate(random.uniform(0, 32 * side, (object_count, 2)).round(2))
    ]
    layers = write_layer(ground, name="Ground") + write_layer(standing, name="Standing")
    return folder.tmx(sheet, layers, objects(*things), width=side, height=side)


class Noting(Files):
    """Keeps the images that a map needs, whose decoding no loader can avoid."""

    def __init__(self):
        self.images = []

    def read(self, path):
        content = super().read(path)
        self.images += [content] * (path.suffix.lower() in IMAGE_SUFFIXES)
        return content


def milliseconds(run, clock=perf_counter):
    gc.collect()
    start = clock()
    run()
    return (clock() - start) * 1e3


def first_frame(app, path):
    left, top, right, bottom = app.load_map(path).bounds
    app.camera.center = (left + right) / 2, (top + bottom) / 2
    app.render()


def compare(name, path):
    load_level(path, Assets(), files=(files := Noting()))
    runs = (
        (lambda: load_level(path, Assets()),),
        (lambda: load_level(path, Assets()), process_time),
        (lambda: [read_pixels(content) for content in files.images],),
        (lambda: load_pygame(str(path)),),
    )
    ours, cpu, images, theirs = np.min([[milliseconds(*run) for run in runs] for _ in range(REPEATS)], axis=0)
    shown = min(milliseconds(partial(first_frame, App(size=(1920, 1080)), path)) for _ in range(3))
    print(f"{name:44} {ours:8.1f} {cpu:8.1f} {images:8.1f} {theirs:8.1f} {theirs / ours:7.2f}x {shown:8.1f}")


def main():
    pygame.display.set_mode((1, 1))
    print(f"{'ms to load':44} {'isoecs':>8} {'(CPU)':>8} {'(images)':>8} {'pytmx':>8} {'':8} {'+ frame':>8}")
    for path in sys.argv[1:]:
        try:
            compare(Path(path).name, path)
        except Exception as error:  # pytmx raises bare Exceptions for maps that it cannot read
            print(f"{Path(path).name:44} not compared: {error}")
    scenes = [(32, layer, 20), (256, layer, 200), (1024, deflated, 200), (64, layer, 10_000)]
    for side, write_layer, count in [] if sys.argv[1:] else scenes:
        with tempfile.TemporaryDirectory() as folder:
            name = f"{side} x {side}, {'CSV' if write_layer is layer else 'zlib'}, {count} objects"
            compare(name, generated(Path(folder), side, write_layer, count))


if __name__ == "__main__":
    main()
