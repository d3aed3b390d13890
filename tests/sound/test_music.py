import tracemalloc

import msgspec
import numpy as np
import pytest
from listening import RATE, level_of, listen, tone, write_wav
from pytest import approx  # noqa: PT013

import isoecs


def test_a_cross_fade_keeps_the_power_level(app):
    app.sound.play_music("low", fade=0)
    app.tick()
    app.sound.play_music("high", fade=2)
    heard = listen(app, 2.1)
    levels = np.array([[level_of(part, hertz)[0] for hertz in (300, 1200)] for part in np.split(heard, 21)])
    assert np.hypot(*levels.T) == approx(0.5, abs=0.005)
    assert (np.diff(levels[:20, 0]) < 0).all()
    assert levels[-1] == approx((0, 0.5), abs=1e-4)
    assert [voice.name for voice in app.sound.voices] == ["high"]


def test_asking_for_the_same_music_every_tick_changes_nothing(app):
    app.add_system(lambda world, dt: app.sound.play_music("low", fade=0.5))
    assert np.abs(listen(app, 1)[:, 0] - tone(300))[RATE * 6 // 10 :].max() < 1e-6
    assert len(app.sound.played) == 1


def test_music_that_is_fading_out_turns_back_without_starting_again(app):
    first = app.sound.play_music("low", fade=0)
    app.sound.play_music("high", fade=1)
    app.tick(30)
    assert app.sound.play_music("low", fade=1) is first
    assert app.sound.loudness(first) == approx(0.5**0.5)
    app.tick(61)
    assert (app.sound.voices, app.sound.loudness(first)) == ([first], 1)


def test_music_fades_out_to_nothing(app):
    app.sound.play_music("flat", fade=0)
    app.sound.stop_music(1)
    heard = listen(app, 1.1)[:, 0]
    assert heard[RATE // 2] == approx(0.1 * 0.5**0.5, abs=0.002)
    assert not heard[RATE:].any()
    assert app.sound.music is None


def test_a_paused_group_goes_on_from_where_it_was(app):
    app.sound.add("ramp", np.linspace(0, 1, RATE))
    app.sound.play_music("ramp", fade=0, loop=False)
    app.tick(15)
    app.sound.group("music").paused = True
    assert not listen(app, 3)[RATE // 100 :].any()
    app.sound.group("music").paused = False
    assert listen(app, 0.25)[-1, 0] == approx(0.5, abs=0.01)


@pytest.mark.parametrize("frames", [7, 16384, 16385, 32768, 50_001])
def test_a_file_loops_exactly_whatever_its_length(app, tmp_path, frames):
    noise = np.random.default_rng(0).integers(-9000, 9000, (frames, 2)) / 32768
    app.sound.add_file("noise", write_wav(tmp_path / "noise.wav", noise))
    app.sound.play_music("noise", fade=0)
    heard = listen(app, 3)
    assert np.array_equal(heard, np.resize(noise, heard.shape))


@pytest.mark.parametrize("pitch", [0.37, 16])
def test_a_stream_at_any_pitch_sounds_like_the_same_samples_in_memory(app, tmp_path, pitch):
    noise = np.random.default_rng(0).integers(-9000, 9000, (60_000, 2)) / 32768
    app.sound.add_file("file", write_wav(tmp_path / "noise.wav", noise))
    app.sound.add("array", noise)
    heard = []
    for name in ("file", "array"):
        app.sound.play_music(name, fade=0).pitch = pitch
        heard.append(listen(app, 3))
        app.sound.stop()
        app.tick()
    assert np.abs(heard[0] - heard[1]).max() < 1e-4


@pytest.mark.parametrize("play", ["play_music", "play"])
def test_a_long_file_is_never_held_whole(app, tmp_path, play):
    app.sound.add_file("long", write_wav(tmp_path / "long.wav", tone(300, 120, rate=8000), rate=8000))
    tracemalloc.start()
    try:
        getattr(app.sound, play)("long", fade=0)
        heard = listen(app, 0.5)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert level_of(heard, 300)[0] == approx(0.5, abs=0.01)
    assert peak < 120 * RATE * 8 / 3


def test_music_whose_file_goes_away_ends_with_a_warning(app, tmp_path):
    app.sound.add_file("theme", path := write_wav(tmp_path / "theme.wav", tone(300)))
    app.sound.play_music("theme")
    app.tick(50)
    path.unlink()
    with pytest.warns(UserWarning, match=r"theme\.wav: no such sound file"):
        app.tick(50)
    assert app.sound.music is None


def test_the_music_is_restored_from_its_state(app):
    app.sound.play_music("high", volume=0.5)
    other = isoecs.App()
    other.sound.add("high", tone(1200))
    other.sound.restore(msgspec.json.decode(msgspec.json.encode(app.sound.state())))
    assert (other.sound.music.name, other.sound.music.volume) == ("high", 0.5)
