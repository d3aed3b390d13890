import shutil
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from listening import RATE, level_of, listen, tone, write_wav
from pytest import approx  # noqa: PT013

import isoecs
from isoecs.sound import clips

HERE = Path(__file__).parent


# Both files are half a second at 48 kHz: 440 Hz at 0.5 on the left, and 1000 Hz at 0.25 on the right.
@pytest.mark.parametrize("play", ["play", "play_music"])
@pytest.mark.parametrize("file", ["tones.ogg", "tones.mp3"])
def test_ogg_and_mp3_play(app, file, play):
    app.sound.add_file("tones", HERE / file)
    getattr(app.sound, play)("tones", fade=0, loop=False)
    heard = listen(app, 1)
    middle = heard[RATE // 10 : RATE * 4 // 10]
    assert level_of(middle, 440) + level_of(middle, 1000) == approx((0.5, 0, 0, 0.25), abs=0.015)
    assert np.flatnonzero(np.abs(heard[:, 0]) > 0.05)[-1] / RATE == approx(0.5, abs=0.03)


@pytest.mark.parametrize(("width", "rate"), [(1, 11025), (2, 22050), (3, 48000), (4, 96000)])
def test_wav_files_of_any_depth_and_rate_play(app, tmp_path, width, rate):
    app.sound.add_file("beep", write_wav(tmp_path / "beep.wav", tone(300, rate=rate), rate, width))
    app.sound.play("beep")
    assert level_of(listen(app, 1), 300) == approx((0.5, 0.5), abs=0.01)


def test_floats_that_are_not_numbers_never_reach_the_output(app, tmp_path):
    data = np.array([np.nan, np.inf, 0.25, 0.25, 0.25], "<f4").tobytes()
    chunks = b"WAVEfmt " + struct.pack("<IHHIIHH", 16, 3, 1, RATE, 4 * RATE, 4, 32)
    chunks += b"data" + struct.pack("<I", len(data)) + data
    (tmp_path / "odd.wav").write_bytes(b"RIFF" + struct.pack("<I", len(chunks)) + chunks)
    app.sound.add_file("odd", tmp_path / "odd.wav")
    app.sound.play("odd")
    assert listen(app, 0.1)[:6, 0].tolist() == [0, 0, 0.25, 0.25, 0.25, 0]


def test_a_folder_names_sounds_as_it_does_images(tmp_path):
    folder = tmp_path / "mon jeu é"
    for name in ("fx/hit.wav", "fx/Épée.WAV", "music/hit.wav", "music/day.wav", "fx/._hit.wav"):
        write_wav(folder / name, tone(300, 0.1))
    shutil.copy(HERE / "tones.ogg", folder / "music/day.ogg")
    sound = isoecs.App().sound
    sound.add_folder(folder)
    assert {name.lower() for name in sound.names if ":" not in name} == set(
        "fx/hit music/hit fx/épée épée music/day day music/day.ogg day.ogg".split()  # noqa: SIM905
    )
    sound.preload()


def test_sounds_in_the_content_folder_play_by_name(tmp_path):
    write_wav(tmp_path / "fx/hit.wav", tone(300))
    app = isoecs.App(content=tmp_path)
    app.sound.record()
    app.sound.play("hit")
    app.sound.play("fx/hit", volume=0.5)
    assert level_of(listen(app, 1), 300) == approx((0.75, 0.75), abs=0.001)


def test_a_file_with_the_wrong_suffix_is_read_by_what_it_holds(app, tmp_path):
    app.sound.add_file("tones", shutil.copy(HERE / "tones.ogg", tmp_path / "tones.mp3"))
    app.sound.play("tones")
    assert level_of(listen(app, 0.4), 440)[0] == approx(0.5, abs=0.02)


@pytest.mark.parametrize("data", [b"", b"<html>not found</html>", b"RIFF\0\0\0\0WAVE", b"OggS" + bytes(99)])
def test_a_broken_file_is_named_once_and_the_rest_plays_on(app, tmp_path, data):
    (tmp_path / "bad.wav").write_bytes(data)
    app.sound.add_folder(tmp_path)
    with pytest.raises(isoecs.ContentError, match=r"bad\.wav: cannot be read"):
        app.sound.preload()
    app.sound.play("flat")
    app.sound.play("bad", loop=True)
    with pytest.raises(isoecs.ContentError, match=r"bad\.wav: cannot be read"):
        app.tick()
    assert listen(app, 0.1)[-1] == approx(0.1)


def test_missing_silent_and_oversized_files_are_refused(app, tmp_path, monkeypatch):
    with pytest.raises(isoecs.ContentError, match=r"none\.wav: no such sound file"):
        app.sound.add_file("none", tmp_path / "none.wav")
    path = write_wav(tmp_path / "beep.wav", tone(300))
    app.sound.add_folder(tmp_path)
    whole = path.read_bytes()
    path.write_bytes(whole[:44])
    with pytest.raises(isoecs.ContentError, match=r"beep\.wav: there is no sound in it"):
        app.sound.preload("beep")
    path.write_bytes(whole)
    monkeypatch.setattr(clips, "FILE_LIMIT", 1000)
    with pytest.raises(isoecs.ContentError, match=r"beep\.wav: its 88,244 bytes are past the limit of 1,000"):
        app.sound.preload("beep")


@pytest.mark.parametrize(
    ("samples", "message"),
    [
        ([], "shape"),
        (np.zeros((2, 500)), "shape"),
        (np.zeros(9, np.uint8), "floats or int16"),
        ([0.0, np.nan], "from -1 to 1"),
        ([0.0, 32767.0], "from -1 to 1"),
        (np.broadcast_to(0.0, 601 * RATE), "601 seconds are past the limit"),
    ],
)
def test_bad_arrays_are_refused(app, samples, message):
    with pytest.raises(isoecs.InvalidValueError, match=f'sound "bad": .*{message}'):
        app.sound.add("bad", samples)


def test_a_tape_is_saved_as_a_wav_that_plays_the_same(app, tmp_path):
    tape = app.sound.record()
    app.sound.play("low", pan=0.5)
    app.tick(60)
    tape.save(tmp_path / "tape.wav")
    app.sound.add_folder(tmp_path)
    app.sound.play("tape")
    assert np.abs(listen(app, 1) - tape.samples).max() < 1e-4


def test_headless_nothing_is_opened_decoded_or_kept(tmp_path):
    (tmp_path / "bad.ogg").write_bytes(b"this would raise if it were read")
    script = f"""
import sys, isoecs
app = isoecs.App(content={str(tmp_path)!r})
app.sound.play_music("bad")
for _ in range(2000):
    app.sound.play("bad")
    app.tick()
print(len(app.sound.voices), len(app.sound.played), {{"miniaudio", "isoecs.sound.mixer"}} & set(sys.modules))
"""
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert ran.stdout.strip() == "1 1000 set()"
