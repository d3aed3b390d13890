import copy
import math

import numpy as np
import pytest
from grids import field, on_each_orientation, overlaps_a_wall, wall

from isoecs.components import Arrived, Body, Route, Transform, WalkTo

with_and_without_a_body = pytest.mark.parametrize("has_body", [False, True], ids=["loose", "body"])


def walker(app, start, walk, has_body=False):
    return app.world.spawn(Transform(*start), walk, *([Body(0.25)] if has_body else []))


def follow(app, entity, limit=900):
    """Tick until it arrives: the event, and where it was after each tick."""
    events, trail, at = [], [], app.world.get(entity, Transform)
    app.world.on(Arrived, events.append)
    while not events and len(trail) < limit:
        app.tick()
        trail.append((at.x, at.y))
    return (events or [None])[0], np.array(trail)


@on_each_orientation
@with_and_without_a_body
def test_it_walks_round_a_wall_and_stops_on_the_point(grid, has_body):
    app = field(grid, (16, 16))
    wall(app, *[(i, j) for i in (7, 8) for j in range(12)])
    start, goal = grid.center(3, 4), np.add(grid.center(12, 3), 0.1)
    length = app.navigation.path(start, goal).length
    entity = walker(app, start, WalkTo(*goal, 4), has_body)
    event, trail = follow(app, entity)
    assert event == Arrived(entity, reached=True)
    assert len(trail) == (pytest.approx(length / 4 * 60, abs=25) if has_body else math.ceil(length / 4 * 60))
    assert not overlaps_a_wall(app, trail, 0.2)
    assert app.world.try_get(entity, WalkTo) is app.world.try_get(entity, Route) is None
    app.tick(30)
    at = app.world.get(entity, Transform)
    assert (at.x, at.y) == pytest.approx(goal, abs=0.05 if has_body else 1e-9)


@with_and_without_a_body
def test_it_finds_another_way_when_a_door_shuts_and_a_shorter_when_one_opens(has_body):
    app = field(shape=(21, 12))
    wall(app, *[(6, j) for j in range(21) if j not in (1, 20)])
    entity = walker(app, (0.5, 1.5), WalkTo(11.5, 1.5), has_body)
    app.tick(20)
    wall(app, (6, 1))
    app.tick(20)
    assert max(y for _, y in app.world.get(entity, Route).points) > 20
    wall(app, (6, 5), solid=False)
    event, trail = follow(app, entity)
    assert event.reached
    assert 5 < trail[:, 1].max() < 6
    assert not overlaps_a_wall(app, trail, 0.2)


def test_an_edit_far_from_the_way_starts_no_search():
    app = field(shape=(40, 40))
    entity = walker(app, (1.5, 1.5), WalkTo(9.5, 1.5))
    app.tick()
    route = app.world.get(entity, Route)
    wall(app, (30, 30))
    app.tick()
    assert app.world.get(entity, Route) is route


@with_and_without_a_body
def test_it_goes_up_a_ramp(has_body):
    heights = np.zeros((10, 10))
    heights[:, 5:] = 1
    app = field(shape=(10, 10), heights=heights)
    app.terrain.set(4, 8, ramp=True)
    entity = walker(app, (2.5, 1.5), WalkTo(7.5, 1.5), has_body)
    assert follow(app, entity)[0].reached
    assert app.world.get(entity, Transform).z == pytest.approx(1)


def test_it_says_when_it_could_only_get_near():
    app = field()
    wall(app, (6, 6))
    event, trail = follow(app, walker(app, (1.5, 6.5), WalkTo(6.5, 6.5)))
    assert (event.reached, *trail[-1]) == (False, 5.5, 6.5)
    assert follow(app, walker(app, (1.5, 6.5), WalkTo(6.5, 6.5, within=1.5)))[0].reached


def test_it_stops_short_faces_its_way_and_can_be_redirected():
    app = field()
    entity = walker(app, (1.5, 1.5), WalkTo(1.5, 9.5, within=2))
    app.tick(20)
    assert app.world.get(entity, Transform).heading == pytest.approx(math.pi / 2)
    walk = app.world.get(entity, WalkTo)
    walk.x, walk.y = 9.5, 2.5
    assert follow(app, entity)[1][-1] == pytest.approx((7.5, 2.5))


def test_a_teleported_walker_does_not_go_through_the_wall_between():
    app = field()
    wall(app, *[(i, 5) for i in range(10)])
    entity = walker(app, (1.5, 1.5), WalkTo(5.5, 1.5))
    app.tick(5)
    app.world.teleport(entity, 1.5, 9.5)
    event, trail = follow(app, entity)
    assert event.reached
    assert not overlaps_a_wall(app, trail, 0.2)


def test_taking_the_component_off_stops_a_body_unless_the_game_steers_it():
    app = field()
    left, steered = (walker(app, (1.5, y), WalkTo(10.5, y), True) for y in (1.5, 5.5))
    app.tick(10)
    for entity in (left, steered):
        app.world.remove(entity, WalkTo)
    app.world.get(steered, Body).walk = (0, 2)
    app.tick()
    assert [app.world.get(entity, Body).walk for entity in (left, steered)] == [(0, 0), (0, 2)]
    assert not app.world.has(left, Route)


def test_a_body_that_is_held_up_gives_up():
    app = field(shape=(1, 12))
    app.world.spawn(Transform(5.5, 0.5), Body((1, 4, 1), "kinematic"))
    event, trail = follow(app, walker(app, (1.5, 0.5), WalkTo(10.5, 0.5, patience=1), True))
    assert not event.reached
    assert len(trail) > 60 * (3.25 / 3 + 0.9)
    assert trail[:, 0].max() < 4.8


def test_a_handler_may_send_it_on_or_despawn_it():
    app, stops = field(), [(8.5, 8.5), (2.5, 8.5)]
    entity = walker(app, (1.5, 1.5), WalkTo(8.5, 1.5, 20))
    app.world.on(
        Arrived,
        lambda _: app.world.add(entity, WalkTo(*stops.pop(), 20)) if stops else app.world.despawn(entity),
    )
    app.tick(120)
    assert (stops, len(app.world)) == ([], 0)


def test_its_components_alone_are_enough_to_go_on_alike():
    first, second = field(), field()
    for app in (first, second):
        wall(app, *[(5, j) for j in range(9)])
    entity = walker(first, (1.5, 1.5), WalkTo(10.5, 1.5))
    first.tick(77)
    twin = second.world.spawn(*map(copy.copy, first.world.components(entity)))
    assert np.array_equal(follow(first, entity)[1], follow(second, twin)[1])


def test_the_debug_view_shows_routes():
    app = field()
    app.camera.look_at(5, 5)
    walker(app, (2, 2), WalkTo(9, 9))
    plain = app.step()[120, 160].tolist()
    app.navigation.debug = True
    assert plain == [80, 160, 60, 255] != app.step()[120, 160].tolist()


def test_bodies_that_meet_head_on_get_past_each_other():
    app, events = field(), []
    app.world.on(Arrived, events.append)
    for start, end in [(1.5, 10.5), (10.5, 1.5)]:
        walker(app, (start, 5.5), WalkTo(end, 5.5), True)
    app.tick(300)
    assert [event.reached for event in events] == [True, True]


def test_a_crowd_of_bodies_files_through_a_door():
    app, events = field(shape=(20, 20)), []
    app.world.on(Arrived, events.append)
    wall(app, *[(10, j) for j in range(20) if j != 17])
    for x, y in np.ndindex(4, 5):
        walker(app, (2.5 + x, 2.5 + y), WalkTo(12.5 + 2 * x, 1.5 + 2 * y), True)
    app.tick(1200)
    assert [event.reached for event in events] == [True] * 20


def queue_at_a_door(radius):
    app, events = field(shape=(24, 36)), []
    app.world.on(Arrived, events.append)
    wall(app, *[(14, j) for j in range(24) if j != 12])
    for x, y in np.ndindex(6, 7):
        goal = WalkTo(18.5 + 3 * x, 2.5 + 3 * y, within=0.6)
        app.world.spawn(Transform(5.5 + x, 8.5 + y), Body(radius), goal)
    return app, events


def test_bodies_almost_as_wide_as_a_door_all_get_through_it():
    app, events = queue_at_a_door(0.45)
    app.tick(3000)
    assert [event.reached for event in events] == [True] * 42


def test_a_queue_at_a_door_that_stays_blocked_gives_up_in_the_end():
    app, events = queue_at_a_door(0.3)
    app.world.spawn(Transform(14.5, 12.5), Body(0.5, "kinematic"))
    app.tick(6000)
    assert [event.reached for event in events] == [False] * 42


def test_after_an_edit_a_crowd_takes_turns_to_search_and_none_walks_into_it():
    app = field(shape=(9, 40))
    crowd = [walker(app, (x, 4.5), WalkTo(38.5, 4.5, 12)) for x in np.linspace(1, 28, 200)]
    app.tick()
    routes = {entity: app.world.get(entity, Route) for entity in crowd}
    wall(app, (30, 3), (30, 4), (30, 5))
    app.tick()
    searched = [entity for entity in crowd if app.world.get(entity, Route) is not routes[entity]]
    assert crowd[-1] in searched
    assert len(searched) < 40
    for _ in range(220):
        app.tick()
        places = np.column_stack([app.world.read(crowd, Transform, axis) for axis in "xy"])
        assert not overlaps_a_wall(app, places, 0.2)
    assert places == pytest.approx(np.tile((38.5, 4.5), (200, 1)))
