"""The same pixels with no maps, on the left, and with depth and normal maps."""

from props import stage

from isoecs.components import Light, Sprite, Transform

app = stage((480, 200), floor="flags")
app.ambient = (60, 64, 90)
boulder = app.assets.image("boulder")
app.assets.add_image("flat boulder", boulder.pixels, boulder.anchor, box=boulder.box)
for x, image in [(-1.8, "flat boulder"), (1.8, "boulder")]:
    app.world.spawn(Transform(x, -x), Sprite(image))
    app.world.spawn(Transform(x, 1.8 - x), Light((255, 170, 90), 4, height=1.4, intensity=2))
    app.world.spawn(Transform(x + 1.8, -x - 0.4), Light((80, 140, 255), 3.5, intensity=2))
app.screenshot("normal_maps.png")
