"""Each light that casts shadows has its own, so the other light shows in them."""

import math

from props import put, stage

from isoecs.components import Cylinder, Light

app = stage(floor="flags")
app.ambient = (40, 44, 70)
for x, color in [(-1.2, (255, 170, 80)), (1.2, (80, 150, 255))]:
    app.world.add(put(app, "lantern", x, -x), Light(color, 9, height=1.3, shadows=True, intensity=2.5))
for turn in range(0, 360, 72):
    x, y = 3 * math.cos(math.radians(turn)), 3 * math.sin(math.radians(turn))
    put(app, "column", x, y, shape=Cylinder(0.26, 1.8))
app.screenshot("light_point.png")
