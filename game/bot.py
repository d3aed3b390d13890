"""A bot that plays the whole game. It reads the journal and the map, and acts only through `app.input`."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from isoecs import App, World
from isoecs.arrays import Array
from isoecs.components import WalkTo

from . import building, casting, controls, inventory, quests, things
from .common import Point, heros, items, nearby, place_of, prefab_of, recipes, spells, the_hero
from .components import Enemy, Fighter, Health, Hearth, Hero, Loot, Mana, Pack, Pickup, Usable
from .definitions import Goal, Item

Steps = Iterator[None]
"""Each step is a moment's input, after which the game runs on for the bot's reaction time."""

REACTION = 0.2  # seconds
_CLICK_RANGE = 6  # cells: what is nearer than this is on the screen, and clear of the interface
_ENDINGS = ("victory", "death")
_STRIDE = 8
_RATIONS = (70, 220)  # the healing that it likes to carry
_BERTH = 8  # cells


class Bot:
    """`crafts` and `heals` can be turned off, to show that the game cannot be won without them."""

    def __init__(self, app: App, *, crafts: bool = True, heals: bool = True) -> None:
        self.app, self.crafts, self.heals = app, crafts, heals
        self._route: Array = np.zeros((0, 2))

    def play(self, limit: float = 3600) -> bool:
        """Play headless until the game ends, or for so many seconds. True for a win."""
        app = self.app
        self.take_over()
        app.schedule.enable("reveal", False)  # nobody is looking, and it would read every sheet
        for _ in range(round(limit * app.tick_rate)):
            if app.scenes.current in _ENDINGS:
                break
            app.tick()
        app.schedule.enable("reveal")
        return app.scenes.current == "victory"

    def take_over(self) -> None:
        """Feed the input from now on, in a window too."""
        app, steps = self.app, self.steps()
        ticks = itertools.cycle(range(round(REACTION * app.tick_rate)))

        def bot(world: World, dt: float) -> None:
            if next(ticks) == 1 and app.scenes.current not in _ENDINGS:
                next(steps)

        app.add_system(bot, before="input")

    def steps(self) -> Steps:
        while True:
            if self.app.scenes.current == "title":
                self.app.input.click(*self.app.gui.find("new").rect.center)
            elif self.app.scenes.current == "play":
                yield from self._decide()
            yield

    @property
    def _place(self) -> Point:
        return place_of(self.app, the_hero(self.app))

    @property
    def _larder(self) -> float:
        return sum(items(self.app)[each].heals * count for each, count in heros(self.app, Pack).items.items())

    def _decide(self) -> Steps:
        app = self.app
        attackers = [each for each in nearby(app, Enemy, self._place, 9) if app.world.get(each, Enemy).angry]
        if self._heal(is_fighting=bool(attackers)):
            return
        fires = nearby(app, Hearth, self._place)
        is_unready = len(heros(app, Pack).worn) < 2 and len(things.gang_near(app, self._place, 9)) > 2
        is_starved = len(attackers) > 4 and self._larder < _RATIONS[0]
        is_outmatched = self.heals and (is_starved or (self.crafts and attackers and is_unready))
        if is_outmatched and fires and not inventory.hearth(app):
            self._walk(place_of(app, fires[0]))
        elif attackers:
            self._fight(attackers)
        elif drops := nearby(app, Pickup, self._place, 7):
            self._walk(place_of(app, drops[0]))
        elif self.heals and heros(app, Health).share < 0.5 and fires:
            self._walk(place_of(app, fires[0]))
        elif gear := self._better_gear():
            yield from self._use(gear)
        elif goal := self._choose_goal():
            yield from self._work_on(goal)

    def _heal(self, is_fighting: bool) -> bool:
        health = heros(self.app, Health)
        if not self.heals or health.share > (0.6 if is_fighting else 0.75):
            return False
        if self._cast("heal"):
            return True
        if (health.share < 0.55 or not is_fighting) and inventory.best_food(self.app):
            self.app.input.tap("eat")
        return False

    def _fight(self, attackers: list[int]) -> None:
        app, nearest = self.app, place_of(self.app, attackers[0])
        distance = math.dist(nearest, self._place)
        if distance < _CLICK_RANGE and app.navigation.line_of_sight(self._place, nearest):
            app.input.move_pointer(*app.camera.to_screen(*nearest))
            crowd = len(nearby(app, Enemy, self._place, 3.5))
            if crowd >= 3 and self._cast("nova"):
                return
            if len(attackers) >= 3 and (self._cast("chain") or self._cast("bolt")):
                return
            if distance > 2.5 and self._cast("bolt"):
                return
        self._approach(attackers[0])

    def _cast(self, effect: str) -> bool:
        """It keeps back enough mana to heal."""
        app, hero = self.app, the_hero(self.app)
        known = [spell for spell in controls.hotbar(app) if spell.id in heros(app, Fighter).spells]
        reserve = sum(spell.mana for spell in known if spell.effect == "heal") if effect != "heal" else 0
        for spell in known:
            can_spare = heros(app, Mana).points >= spell.mana + reserve
            if spell.effect == effect and can_spare and casting.can_cast(app, hero, spell):
                app.input.tap(f"spell_{controls.hotbar(app).index(spell) + 1}")
                return True
        return False

    def _better_gear(self) -> Item | None:
        app, pack = self.app, heros(self.app, Pack)
        for item in (items(app)[each] for each in pack.items):
            is_stronger = item.attack and spells(app)[item.attack].power > inventory.attack(app).power
            if item.slot and (item.slot not in pack.worn or is_stronger):
                return item
        return None

    def _choose_goal(self) -> Goal | None:
        app = self.app
        goals = [goal for quest in quests.open_quests(app) for goal in quests.goals_left(app, quest)]
        if not self.crafts:  # the journal would stop it at the first club, so it goes straight for trouble
            guarded = (
                each for each in nearby(app, Usable, self._place) if app.world.get(each, Usable).guarded
            )
            return next((Goal("use", prefab_of(app, each), 1) for each in guarded), None)
        goal = next(
            (goal for goal in goals if goal.what != "night" and (self.heals or goal.what != "eat")), None
        )
        return self._provisions(is_daring=goal is None or goal.deed == "use") or goal

    def _provisions(self, is_daring: bool) -> Goal | None:
        """Food to get first: a little at all times, and a lot before a fight."""
        app, pack = self.app, heros(self.app, Pack)
        if not self.heals or not pack.worn or app.level is not None:  # nothing grows in the cave
            return None
        is_short = self._larder < _RATIONS[is_daring]
        if is_short or nearby(app, Hearth, self._place, _CLICK_RANGE):
            for recipe in recipes(app).values():
                if items(app)[recipe.makes].heals and not inventory.lacking(app, recipe.needs):
                    return Goal("gain", recipe.makes, 1)
        if not is_short:
            return None
        foods = sorted((each for each in items(app).values() if each.heals), key=lambda food: -food.heals)
        wild = (food for food in foods if not quests.recipe_for(app, food.id) and self._is_gathered(food.id))
        return next((Goal("gain", food.id, 1) for food in wild), None)

    def _is_gathered(self, item: str) -> bool:
        """Whether it is to be had without a fight."""
        app, source = self.app, quests.source_of(self.app, item)
        return app.world.has(source, Loot, Usable) and not things.gang_near(
            app, place_of(app, source), _BERTH + 2
        )

    def _work_on(self, goal: Goal) -> Steps:
        app = self.app
        if goal.deed == "do":
            self._practise(goal.what)
        elif goal.deed == "build" and inventory.count(app, goal.what):
            yield from self._build(items(app)[goal.what])
        elif goal.deed in ("gain", "build"):
            yield from self._obtain(goal.what)
        elif target := quests.lead(app, goal):
            usable = app.world.try_get(target, Usable)
            if usable and (short := inventory.lacking(app, usable.needs)):
                yield from self._obtain(next(iter(short)))
            else:
                self._approach(next(iter(things.guards(app, target)), target) if usable else target)

    def _practise(self, deed: str) -> None:
        x, y = self._place
        if deed == "walk":
            self._walk((x - 2, y))
        else:
            self.app.input.move_pointer(*self.app.camera.to_screen(x - 2, y))
            self.app.input.tap({"dash": "space"}.get(deed, deed))

    def _obtain(self, wanted: str) -> Steps:
        app = self.app
        item = quests.next_ingredient(app, wanted)
        recipe = quests.recipe_for(app, item)
        if recipe is None:
            if source := quests.source_of(app, item):
                self._approach(source)
        elif inventory.can_craft(app, recipe):
            yield from self._on_page("crafting", recipe.id)
        else:
            for fire in nearby(app, Hearth, self._place)[:1]:
                self._walk(place_of(app, fire))

    def _build(self, item: Item) -> Steps:
        app, (x, y) = self.app, map(math.floor, self._place)
        if not heros(app, Hero).placing:
            yield from self._use(item)
            return
        sites = [(x + i + 0.5, y + j + 0.5) for i in (-2, 2, -3, 3) for j in range(-2, 3)]
        if site := next((site for site in sites if building.fits(app, site)), None):
            app.input.click(*app.camera.to_screen(*site))
        else:
            self._walk((x - 4, y - 4))

    def _use(self, item: Item) -> Steps:
        yield from self._on_page("pack", self.app.content.text(item.name))

    def _on_page(self, page: str, widget: str) -> Steps:
        """Open a page, click on something there, and close it again."""
        app = self.app
        app.input.tap(page)
        yield
        app.input.click(*app.gui.find(widget).rect.center)
        yield
        if app.scenes.current == page:
            app.input.click(*app.gui.find("close").rect.center)

    def _approach(self, target: int) -> None:
        """Click on it if it is at hand, and else head for it."""
        app, place = self.app, place_of(self.app, target)
        pixel = app.camera.to_screen(*place)
        if heros(app, Hero).placing:
            app.input.click(*app.camera.to_screen(*self._place), "mouse_right")
        elif (
            math.dist(place, self._place) > _CLICK_RANGE
            or app.world.has(target, Pickup)
            or app.gui.covers(*pixel)
        ):
            self._walk(place)
        elif heros(app, Hero).target != target:
            app.input.click(*pixel)

    def _walk(self, place: Point) -> None:
        """By a click on the minimap, some way along the path."""
        app = self.app
        if app.world.has(the_hero(app), WalkTo) and app.world.ticks % 36 >= REACTION * app.tick_rate:
            return
        gaps = np.hypot(*(self._route - self._place).T)
        if not len(gaps) or gaps.min() > 4 or math.dist(self._route[-1], place) > 1.5:
            self._route = self._plan(place)  # and no sooner, or it would dither between two ways round a gang
            gaps = np.zeros(1)
        stride = self._route[: gaps.argmin() + _STRIDE + 1][-1]
        app.input.click(*app.minimap.to_screen(*(place if math.dist(stride, place) < 1.5 else stride)))

    def _plan(self, goal: Point) -> Array:
        for avoid in (self._perils(goal), ()):
            path = self.app.navigation.path(self._place, goal, smooth=False, avoid=avoid)
            if path and (math.dist(path.end, goal) < 3 or not len(avoid)):
                return np.vstack([path.points, goal])
        return np.array([self._place])

    def _perils(self, goal: Point) -> Array:
        """The cells in sight of gangs that it has no business with."""
        app, square = self.app, np.argwhere(np.ones((2 * _BERTH + 1,) * 2)) - _BERTH
        disc = square[np.hypot(*square.T) <= _BERTH]
        gang = [place_of(app, each) for each in things.gang_near(app, self._place, 30)]
        aside = [at for at in gang if min(math.dist(at, goal), math.dist(at, self._place)) > _BERTH + 1]
        return np.reshape(np.array(aside, int).reshape(-1, 1, 2) + disc, (-1, 2))
