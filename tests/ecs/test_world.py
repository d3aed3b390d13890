import copy
import enum
from dataclasses import dataclass

import numpy as np
import pytest

from isoecs.components import Sprite, Transform
from isoecs.ecs import World
from isoecs.errors import InvalidValueError, NotFoundError


@dataclass
class Health:
    points: float


@dataclass
class Died:
    entity: int


@pytest.fixture
def world():
    return World(seed=1)


def ids(query):
    return [entity for entity, _ in query]


def test_components_come_back_as_the_same_objects(world):
    at, health = Transform(1, 2), Health(3)
    entity = world.spawn(at, health)
    assert type(entity) is int
    assert world.get(entity, Transform) is at
    assert world.try_get(np.int64(entity), Health) is health
    assert world.components(entity) == (at, health)
    assert world.has(entity, Transform, Health)
    assert not world.has(entity, Transform, Sprite)
    assert world.try_get(entity, Sprite) is None


def test_lookups_say_what_is_missing(world):
    entity = world.spawn()
    assert entity in world
    with pytest.raises(NotFoundError, match="entity 1 has no Sprite"):
        world.get(entity, Sprite)
    with pytest.raises(NotFoundError, match="entity 1 has no Health"):
        world.remove(entity, Health)
    world.despawn(entity)
    for call in (world.get, world.remove):
        with pytest.raises(NotFoundError, match="entity 1 was despawned"):
            call(entity, Sprite)
    assert not world.has(entity)
    assert world.try_get(entity, Sprite) is world.try_remove(entity, Sprite) is None


@pytest.mark.parametrize("entity", [None, 0, -1, 99, "hero", 10**30])
def test_an_id_that_was_never_issued_is_an_error(world, entity):
    world.spawn(Transform(0, 0))
    for call in (world.despawn, world.row, world.components):
        with pytest.raises(NotFoundError, match="there is no entity"):
            call(entity)
    assert world.try_get(entity, Transform) is None


def test_ids_are_never_reused_but_rows_are(world):
    first = world.spawn()
    row = world.row(first)
    assert world.despawn(first) is True
    assert world.entity_of_row[row] == 0
    second = world.spawn()
    assert world.despawn(first) is False
    assert (second, world.row(second), world.entity_of_row[row]) == (first + 1, row, second)


def test_an_object_holds_its_own_values_before_spawn_and_after_despawn(world):
    at = Transform(1, 2)
    at.z = 3
    entity = world.spawn(at)
    world.write([entity], Transform, x=10)
    world.despawn(entity)
    heir = world.spawn(Transform(7, 7))
    at.y = 20
    assert at == Transform(10, 20, 3)
    assert world.get(heir, Transform) == Transform(7, 7)
    assert World().spawn(at) == 1


def test_add_replaces_and_sets_the_old_component_free(world):
    old, new = Transform(1, 1), Transform(2, 2)
    entity = world.spawn(old)
    world.add(entity, new, Health(1))
    world.add(entity, new)
    old.x = 5
    assert world.read([entity], Transform, "x").tolist() == [2]
    assert len(world.table(Transform)) == 1
    assert world.remove(entity, Transform) is new


def test_handles_survive_growth(world):
    sprite = Sprite("a", box=(1, 2, 3))
    entity = world.spawn(sprite)
    for _ in range(world.capacity * 3):
        world.spawn(Sprite("b"))
    sprite.alpha = 0.5
    assert sprite == Sprite("a", box=(1, 2, 3), alpha=0.5)
    assert world.table(Sprite).columns["alpha"][world.row(entity)] == 0.5


@pytest.mark.parametrize("make", [lambda: Transform(0, 0), lambda: Health(1)])
def test_one_object_cannot_be_on_two_entities(world, make):
    component = make()
    first, second = world.spawn(component), world.spawn()
    with pytest.raises(InvalidValueError, match=f"already belongs to entity {first}"):
        world.spawn(Sprite("a"), component)
    with pytest.raises(InvalidValueError, match="already belongs"):
        world.add(second, Sprite("a"), component)
    assert (list(world), len(world.table(Sprite))) == ([first, second], 0)
    world.add(second, copy.copy(component))
    world.despawn(first)
    assert world.get(world.spawn(component), type(component)) is component


def test_a_handle_cannot_be_in_two_worlds(world):
    at = Transform(0, 0)
    world.spawn(at)
    with pytest.raises(InvalidValueError, match="already belongs"):
        World().spawn(at)


def test_objects_that_cannot_change_may_be_shared(world):
    @dataclass(frozen=True)
    class Species:
        name: str

    class Enemy:
        pass

    shared = (Species("rat"), Enemy(), enum.Enum("Team", "RED").RED)
    assert world.components(world.spawn(*shared)) == world.components(world.spawn(*shared))


@pytest.mark.parametrize(
    ("components", "message"),
    [
        ((Health,), "Health is a class"),
        ((Sprite,), "Sprite is a class"),
        ((None,), "not a component"),
        (([Health(1)],), "not a component"),
        ((Sprite.many("a"),), "spawn_many"),
        ((Health(1), Health(2)), "only one Health"),
    ],
)
def test_a_refused_spawn_changes_nothing(world, components, message):
    at = Transform(0, 0)
    with pytest.raises(InvalidValueError, match=message):
        world.spawn(at, *components)
    assert len(world) == len(world.table(Transform)) == 0
    assert world.spawn(at) == 1


def test_queries_go_oldest_first_whatever_the_history(world):
    entities = [world.spawn(Transform(0, 0)) for _ in range(100)]
    for entity in world.random.permutation(entities):
        world.add(entity, Health(1))
        found = ids(world.query(Health, Transform))
        assert found == sorted(found)
        assert all(type(each) is int for each in found)
    assert found == ids(world.query(Transform, Health)) == entities


def test_a_query_in_progress_follows_changes(world):
    a, b, c, d, e = (world.spawn(Health(n), Transform(n, 0)) for n in range(5))
    seen = []
    for entity, (health, _) in world.query(Health, Transform):
        seen.append((entity, health.points))
        if entity == a:
            world.despawn(a)
            world.despawn(b)
            world.remove(c, Transform)
            world.add(d, Health(30))
            new = world.spawn(Health(9), Transform(0, 0))
            assert ids(world.query(Health, Transform)) == [d, e, new]
    assert seen == [(a, 0), (d, 30), (e, 4)]


@pytest.mark.parametrize("kinds", [(), (Health(1),), ("Health",), ([Health],)])
def test_a_query_takes_types(world, kinds):
    with pytest.raises(InvalidValueError, match="one or more types"):
        world.query(*kinds)


def test_a_seed_makes_chance_repeatable():
    assert World(7).random.random() == np.random.default_rng(7).random()
    with pytest.raises(InvalidValueError, match="seed"):
        World(-1)


def test_handlers_run_at_once_in_order_and_are_kept_alive(world):
    class Drowned(Died):
        pass

    calls = []
    for number in range(20):
        world.on(Drowned if number % 2 else Died, lambda event, number=number: calls.append(number))
    world.emit(Drowned(1))
    world.emit(Died(1))
    world.emit("nobody listens")
    assert calls == [*range(20), *range(0, 20, 2)]


def test_handlers_may_subscribe_and_unsubscribe_during_an_event(world):
    calls = []

    def first(event):
        world.off(Died, first)
        stop_second()
        world.on(Died, calls.append)

    world.on(Died, first)
    stop_second = world.on(Died, lambda event: calls.append("second"))
    world.emit(Died(1))
    stop_second()
    world.emit(Died(2))
    assert calls == [Died(2)]


def test_events_refuse_a_class_for_an_instance_and_the_reverse(world):
    with pytest.raises(InvalidValueError, match="not the class"):
        world.emit(Died)
    with pytest.raises(InvalidValueError, match="type of event"):
        world.on(Died(1), print)


def test_two_killing_hits_in_one_tick_drop_loot_once(world):
    @dataclass
    class Hit:
        target: int

    def hurt(hit):
        if health := world.try_get(hit.target, Health):
            health.points -= 10
            if health.points <= 0:
                world.emit(Died(hit.target))
                world.despawn(hit.target)

    world.on(Hit, hurt)
    world.on(Died, lambda died: world.spawn(copy.copy(world.get(died.entity, Transform)), Sprite("gold")))
    rat = world.spawn(Transform(3, 4), Health(5))
    world.emit(Hit(rat))
    world.emit(Hit(rat))
    world.despawn(rat)
    assert [found for _, found in world.query(Transform, Sprite)] == [(Transform(3, 4), Sprite("gold"))]


def test_a_loop_follows_changes_after_an_inner_query_has_put_the_matches_in_a_new_order():
    world = World()
    late = world.spawn()
    first, gone, healed = (world.spawn(Health(n)) for n in (1, 2, 3))
    seen = []
    for entity, (health,) in world.query(Health):
        seen.append((entity, health.points))
        if entity == first:
            world.add(late, Health(0))
            assert [each for each, _ in world.query(Health)] == [late, first, gone, healed]
            world.despawn(gone)
            world.add(healed, Health(9))
    assert seen == [(first, 1), (healed, 9)]


def test_a_query_that_is_never_asked_again_keeps_nothing_of_those_that_come_and_go():
    world = World()
    world.query(Health)
    for _ in range(1000):
        world.despawn(world.spawn(Health(1)))
    assert len(world._queries[Health,]._listing) < 100
