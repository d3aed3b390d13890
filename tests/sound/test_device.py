"""These use miniaudio's null device, which pulls samples in real time on its own thread and plays nothing."""

import threading
import time

import miniaudio
import numpy as np
import pytest
from listening import tone

from isoecs.platform import audio, window
from isoecs.sound.mixer import Mixer


def test_a_device_pulls_the_whole_sound_on_its_own_thread_though_the_game_stalls(isoecs_app, monkeypatch):
    sound, blocks, threads, mix = isoecs_app.sound, [], set(), Mixer.mix

    def tapped(self, frames):
        threads.add(threading.get_ident())
        blocks.append(mix(self, frames))
        return blocks[-1]

    sound.add("beep", beep := tone(300, 0.2) + 0.01)
    with sound.playing_on(audio.Speakers(backends=["NULL"])):
        monkeypatch.setattr(Mixer, "mix", tapped)
        voice = sound.play("beep")
        isoecs_app.tick()
        deadline = time.monotonic() + 20
        while not voice.channel.ended and time.monotonic() < deadline:
            time.sleep(0.01)
        isoecs_app.tick()
        assert not voice.playing
    assert np.trim_zeros(np.concatenate(blocks)[:, 0]) == pytest.approx(beep, abs=1e-6)
    assert threading.get_ident() not in threads


def test_without_a_device_a_game_runs_in_silence_and_tries_once(isoecs_app, monkeypatch):
    app, tries = isoecs_app, []

    def refuse(*args, **options):
        tries.append(options["app_name"])
        raise miniaudio.MiniaudioError("failed to init device")

    def play(host, **options):
        assert tries == []  # a game with no sounds opens nothing
        app.sound.add("beep", tone(300))
        for _ in range(3):
            app.sound.play("beep")
            host.advance(1 / 60)

    monkeypatch.setattr(miniaudio, "PlaybackDevice", refuse)
    monkeypatch.setattr(window, "run", play)
    app.run()
    assert (tries, len(app.sound.played), app.sound.voices) == (["isoecs"], 3, [])
