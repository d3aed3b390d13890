import math
from functools import partial

import esper
import pytest

from isoecs.components import Transform
from isoecs.ecs import Schedule, World
from isoecs.errors import InvalidValueError, NotFoundError


class Logger(esper.Processor):
    def __init__(self, log, word):
        self.log, self.word = log, word

    def process(self, dt):
        self.log.append(self.word)


def idle(world, dt):
    pass


@pytest.fixture
def schedule():
    return Schedule(World())


def test_a_tick_runs_four_stages_and_esper_processors_but_not_the_frame(schedule):
    log = []
    for stage in ("frame", "late", "physics", "update", "input"):
        schedule.add(Logger(log, stage), stage=stage)
    with schedule.world:
        esper.add_processor(Logger(log, "low"), priority=1)
        esper.add_processor(Logger(log, "high"), priority=2)
    schedule.tick(0.25)
    assert log == ["input", "update", "high", "low", "physics", "late"]
    schedule.run_stage("frame", 0.1)
    assert log[-1] == "frame"
    assert (schedule.world.time, schedule.world.ticks) == (0.25, 1)
    assert schedule.timings.keys() == set(schedule.names())


def test_a_system_gets_the_step_and_its_own_world(schedule):
    class Maker(esper.Processor):
        def process(self, dt):
            esper.create_entity(Transform(dt, 0))

    schedule.add(Maker())
    schedule.add(lambda world, dt: world.spawn(Transform(dt * 2, 0)))
    with World():
        schedule.tick(0.5)
    assert schedule.world.read([1, 2], Transform, "x").tolist() == [0.5, 1]


def test_a_deferred_delete_is_done_before_the_next_system(schedule):
    entity, seen = schedule.world.spawn(Transform(0, 0)), []
    schedule.add(lambda world, dt: esper.delete_entity(entity))
    schedule.add(lambda world, dt: seen.append(list(world.query(Transform))))
    schedule.tick(0.1)
    assert seen == [[]]


def test_default_names_never_collide(schedule):
    named = Logger([], "")
    named.name = "mine"
    systems = [idle, partial(idle), Logger([], ""), Logger([], ""), named, lambda w, dt: 1, lambda w, dt: 2]
    expected = ["idle", "idle#2", "Logger", "Logger#2", "mine", "<lambda>", "<lambda>#2"]
    assert [schedule.add(system) for system in systems] == schedule.names() == expected
    assert schedule.get("mine") is named


def test_before_and_after_place_a_system_and_choose_its_stage(schedule):
    schedule.add(idle, name="b", stage="frame")
    schedule.add(idle, name="e", stage="frame")
    schedule.add(idle, name="a", before="b")
    schedule.add(idle, name="c", after="b")
    schedule.add(idle, name="d", after="c", before="e")
    schedule.add(idle, name="z", stage="late", before="a")
    assert schedule.names("frame") == list("abcde")
    assert schedule.names() == list("zabcde")


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"stage": "updat"}, NotFoundError, 'did you mean "update"'),
        ({"before": "frist"}, NotFoundError, 'did you mean "first"'),
        ({"name": "first"}, InvalidValueError, "already"),
        ({"after": "second", "before": "first"}, InvalidValueError, "no system can run"),
        ({"stage": "late", "before": "first"}, InvalidValueError, "cannot run before"),
        ({"stage": "input", "after": "first"}, InvalidValueError, "cannot run after"),
        ({"system": Logger}, InvalidValueError, "add an instance"),
        ({"system": None}, InvalidValueError, "a system is a function"),
    ],
)
def test_a_refused_system_is_not_added(schedule, options, error, message):
    schedule.add(idle, name="first")
    schedule.add(idle, name="second")
    with pytest.raises(error, match=message):
        schedule.add(**{"system": idle} | options)
    assert schedule.names() == ["first", "second"]


def test_systems_are_replaced_switched_off_and_removed_by_name(schedule):
    log = []
    for word in "abc":
        schedule.add(Logger(log, word), name=word)
    schedule.replace("a", Logger(log, "A"))
    schedule.enable("b", False)
    schedule.tick(0.1)
    assert not schedule.is_enabled("b")
    schedule.run_system("b", 0.1)
    schedule.enable("b")
    schedule.remove("c")
    schedule.tick(0.1)
    assert "".join(log) == "AcbAb"
    assert schedule.timings.keys() == {"a", "b"}


def test_a_running_system_may_change_the_schedule(schedule):
    log = []

    def once(world, dt):
        schedule.remove("once")
        schedule.remove("victim")
        schedule.add(Logger(log, "new"))

    schedule.add(once)
    schedule.add(Logger(log, "victim"), name="victim")
    schedule.add(Logger(log, "last"))
    schedule.tick(0.1)
    schedule.tick(0.1)
    assert log == ["last", "last", "new"]


def test_an_error_names_its_system(schedule):
    outside = esper.current_world
    schedule.add(lambda world, dt: 1 / 0, name="broken")
    with pytest.raises(ZeroDivisionError, match='in system "broken"'):
        schedule.tick(0.1)
    assert (esper.current_world, schedule.world.ticks) == (outside, 0)


@pytest.mark.parametrize("dt", [-1, math.nan, math.inf, "1"])
def test_a_bad_step_is_refused(schedule, dt):
    with pytest.raises(InvalidValueError, match="dt must be"):
        schedule.tick(dt)
