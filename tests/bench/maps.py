"""Time loading maps beside pytmx: python tests/bench/maps.py [MAP.tmx ...]

Both sides decode the images and cut them into tiles. Without arguments it makes its own maps.
"""

import base64
import os
import sys
import tempfile
import zlib
from pathlib import Path
from statistics import median
from time import perf_counter

os.environ |= {"SDL_VIDEODRIVER": "dummy", "PYGAME_HIDE_SUPPORT_PROMPT": "1"}
sys.path.insert(0, str(Path(__file__).parents[1]))

import numpy as np
import pygame
from pytmx.util_pygame import load_pygame
from tiled_files import Folder, block, element, layer, objects, properties, tree

from isoecs.assets import Assets
from isoecs.maps import load_level

REPEATS = 5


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


def compare(name, path):
    ours, theirs = [], []
    for _ in range(REPEATS):
        start = perf_counter()
        load_level(path, Assets())
        middle = perf_counter()
        load_pygame(str(path))
        ours.append(middle - start)
        theirs.append(perf_counter() - middle)
    ours, theirs = median(ours), median(theirs)
    print(f"{name:44} {ours * 1e3:8.1f} {theirs * 1e3:8.1f} {theirs / ours:7.2f}x")


def main():
    pygame.display.set_mode((1, 1))
    print(f"{'ms to load':44} {'isoecs':>8} {'pytmx':>8}")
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
