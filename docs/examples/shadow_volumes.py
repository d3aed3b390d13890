"""Shadows climb walls, fall on actors and never double."""

from props import put, stage

from isoecs.components import Cylinder, Silhouette, Sun

app = stage()
app.world.spawn(Sun((-0.25, -1, -0.6)))
put(app, "wall", -0.8, -1, material="wall")
put(app, "column", -1.6, 0.8, shape=Cylinder(0.26, 1.8))
put(app, "crate", 2.6, 2.6)
put(app, "crate", 3.2, 1.2)
put(app, "hero", 2.2, 1.6, material="actor", shape=Silhouette())
app.screenshot("shadow_volumes.png")
