"""The art that the examples share, made in code."""

import numpy as np

import isoecs
from isoecs.components import MaterialClass, ShadowCaster, Sprite, Transform
from isoecs.meshes import Model, rasterize, shapes

STONE, WOOD, SKIN = (196, 190, 178), (176, 124, 72), (240, 196, 160)


def stage(size=(480, 270), floor="grass"):
    """An app that looks at the origin, with a floor and all of the images."""
    app = isoecs.App(size, seed=1)
    for name, (make, box) in MODELS.items():
        image = rasterize(make(), app.grid.projection, supersample=2)
        app.assets.add_image(name, image, box=box)
    for name, pixels in _paints().items():
        app.assets.add_image(name, pixels)
    j, i = np.indices((48, 48))
    app.add_tiles((i + j) % 2, [floor, f"dark {floor}"], origin=(-24, -24))
    app.camera.look_at(0, 0, 0.5)
    return app


def put(app, image, x, y, z=0, *, material="prop", shape=None):
    """Spawn a prop that casts a shadow, from its box unless it is given a shape."""
    sprite = Sprite(image, box=MODELS[image][1])
    return app.world.spawn(Transform(x, y, z), sprite, MaterialClass(material), ShadowCaster(shape))


def _crate():
    ends = (-0.38, 0.38)
    posts = [shapes.box((0.12, 0.12, 0.88), (128, 86, 48)).moved(x, y) for x in ends for y in ends]
    bands = [shapes.box((0.84, 0.84, 0.1), (146, 100, 56)).moved(z=z) for z in (0, 0.7)]
    return Model.join([shapes.box((0.78, 0.78, 0.84), WOOD), *posts, *bands])


def _wall(length=4, height=1.6):
    stones = [shapes.box((length - 0.04, 0.36, height - 0.02), (140, 134, 126))]
    for row, z in enumerate(np.arange(0, height - 0.1, 0.4)):
        joints = np.unique(np.clip(np.arange(-0.4 * (row % 2), length + 0.8, 0.8), 0, length)) - length / 2
        for n, (x, width) in enumerate(zip(joints, np.diff(joints), strict=False)):
            color = np.multiply(STONE, 1 - (3 * row + 2 * n) % 5 * 0.025)
            stones.append(
                shapes.box((max(width - 0.03, 0.01), 0.4, 0.375), color).moved(x + width / 2, 0, z + 0.025)
            )
    return Model.join(stones)


def _column():
    profile = [
        (0, 0),
        (0.36, 0),
        (0.36, 0.12),
        (0.27, 0.2),
        (0.24, 1.6),
        (0.34, 1.7),
        (0.34, 1.8),
        (0.34, 1.8),
        (0, 1.8),
    ]
    return shapes.lathe(profile, (226, 220, 206), sides=24)


def _tree():
    crowns = [
        shapes.cylinder(0.75 - 0.18 * n, 1, (52 + 10 * n, 120 + 12 * n, 70), top=0).moved(z=0.5 + 0.5 * n)
        for n in range(3)
    ]
    return Model.join([shapes.cylinder(0.12, 0.6, (110, 76, 46)), *crowns])


def _hero():
    leg, arm = [(0, 0.09, 0.45), (0, 0.11, 0.07)], [(0, 0.17, 0.85), (0.05, 0.36, 0.6)]
    limbs = shapes.tube(leg, 0.07, (70, 56, 60)) + shapes.tube(arm, 0.055, SKIN)
    body = shapes.cylinder(0.23, 0.55, (50, 100, 200), top=0.14).moved(z=0.38)
    head = shapes.sphere(0.16, SKIN).moved(z=1.06) + shapes.cylinder(0.22, 0.4, (200, 50, 50), top=0).moved(
        z=1.14
    )
    return Model.join([limbs, limbs.mirrored(), body, head]).turned(0.8)


def _lantern():
    iron = (60, 58, 66)
    glass = shapes.box((0.24, 0.24, 0.3), (255, 220, 130)).glowing(1).moved(z=1.1)
    return shapes.cylinder(0.05, 1.1, iron) + glass + shapes.cylinder(0.2, 0.16, iron, top=0).moved(z=1.4)


def _crystals():
    shard = shapes.lathe([(0, 0), (0.13, 0.1), (0.16, 0.6), (0, 0.9)], (90, 220, 255), sides=5).flat()
    shard = shard.glowing(lambda points: np.clip(points[:, 2] * 1.5, 0, 1))
    leaning = [shard.scaled(0.7).turned(turn, pitch=0.6) for turn in (0.5, 2.4, 4.6)]
    return Model.join([shard, *leaning])


CORNER = [(-0.7, -0.7), (0.7, -0.7), (0.7, -0.3), (-0.3, -0.3), (-0.3, 0.7), (-0.7, 0.7)]
"""The outline of the image "corner"."""


def _corner():
    arm = shapes.box((1.4, 0.4, 0.9), STONE).moved(y=-0.5)
    return arm + shapes.box((0.4, 1.4, 0.9), STONE).moved(x=-0.5)


MODELS = {
    "crate": (_crate, (0.88, 0.88, 0.88)),
    "wall": (_wall, (4, 0.4, 1.6)),
    "corner": (_corner, (1.4, 1.4, 0.9)),
    "column": (_column, (0.6, 0.6, 1.8)),
    "tree": (_tree, (0.5, 0.5, 2.5)),
    "hero": (_hero, (0.4, 0.4, 1.5)),
    "lantern": (_lantern, (0.2, 0.2, 1.5)),
    "crystals": (_crystals, (0.5, 0.5, 0.9)),
    "boulder": (lambda: shapes.sphere((0.7, 0.7, 0.6), STONE, sides=32).moved(z=0.45), (1.2, 1.2, 1.05)),
}
"""By image: what makes its model, and its box."""


def _painted(color, opacity):
    opacity = np.clip(opacity, 0, 1)
    return np.dstack([np.broadcast_to(color, (*opacity.shape, 3)), opacity * 255]).round().astype(np.uint8)


def _paints():
    """Floor tiles, and images for decals. White ones are meant to be tinted."""
    y, x = np.indices((32, 64)) + 0.5
    diamond = abs(x / 64 - 0.5) + abs(y / 32 - 0.5) < 0.5
    floors = {"grass": (122, 168, 88), "sand": (222, 200, 146), "flags": (184, 178, 168)}
    paints = {name: _painted(color, diamond) for name, color in floors.items()}
    paints |= {f"dark {name}": _painted(np.multiply(color, 0.96), diamond) for name, color in floors.items()}

    y, x = (np.indices((96, 96)) + 0.5) / 48 - 1
    radius, turn, white = np.hypot(x, y), np.arctan2(y, x), (255, 255, 255)
    ragged = 0.74 + 0.1 * np.sin(5 * turn) + 0.07 * np.sin(8 * turn + 1) + 0.05 * np.sin(13 * turn)
    star = 0.24 / np.cos(abs(turn % (2 * np.pi / 5) - np.pi / 5) + np.pi / 5)
    return paints | {
        "splat": _painted(white, (ragged - radius) * 30),
        "scorch": _painted((28, 22, 20), (ragged - radius) * 2.2),
        "rune": _painted(white, np.maximum(0.06 - abs(radius - 0.88), star - radius) * 30),
        "target": _painted(np.where(radius[..., None] % 0.4 < 0.2, (210, 40, 40), white), (1 - radius) * 40),
        "sandy edge": _painted(
            floors["sand"], (0.5 + 0.16 * np.sin(x * np.pi) + 0.08 * np.sin(x * 3 * np.pi) - y) * 3
        ),
    }
