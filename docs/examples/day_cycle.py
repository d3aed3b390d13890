"""A day cycle moves the sun and sets the ambient colour. Here are four of its hours."""

import numpy as np
from PIL import Image
from props import put, stage

from isoecs.components import DayCycle, Silhouette

app = stage((280, 170))
app.camera.look_at(0, 0, 0.8)
put(app, "tree", 0, 0, shape=Silhouette())
put(app, "crate", 1.8, -0.2)
app.world.spawn(cycle := DayCycle(length=600))

pictures = []
for cycle.hour in (7, 12, 17.2, 22):
    app.draw.text(f"hour {cycle.hour:g}", (6, 4), screen=True)
    pictures.append(app.step().copy())
Image.fromarray(np.vstack([np.hstack(pictures[:2]), np.hstack(pictures[2:])])).save("day_cycle.png")
