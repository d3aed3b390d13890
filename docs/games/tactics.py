"""Turn-based tactics on hexagons: find and beat the raiders. Run it with `python tactics.py`."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from PIL import Image, ImageDraw

import isoecs
from isoecs.components import Decal, Mesh, ShadowCaster, Sight, Sun, Transform, WalkTo
from isoecs.gui import Bar, Button, Dialog, FloatingText, Label, Panel
from isoecs.meshes import Model, rasterize, shapes
from isoecs.navigation import Path, Reach, Walker

Cell = tuple[int, int]
Script = Iterator[None]  # something that takes time: each `yield` waits for the next tick

GRID = isoecs.Grid((84, 64), "hexagonal", rise=60, hex_side=32)
MAP = """
~~..T.,,..T122
~....,,.R..121
..1.T..~~...1.
.121..,~~.T..,
..1..R.,....R,
,......11.,...
,.T..R.121..T.
..,,....1..,,~
T..,.T~~..R.~~
"""  # grass, scrub that is slow, water, hills 1 and 2 high, trees and rocks
LETTERS = np.array([list(row) for row in MAP.split()])
ROCKS = {(i, j) for j, i in np.argwhere(LETTERS == "R").tolist()}
KINDS = {"knight": (10, 4, 1, 4), "archer": (6, 3, 5, 3)}  # health, moves, range, damage
ARMIES = {
    "blue": [("knight", (3, 4)), ("archer", (2, 3)), ("knight", (3, 6)), ("archer", (1, 5))],
    "red": [("knight", (10, 2)), ("archer", (12, 1)), ("knight", (10, 5)), ("archer", (12, 5))],
}
COLORS = {"blue": (70, 130, 235), "red": (220, 65, 55)}
STEP = 0.25  # the height of one level of a hill, and the most that a soldier climbs
WALKER = Walker(step=STEP + 0.01)


@dataclass
class Unit:
    side: str
    kind: str
    cell: Cell
    health: int
    moves: float
    range: int
    damage: int
    armed: bool = True


def soldier(kind: str, color: tuple[int, int, int]) -> Model:
    steel, wood = (215, 220, 230), (130, 85, 45)
    body = shapes.lathe([(0, 0), (0.2, 0), (0.13, 0.3), (0.16, 0.44), (0, 0.52)], color)
    body += shapes.sphere(0.12, (245, 200, 160)).moved(z=0.6)
    if kind == "archer":
        bow = [(0.16 + 0.14 * math.cos(a), 0.12, 0.4 + 0.3 * math.sin(a)) for a in np.linspace(-1.5, 1.5, 7)]
        return body + shapes.tube(bow, 0.02, wood) + shapes.cylinder(0.17, 0.24, color, top=0).moved(z=0.65)
    body += shapes.sphere((0.135, 0.135, 0.11), steel).moved(-0.02, 0, 0.66)
    body += shapes.sphere((0.1, 0.03, 0.07), color).moved(-0.04, 0, 0.79)
    body += shapes.sphere((0.04, 0.15, 0.18), (240, 205, 90)).moved(0.17, -0.12, 0.3)
    return body + shapes.tube([(0.1, 0.2, 0.28), (0.26, 0.24, 0.8)], [0.035, 0.015], steel)


def make_art(app: isoecs.App) -> None:
    random, mask = np.random.default_rng(1), GRID.mask()
    rim = mask & ~np.all([np.roll(np.pad(mask, 1), s, a)[1:-1, 1:-1] for s in (1, -1) for a in (0, 1)], 0)
    grounds = {".": (116, 166, 82), ",": (132, 134, 66), "~": (66, 132, 184), "1": (146, 180, 92)}
    for name, color in (grounds | {"2": (182, 194, 116)}).items():
        grain = random.normal(1, 0.09 if name == "," else 0.025, (32, 21)).repeat(2, 0).repeat(4, 1)
        rgb = np.clip((grain - 0.12 * rim)[..., None] * color, 0, 255)
        app.assets.add_image(name, np.dstack([rgb, mask * 255]).astype(np.uint8))
    earth = random.normal(1, 0.07, (16, 4, 1)).repeat(2, 0).repeat(8, 1) * (140, 108, 76)
    app.assets.add_image("earth", np.dstack([earth, np.full((32, 32), 255)]).astype(np.uint8))
    tree = shapes.cylinder(0.07, 0.3, (105, 72, 45))
    for tier in range(3):
        green = (44 + 10 * tier, 108 + 16 * tier, 70)
        tree += shapes.cylinder(0.4 - 0.09 * tier, 0.5, green, top=0, sides=7).flat().moved(z=0.2 + tier / 4)
    rock = shapes.sphere((0.32, 0.27, 0.24), (165, 165, 172), sides=6).flat().moved(z=0.12)
    for name, model in {"T": tree, "R": rock + rock.scaled(0.5).moved(0.27, 0.12)}.items():
        app.assets.add_image(name, rasterize(model, GRID.projection, supersample=2))
    mark = Image.new("RGBA", (128, 128), (255, 255, 255, 0))
    ImageDraw.Draw(mark).regular_polygon((64, 64, 62), 6, 15, (255, 255, 255, 60), "white", 5)
    app.assets.add_image("mark", np.asarray(mark))
    for side, color in COLORS.items():
        for kind in KINDS:
            app.models.add(f"{side} {kind}", soldier(kind, color))
    app.particles.add("sparks", burst=24, lifetime=0.4, speed=(1, 3), spread=2, gravity=6, size=0.09)


class Tactics:
    def __init__(self) -> None:
        self.app = app = isoecs.App((1280, 720), GRID, seed=1, background=(16, 20, 30), title="Tactics")
        self.world, self.spot = app.world, app.terrain.point
        self.script: Script | None = None
        make_art(app)
        ground = np.maximum(np.char.find(".,~12", LETTERS), 0)
        heights = STEP * np.choose(ground, [1, 1, 0.5, 2, 3])
        app.add_tiles(ground, list(".,~12"), heights=heights, sides="earth", solid=["~"], costs={",": 2})
        for name, box in {"T": (0.4, 0.4, 1.2), "R": (0.5, 0.5, 0.35)}.items():  # rocks are seen over
            app.add_tiles((name == LETTERS) - 1, [name], material="prop", box=box, solid=True).z = STEP
        app.world.spawn(Sun((0.6, -0.7, -1.3), shadow=0.4, softness=0.03))
        app.fog_of_war.enable(unseen=0.3, remembered=0.55)
        app.camera.look_at(*np.mean([GRID.center(0, 0), GRID.center(13, 7)], axis=0))
        app.camera.bounds = (0, -10, 16, 8)
        app.steer_camera(zoom=(0.5, 2))
        self.hint = app.gui.add(Label("", anchor="bottom", size=18))
        self.heading = Label("", bold=True, size=18)
        button = Button("End turn", self.end_turn, primary=True, tooltip="Space")
        button.watch(enabled=lambda: self.script is None)
        app.gui.add(Panel(self.heading, button, anchor="top_left"))
        app.add_system(self.play)
        self.start()

    def start(self) -> None:
        self.world.despawn_many(self.world.entities(Mesh))
        self.app.fog_of_war.forget()
        for side, army in ARMIES.items():
            for kind, cell in army:
                unit, at = Unit(side, kind, cell, *KINDS[kind]), Transform(*self.spot(*cell))
                at.heading = -math.pi / 4 if side == "blue" else 3 * math.pi / 4
                entity = self.world.spawn(at, unit, Mesh(f"{side} {kind}"), ShadowCaster())
                if side == "blue":
                    self.world.add(entity, Sight(5.5))
                bar = Bar(1, unit.health, color=COLORS[side], width=40, height=7, follow=entity, above=1)
                self.app.gui.add(bar).watch(value=partial(getattr, unit, "health"))
        self.turn, self.script = 0, None
        self.begin_turn("blue")

    def army(self, *sides: str) -> dict[int, Unit]:
        return {entity: unit for entity, (unit,) in self.world.query(Unit) if unit.side in sides}

    def reach(self, unit: Unit) -> Reach:
        others = [other.cell for other in self.army(*ARMIES).values()]
        return self.app.navigation.reach(GRID.center(*unit.cell), unit.moves + 0.01, WALKER, avoid=others)

    def damage(self, unit: Unit, cell: Cell, foe: Unit) -> int:
        """What `unit` would do from `cell`: 1 more from higher ground, and 1 less past a rock by the foe."""
        here, there, apart = self.spot(*cell), self.spot(*foe.cell), GRID.distance(cell, foe.cell)
        if apart > unit.range or not self.app.navigation.line_of_sight(here, there):
            return 0
        rocks = ROCKS.intersection(GRID.neighbors(*foe.cell))
        return unit.damage + (here[2] > there[2]) - any(GRID.distance(cell, rock) < apart for rock in rocks)

    def targets(self, unit: Unit) -> dict[int, int]:
        seen = self.app.fog_of_war.is_visible
        foes = {e: foe for e, foe in self.army("red").items() if unit.armed and seen(*GRID.center(*foe.cell))}
        return {e: harm for e, foe in foes.items() if (harm := self.damage(unit, unit.cell, foe))}

    def select(self, entity: int) -> None:
        """Choose a soldier, or 0 for none, and mark where it can go and whom it can strike."""
        self.selected = entity
        self.world.despawn_many(self.world.entities(Decal))
        if entity:
            unit = self.world.get(entity, Unit)
            marks = dict.fromkeys(self.reach(unit), (130, 200, 255)) | {unit.cell: (255, 225, 90)}
            marks |= {self.world.get(foe, Unit).cell: (255, 60, 50) for foe in self.targets(unit)}
            for cell, tint in marks.items():
                mark = Decal("mark", (1.08, 1.08), reach=0.05, tint=tint, receivers=["ground"])
                self.world.spawn(Transform(*self.spot(*cell)), mark)

    def play(self, world: isoecs.World, dt: float) -> None:
        """Run what is under way, or else say what a click would do, and do it."""
        app = self.app
        if self.script is not None:
            if next(self.script, "over") == "over":
                self.script = None
                self.select(self.selected)
                self.judge()
            return
        if app.input.pressed("space"):
            return self.end_turn()
        clicked, blue = app.input.clicked(), self.army("blue")
        hit = app.pick(*(clicked or app.input.pointer), materials=["ground", "actor"])
        under = next((e for e, u in self.army(*ARMIES).items() if hit and u.cell == hit.cell), 0)
        unit, self.hint.text = blue.get(self.selected), "Click a soldier, then a blue cell or a red foe"
        if ally := blue.get(under):
            self.hint.text = (
                f"{ally.kind.title()}: health {ally.health}, moves {ally.moves:g}, range {ally.range}"
            )
            if clicked:
                self.select(under)
        elif unit and (harm := self.targets(unit).get(under)):
            self.hint.text = f"Attack for {harm} of {world.get(under, Unit).health}"
            if clicked:
                self.script = self.attack(self.selected, under)
        elif unit and hit and (path := self.reach(unit).path_to(hit.cell)):
            app.draw.polygon([self.spot(*cell) for cell in path.cells], "white", closed=False, width=3)
            if clicked:
                self.script = self.move(self.selected, path)

    def move(self, entity: int, path: Path) -> Script:
        unit = self.world.get(entity, Unit)
        unit.cell, unit.moves = GRID.cell_at(*path.end), max(round(unit.moves - path.cost, 1), 0)
        self.world.despawn_many(self.world.entities(Decal))
        for x, y in path.points[1:]:
            self.world.add(entity, WalkTo(x, y, speed=5, step=WALKER.step))
            while self.world.has(entity, WalkTo):
                yield

    def attack(self, entity: int, target: int) -> Script:
        app, unit, foe = self.app, self.world.get(entity, Unit), self.world.get(target, Unit)
        harm, unit.armed, unit.moves = self.damage(unit, unit.cell, foe), False, 0
        here, there = np.add([self.spot(*unit.cell), self.spot(*foe.cell)], (0, 0, 0.4))
        self.world.get(entity, Transform).heading = math.atan2(there[1] - here[1], there[0] - here[0])
        for tip in np.linspace(here, there, 14)[2:]:
            app.draw.line(tip - (there - here) / 7, tip, "wheat", width=3)
            yield
        foe.health -= harm
        app.particles.burst("sparks", *there, tint=(255, 210, 120))
        app.gui.add(FloatingText(f"-{harm}", color="gold", size=22, follow=target, above=1.2))
        app.tweens.start(target, Mesh, "alpha", int(foe.health > 0), 0.3, start=0.5)
        yield from [None] * 20
        if foe.health <= 0:
            self.world.despawn(target)

    def begin_turn(self, side: str) -> None:
        self.turn += side == "blue"
        self.heading.text = f"Turn {self.turn}" if side == "blue" else "Raiders"
        self.hint.text = ""
        self.select(0)
        for unit in self.army(side).values():
            unit.moves, unit.armed = KINDS[unit.kind][1], True

    def end_turn(self) -> None:
        self.script = self.raid()

    def raid(self) -> Script:
        """Each raider goes where it can do the most harm, or else toward the nearest soldier."""
        self.begin_turn("red")
        for entity, unit in self.army("red").items():
            if not (foes := self.army("blue")):
                break
            flow = self.app.navigation.flow([GRID.center(*foe.cell) for foe in foes.values()], WALKER)
            _, _, _, cell, target = max(
                (self.damage(unit, cell, foe), -flow.costs(*GRID.center(*cell)), -foe.health, cell, e)
                for cell in self.reach(unit)
                for e, foe in foes.items()
            )
            if path := self.reach(unit).path_to(cell):
                yield from self.move(entity, path)
            if self.damage(unit, cell, foes[target]):
                yield from self.attack(entity, target)
        self.begin_turn("blue")

    def judge(self) -> None:
        for side, title in {"red": "Victory", "blue": "Defeat"}.items():
            if not self.army(side):
                buttons = {"Play again": self.start, "Quit": self.app.quit}
                words = Label(f"The battle took {self.turn} turns.")
                self.app.gui.add(Dialog(title, words, buttons=buttons, cancellable=False))


if __name__ == "__main__":
    Tactics().app.run()
