"""Two cameras side by side, and a third as a picture in the picture."""

from props import put, stage

from isoecs.components import Silhouette, Sun

app = stage()
app.world.spawn(Sun((1, -0.4, -1.3)))
put(app, "wall", -2, -1, material="wall")
put(app, "tree", 2.5, 0.5, shape=Silhouette())
first, second = (put(app, "hero", x, y, material="actor", shape=Silhouette()) for x, y in [(-2, 0.5), (4, 2)])

app.camera.viewport = (0, 0, 238, 270)
app.camera.follow(first)
right = app.add_camera((242, 0, 238, 270))
right.follow(second)
app.add_camera((165, 180, 150, 90)).zoom = 0.4
app.draw.polygon([(165, 180), (315, 180), (315, 270), (165, 270)], (0, 0, 0), width=3, screen=True)
app.tick()
app.screenshot("split_screen.png")
