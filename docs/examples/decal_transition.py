"""A low layer of decals hides the hard line between two kinds of ground, under any other decal."""

import numpy as np
from props import put, stage

from isoecs.components import Decal, Sun, Transform

app = stage()
app.add_tiles(np.zeros((12, 24), int), ["sand"], origin=(-12, -12))
app.world.spawn(Sun((1, -0.4, -1.3)))
app.world.spawn(Transform(-1, 0.4), Decal("scorch", size=(2, 2)))
for x in range(-7, 2, 2):  # the rest of the line is left bare
    app.world.spawn(Transform(x, 0.45), Decal("sandy edge", size=(2, 1), layer=-1, receivers=["ground"]))
put(app, "crate", 1, 0.3)
app.screenshot("decal_transition.png")
