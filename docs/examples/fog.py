"""Fog that lies near the ground, and thickens with distance."""

from props import put, stage

from isoecs.components import Fog, Silhouette, Sun

app = stage()
app.world.spawn(Sun((1, -0.4, -1), shadow=0.4))
app.world.spawn(Fog((214, 224, 232), density=0.92, depth=(-3, 7), height=(1.2, -1.2)))
for _ in range(30):
    put(app, "tree", app.world.random.uniform(-8, 6), app.world.random.uniform(-8, 6), shape=Silhouette())
app.screenshot("fog.png")
