"""Shadows from a box, a cylinder, a prism, a silhouette and raised cells. One in the air parts from its caster."""

from props import CORNER, put, stage

from isoecs.components import Cylinder, Prism, Silhouette, Sun

app = stage((560, 300))
app.world.spawn(Sun((1, -0.35, -1.1)))
put(app, "crate", -4, 2.5)
put(app, "column", -3.2, 0.4, shape=Cylinder(0.26, 1.8))
put(app, "corner", -2.2, -1.8, shape=Prism(CORNER, 0.9))
put(app, "tree", -0.2, -3.6, shape=Silhouette())
put(app, "hero", 2.6, 0.9, 0.6, material="actor", shape=Silhouette())
app.layers[0].paste(-1, 3, [[0, 1], [1, 0]], heights=[[1, 0.5], [0.5, 0.5]])
app.screenshot("shadow_shapes.png")
