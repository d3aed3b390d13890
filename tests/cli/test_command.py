import importlib.metadata
import os
import signal
import subprocess
import sys

import pytest
from PIL import Image

from isoecs.cli import COMMANDS
from isoecs.platform.audio import Speakers

ISOECS = [sys.executable, "-m", "isoecs"]


def run(*words, **options):
    return subprocess.run([*ISOECS, *words], capture_output=True, text=True, check=False, **options)


def project(folder, *body):
    (folder / "pyproject.toml").write_text('[tool.isoecs]\napp = "tiny:build"')
    (folder / "tiny.py").write_text("\n    ".join(["import isoecs\ndef build():", *body]))
    return folder


def test_version():
    assert run("--version").stdout == f"isoecs {importlib.metadata.version('isoecs')}\n"


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_is_listed_and_has_help(name):
    assert f"\n    {name} " in run("--help").stdout
    assert run(name, "-h").stdout.startswith(f"usage: isoecs {name} ")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("ply", 'did you mean "play"'),
        ("play --frames 0", "--frames: must be at least 1, not 0"),
        ("bench --zoom nan", "--zoom: must be from 0.5 to 4"),
        ("render map.tmx", "required: -o/--output"),
    ],
)
def test_a_mistaken_command_line_is_explained(words, cause):
    result = run(*words.split())
    assert result.returncode == 2
    assert cause in result.stderr


def test_importing_the_package_or_its_command_loads_nothing_heavy():
    code = "import sys, isoecs, isoecs.cli; print(*{'numba', 'numpy', 'pyglet', 'PIL'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_play_can_start_with_the_inspector_open(tmp_path):
    project(tmp_path, "return isoecs.App(size=(400, 200))")
    run("play", "--headless", "--frames=1", "--inspect", "--screenshot=shot.png", cwd=tmp_path)
    picture = Image.open(tmp_path / "shot.png")
    assert picture.getpixel((10, 100)) == (0, 0, 0, 255) != picture.getpixel((300, 150))


def test_a_mistake_in_a_game_gives_its_line_and_no_traceback(tmp_path):
    result = run("play", "--headless", cwd=project(tmp_path, "return isoecs.App(tick_rate=0)"))
    message, place = result.stderr.splitlines()
    assert result.returncode == 1
    assert message.startswith("isoecs: tick_rate must be")
    assert place == f"at {tmp_path / 'tiny.py'}:3"


def test_a_missing_file_gives_its_name(tmp_path):
    result = run("play", "--headless", cwd=project(tmp_path, "open('scores.txt')"))
    assert result.stderr.startswith("isoecs: scores.txt: ")


def test_a_fault_in_a_games_python_keeps_its_traceback(tmp_path):
    assert "ZeroDivisionError" in run("play", "--headless", cwd=project(tmp_path, "1 / 0")).stderr


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
@pytest.mark.parametrize("work", ["wait()", "numba.njit(lambda: compiled())()"], ids=["playing", "compiling"])
def test_ctrl_c_ends_a_command_quietly(tmp_path, work):
    project(
        tmp_path,
        "import ctypes, time, numba.extending",
        "def wait(): print('ready', flush=True), time.sleep(60)",
        "def compiled(): pass",
        "numba.extending.overload(compiled)(lambda: ctypes.CFUNCTYPE(None)(wait)())  # as LLVM calls back",
        work,
    )
    with subprocess.Popen(
        [*ISOECS, "play"],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a job in the background ignores it
    ) as game:
        assert game.stdout.readline() == b"ready\n"
        game.send_signal(signal.SIGINT)
        assert (game.communicate(timeout=30)[1].strip(), game.returncode) == (b"", 130)


def test_a_sound_librarys_complaints_are_not_shown(monkeypatch, capfd):
    import miniaudio

    def complain(*arguments, **options):
        os.write(2, b"ALSA lib: cannot find card '0'\n")
        raise miniaudio.MiniaudioError

    monkeypatch.setattr(miniaudio, "PlaybackDevice", complain)
    assert Speakers().open() is None
    os.write(2, b"later")
    assert capfd.readouterr().err == "later"
