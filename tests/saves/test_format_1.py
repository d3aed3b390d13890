"""format_1/ holds a save as the first release wrote it. Never write it again: make later releases read it."""

import enum
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import numpy as np
import pytest

import isoecs
from isoecs.components import Body, Cylinder, Decal, Route, Sprite, Transform

KEPT = Path(__file__).with_name("format_1")


class Mood(enum.Enum):
    CALM = 1
    CROSS = 2


@dataclass(frozen=True)
class Item:
    id: str


@dataclass
class Castaway:
    mood: Mood
    pet: int
    items: list[Annotated[str, isoecs.Ref("item")]]
    notes: dict = field(default_factory=dict)


def build(folder):
    app = isoecs.App(size=(160, 96), content=folder / "content", seed=11)
    app.saves.register(Castaway)
    app.saves.register(Mood)
    app.content.kind("item", Item)
    app.particles.add("spark", burst=5, lifetime=10)
    return app, app.saves.keep("quests", set())


@pytest.mark.parametrize("has_mod", [True, False])
def test_a_save_of_format_1_opens_and_plays_on(tmp_path, has_mod):
    folder = shutil.copytree(
        KEPT, tmp_path / "game", ignore=None if has_mod else shutil.ignore_patterns("frost")
    )
    app, quests = build(folder)
    app.saves.folder = folder
    (info,) = app.saves.list()
    assert (info.name, info.level, info.mods, info.details) == (
        "Día 2",
        "cave",
        {"isle": "1.0", "frost": "0.2"},
        {"day": 2},
    )
    assert info.thumbnail().shape == (96, 160, 4)
    assert app.saves.load("Día 2").missing == (() if has_mod else ("frost",))

    world, hero = app.world, 2
    castaway = world.get(hero, Castaway)
    assert (castaway.mood, castaway.pet, quests) == (Mood.CROSS, 1, {"raft"})
    assert castaway.items == ["isle:shell"] + ["frost:icicle"] * 3 * has_mod
    assert castaway.notes.pop((1, 2)).tolist() == [0.5, 1.5]
    assert world.get(hero, Body).shape == Cylinder(0.25, 1)
    assert (world.ticks, app.level.layers["Layer"].get(1, 0).gid, app.ambient) == (30, 2, (90, 80, 70))
    assert world.random.random() == np.random.default_rng(11).random(46)[-1]  # five particles took nine each
    app.tick(30)
    assert world.get(hero, Sprite).alpha == pytest.approx(0.5)

    app.levels.enter("beach", hero)
    assert (app.layers[0].cells.sum(), app.terrain.solid[7, 7], app.particles.count) == (1, True, 5)
    assert app.fog_of_war.is_explored(1.5, 1.5)
    assert not app.fog_of_war.is_explored(7.5, 0.5)
    assert (world.get(3, Decal).layer, world.has(1, Route)) == (2, True)
    app.tick(30)
    assert world.get(1, Transform).x == pytest.approx(3.5)
    assert app.step().any()
