"""Passes of your own: snow on the fragments that face up, and a vignette on the finished pixels."""

import numpy as np
from props import put, stage

from isoecs.components import Cylinder, Silhouette, Sun


def snow(fragments):
    color, cover = fragments.color.copy(), np.clip(fragments.normal[:, 2:] * 4 - 1.8, 0, 0.9)
    color[:, :3] = color[:, :3] * (1 - cover) + cover * (244, 248, 255)
    return color


def vignette(pixels):
    y, x = np.ogrid[-1 : 1 : pixels.shape[0] * 1j, -1 : 1 : pixels.shape[1] * 1j]
    pixels[..., :3] = pixels[..., :3] * (1 - 0.25 * (x * x + y * y))[..., None]


app = stage()
app.world.spawn(Sun((1, -0.4, -1.1), shadow=0.35))
put(app, "tree", -1, 0, shape=Silhouette())
put(app, "crate", -0.6, 2.6)
put(app, "boulder", 1.8, -0.8, shape=Cylinder(0.6, 0.8))
app.add_fragment_pass(snow)
app.add_pass(vignette)
app.screenshot("passes.png")
