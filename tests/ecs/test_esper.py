import gc
import weakref
from dataclasses import dataclass

import esper
import pytest

from isoecs.components import Sprite, Transform
from isoecs.ecs import Schedule, World
from isoecs.errors import InvalidValueError


@dataclass
class Health:
    points: float


def test_worlds_nest_and_stay_apart():
    first, second, outside = World(), World(), esper.current_world
    with first:
        esper.create_entity(Transform(1, 0))
        with second:
            esper.create_entity(Transform(2, 0))
            assert len(esper.get_component(Transform)) == 1
            with first:
                esper.create_entity(Transform(3, 0))
            first.spawn(Transform(4, 0))
        assert [at.x for _, at in sorted(esper.get_component(Transform))] == [1, 3, 4]
    assert second.read([1], Transform, "x").tolist() == [2]
    assert esper.current_world == outside
    assert esper.get_component(Transform) == []


def test_an_error_leaves_the_world():
    outside = esper.current_world
    with pytest.raises(KeyError), World():
        esper.component_for_entity(1, Transform)
    assert esper.current_world == outside


def test_a_dropped_world_is_freed_even_if_its_processors_refer_to_it():
    names, world, processor = esper.list_worlds(), World(), esper.Processor()
    processor.world = world
    with world:
        esper.add_processor(processor)
        esper.create_entity(Transform(0, 0))
    reference = weakref.ref(world)
    del world, processor
    gc.collect()
    assert reference() is None
    assert esper.list_worlds() == names


def test_processors_and_handlers_last_from_one_visit_to_the_next():
    world, processor, calls = World(), esper.Processor(), []

    def handler(number):
        calls.append(number)

    with world:
        esper.add_processor(processor)
        esper.set_handler("ping", handler)
    esper.dispatch_event("ping", 1)
    with world:
        esper.dispatch_event("ping", 2)
        assert esper.get_processor(esper.Processor) is processor
        esper.remove_handler("ping", handler)
    assert calls == [2]


def test_deferred_deletes_of_entities_already_gone_do_no_harm():
    world = World()
    early, late = world.spawn(Transform(0, 0)), world.spawn(Transform(0, 0))
    world.despawn(early)
    with world:
        esper.delete_entity(early)
        esper.delete_entity(late)
    world.despawn(late)
    Schedule(world).tick(0.1)
    assert (world.ticks, len(world)) == (1, 0)


def test_clearing_the_database_does_not_reuse_ids():
    world = World()
    world.spawn_many(3, Transform(0, 0))
    with world:
        esper.clear_database()
        assert esper.create_entity(Sprite("a")) == 4
        assert list(esper.get_entities()) == [4]
    assert len(world.table(Transform)) == 0


def test_a_refused_call_leaves_queries_working():
    world, at = World(), Transform(0, 0)
    owner, other = world.spawn(at), world.spawn()
    with world:
        with pytest.raises(InvalidValueError, match="already belongs"):
            esper.create_entity(at)
        with pytest.raises(InvalidValueError, match="already belongs"):
            esper.add_component(other, at)
        with pytest.raises(InvalidValueError, match="cannot stand in"):
            esper.add_component(other, Health(1), type_alias=Transform)
        with pytest.raises(KeyError):
            esper.add_component(99, Transform(0, 0))
        assert esper.get_component(Transform) == [(owner, at)]


def test_a_plain_component_may_be_filed_under_an_alias():
    class Armoured(Health):
        pass

    world = World()
    entity = world.spawn()
    with world:
        esper.add_component(entity, Armoured(2), type_alias=Health)
    assert list(world.query(Health)) == [(entity, (Armoured(2),))]
