"""Art and small scenes for the renderer's tests. Tiles are 64 x 32 and `rise` is 32, unless a test says otherwise."""

import numpy as np

import isoecs
from isoecs.components import MaterialClass, Sprite, Transform

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
BLACK, GREY, WHITE, MAGENTA = (0, 0, 0), (200, 200, 200), (255, 255, 255), (255, 0, 255)


def rectangle(color, width=8, height=8, alpha=255):
    return np.full((height, width, 4), (*color, alpha), np.uint8)


def diamond(color, width=64, height=32):
    """A floor tile that meets its neighbours with no gap and no overlap."""
    y, x = np.indices((height, width)) + 0.5
    return rectangle(color, width, height) * (abs(x / width - 0.5) + abs(y / height - 0.5) < 0.5)[..., None]


def disc(color, width=32, height=32, edge=4):
    """An ellipse whose opacity falls to nothing over its last `edge` pixels."""
    y, x = np.indices((height, width)) + 0.5
    inside = (1 - np.hypot(2 * x / width - 1, 2 * y / height - 1)) * min(width, height) / 2
    pixels = rectangle(color, width, height)
    pixels[..., 3] = np.rint(np.clip(inside / edge, 0, 1) * 255)
    return pixels


def block(color, box, projection):
    """The pixels whose rays meet a box, and its anchor."""
    across, down = np.ceil(np.divide(projection.footprint(*box[:2]), 2)).astype(int) + 1
    top = down + int(np.ceil(box[2] * projection.rise))
    y, x = np.indices((top + down, 2 * across)) + 0.5
    first, last = 0, box[2]
    for ground, step, size in zip(
        projection.to_world(x - across, y - top), projection.to_world(0, 0, 1), box, strict=False
    ):
        first = np.maximum(first, (-size / 2 - ground) / (step or 1e-12))
        last = np.minimum(last, (size / 2 - ground) / (step or 1e-12))
    return rectangle(color, 2 * across, top + down) * (first <= last)[..., None], (across, top)


def new_app(size=(256, 192), *, floor=None, at=(0, 0), **options):
    """An app that looks at a point, with a floor of one colour from -16 to 16 if asked."""
    app = isoecs.App(size, **{"rise": 32, "seed": 1} | options)
    app.assets.add_image("white", rectangle(WHITE), (4, 4))
    if floor is not None:
        app.assets.add_image("floor", diamond(floor))
        app.add_tiles(np.zeros((32, 32), int), ["floor"], origin=(-16, -16))
    app.camera.look_at(*at)
    return app


def add_block(app, at, box, color=WHITE, *others, material="wall", **fields):
    """Spawn a sprite of one colour that exactly fills its box."""
    name = f"block {box} {color}"
    if name not in app.assets:
        app.assets.add_image(name, *block(color, box, app.grid.projection))
    return app.world.spawn(Transform(*at), Sprite(name, box, **fields), MaterialClass(material), *others)


def add_picture(app, at, pixels, *others, anchor=None, **fields):
    """Spawn a sprite with an image of its own, anchored at its centre unless told otherwise."""
    name = f"picture {sum(1 for _ in app.assets)}"
    app.assets.add_image(name, pixels, anchor or (pixels.shape[1] // 2, pixels.shape[0] // 2))
    return app.world.spawn(Transform(*at), Sprite(name, **fields), *others)


def shot(app):
    """The colours of a fresh frame, as ints that can be subtracted."""
    return app.render()[..., :3].astype(int)


def pixel_of(app, x, y, z=0):
    return tuple(int(np.floor(each)) for each in app.camera.to_screen(x, y, z))


def color_at(app, x, y, z=0):
    """The colour of the pixel on which a point of the world lands."""
    across, down = pixel_of(app, x, y, z)
    assert min(across, down) >= 0
    return tuple(app.render()[down, across, :3].tolist())


def where(frame, color):
    return (frame[..., :3] == color).all(axis=-1)
