"""Emissive pixels keep their colour in the dark. To light what is round them, add a Light."""

from props import put, stage

from isoecs.components import Light

app = stage((480, 200), floor="flags")
app.ambient = (36, 40, 64)
put(app, "crystals", -2.4, 2.4)
put(app, "lantern", -1, 1)
app.world.add(put(app, "crystals", 1, -1), Light((70, 200, 255), 2.5, height=0.7, intensity=1.5))
app.world.add(
    put(app, "lantern", 2.4, -2.4), Light((255, 190, 100), 3.5, height=1.3, intensity=2, flicker=0.2)
)
app.screenshot("emissive.png")
