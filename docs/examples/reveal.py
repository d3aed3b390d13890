"""A wall gives way in front of an entity that has Reveal: whole on the left, in a round hole on the right."""

from props import put, stage

from isoecs.components import Reveal, Silhouette, Sun

app = stage()
app.world.spawn(Sun((-0.4, -1, -2.5), shadow=0.3))
for x, reveal in [(-1.8, Reveal(alpha=0.3)), (1.8, Reveal(alpha=0, radius=0.9))]:
    put(app, "wall", x, -x, material="wall")
    app.world.add(put(app, "hero", x - 0.5, -x - 0.6, material="actor", shape=Silhouette()), reveal)
app.tick(20)
app.screenshot("reveal.png")
