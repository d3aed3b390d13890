from dataclasses import dataclass

import numpy as np
import pytest

from isoecs.components import Box, Decal, ShadowCaster, Sprite, Sun, Transform
from isoecs.ecs import ENTITY_LIMIT, World
from isoecs.errors import InvalidValueError, NotFoundError


@dataclass
class Health:
    points: float


@pytest.fixture
def world():
    return World()


@pytest.fixture
def trio(world):
    return world.spawn_many(3, Transform.many([1, 2, 3], 0), Sprite("a"), Decal("d"), Sun((0, 0, -1)))


def field(world, entities, kind, name):
    return [getattr(world.get(entity, kind), name) for entity in entities]


def test_spawn_many_takes_columns_templates_and_lists(world):
    template = Sprite("tree", alpha=0.5)
    entities = world.spawn_many(2, Transform.many(np.array([1, 2]), y=5), template, [Health(7), Health(8)])
    template.alpha = 1
    assert list(world.query(Transform, Sprite, Health)) == [
        (entities[0], (Transform(1, 5), Sprite("tree", alpha=0.5), Health(7))),
        (entities[1], (Transform(2, 5), Sprite("tree", alpha=0.5), Health(8))),
    ]


def test_bulk_entities_have_no_objects_until_they_are_looked_up(world):
    entities = world.spawn_many(1000, Transform(0, 0))
    hero = world.spawn(Transform(1, 1), Health(1))
    assert [entity for entity, _ in world.query(Transform, Health)] == [hero]
    world.write(world.entities(Transform), Transform, x=2)
    assert world.get(entities[5], Transform).x == 2
    assert sorted(dict.keys(world._records)) == [entities[5], hero]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((2, Transform.many([0, np.nan], 0)), "entity 2: Transform.x .* not nan"),
        ((2, Transform.many([0, 1, 2], 0)), "3 values for 2 entities"),
        ((2, Health(1)), "cannot share one Health"),
        ((2, [Transform(0, 0)] * 2), "cannot share one Transform"),
        ((2, [Health(1)]), "must hold 2"),
        ((2, [Health(1), Transform(0, 0)]), "all of one type"),
        ((2, Sprite("b")), "only one Sprite"),
        ((-1,), "count"),
        ((2.0,), "count"),
        ((ENTITY_LIMIT + 1,), "count"),
    ],
)
def test_a_refused_bulk_spawn_changes_nothing(world, arguments, message):
    with pytest.raises(InvalidValueError, match=message):
        world.spawn_many(*arguments, Sprite("a"))
    assert len(world) == len(world.table(Sprite)) == 0
    assert world.spawn() == 1


def test_many_checks_its_field_names():
    with pytest.raises(NotFoundError, match='did you mean "heading"'):
        Transform.many(0, 0, headin=1)
    with pytest.raises(InvalidValueError, match="needs a value for y"):
        Transform.many(0)
    with pytest.raises(InvalidValueError, match="once"):
        Transform.many(0, 0, x=1)


def test_nothing_in_bulk_is_nothing(world):
    none = world.spawn_many(0, Transform.many([], []), Sprite.many([], tint=[]), [])
    world.write([], Sprite, alpha=1, tint=np.zeros((0, 3)))
    world.despawn_many(none)
    assert world.read(none, Sprite, "tint").shape == (0, 3)
    assert len(world) == 0


def test_despawn_many_takes_repeats_the_dead_and_held_handles(world, trio):
    held = world.get(trio[0], Transform)
    world.despawn(trio[2])
    world.despawn_many([*trio, *trio])
    assert len(world) == len(world.table(Transform)) == 0
    newcomers = world.spawn_many(4, Transform(9, 9))
    assert len(set(world.rows(newcomers))) == 4
    assert held == Transform(1, 0)
    with pytest.raises(NotFoundError, match="no entity 99"):
        world.despawn_many([*newcomers, 99])
    assert len(world) == 4


@pytest.mark.parametrize(
    ("kind", "name", "values", "expected"),
    [
        (Transform, "x", 4, [4, 4, 4]),
        (Transform, "x", range(3), [0, 1, 2]),
        (Transform, "x", np.float32([0.5, 1, 2]), [0.5, 1, 2]),
        (Sprite, "tint", (1, 2, 3), [(1, 2, 3)] * 3),
        (Sprite, "tint", np.eye(3, dtype=np.uint8), [(1, 0, 0), (0, 1, 0), (0, 0, 1)]),
        (Sprite, "box", [None, (1, 2, 3), None], [None, (1, 2, 3), None]),
        (Sprite, "box", None, [None] * 3),
        (Sprite, "flip", [1, 0, True], [True, False, True]),
        (Sprite, "image", "abc", ["abc"] * 3),
        (Sprite, "image", ("p", "q", "p"), ["p", "q", "p"]),
        (Sprite, "image", np.array(["p", "q", "p"]), ["p", "q", "p"]),
        (Sprite, "blend", ["additive", None, "normal"], ["additive", None, "normal"]),
        (Decal, "lifetime", [1, None, 0], [1, None, 0]),
        (Decal, "layer", np.array([1.0, -2.0, 3.0]), [1, -2, 3]),
        (Decal, "receivers", ("wall", "prop", "ground"), [("wall", "prop", "ground")] * 3),
    ],
)
def test_write_takes_one_value_for_all_or_one_for_each(world, trio, kind, name, values, expected):
    world.write(trio, kind, **{name: values})
    assert field(world, trio, kind, name) == expected


@pytest.mark.parametrize(
    ("kind", "name", "values", "message"),
    [
        (Transform, "y", np.array([0, np.inf, 0]), "entity 2: Transform.y .* not inf"),
        (Transform, "y", np.float32([0, 0, np.nan]), "entity 3: Transform.y .* not nan"),
        (Transform, "y", [0, 0, 10**400], "entity 3"),
        (Transform, "y", np.zeros((3, 1)), "entity 1"),
        (Transform, "y", ["1", "2", "3"], "not '1'"),
        (Transform, "y", [0], "1 values for 3"),
        (Sprite, "tint", [(0, 0, 0), (0, 0), (0, 0, 0)], r"entity 2: .* not \(0, 0\)"),
        (Sprite, "tint", np.full((3, 3), 256), "at most 255"),
        (Sprite, "image", ["a", 5, "c"], "entity 2: Sprite.image"),
        (Sprite, "blend", ["normal", "normal", "aditive"], 'entity 3: .* "additive"'),
        (Sprite, "flip", [0, 1, 2], "entity 3"),
        (Decal, "layer", [0, 0.5, 0], "entity 2: .* whole"),
        (Decal, "size", np.array([[1, 1], [1, 0], [1, 1]]), "entity 2: .*above 0"),
        (Sun, "direction", np.array([[1, 0, 0], [0, 1, 0], [0, 0, 0]]), "entity 3: .* not all zero"),
    ],
)
def test_a_refused_write_changes_nothing(world, trio, kind, name, values, message):
    good = {Transform: "x", Sprite: "alpha", Decal: "alpha", Sun: "shadow"}[kind]
    before = repr(list(world.query(kind)))
    watcher = world.table(kind).watch()
    watcher.take()
    with pytest.raises(InvalidValueError, match=message):
        world.write(trio, kind, **{good: 0.25, name: values})
    assert repr(list(world.query(kind))) == before
    assert len(watcher.take()) == 0


def test_read_and_write_check_entities_and_names(world, trio):
    bare = world.spawn()
    with pytest.raises(NotFoundError, match=f"entity {bare} has no Transform"):
        world.write([*trio, bare], Transform, x=0)
    for stranger in (-1, 0, 10**12):
        with pytest.raises(NotFoundError, match=f"no entity {stranger}"):
            world.read([trio[0], stranger], Transform, "x")
    with pytest.raises(NotFoundError, match='did you mean "alpha"'):
        world.read(trio, Sprite, "alhpa")
    for entities in ([1.5], 1, [[1]], np.ones(3, bool)):
        with pytest.raises(InvalidValueError, match="sequence of integers"):
            world.read(entities, Transform, "x")
    with pytest.raises(InvalidValueError, match="Health has no columns"):
        world.read(trio, Health, "points")


def test_read_is_a_copy_in_the_order_asked(world, trio):
    xs = world.read(trio[::-1], Transform, "x")
    assert xs.tolist() == [3, 2, 1]
    xs[:] = 0
    assert field(world, trio, Transform, "x") == [1, 2, 3]
    assert world.read(trio, Sprite, "image").tolist() == ["a"] * 3
    assert np.isnan(world.read(trio, Sprite, "box")).all()


def test_columns_can_be_swapped_through_views_of_themselves(world, trio):
    columns = world.table(Transform).columns
    world.write(trio, Transform, x=columns["y"][:3], y=columns["x"][:3])
    assert field(world, trio, Transform, "y") == [1, 2, 3]


def test_a_long_write_lands_on_the_right_entities_in_any_order(world):
    entities = world.spawn_many(1000, Transform(0, 0))
    nearly_sorted = entities.copy()
    nearly_sorted[[10, 20]] = nearly_sorted[[20, 10]]
    for offset, chosen in enumerate((entities, nearly_sorted, entities[::-1])):
        world.write(chosen, Transform, x=chosen + offset)
        assert (world.read(entities, Transform, "x") == entities + offset).all()


def test_columns_have_the_stated_layout(world):
    entity = world.spawn(Decal("a", layer=2), Sprite("b"), ShadowCaster((1, 2, 3)))
    world.spawn_many(300)
    row, decals, sprites = world.row(entity), world.table(Decal), world.table(Sprite)
    layout = {name: (column.dtype, column.shape[1:]) for name, column in sprites.columns.items()}
    assert layout["image"] == layout["blend"] == (np.int32, ())
    assert layout["box"] == layout["tint"] == (np.float64, (3,))
    assert (layout["flip"], decals.columns["layer"].dtype) == ((np.bool_, ()), np.int64)
    assert all(len(c) == world.capacity and c.flags.c_contiguous for c in decals.columns.values())
    assert np.isnan(decals.columns["lifetime"][row])
    casters = world.table(ShadowCaster)
    assert casters.values("shape")[casters.columns["shape"][row]] == Box(1, 2, 3)
    sprites.columns["image"][row] = sprites.code("image", "c")
    assert world.get(entity, Sprite).image == "c"
    with pytest.raises(InvalidValueError, match="must be a string"):
        sprites.code("image", 5)


def test_serials_put_the_oldest_first_when_rows_are_reused(world):
    doomed, old = world.spawn(Decal("a")), world.spawn(Decal("a"))
    world.despawn(doomed)
    order = [old, *world.spawn_many(2, Decal("a")), world.spawn(Decal("a"))]
    assert (np.diff(world.table(Decal).serial[world.rows(order)]) > 0).all()


def test_watchers_each_see_every_change_once_however_seldom_they_look(world):
    entities = world.spawn_many(4000, Transform(0, 0))
    table, random = world.table(Transform), np.random.default_rng(0)
    watchers = {period: (table.watch(), set(world.rows(entities).tolist())) for period in (1, 2, 7, 50)}
    for step in range(300):
        rows = random.integers(0, 4000, random.choice([0, 1, 5, 30, 64, 65, 500]))
        if step % 2:
            table.touch(rows)
        else:
            for entity in entities[rows[:70]]:
                world.get(entity, Transform).x = step
            world.write(entities[rows[70:]], Transform, y=step)
        if step == 150:
            world.spawn_many(5000)
        for period, (watcher, expected) in watchers.items():
            expected.update(rows.tolist())
            if step % period == 0:
                taken = watcher.take()
                assert (taken.dtype, taken.tolist()) == (np.int64, sorted(expected))
                expected.clear()


@pytest.mark.parametrize("rows", [[-1], [10**6], [0.5]])
def test_touch_refuses_what_is_not_a_row(world, rows):
    with pytest.raises(InvalidValueError, match="rows must be"):
        world.table(Transform).touch(rows)


def test_has_many_knows_the_living_from_the_dead_and_the_never_born():
    world = World()
    first, second = world.spawn(), world.spawn()
    world.despawn(first)
    assert world.has_many([first, second, 0, -3, 10**9]).tolist() == [False, True, False, False, False]


@pytest.mark.parametrize("spoil", ["nothing", "swap", "despawn", "zero", "wake", "remove"])
def test_a_long_run_of_entities_acts_as_any_others(world, spoil):
    entities = world.spawn_many(1000, Transform.many(np.arange(1000), 0))
    middle, xs = int(entities[500]), np.arange(1000.0)
    if spoil == "swap":
        entities[[400, 500]], xs[[400, 500]] = entities[[500, 400]], (500, 400)
    elif spoil == "wake":
        world.get(middle, Transform)
    elif spoil == "remove":
        world.remove(middle, Transform)
    elif spoil != "nothing":
        world.despawn(middle)
        entities[500] *= spoil != "zero"  # which is what a free row holds
    if spoil in ("despawn", "zero", "remove"):
        with pytest.raises(NotFoundError):
            world.read(entities, Transform, "x")
    else:
        watcher = world.table(Transform).watch()
        watcher.take()
        before = world.read(entities, Transform, "x")
        world.write(entities, Transform, x=xs * 2)
        assert (before == xs).all()
        assert len(watcher.take()) == 1000
        assert field(world, entities, Transform, "x")[::100] == list(xs[::100] * 2)
    world.despawn_many(entities[entities > 0])
    assert len(world) == len(world.table(Transform)) == 0
    assert not list(world.query(Transform))


def test_the_rows_of_a_despawned_run_are_used_again(world):
    kept, capacity = world.spawn(Transform(7, 7)), None
    for _ in range(3):
        entities = world.spawn_many(1000, Transform(0, 0), Sprite("a"))
        capacity = capacity or world.capacity
        assert len(set(world.rows([kept, *entities]))) == 1001
        world.despawn_many(entities)
        assert list(world) == [kept]
        assert world.capacity == capacity
        assert not len(world.table(Sprite))
