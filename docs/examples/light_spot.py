"""A light with a direction is a spot light."""

from props import put, stage

from isoecs.components import Light, Silhouette, Transform

app = stage(floor="flags")
app.ambient = (44, 48, 76)
put(app, "wall", -0.4, -1.6, material="wall")
put(app, "hero", -0.3, 0.4, material="actor", shape=Silhouette())
put(app, "crate", 1.2, 1)
beam = Light(
    (255, 240, 200), 16, height=2.2, shadows=True, intensity=2.4, direction=(0, -1, -0.45), cone=0.45
)
app.world.spawn(Transform(0, 4.5), beam)
app.screenshot("light_spot.png")
