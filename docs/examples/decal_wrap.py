"""A decal lands on whatever faces its projector: a wall, both sides of a corner, a rounded rock."""

from props import put, stage

from isoecs.components import Cylinder, Decal, Sun, Transform

app = stage()
app.world.spawn(Sun((0.5, -1, -1.3)))
put(app, "wall", -1.5, -0.5, material="wall")
put(app, "crate", 0, 2.4)
put(app, "boulder", 2.4, -0.6, shape=Cylinder(0.6, 0.8))
app.world.spawn(Transform(-2.5, -0.3, 0.85), Decal("target", size=(1.2, 1.2), direction=(0, -1, 0)))
app.world.spawn(
    Transform(-0.6, -0.3, 0.1), Decal("splat", (1.8, 1.8), (0, -1, -1), reach=1, tint=(190, 30, 40))
)
app.world.spawn(Transform(0.44, 2.84, 0.45), Decal("target", size=(1, 0.8), direction=(-1, -1, 0)))
app.world.spawn(Transform(2.5, -0.5, 0.8), Decal("splat", size=(1.3, 1.3), tint=(70, 140, 60)))
app.screenshot("decal_wrap.png")
