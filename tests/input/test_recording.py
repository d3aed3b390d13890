import random
from dataclasses import dataclass

import pytest

from isoecs.errors import ContentError, InvalidValueError
from isoecs.input import Input, Recording

DT = 1 / 60


@dataclass
class Screen:
    size: tuple = (640, 480)
    display_scale: float = 1.0

    def resize(self, size):
        self.size = size


def observe(input):
    input.begin_tick(DT)
    return (
        [
            (input.pressed(name), input.released(name), input.strength(name))
            for name in ("go", "pad_left_stick_up")
        ],
        (input.pointer, input.pointer_delta, input.clicked(), input.dragged(), input.smooth_drag()),
        (input.smooth_wheel, input.text, input.screen.size, input.screen.display_scale),
    )


def fidget(input, chance):
    control = chance.choice(["w", "mouse_left"])
    chance.choice([
        lambda: input.press(control),
        lambda: input.release(control),
        lambda: input.move_pointer(chance.uniform(0, 640), chance.uniform(0, 480)),
        lambda: input.scroll(chance.uniform(-2, 2)),
        lambda: input.tilt("pad_left_stick", chance.uniform(-1, 1), chance.uniform(-1, 1)),
        lambda: input.type_text('é"'),
        lambda: input.screen.resize((chance.randint(100, 900), 500)),
        lambda: setattr(input.screen, "display_scale", chance.choice([1, 1.25, 2])),
        input.lose_focus,
        input.leave,
    ])()  # fmt: skip


@pytest.mark.parametrize("seed", range(5))
def test_a_file_replays_every_tick_exactly_whatever_the_player_does_meanwhile(seed, tmp_path):
    chance, live = random.Random(seed), Input(Screen())
    live.bind("go", "w")
    seen = []
    for tick in range(330):
        if tick == 30:
            live.record()
        for _ in range(chance.randint(0, 3)):
            fidget(live, chance)
        seen.append(observe(live))
    live.stop_recording().save(tmp_path / "run.json")

    again = Input(Screen((10, 10)))
    again.replay(tmp_path / "run.json")
    replayed = []
    while again.replaying:
        again.click(1, 1)
        replayed.append(observe(again))
    assert replayed == seen[30:]


def test_after_a_replay_nothing_is_held_and_the_player_has_control():
    input = Input()
    recording = input.record()
    input.press("w")
    input.begin_tick(DT)
    input.replay(recording)
    input.begin_tick(DT)
    assert input.held("w")
    input.press("s")
    input.begin_tick(DT)
    assert (input.held("w"), input.held("s"), recording.ticks) == (False, True, 1)


def test_a_pixel_is_still_a_pair_of_ints_after_a_file(tmp_path):
    input = Input()
    recording = input.record()
    input.move_pointer(4, 82)
    input.begin_tick(DT)
    recording.save(tmp_path / "run.json")
    input.replay(tmp_path / "run.json")
    input.begin_tick(DT)
    assert repr(input.pointer) == "(4, 82)"


def test_a_replay_at_another_tick_rate_is_refused():
    input = Input()
    input.replay(Recording(ticks=1, dt=1 / 30))
    with pytest.raises(InvalidValueError, match="ticks of"):
        input.begin_tick(DT)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"version": 2, "takes": []}', "version 2"),
        ('{"version": 1, "ticks": 4, "eve', "truncated"),
        ('{"version": 1, "ticks": 1, "events": {"0": [["press", "spcae"]]}}', 'did you mean "space"'),
        ('{"version": 1, "ticks": 1, "events": {"0": [["resize", [99999, 1], 1]]}}', "16384"),
        ('{"version": 1, "ticks": 1, "events": {"7": [["blur"]]}}', "tick 7"),
        (None, "No such file"),
    ],
)
def test_a_bad_recording_is_named_with_its_cause(tmp_path, text, cause):
    if text:
        (tmp_path / "run.json").write_text(text)
    with pytest.raises(ContentError, match=rf"run\.json: .*{cause}"):
        Input().replay(tmp_path / "run.json")
