"""Decals stack by layer, then oldest first, and stay off actors."""

from props import put, stage

from isoecs.components import Decal, Silhouette, Sun, Transform

app = stage((480, 190), floor="flags")
app.world.spawn(Sun((1, -0.4, -1.3)))
app.world.spawn(Transform(0.3, 0.3), Decal("rune", size=(3, 3), layer=1))  # the oldest, but on top
app.world.spawn(Transform(-1.2, 0.6), Decal("scorch", size=(4.5, 4.5)))
app.world.spawn(Transform(0.2, -1), Decal("splat", size=(3, 3), tint=(190, 30, 40)))
app.world.spawn(Transform(1.4, -0.4), Decal("splat", size=(3, 3), tint=(60, 150, 60)))
put(app, "hero", 0.3, 0.3, material="actor", shape=Silhouette())
app.screenshot("decal_stack.png")
