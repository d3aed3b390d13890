"""A game of clicks, keys and widgets. As a script, it runs in a window and records its input."""

import hashlib
import sys
from pathlib import Path

import numpy as np
from x_server import publish

import isoecs
from isoecs.components import Sprite, Transform
from isoecs.gui import Bar, Checkbox, Panel, TextField


class Game:
    def __init__(self):
        self.app = app = isoecs.App(size=(400, 300), title="under test", seed=1)
        rows, columns = np.mgrid[:32, :64] + 0.5
        diamond = abs(columns - 32) / 32 + abs(rows - 16) / 16 <= 1
        app.assets.add_image("grass", (diamond[..., None] * (60, 140, 70, 255)).astype(np.uint8))
        app.assets.add_image("hero", np.full((30, 14, 4), 255, np.uint8))
        app.add_tiles(np.zeros((12, 12), int), ["grass"])
        app.camera.look_at(6, 6)
        self.hero, self.cells = app.world.spawn(Transform(6, 6), Sprite("hero")), []
        self.name, self.brave = TextField(width=90), Checkbox("Brave")
        app.gui.add(Panel(self.name, self.brave))
        app.gui.add(Bar(0.5, follow=self.hero, above=1))
        app.add_system(self.play)

    def play(self, world, dt):
        input, at = self.app.input, world.get(self.hero, Transform)
        if click := input.pressed_at("mouse_left"):
            self.cells.append(list(self.app.camera.to_cell(*click)))
            at.x, at.y = self.cells[-1]
        at.x += input.pressed("d")
        if input.pressed("f4"):
            self.app.quit()

    def state(self):
        at = self.app.world.get(self.hero, Transform)
        return {"cells": self.cells, "at": [at.x, at.y], "name": self.name.text, "brave": self.brave.checked}

    def picture(self):
        return hashlib.sha256(self.app.render().tobytes()).hexdigest()


def main(report):
    game, frames = Game(), iter(range(1 << 30))
    app = game.app

    def tell(world, dt):
        publish(report, game.state() | {"frames": next(frames), "size": app.size, "scale": app.display_scale})

    reporter = app.add_system(tell, stage="late")
    recording = app.input.record()
    app.run()
    app.schedule.remove(reporter)
    recording.save(report.with_name("run.json"))
    publish(report, game.state() | {"picture": game.picture()})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
