"""A town builder: house and employ a thousand people. Run it with `python town.py`."""

import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

import isoecs
from isoecs.components import (
    Arrived,
    Attached,
    Decal,
    Marker,
    MaterialClass,
    Mesh,
    ShadowCaster,
    Sprite,
    Sun,
    Transform,
    WalkTo,
)
from isoecs.ecs import Component
from isoecs.gui import Bar, Button, Dialog, FloatingText, Label, Panel, Row
from isoecs.meshes import Model, rasterize, shapes

SIZE, GOAL, PAYDAY = 56, 1000, 5
GRASS, ROAD, WATER, LOT = range(4)
GROUNDS = {"grass": (118, 168, 88), "road": (206, 190, 156), "water": (72, 140, 190), "lot": (150, 156, 112)}
COATS = [(200, 60, 55), (60, 100, 190), (235, 185, 60), (240, 235, 225), (130, 75, 160), (40, 130, 120)]


class Plan(NamedTuple):
    cost: int
    size: tuple[int, int] = (1, 1)
    beds: int = 0
    jobs: int = 0


PLANS = {
    "Road": Plan(2),
    "House": Plan(60, (2, 2), beds=20),
    "Tenement": Plan(220, (4, 3), beds=100),
    "Market": Plan(200, (4, 4), jobs=150),
    "Guildhall": Plan(450, (6, 4), jobs=400),
    "Demolish": Plan(0),
}


class Person(Component):
    speed: float


@dataclass
class Building:
    kind: str
    area: tuple[slice, slice]  # its rows and columns of the map


def house(x: float, y: float, floors: int, wall: tuple[int, ...], roof: tuple[int, ...]) -> Model:
    """Walls with rows of windows and a door, under a roof whose ridge runs along x."""
    top, pitch = 0.65 * floors + 0.15, 0.38 * y
    parts = [shapes.box((x, y, top), wall), shapes.box((x + 0.05, y + 0.05, 0.12), (140, 135, 130))]
    for z in 0.32 + 0.65 * np.arange(floors):
        for u in np.linspace(-x / 2, x / 2, int(x / 0.55) + 2)[1:-1]:
            parts.append(shapes.box((0.2, y + 0.03, 0.28), (60, 85, 115)).moved(u, 0, z))
        for v in np.linspace(-y / 2, y / 2, int(y / 0.55) + 2)[1:-1]:
            parts.append(shapes.box((x + 0.03, 0.2, 0.28), (60, 85, 115)).moved(0, v, z))
    parts.append(shapes.box((0.24, y + 0.04, 0.6), (110, 68, 40)))
    for share in np.arange(8) / 8:  # courses of tiles, each a slab that narrows toward its top
        tint = np.multiply(roof, 1 - 0.09 * (share * 8 % 2))
        slab = shapes.box((x + 0.2, y + 0.25, pitch / 8), tint).moved(z=share * pitch)
        slab = slab.warped(lambda points: points * (1 - points[:, 2:] / pitch * (0.12 * y / x, 0.99, 0)))
        parts.append(slab.flat().moved(z=top))
    return Model.join([*parts, shapes.box((0.2, 0.2, pitch), (150, 95, 80)).moved(x / 4, y / 6, top)])


def make_art(app: isoecs.App) -> None:
    random, mask = np.random.default_rng(1), app.grid.mask()
    for name, color in GROUNDS.items():
        rgb = random.normal(1, 0.025, (16, 16, 1)).repeat(2, 0).repeat(4, 1) * color
        app.assets.add_image(name, np.dstack([rgb, mask * 255]).astype(np.uint8))
    app.assets.add_image("mark", np.full((8, 8, 4), (255, 255, 255, 180), np.uint8))
    cream, slate = (240, 226, 196), (88, 108, 140)
    market = shapes.cylinder(0.5, 0.2, cream) + shapes.cylinder(0.42, 0.22, GROUNDS["water"])
    for index, (x, y) in enumerate([(-1.2, -1.2), (1.2, -1.2), (-1.2, 1.2), (1.2, 1.2)]):
        stall = shapes.box((0.9, 0.9, 0.3), (150, 105, 65)) + shapes.cylinder(0.05, 0.9, cream)
        awning = shapes.cylinder(0.9, 0.5, COATS[index], top=0, sides=4).flat().turned(math.pi / 4)
        market += (stall + awning.moved(z=0.75)).moved(x, y)
    spire = shapes.cylinder(1.05, 1.6, (80, 160, 140), top=0, sides=4).flat().turned(math.pi / 4).moved(z=4)
    hall = house(5.6, 3, 3, cream, slate) + (
        house(1.3, 1.3, 6, cream, slate).scaled((1, 1, 0.98)) + spire
    ).moved(y=1.2)
    app.models.add("House", house(1.6, 1.6, 1, cream, (200, 92, 62)))
    app.models.add("Tenement", house(3.6, 2.6, 3, (226, 170, 128), (158, 84, 70)))
    app.models.add("Market", market)
    app.models.add("Guildhall", hall)
    tree = shapes.cylinder(0.07, 0.5, (105, 72, 45))
    tree += shapes.sphere((0.42, 0.42, 0.5), (66, 132, 70), sides=8).flat().moved(z=0.85)
    app.assets.add_image("tree", rasterize(tree, app.grid.projection, supersample=2))
    for index, coat in enumerate(COATS):
        person = shapes.cylinder(0.09, 0.28, coat, top=0.05) + shapes.sphere(0.06, (240, 196, 160)).moved(
            z=0.33
        )
        app.assets.add_image(f"person {index}", rasterize(person, app.grid.projection, supersample=2))


class Town:
    def __init__(self) -> None:
        self.app = app = isoecs.App((1280, 720), seed=1, background=(38, 62, 84), title="Town")
        self.world, self.coins, self.tool, self.won = app.world, 1500, "Road", False
        make_art(app)
        y, x = np.indices((SIZE, SIZE))
        land = np.where(abs(x - 44 - 3 * np.sin(y / 6)) < 2, WATER, GRASS)
        self.wild = land.copy()
        land[28, :] = land[16:41, 28] = ROAD
        self.ground = app.add_tiles(land, list(GROUNDS), solid=["water", "lot"], costs={"grass": 8})
        woods = (land == GRASS) & (
            self.world.random.random(land.shape) < np.hypot(x - 28, y - 28) / 150 - 0.05
        )
        self.trees = app.add_tiles(woods - 1, ["tree"], material="prop", box=(0.5, 0.5, 1.3))
        self.world.spawn(Sun((0.5, -0.9, -1.4), shadow=0.4, softness=0.03))
        app.materials.add("ghost", like="translucent", stage="overlay", pickable=False)
        self.ghost = self.world.spawn(Transform(0, 0), Mesh("House", alpha=0.75), MaterialClass("ghost"))
        self.plot = self.world.spawn(Transform(0, 0), Decal("mark", receivers=["ground"]))
        app.camera.look_at(28, 28)
        app.camera.zoom = 0.5**0.5
        app.camera.bounds = (0, 0, SIZE, SIZE)
        app.steer_camera(zoom=(0.5, 2))
        app.minimap.show()
        self.build_interface()
        app.add_system(self.use_tool)
        app.add_system(self.grow)
        self.world.on(Arrived, lambda event: self.send(event.entity))
        for kind, i, j in [("House", 26, 26), ("House", 29, 26), ("Market", 24, 29)]:
            self.build(kind, i, j)

    def build_interface(self) -> None:
        palette = Row()
        for key, (kind, plan) in enumerate(PLANS.items(), 1):
            facts = {"coins": plan.cost, "beds": plan.beds, "jobs": plan.jobs}
            tooltip = ", ".join(f"{count} {what}" for what, count in facts.items() if count) or "Half back"
            button = Button(kind, partial(setattr, self, "tool", kind), tooltip=f"{tooltip} (key {key})")
            palette.add(button.watch(primary=partial(lambda own: self.tool == own, kind)))
        self.app.gui.add(Panel(palette, anchor="bottom"))
        self.hint = self.app.gui.add(Label("", anchor="bottom", offset=(0, -72), size=17))
        purse = Label("", size=20, bold=True).watch(text=lambda: f"{self.coins} coins")
        room = Label("").watch(text=lambda: f"{self.total('beds')} beds, {self.total('jobs')} jobs")
        goal = Bar(0, GOAL, color="seagreen", width=200)
        goal.watch(value=lambda: len(self.people()), text=lambda: f"{len(self.people())} / {GOAL} people")
        self.app.gui.add(
            Panel(purse, room, goal, Label("Each needs a bed and a job.", size=13), anchor="top_left")
        )

    def people(self) -> np.ndarray:
        return self.world.entities(Person)

    def total(self, what: str) -> int:
        return sum(getattr(PLANS[each.kind], what) for _, (each,) in self.world.query(Building))

    def building_at(self, i: int, j: int) -> int | None:
        for entity, (building,) in self.world.query(Building):
            rows, columns = building.area
            if rows.start <= j < rows.stop and columns.start <= i < columns.stop:
                return entity
        return None

    def doors(self, area: tuple[slice, slice]) -> list[tuple[int, int]]:
        """The cells of road that touch an area's sides."""
        inside = np.zeros((SIZE + 2, SIZE + 2), bool)
        inside[1:-1, 1:-1][area] = True
        beside = inside[:-2, 1:-1] | inside[2:, 1:-1] | inside[1:-1, :-2] | inside[1:-1, 2:]
        return [(i, j) for j, i in np.argwhere(beside & (self.ground.cells == ROAD)).tolist()]

    def objection(self, i: int, j: int) -> str:
        """Why the tool cannot be used with its first corner on this cell, or nothing."""
        plan = PLANS[self.tool]
        width, depth = plan.size
        if not (0 <= i <= SIZE - width and 0 <= j <= SIZE - depth):
            return "That is outside the town"
        area = np.s_[j : j + depth, i : i + width]
        if self.tool == "Demolish":
            return "" if self.ground.cells[j, i] in (ROAD, LOT) else "Nothing to demolish"
        if not np.isin(self.ground.cells[area], (GRASS, WATER) if self.tool == "Road" else GRASS).all():
            return "Something is in the way"
        if self.tool != "Road" and not self.doors(area):
            return "It must touch a road"
        return "" if self.coins >= plan.cost else f"It costs {plan.cost} coins"

    def use_tool(self, world: isoecs.World, dt: float) -> None:
        app = self.app
        for key, kind in enumerate(PLANS, 1):
            if app.input.pressed(str(key)):
                self.tool = kind
        clicked, drag = app.input.clicked(), app.input.dragged()
        pointer, (width, depth) = clicked or app.input.pointer, PLANS[self.tool].size
        x, y = app.camera.to_world(*pointer)
        i, j = round(x - width / 2), round(y - depth / 2)
        if self.tool == "Demolish" and (hit := app.pick(*pointer, materials="wall")):
            i, j = hit.cell
        pointing = app.input.pointer_inside and not app.gui.covers(*pointer)
        self.hint.text = objection = self.objection(i, j) if pointing else ""
        tint = (255, 90, 80) if objection else (170, 255, 170)
        ghost, plot = world.get(self.ghost, Mesh), world.get(self.plot, Decal)
        ghost.visible, ghost.tint = pointing and width > 1, tint
        ghost.model = self.tool if width > 1 else ghost.model
        plot.size, plot.tint, plot.alpha = (width, depth), tint, int(pointing)
        for entity in (self.ghost, self.plot):
            world.teleport(entity, i + width / 2, j + depth / 2)
        if drag and self.tool == "Road":
            self.lay_road(app.camera.to_cell(*drag.start), (i, j), drag.finished)
        elif clicked and not objection:
            self.demolish(i, j) if self.tool == "Demolish" else self.buy(i, j)

    def lay_road(self, start: tuple[int, int], end: tuple[int, int], finished: bool) -> None:
        """Show a road with one bend while it is dragged, and then buy what can be bought of it."""
        bend = (end[0], start[1])
        self.app.draw.polygon(np.add([start, bend, end], 0.5), "white", closed=False, width=4)
        for one, other in [(start, bend), (bend, end)] if finished else []:
            for i, j in np.linspace(one, other, self.app.grid.distance(one, other) + 1).round().astype(int):
                if not self.objection(i, j):
                    self.buy(i, j)

    def buy(self, i: int, j: int) -> None:
        self.coins -= PLANS[self.tool].cost
        self.build(self.tool, i, j)

    def build(self, kind: str, i: int, j: int) -> None:
        width, depth = PLANS[kind].size
        self.trees.paste(i, j, np.full((depth, width), -1))
        self.ground.paste(i, j, np.full((depth, width), ROAD if kind == "Road" else LOT))
        if kind != "Road":
            color = (70, 90, 200) if PLANS[kind].jobs else (190, 70, 50)
            entity = self.world.spawn(
                Transform(i + width / 2, j + depth / 2),
                Building(kind, np.s_[j : j + depth, i : i + width]),
                *(Mesh(kind), MaterialClass("wall"), ShadowCaster(), Marker(color, 2 * width, "diamond")),
            )
            self.app.gui.add(FloatingText(kind, follow=entity, above=2))

    def demolish(self, i: int, j: int) -> None:
        kind = "Road"
        if (entity := self.building_at(i, j)) is not None:
            building = self.world.get(entity, Building)
            kind, j, i = building.kind, building.area[0].start, building.area[1].start
            self.world.despawn(entity)
        width, depth = PLANS[kind].size
        self.ground.paste(i, j, self.wild[j : j + depth, i : i + width])
        self.coins += PLANS[kind].cost // 2

    def somewhere(self) -> tuple[float, float]:
        """A point on the road outside some building, or else the crossroads."""
        random, buildings = self.world.random, [each for _, (each,) in self.world.query(Building)]
        doors = (buildings and self.doors(buildings[random.integers(len(buildings))].area)) or [(28, 28)]
        return self.app.grid.center(*doors[random.integers(len(doors))])

    def send(self, person: int) -> None:
        self.world.add(person, WalkTo(*self.somewhere(), self.world.get(person, Person).speed))

    def grow(self, world: isoecs.World, dt: float) -> None:
        """People come while there are beds and jobs, leave when there are not, and pay tax."""
        people, room = self.people(), min(self.total("beds"), self.total("jobs"))
        if len(people) > room:
            world.despawn(people[-1])
        elif len(people) < room:
            at = self.somewhere()
            self.send(person := world.spawn(Transform(*at), Person(world.random.uniform(0.7, 1.3))))
            x, y = world.random.uniform(-0.36, 0.36, 2)  # paths keep to the middle of the road
            coat = Sprite(f"person {len(people) % len(COATS)}")
            world.spawn(Transform(*at), coat, Attached(person, (x, y, 0), turns=False))
        if (world.ticks + 1) % (PAYDAY * 60) == 0:
            self.coins += 10 + len(people) // 2
        if len(people) >= GOAL and not self.won:
            self.won = True
            words = Label(f"{GOAL} people live here, after {world.time:.0f} seconds.")
            self.app.gui.add(Dialog("A city!", words, buttons={"Keep building": lambda: None}))


if __name__ == "__main__":
    Town().app.run()
