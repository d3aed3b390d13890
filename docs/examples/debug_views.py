"""The picture, and the five views of how it is made."""

import numpy as np
from PIL import Image
from props import put, stage

from isoecs.components import Cylinder, Silhouette, Sun

app = stage((220, 170))
app.world.spawn(Sun((1, -0.2, -1.3)))
put(app, "crate", -0.8, 1.2)
put(app, "boulder", 0.2, -1.2, shape=Cylinder(0.6, 0.8))
put(app, "hero", 0.8, 0.8, material="actor", shape=Silhouette())

pictures = []
for app.switches.view in (None, "depth", "normals", "stencil", "overdraw", "boxes"):
    app.draw.text(app.switches.view or "", (6, 4), screen=True)
    pictures.append(app.step().copy())
Image.fromarray(np.vstack([np.hstack(pictures[:3]), np.hstack(pictures[3:])])).save("debug_views.png")
