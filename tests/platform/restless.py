"""A world and a GUI that change at random. In a window, F1 pauses it and F2 saves its frame."""

import sys
from pathlib import Path

import numpy as np
from x_server import publish

import isoecs
from isoecs.components import Marker, Sprite, Transform
from isoecs.gui import Bar, FloatingText, Label, Panel


class Restless:
    def __init__(self, seed, scaling="expand"):
        self.app = app = isoecs.App(size=(400, 300), title="under test", scaling=scaling)
        self.dice = dice = np.random.default_rng(seed)
        for name, shape in (("ground", (32, 64)), ("figure", (30, 14))):
            app.assets.add_image(name, dice.integers(128, 256, (*shape, 4), np.uint8))
        app.add_tiles(np.zeros((60, 60), int), ["ground"])
        app.camera.look_at(30, 30)
        self.figures = [
            app.world.spawn(Transform(*dice.uniform(26, 34, 2)), Sprite("figure"), Marker()) for _ in range(4)
        ]
        self.label, self.bar, self.dialog = Label("0"), Bar(1, width=60), None
        self.panels = [
            app.gui.add(Panel(self.label, self.bar)),
            app.gui.add(Panel(Label("Over"), offset=(9, 9))),
        ]
        app.gui.add(Bar(0.5, follow=self.figures[0], above=1))
        app.minimap.show(width=90, zoom=8)
        self.line = dice.uniform(28, 32, (2, 2))
        app.add_system(lambda world, dt: app.draw.line(*self.line, "yellow", 3), before="gui")

    def change(self):
        app, dice = self.app, self.dice
        match dice.integers(24):
            case 0 | 1 | 2 | 3 | 4 | 5:
                app.camera.pan(*dice.integers(-9, 10, 2) * dice.integers(2, size=2))
            case 6:
                app.camera.look_at(*dice.uniform(27, 33, 2))
            case 7 | 8 | 9:
                app.world.teleport(int(dice.choice(self.figures)), *dice.uniform(27, 33, 2))
            case 10:
                self.label.text = str(dice.integers(10**6) >> dice.integers(20))
            case 11:
                self.bar.value = dice.random()
            case 12:
                self.panels[1].offset = tuple(dice.integers(-40, 200, 2).tolist())
            case 13:
                self.panels[1].opacity = dice.random()
            case 14:
                app.gui.add(self.panels[dice.integers(2)])
            case 15:
                app.gui.add(FloatingText("12", follow=self.figures[1], lifetime=0.1))
            case 16:
                self.line = dice.uniform(26, 34, (2, 2))
            case 17 if self.dialog:
                self.dialog = self.dialog.close()
            case 18 if not self.dialog and dice.random() < 0.3:
                self.dialog = app.gui.add(Panel(Label("Halt"), modal=True))
            case 19:
                app.effects.brightness = 0.8 if dice.random() < 0.2 else 1
            case 20 if dice.random() < 0.2:
                app.render()  # a frame that is never shown


def main(report, scaling):
    game = Restless(1, scaling)
    app, seen = game.app, {"frames": 0, "changes": 0, "stills": 0}

    def tell(world, dt):
        seen["frames"] += 1
        if seen.pop("saving", False):
            np.save(report.with_name("frame.npy"), app.screenshot())
            seen["stills"] += 1
        publish(report, seen | {"size": app.size})

    def play(world, dt):
        app.paused ^= app.input.pressed("f1")
        seen["saving"] = seen.get("saving") or app.input.pressed("f2")
        if not app.paused:
            seen["changes"] += 1
            game.change()

    app.add_system(play, stage="input")
    app.add_system(tell, stage="frame")
    app.run()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
