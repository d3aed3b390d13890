"""Sheets whose frames can be told apart by colour, for the tests of animation."""

import json

import numpy as np
from PIL import Image

import isoecs
from isoecs.components import Sprite

SIDE = 8


def small_app(**options):
    return isoecs.App(**{"size": (128, 128), "rise": 32, "threads": 1, "seed": 1} | options)


def add_sheet(app, folder, tags, durations=None, name="hero", pixels=None):
    """An Aseprite sheet. `tags` holds (first, last, other fields) by name; frame n is red 10 * (n + 1)."""
    count = len(durations) if durations else max(tag[1] for tag in tags.values()) + 1
    if pixels is None:
        pixels = np.full((SIDE, SIDE * count, 4), (0, 0, 0, 255), np.uint8)
        pixels[..., 0] = np.repeat(np.arange(1, count + 1) * 10, SIDE) % 256
    Image.fromarray(pixels).save(folder / f"{name}.png")
    frames = [
        {
            "frame": {"x": n * SIDE, "y": 0, "w": SIDE, "h": SIDE},
            "duration": durations[n] if durations else 100,
        }
        for n in range(count)
    ]
    listed = [
        {"name": key, "from": first, "to": last, **dict(*more)} for key, (first, last, *more) in tags.items()
    ]
    meta = {"app": "aseprite", "image": f"{name}.png", "frameTags": listed}
    (folder / f"{name}.json").write_text(json.dumps({"frames": frames, "meta": meta}))
    app.assets.add_file(name, folder / f"{name}.json", anchor=(SIDE // 2, SIDE))


def shown(app, entity):
    """The number, in its sheet, of the frame on an entity's Sprite."""
    return int(app.world.get(entity, Sprite).image.rsplit("/", 1)[1])


def heard(app, *kinds):
    events = []
    for kind in kinds:
        app.world.on(kind, events.append)
    return events
