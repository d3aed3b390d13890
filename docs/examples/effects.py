"""Motion blur, brightness and a fade change the scene, but not what is drawn over it."""

from props import put, stage

from isoecs.components import Silhouette, Sun

app = stage((480, 200))
app.world.spawn(Sun((1, -0.4, -1.3)))
put(app, "crate", -2, 1)
hero = put(app, "hero", -1.5, 2, material="actor", shape=Silhouette())
app.effects.motion_blur, app.effects.brightness = 0.08, 1.15
app.effects.fade_to(0.25, seconds=0.2, color=(200, 30, 20))
for step in range(13):
    app.world.teleport(hero, -1.5 + min(step, 8) * 0.3, 2 - min(step, 8) * 0.3)
    app.draw.text("Ouch!", (0.9, -0.4, 1.9))
    app.step()
app.screenshot("effects.png")
