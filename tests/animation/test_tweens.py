import math
from typing import Annotated

import msgspec
import numpy as np
import pytest
from animation_rig import heard, small_app

from isoecs import IsoecsError
from isoecs.animation import TweenFinished
from isoecs.animation.easing import EASINGS
from isoecs.components import Attached, Decal, Sprite, Sun, Transform
from isoecs.ecs import Component, Range


class Purse(Component):
    coins: Annotated[int, Range(0, 10)] = 0
    cell: tuple[int, int] = (0, 0)


def track(app, component, field, ticks):
    values = []
    for _ in range(ticks):
        app.tick()
        values.append(getattr(component, field))
    return values


def curve(ease, steps=100):
    app = small_app(tick_rate=steps)
    app.tweens.start(app.world.spawn(at := Transform(0, 0)), Transform, "x", 1, 1, ease=ease)
    return np.array([0, *track(app, at, "x", steps)])


@pytest.mark.parametrize(
    ("ease", "formula"),
    [
        ("linear", lambda t: t),
        ("quad_in", lambda t: t**2),
        ("cubic_out", lambda t: 1 - (1 - t) ** 3),
        ("quart_in_out", lambda t: np.where(t < 0.5, 8 * t**4, 1 - 8 * (1 - t) ** 4)),
        ("quint_in", lambda t: t**5),
        ("sine_in_out", lambda t: (1 - np.cos(np.pi * t)) / 2),
        ("circ_out", lambda t: np.sqrt(2 * t - t * t)),
        ("expo_in", lambda t: 2 ** (10 * t - 10)),
    ],
)
def test_easings_follow_their_formulas(ease, formula):
    assert curve(ease) == pytest.approx(formula(np.linspace(0, 1, 101)), abs=1e-3)


def test_the_playful_easings_have_their_shapes():
    assert curve("back_out").max() == pytest.approx(1.1, abs=1e-3)
    assert np.count_nonzero(np.diff(curve("elastic_out")[:-1] > 1)) >= 6
    bounce = curve("bounce_out", 88)  # it meets the floor at 4, 8, 10 and 11 elevenths
    assert bounce[[32, 48, 64, 72, 80, 84, 88]] == pytest.approx([1, 3 / 4, 1, 15 / 16, 1, 63 / 64, 1])


@pytest.mark.parametrize("ease", EASINGS)
def test_every_easing_stays_in_range_and_ends_exactly_on_time(ease):
    app = small_app()
    entity = app.world.spawn(sprite := Sprite("any", alpha=0.0), at := Transform(0.1, 0))
    events = heard(app, TweenFinished)
    app.tweens.start(entity, Sprite, "alpha", 1, 0.5, ease=ease)
    app.tweens.start(entity, Transform, "x", 0.7, 0.5, ease=ease, name="slide")
    assert all(0 <= alpha <= 1 for alpha in track(app, sprite, "alpha", 29))
    assert not events
    app.tick()
    assert (sprite.alpha, at.x) == (1, 0.7)
    assert events == [
        TweenFinished(entity, Sprite, "alpha", ""),
        TweenFinished(entity, Transform, "x", "slide"),
    ]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [6, 8, 8, 8]),
        ({"delay": 2}, [4, 4, 6, 8]),
        ({"delay": 1.5, "start": 0}, [0, 2, 6, 8]),
        ({"yoyo": True}, [6, 8, 6, 4, 4]),
        ({"repeat": 2}, [6, 4, 6, 8, 8]),
        ({"repeat": math.inf, "yoyo": True, "ease": "quad_in"}, [5, 8, 5, 4] * 3),
    ],
)
def test_delay_repeat_and_yoyo(options, expected):
    app = small_app(tick_rate=1)
    app.tweens.start(app.world.spawn(at := Transform(4, 0)), Transform, "x", 8, 2, **options)
    assert track(app, at, "x", len(expected)) == expected


def test_a_delayed_tween_starts_from_what_it_finds():
    app = small_app(tick_rate=1)
    app.tweens.start(app.world.spawn(at := Transform(0, 0)), Transform, "x", 8, 2, delay=2)
    app.tick()
    at.x = 4
    assert track(app, at, "x", 3) == [4, 6, 8]


def test_tuples_whole_numbers_directions_and_angles():
    app = small_app(tick_rate=2)
    parts = Sprite("any"), Purse(), Sun((1, 0, -1)), Transform(0, 0, heading=3)
    entity = app.world.spawn(*parts)
    app.tweens.start(entity, Sprite, "tint", (255, 55, 0), 1)
    app.tweens.start(entity, Purse, "coins", 10, 1, ease="back_out")
    app.tweens.start(entity, Purse, "cell", (4, 9), 1, ease="quad_in")
    app.tweens.start(entity, Sun, "direction", (-1, 0, 1), 1)
    app.tweens.start(entity, Transform, "heading", -3, 1, angle=True)
    app.tick()
    sprite, purse, sun, at = parts
    assert (sprite.tint, purse, sun.direction) == ((255, 155, 127.5), Purse(10, (1, 2)), (1, 0, -1))
    assert at.heading == pytest.approx(math.pi)
    app.tick()
    assert (sun.direction, at.heading) == ((-1, 0, 1), -3)


def test_replacing_and_cancelling_send_no_event():
    app = small_app(tick_rate=1)
    entity, events = app.world.spawn(at := Transform(0, 0)), heard(app, TweenFinished)
    app.tweens.start(entity, Transform, "x", 8, 2)
    app.tweens.start(entity, Transform, "y", 8, 8)
    app.tick()
    app.tweens.start(entity, Transform, "x", 0, 4)
    assert track(app, at, "x", 2) == [3, 2]
    assert app.tweens.cancel(entity, Transform, "x") == 1
    assert (app.tweens.is_running(entity), app.tweens.is_running(entity, Transform, "x")) == (True, False)
    assert app.tweens.cancel(entity) == 1
    app.tick(9)
    assert (at.x, at.y, events) == (2, 3, [])


def test_a_tween_dies_with_its_entity_and_spares_the_next_in_its_row():
    app = small_app()
    entity, events = app.world.spawn(Transform(0, 0)), heard(app, TweenFinished)
    app.tweens.start(entity, Transform, "x", 8, 0.1)
    app.world.despawn(entity)
    heir = app.world.spawn(at := Transform(1, 1))
    assert not any(map(app.tweens.is_running, (heir, entity)))
    app.tick(10)
    assert (at.x, events) == (1, [])


def test_many_at_once_chained_by_their_events():
    app = small_app(tick_rate=1)
    ids, goals = app.world.spawn_many(600, Transform(0, 0)), np.arange(600.0)
    app.tweens.start(ids, Transform, "x", goals, 1, delay=goals % 3, name="out")

    def go_on(event):
        if event.name == "out":
            app.tweens.start(event.entity, Transform, "x", -event.entity, 1)

    app.world.on(TweenFinished, go_on)
    app.tick(2)
    assert (app.world.read(ids, Transform, "x") == np.choose(np.arange(600) % 3, [-ids, goals, 0])).all()
    app.tick(2)
    assert (app.world.read(ids, Transform, "x") == -ids).all()


def test_what_is_attached_keeps_up():
    app = small_app(tick_rate=1)
    parent = app.world.spawn(Transform(0, 0))
    app.world.spawn(at := Transform(0, 0), Attached(parent))
    app.tweens.start(parent, Transform, "x", 8, 2)
    assert track(app, at, "x", 2) == [4, 8]


def test_restored_tweens_go_on_alike():
    first, second = small_app(), small_app()
    first.world.spawn(at := Transform(0, 0))
    first.tweens.start(1, Transform, "x", 5, 0.3, ease="back_in", yoyo=True, repeat=math.inf)
    first.tweens.start(1, Transform, "y", 5, 0.3, delay=0.5, name="late")
    first.tick(10)
    second.world.spawn(twin := Transform(at.x, at.y))
    second.tweens.restore(msgspec.json.decode(msgspec.json.encode(first.tweens.state())))
    events = heard(second, TweenFinished)
    assert track(second, twin, "x", 50) == track(first, at, "x", 50)
    assert (twin, events) == (at, [TweenFinished(1, Transform, "y", "late")])


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((Sprite, "alpha", 2, 1), {}, "entity 1: Sprite.alpha must be"),
        ((Sprite, "alfa", 0, 1), {}, 'did you mean "alpha"'),
        ((Sprite, "image", "other", 1), {}, "Sprite.image cannot be tweened"),
        ((Sprite, "box", (1, 1, 1), 1), {}, "from or to None"),
        ((Decal, "alpha", 0, 1), {}, "Decal"),
        ((Sprite, "alpha", 0, -1), {}, "seconds"),
        ((Sprite, "alpha", 0, 1), {"ease": "quadin"}, 'did you mean "quad_in"'),
        ((Sprite, "alpha", 0, 1), {"repeat": 0, "start": 0.5}, "repeat"),
        ((Sprite, "alpha", 0, 1), {"delay": math.nan}, "delay"),
    ],
)
def test_a_bad_tween_is_refused_and_changes_nothing(arguments, options, message):
    app = small_app()
    entity = app.world.spawn(sprite := Sprite("any"))
    with pytest.raises(IsoecsError, match=message):
        app.tweens.start(entity, *arguments, **options)
    assert (sprite, app.tweens.is_running(entity)) == (Sprite("any"), False)
