from dataclasses import dataclass, field, make_dataclass

import pytest

from isoecs import InvalidValueError
from isoecs.components import Sprite, Transform
from isoecs.ecs import Component
from isoecs.saves import NewerSaveError, SaveError


@dataclass
class Old:
    points: float
    tags: set = field(default_factory=set)


@dataclass
class Box:
    things: tuple


@pytest.fixture
def later(app, new_app):
    """A later version of a game whose save has an Old on entity 1, and one in a Box in a level that was left."""
    app.saves.register(Old, "Health")
    app.saves.keep("best", [Old(3)])
    hero = app.world.spawn(Old(1, {"isle:shell"}), Transform(2, 0), Sprite("isle:shell"))
    app.world.spawn(Box((Old(2),)))
    app.levels.add("cave", lambda: None)
    app.levels.enter("cave", hero)
    app.saves.save("slot")
    return new_app()


class InColumns(Component):
    points: float
    armour: int = 7


@pytest.mark.parametrize(
    ("cls", "values"),
    [
        (make_dataclass("Gained", ["points", "tags", ("armour", int, 7)]), (1, {"isle:shell"}, 7)),
        (make_dataclass("Lost", ["points"]), (1,)),
    ],
)
def test_a_field_gained_or_lost_needs_no_migration(later, cls, values):
    later.saves.register(cls, "Health")
    later.saves.load("slot")
    assert later.world.get(1, cls) == cls(*values)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ([("hits", int, 0), ("tags", set, None)], 'has "points" but no "hits"'),
        (["points", "tags", "most"], 'no "most"'),
    ],
)
def test_a_field_renamed_or_required_asks_for_one(later, fields, words):
    later.saves.register(make_dataclass("Health", fields))
    with pytest.raises(SaveError, match=f"entity 1: the saved Health .*{words}.*needs a migration"):
        later.saves.load("slot")


def test_a_dataclass_can_become_columns_and_columns_a_dataclass(later, new_app):
    later.saves.register(InColumns, "Health")
    later.saves.migration(1)(lambda save: [each.pop("tags") for each in save.each("Health")])
    later.saves.load("slot")
    assert later.world.read([1], InColumns, "armour").tolist() == [7]
    later.saves.save("slot")
    last, plain = new_app(), make_dataclass("Health", ["points", "armour"])
    last.saves.register(plain)
    last.saves.migration(1)(print)
    last.saves.load("slot")
    assert last.world.get(1, plain) == plain(1, 7)


def test_migrations_run_once_in_order_and_reach_everything(later):
    later.saves.register(Old, "Health")
    best = later.saves.keep("best", [])
    later.saves.migration(5)(
        lambda save: [each.update(points=each["points"] + 1) for each in save.each("Health")]
    )
    later.saves.migration(2)(
        lambda save: [each.update(points=each["points"] * 10) for each in save.each("Health")]
    )
    later.saves.load("slot")
    later.saves.load(later.saves.save("slot"))
    assert (later.world.get(1, Old).points, best) == (11, [Old(31)])
    later.levels.enter("main")
    assert later.world.get(2, Box) == Box((Old(21),))


def test_a_migration_can_change_columns_components_ids_and_kept_state(later):
    scores = later.saves.keep("scores", [])

    @later.saves.migration(1)
    def change(save):
        for entity, at in save.components("Transform").items():
            at["y"] = at["x"] * 2
            save.add(entity, InColumns(save.components("Health")[entity]["points"]))
        save.rename("Health", Old)
        save.remove("Box")
        save.rename_id("isle:shell", "isle:conch")
        save.kept["scores"] = [each["points"] for each in save.kept.pop("best")]

    later.saves.load("slot")
    expected = [Old(1, {"isle:conch"}), Transform(2, 4), Sprite("isle:conch"), InColumns(1)]
    assert ([later.world.get(1, type(each)) for each in expected], scores) == (expected, [3])
    later.levels.enter("main")
    assert later.world.components(2) == ()


def test_a_migration_that_fails_changes_nothing(later):
    later.saves.migration(1)(lambda save: save.each("Health")[0]["pionts"])
    with pytest.raises(SaveError, match=r"migration 1 of the game failed: KeyError\('pionts'\)"):
        later.saves.load("slot")
    assert len(later.world) == 0
    with pytest.raises(InvalidValueError, match="already has a migration"):
        later.saves.migration(1)(print)


def test_a_save_from_after_a_migration_is_too_new_for_a_game_without_it(app, new_app):
    app.saves.migration(3)(print)
    app.saves.save("slot")
    with pytest.raises(NewerSaveError, match="newer version of the game"):
        new_app().saves.load("slot")
