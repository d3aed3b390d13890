import math

import numpy as np
import pytest
from listening import RATE, level_of, listen, tone
from pytest import approx  # noqa: PT013

import isoecs
from isoecs.components import SoundSource, Transform


def gains(app):
    """The factor on "flat" on each side, once any change has settled."""
    return tuple(listen(app, 1 / 30)[-1] / 0.1)


def test_an_effect_comes_out_sample_for_sample_and_then_ends(app):
    voice = app.sound.play("low", volume=0.5)
    heard = listen(app, 1.5)
    assert heard.shape == (RATE * 1.5, 2)
    assert np.abs(heard[:RATE] - tone(300)[:, None] / 2).max() < 1e-6
    assert not heard[RATE:].any()
    assert not voice.playing
    assert app.sound.voices == []


def test_an_effect_begins_with_the_tick_that_plays_it(app):
    app.add_system(lambda world, dt: world.ticks == 30 and app.sound.play("flat"))
    assert np.flatnonzero(listen(app, 1)[:, 0])[0] == RATE / 2
    assert app.sound.played[0].time == approx(0.5)


@pytest.mark.parametrize("pitch", [0.5, 1.5, 2])
def test_pitch_changes_the_frequency_and_the_length(app, pitch):
    app.sound.play("low", pitch=pitch)
    heard = listen(app, 2.1)
    assert level_of(heard[: RATE // 5], 300 * pitch) == approx((0.5, 0.5), abs=0.002)
    assert np.flatnonzero(heard[:, 0])[-1] == approx(RATE / pitch, abs=3)


def test_arrays_may_be_stereo_int16_at_any_rate(app):
    sides = np.column_stack([tone(200, rate=8000), tone(100, level=0.25, rate=8000)])
    app.sound.add("sides", (sides * 32768).astype(np.int16), rate=8000)
    app.sound.play("sides")
    heard = listen(app, 1)
    assert level_of(heard, 200) + level_of(heard, 100) == approx((0.5, 0, 0, 0.25), abs=0.002)


def test_a_loop_has_no_seam(app):
    app.sound.add("cycle", tone(441, 100 / RATE))
    app.sound.play("cycle", loop=True, pitch=0.75)
    assert np.abs(listen(app, 1)[:, 0] - tone(441 * 0.75)).max() < 1e-3


@pytest.mark.parametrize(
    "change",
    [
        lambda voice: voice.stop(),
        lambda voice: setattr(voice, "volume", 0),
        lambda voice: setattr(voice, "paused", True),
    ],
)
def test_going_silent_makes_no_click(app, change):
    voice, tape = app.sound.play("flat"), app.sound.record()
    app.tick(2)
    change(voice)
    app.tick(2)
    assert tape.samples[0, 0] == approx(0.1)
    assert not tape.samples[-1].any()
    assert np.abs(np.diff(tape.samples[:, 0])).max() < 0.001


def test_a_loud_mix_is_turned_down_and_not_clipped(app):
    for _ in range(5):
        app.sound.play("low")
    heard = listen(app, 1)[RATE // 2 :]
    assert np.abs(heard).max() <= 1
    assert level_of(heard, 300)[0] > 0.95
    assert level_of(heard, 900)[0] < 0.01  # clipping would give a third harmonic of 0.3


def test_groups_and_the_master_multiply(app):
    app.sound.add_group("voices", 0.5)
    app.sound.group("master").volume = 0.8
    app.sound.group("effects").volume = 0
    voice = app.sound.play("flat", volume=0.5, group="voices")
    app.sound.play("low")
    assert gains(app) == approx((0.2, 0.2))
    assert app.sound.loudness(voice) == app.sound.played[0].loudness == approx(0.2)


def test_stopping_a_group_leaves_the_others(app):
    app.sound.play("low")
    kept = app.sound.play("flat", group="interface")
    app.sound.stop("effects")
    assert gains(app) == approx((1, 1))
    assert app.sound.voices == [kept]


# Straight across the screen is along (1, -1), where a cell's length is 32 * sqrt(2) of the frame's 1280 pixels.
@pytest.mark.parametrize("side", [-1, 1])
def test_a_placed_sound_is_quieter_and_to_its_side(app, side):
    app.camera.look_at(10, 10)
    app.sound.play("flat", at=(10 + 5 * side, 10 - 5 * side), reach=20)
    near, pan = (1 - 5 * math.sqrt(2) / 20) ** 2, 0.8 * 320 / 640
    assert gains(app)[::side] == approx((near * math.cos(pan * math.pi / 2), near))
    assert app.sound.played[0].pan == approx(pan * side)


def test_a_sound_follows_the_camera_and_is_silent_past_its_reach(app):
    app.sound.play("flat", at=(30, 30), loop=True)
    assert gains(app) == (0, 0)
    app.camera.look_at(30, 30)
    assert gains(app) == approx((1, 1))


def test_a_sound_follows_its_entity_and_plays_out_where_that_died(app):
    bee = app.world.spawn(Transform(0, 0))
    app.sound.play("flat", on=bee, reach=2 * math.sqrt(2))
    buzz = app.sound.play("low", on=bee, loop=True)
    app.world.teleport(bee, 1, 1)
    app.tick()
    app.world.despawn(bee)
    assert gains(app) == approx((0.25, 0.25))
    assert not buzz.playing


def test_a_sound_source_loops_while_its_entity_has_it(app):
    fire = app.world.spawn(SoundSource("flat", volume=0.5))
    assert gains(app) == (0, 0)
    app.world.add(fire, Transform(0, 0))
    assert listen(app, 2.5)[:, 0] == approx(0.05)
    app.world.get(fire, SoundSource).volume = 0.25
    assert gains(app) == approx((0.25, 0.25))
    assert len(app.sound.played) == 1
    app.world.get(fire, SoundSource).sound = "high"
    app.tick()
    assert level_of(listen(app, 0.1), 1200)[0] == approx(0.125, abs=1e-3)
    app.world.remove(fire, SoundSource)
    assert gains(app) == (0, 0)


def test_an_entity_in_the_row_of_a_dead_one_has_its_own_sound(app):
    first = app.world.spawn(Transform(0, 0), SoundSource("low"))
    app.tick()
    app.world.despawn(first)
    second = app.world.spawn(Transform(0, 0), SoundSource("low"))
    app.tick()
    assert [voice.entity for voice in app.sound.voices] == [second]


def test_past_the_cap_the_quietest_effect_goes_unless_it_has_priority(app):
    app.sound.max_voices = 2
    for volume, priority in [(1, 0), (0.25, 1), (2, 0), (0.5, 0)]:
        app.sound.play("flat", volume=volume, priority=priority)
    assert gains(app) == approx((2.25, 2.25))


def test_one_effect_cannot_take_every_voice(app):
    for _ in range(20):
        app.sound.play("flat")
    assert gains(app) == approx((6, 6))


def test_a_loop_that_was_crowded_out_comes_back(app):
    app.sound.max_voices = 1
    app.sound.play("flat", loop=True, volume=0.5)
    app.sound.play("low")
    assert listen(app, 1).mean() == approx(0, abs=1e-6)
    assert gains(app) == approx((0.5, 0.5))


def test_a_paused_game_holds_its_effects_but_not_music_or_a_menus_sounds(app):
    app.sound.add("ramp", np.linspace(0, 0.5, RATE))
    app.sound.play("ramp")
    app.sound.play_music("low", fade=0)
    app.tick(30)
    app.paused = True
    app.tick()
    app.sound.play("high")
    heard = listen(app, 1)
    assert (heard.mean(), level_of(heard, 300)[0], level_of(heard, 1200)[0]) == approx(
        (0, 0.5, 0.5), abs=1e-4
    )
    app.paused = False
    assert listen(app, 0.5).mean() == approx(0.375, abs=0.01)  # the second half of the ramp


def test_an_effect_plays_any_of_its_takes_at_its_own_volume_and_pitch(app):
    app.sound.add_effect("beep", ["low", "high"], volume=0.5, pitch=2)
    levels = set()
    for _ in range(12):
        app.sound.play("beep", volume=0.4)
        heard = listen(app, 0.5)
        levels.add(tuple(round(level_of(heard, hertz)[0], 3) for hertz in (600, 2400)))
    assert levels == {(0.1, 0), (0, 0.1)}


def test_varied_pitches_leave_the_worlds_chance_alone(app):
    before = app.world.random.bit_generator.state
    pitches = {app.sound.play("low", vary=0.1).speed for _ in range(50)}
    assert len(pitches) == 50
    assert 1 / 1.1 <= min(pitches) < 0.95 < 1.05 < max(pitches) <= 1.1
    assert app.world.random.bit_generator.state == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"volume": -1}, 'sound "low": volume must be'),
        ({"pitch": 0}, "pitch must be"),
        ({"pitch": math.nan}, "pitch must be"),
        ({"at": (1,)}, "a sound's place must be"),
        ({"on": 99}, "entity 99 is gone"),
        ({"on": 1, "at": (0, 0)}, "not both"),
        ({"fade": -1}, "fade must be"),
        ({"group": "efects"}, 'did you mean "effects"'),
    ],
)
def test_bad_options_are_refused_and_nothing_plays(app, options, message):
    with pytest.raises(isoecs.IsoecsError, match=message):
        app.sound.play("low", **options)
    assert not app.sound.played
    assert not listen(app, 0.1).any()


def test_an_unknown_sound_on_an_entity_names_the_entity(app):
    fire = app.world.spawn(Transform(0, 0), SoundSource("flatt"))
    with pytest.raises(isoecs.NotFoundError, match=f'entity {fire}: SoundSource: .*did you mean "flat"'):
        app.tick()
