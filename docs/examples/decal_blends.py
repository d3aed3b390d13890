"""One image and one tint, with normal, multiply and additive blending."""

from props import stage

from isoecs.components import Decal, Transform

app = stage((480, 150), floor="flags")
app.camera.look_at(0, 0)
for x, blend in [(-2.4, "normal"), (0, "multiply"), (2.4, "additive")]:
    app.world.spawn(Transform(x - 0.5, -x - 0.5), Decal("scorch", size=(2.5, 2.5)))
    app.world.spawn(Transform(x, -x), Decal("splat", size=(2.6, 2.6), tint=(230, 110, 30), blend=blend))
    app.draw.text(blend, (x + 1.5, 1.5 - x, 0))
app.screenshot("decal_blends.png")
