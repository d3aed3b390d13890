"""Random mixes of the world's calls and esper's, against a dict of dicts."""

from dataclasses import dataclass

import esper
import numpy as np
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from isoecs.ecs import Component, World


class Left(Component):
    value: float


class Right(Component):
    value: int
    label: str = "right"


@dataclass
class Plain:
    value: float


COLUMNS = (Left, Right)
kind = st.sampled_from([*COLUMNS, Plain])
kinds = st.lists(kind, unique=True)
value = st.integers(-9, 9)
choice = st.integers(0, 999)
some_alive = precondition(lambda self: self.model)


class WorldAndModel(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.world = World()
        self.model = {}
        self.issued = 0
        self.doomed = set()
        self.held = []  # (component, its entity or None, its value once it has none)
        self.watchers = {kind: self.world.table(kind).watch() for kind in COLUMNS}
        self.mirrors = {kind: {} for kind in COLUMNS}

    def alive(self, choice):
        return sorted(self.model)[choice % len(self.model)]

    def matching(self, kinds):
        return [
            (entity, [values[kind] for kind in kinds])
            for entity, values in sorted(self.model.items())
            if all(kind in values for kind in kinds)
        ]

    def born(self, entity, values):
        self.issued += 1
        assert entity == self.issued
        self.model[entity] = values

    def lose(self, entity, kind):
        last = self.model[entity].pop(kind, None)
        self.held = [
            (held, None, last) if owner == entity and type(held) is kind else (held, owner, kept)
            for held, owner, kept in self.held
        ]

    def die(self, entity):
        for kind in list(self.model.get(entity, ())):
            self.lose(entity, kind)
        self.model.pop(entity, None)
        self.doomed.discard(entity)

    @rule(kinds=kinds, value=value, by_esper=st.booleans())
    def spawn(self, kinds, value, by_esper):
        with self.world:
            create = esper.create_entity if by_esper else self.world.spawn
            self.born(create(*(kind(value) for kind in kinds)), dict.fromkeys(kinds, value))

    @rule(kinds=kinds, count=st.sampled_from([0, 1, 2, 5, 140]))
    def spawn_many(self, kinds, count):
        given = [[Plain(n) for n in range(count)] if k is Plain else k.many(np.arange(count)) for k in kinds]
        for number, entity in enumerate(self.world.spawn_many(count, *given).tolist()):
            self.born(entity, dict.fromkeys(kinds, number))

    @some_alive
    @rule(choice=choice, how=st.sampled_from(["world", "immediate", "deferred"]))
    def despawn(self, choice, how):
        entity = self.alive(choice) if how == "immediate" else 1 + choice % self.issued
        if how == "world":
            assert self.world.despawn(entity) == (entity in self.model)
        else:
            with self.world:
                esper.delete_entity(entity, immediate=how == "immediate")
        if how == "deferred":
            self.doomed |= {entity} & self.model.keys()
        else:
            self.die(entity)

    @some_alive
    @rule(choices=st.lists(choice))
    def despawn_many(self, choices):
        entities = [1 + choice % self.issued for choice in choices]
        self.world.despawn_many(entities)
        for entity in entities:
            self.die(entity)

    @rule(how=st.sampled_from(["sync", "process", "sync", "process", "clear"]))
    def flush(self, how):
        with self.world:
            {"sync": self.world.sync, "process": esper.process, "clear": esper.clear_database}[how]()
        for entity in list(self.model if how == "clear" else self.doomed):
            self.die(entity)

    @some_alive
    @rule(choice=choice, kind=kind, value=value, by_esper=st.booleans())
    def add(self, choice, kind, value, by_esper):
        entity = self.alive(choice)
        with self.world:
            (esper.add_component if by_esper else self.world.add)(entity, kind(value))
        self.lose(entity, kind)
        self.model[entity][kind] = value

    @some_alive
    @rule(choice=choice, kind=kind, how=st.integers(0, 2))
    def remove(self, choice, kind, how):
        entity = self.alive(choice)
        with self.world:
            try:
                remove = (self.world.remove, esper.remove_component, esper.try_remove_component)[how]
                removed = remove(entity, kind)
            except KeyError:
                removed = None
        assert getattr(removed, "value", None) == self.model[entity].get(kind)
        self.lose(entity, kind)

    @some_alive
    @rule(choice=choice, kind=kind, value=value, by_esper=st.booleans())
    def assign(self, choice, kind, value, by_esper):
        entity = self.alive(choice)
        with self.world:
            component = (esper.try_component if by_esper else self.world.try_get)(entity, kind)
            assert esper.entity_exists(entity) == (entity not in self.doomed)
        assert (component is not None) == (kind in self.model[entity])
        if component is not None:
            component.value = self.model[entity][kind] = value
            self.held.append((component, entity, None))

    @rule(kind=st.sampled_from(COLUMNS), step=st.integers(1, 3), value=value)
    def write(self, kind, step, value):
        entities = self.world.entities(kind)
        assert entities.tolist() == [entity for entity, _ in self.matching([kind])]
        self.world.write(entities[::step], kind, value=entities[::step] + value)
        for entity in entities[::step].tolist():
            self.model[entity][kind] = entity + value

    @rule(kinds=kinds.filter(bool), by_esper=st.booleans())
    def query(self, kinds, by_esper):
        with self.world:
            found = sorted(esper.get_components(*kinds)) if by_esper else self.world.query(*kinds)
        assert [(entity, [each.value for each in row]) for entity, row in found] == self.matching(kinds)

    @rule(kind=st.sampled_from(COLUMNS))
    def mirror_the_changes(self, kind):
        table, mirror = self.world.table(kind), self.mirrors[kind]
        for row in self.watchers[kind].take().tolist():
            mirror.pop(row, None)
            if table.present[row]:
                mirror[row] = (self.world.entity_of_row[row], [table.columns["value"][row]])
        assert sorted(mirror.values()) == self.matching([kind])

    @invariant()
    def columns_and_handles_agree_with_the_model(self):
        assert list(self.world) == sorted(self.model)
        assert len(self.world) == len(self.model)
        for kind in COLUMNS:
            table, expected = self.world.table(kind), self.matching([kind])
            assert len(table) == table.present.sum() == len(expected)
            values = self.world.read([entity for entity, _ in expected], kind, "value")
            assert values.tolist() == [value for _, (value,) in expected]
        for held, owner, kept in self.held:
            assert held.value == (kept if owner is None else self.model[owner][type(held)])


TestWorldAndModel = WorldAndModel.TestCase
TestWorldAndModel.settings = settings(
    max_examples=150,
    stateful_step_count=50,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
