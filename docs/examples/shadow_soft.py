"""`softness` is the width of a shadow's edge, in cells."""

from props import put, stage

from isoecs.components import Cylinder, Silhouette, Sun

app = stage(floor="sand")
app.world.spawn(Sun((1, 0.1, -0.9), softness=0.25))
put(app, "crate", -2.2, 2.2)
put(app, "column", -1, 0, shape=Cylinder(0.22, 1.8))
put(app, "tree", 0.6, -2, shape=Silhouette())
app.screenshot("shadow_soft.png")
