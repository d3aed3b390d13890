"""Loading sheets and baking models, small and large: `python tests/bench/art.py [NAME...]`."""

import math
import sys
import tempfile
import time
from pathlib import Path

import msgspec
import numpy as np
import trimesh
from PIL import Image

import isoecs
from isoecs.bench.art import make_art
from isoecs.components import Animation, Transform
from isoecs.meshes import Clip, bake, load_model, shapes


def milliseconds(work, times=3):
    taken = []
    for _ in range(times):
        began = time.perf_counter()
        work()
        taken.append(time.perf_counter() - began)
    return min(taken) * 1e3


def write_sheet(folder, columns, rows, with_maps):
    """As Aseprite exports it, with a tag for each row."""
    figure = make_art(np.random.default_rng(0))["actor0"][0]
    page, (height, width) = np.tile(figure, (rows, columns, 1)), figure.shape[:2]
    Image.fromarray(page).save(folder / "hero.png", compress_level=1)
    if with_maps:
        Image.fromarray(page[..., 0] * np.uint16(200)).save(folder / "hero.depth.png", compress_level=1)
        Image.fromarray(page[..., :3]).save(folder / "hero.normals.png", compress_level=1)
    frames = {
        f"hero {n}.ase": {
            "frame": {"x": n % columns * width, "y": n // columns * height, "w": width, "h": height}
        }
        for n in range(rows * columns)
    }
    tags = [{"name": f"row{n}", "from": n * columns, "to": (n + 1) * columns - 1} for n in range(rows)]
    meta = {"app": "aseprite", "image": "hero.png", "frameTags": tags}
    (folder / "hero.json").write_bytes(msgspec.json.encode({"frames": frames, "meta": meta}))


def sheet(folder, columns, rows, with_maps=False):
    write_sheet(folder, columns, rows, with_maps)

    def first_frame():
        app = isoecs.App((64, 64))
        app.assets.add_file("hero", folder / "hero.json")
        app.world.spawn(Transform(0, 0), Animation("hero", "row0"))
        app.step()

    ours = milliseconds(first_frame) - milliseconds(lambda: isoecs.App((64, 64)).step())
    theirs = milliseconds(lambda: [np.asarray(Image.open(path)) for path in folder.glob("*.png")])
    maps = " with maps" * with_maps
    return f"{columns * rows:,} frames{maps}, {ours:.1f} ms until one is drawn; decoding alone takes {theirs:.1f}"


def baked(folder, source, frames, **options):
    taken = milliseconds(lambda: bake(source, folder, "baked", **options), 2)
    return f"{frames} frames in {taken:,.0f} ms, {taken / frames:.1f} each"


def dancer(folder, **options):
    model = shapes.sphere((0.3, 0.3, 0.8), (200, 90, 60), sides=48).moved(z=0.8)
    clip = Clip(lambda phase: model.turned(pitch=math.sin(phase * math.tau) / 3), frames=24)
    return f"{len(model.triangles):,} triangles, {baked(folder, {'dance': clip}, 24 * 8, **options)}"


def model_file(folder, suffix):
    path, ball = folder / f"ball{suffix}", trimesh.creation.icosphere(6)
    ball.export(path)
    ours, theirs = milliseconds(lambda: load_model(path), 2), milliseconds(lambda: trimesh.load(path), 2)
    return f"{len(ball.faces):,} triangles, read in {ours:.0f} ms (trimesh {theirs:.0f}); {baked(folder, path, 8)}"


CASES = {
    "small_sheet": lambda folder: sheet(folder, 8, 2),
    "large_sheet": lambda folder: sheet(folder, 80, 60),
    "mapped_sheet": lambda folder: sheet(folder, 40, 30, with_maps=True),
    "crate": lambda folder: baked(folder, shapes.box(), 8),
    "dancer": dancer,
    "shaded_dancer": lambda folder: dancer(folder, occlusion=0.7),
    "glb": lambda folder: model_file(folder, ".glb"),
    "obj": lambda folder: model_file(folder, ".obj"),
}

if __name__ == "__main__":
    for name in sys.argv[1:] or CASES:
        with tempfile.TemporaryDirectory() as folder:
            print(f"{name}: {CASES[name](Path(folder))}", flush=True)
