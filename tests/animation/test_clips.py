import dataclasses

import numpy as np
import pytest
from animation_rig import add_sheet, heard, shown, small_app

from isoecs import ContentError, InvalidValueError, NotFoundError
from isoecs.animation import AnimationFinished, AnimationSet, ClipRule, FrameEvent
from isoecs.components import Animation, Sprite, Transform


def frames_of(app, entity, count):
    """The frame on show now, and after each further tick."""
    app.animations.settle()
    frames = []
    for _ in range(count):
        frames.append(shown(app, entity))
        app.tick()
    return frames


@pytest.mark.parametrize(
    ("tag", "fields", "expected"),
    [
        ({}, {}, "12312312"),
        ({}, {"mode": "once"}, "12333333"),
        ({}, {"mode": "pingpong"}, "12321232"),
        ({}, {"reverse": True}, "32132132"),
        ({}, {"reverse": True, "mode": "once"}, "32111111"),
        ({}, {"speed": 0.5}, "11223311"),
        ({}, {"speed": 2}, "13213213"),
        ({}, {"speed": 0}, "11111111"),
        ({}, {"time": 0.25}, "31231231"),
        ({"direction": "reverse"}, {}, "32132132"),
        ({"direction": "reverse"}, {"reverse": True}, "12312312"),
        ({"direction": "pingpong_reverse"}, {}, "32123212"),
        ({"repeat": "2"}, {}, "12312333"),
        ({"repeat": "1"}, {"mode": "loop"}, "12312312"),
        ({"direction": "pingpong", "repeat": "1"}, {}, "12333333"),
        ({"direction": "pingpong", "repeat": "2"}, {}, "12321111"),
        ({"direction": "pingpong", "repeat": "3"}, {}, "12321233"),
        ({"direction": "pingpong"}, {"mode": "once"}, "12321111"),
    ],
)
def test_frames_play_in_order(tmp_path, tag, fields, expected):
    app = small_app(tick_rate=10)
    add_sheet(app, tmp_path, {"run": (1, 3, tag)})
    entity = app.world.spawn(Transform(0, 0), Animation("hero", "run", **fields))
    assert "".join(map(str, frames_of(app, entity, 8))) == expected


def test_each_frame_lasts_its_own_time_without_drift(tmp_path):
    app = small_app()
    add_sheet(app, tmp_path, {}, durations=[50, 200, 100])
    entity = app.world.spawn(Animation("hero"))
    assert frames_of(app, entity, 21 * 100) == ([0] * 3 + [1] * 12 + [2] * 6) * 100


@pytest.mark.parametrize("draw", ["step", "render", "spawned late"])
def test_the_first_frame_drawn_shows_the_clip(tmp_path, draw):
    app = small_app()
    add_sheet(app, tmp_path, {"idle": (0, 1), "run": (2, 3)})
    app.camera.look_at(0, 0)

    def spawn(*_):
        app.world.spawn(Transform(0, 0), Animation("hero", "run"))

    app.add_system(spawn, stage="late") if draw == "spawned late" else spawn()
    frame = app.render() if draw == "render" else app.step()
    assert tuple(frame[60, 64]) == (30, 0, 0, 255)


def test_only_another_clip_restarts(tmp_path):
    app = small_app(tick_rate=10)
    add_sheet(app, tmp_path, {"idle": (0, 3), "run": (4, 7)})
    entity = app.world.spawn(animation := Animation("hero"), Sprite("hero", alpha=0.5))
    app.tick()
    animation.clip = "run"
    assert frames_of(app, entity, 2) == [4, 5]
    animation.clip = "run"
    assert frames_of(app, entity, 1) == [6]
    animation.time = 0
    assert frames_of(app, entity, 1) == [4]
    animation.clip, animation.time = "idle", 0.2
    assert frames_of(app, entity, 1) == [2]
    assert (animation.frame, animation.playing, app.world.get(entity, Sprite).alpha) == (3, "idle", 0.5)


@pytest.mark.parametrize("rate", [1, 3, 10, 60, 144])
def test_no_event_is_skipped_or_doubled_at_any_tick_rate(tmp_path, rate):
    app = small_app(tick_rate=rate)
    add_sheet(app, tmp_path, {"run": (0, 3, {"repeat": "3"})})
    app.animations.add("hero", clips={"run": {"events": {"left": [0], "right": [2], "dust": [2, 3]}}})
    events = heard(app, FrameEvent, AnimationFinished)
    entity = app.world.spawn(Animation("hero", "run"))
    app.tick(3 * rate)
    cues = [("left", 0), ("right", 2), ("dust", 2), ("dust", 3)] * 3
    assert events == [*(FrameEvent(entity, "run", *cue) for cue in cues), AnimationFinished(entity, "run")]


def test_events_come_in_the_tick_that_shows_their_frame(tmp_path):
    app = small_app()
    add_sheet(app, tmp_path, {"hit": (0, 2)})
    app.animations.add("hero", AnimationSet(clips={"hit": ClipRule(mode="once", events={"blow": (1,)})}))
    entity, ticks = app.world.spawn(animation := Animation("hero", "hit")), []
    for kind in (FrameEvent, AnimationFinished):
        app.world.on(kind, lambda _: ticks.append((app.world.ticks + 1, shown(app, entity))))
    app.tick(30)
    assert (ticks, animation.finished) == ([(6, 1), (18, 2)], True)
    animation.time = 0
    app.tick(30)
    assert ticks[2:] == [(36, 1), (48, 2)]


def test_a_handler_may_start_a_clip_or_despawn(tmp_path):
    app = small_app(tick_rate=5)
    add_sheet(app, tmp_path, {"hit": (0, 1, {"repeat": "1"}), "idle": (2, 3)})
    first, second = (app.world.spawn(Animation("hero", "hit")) for _ in range(2))

    def finish(event):
        app.world.get(event.entity, Animation).clip = "idle"
        app.world.despawn(second)

    app.world.on(AnimationFinished, finish)
    app.tick()
    assert (shown(app, first), app.world.get(first, Animation).finished) == (2, False)


def test_a_crowd_keeps_its_own_times_through_growth_and_reuse_of_rows(tmp_path):
    app = small_app(tick_rate=10)
    add_sheet(app, tmp_path, {"run": (0, 4)})
    early = app.world.spawn_many(100, Animation("hero"), Sprite("hero"))
    app.tick(2)
    app.world.despawn_many(early[::2])
    phases = np.arange(2000) % 5
    late = app.world.spawn_many(2000, Animation.many("hero", time=phases / 10), Sprite("hero"))
    app.tick()
    assert set(app.world.read(early[1::2], Sprite, "image")) == {"hero/3"}
    assert app.world.read(late, Sprite, "image").tolist() == [f"hero/{(n + 1) % 5}" for n in phases]


def test_only_sprites_whose_frame_changes_are_touched(tmp_path):
    app = small_app()
    add_sheet(app, tmp_path, {"run": (0, 4)})
    ids = app.world.spawn_many(3, Animation.many("hero", time=[0, 0.07, 0]), Sprite("hero"))
    app.tick()
    watcher = app.world.table(Sprite).watch()
    watcher.take()
    app.tick()
    assert watcher.take().tolist() == [app.world.row(ids[1])]


def test_a_copy_of_the_component_goes_on_alike(tmp_path):
    app = small_app(tick_rate=10)
    add_sheet(app, tmp_path, {"idle": (0, 0), "run": (1, 5, {"repeat": "1"})})
    events = heard(app, AnimationFinished)
    entity = app.world.spawn(animation := Animation("hero", "run"))
    app.tick(2)
    twin = app.world.spawn(dataclasses.replace(animation))
    app.tick(3)
    app.world.spawn(dataclasses.replace(animation))
    app.tick(3)
    assert [event.entity for event in events] == [entity, twin]


def test_a_replaced_sheet_or_set_is_taken_up(tmp_path):
    app = small_app(tick_rate=10)
    add_sheet(app, tmp_path, {"run": (0, 1)})
    entity = app.world.spawn(Animation("hero", "run"))
    app.tick(2)
    add_sheet(app, tmp_path, {"run": (2, 5), "limp": (0, 0)})
    assert frames_of(app, entity, 2) == [4, 5]
    app.animations.add("hero", clips={"run": {"tags": "limp"}})
    assert frames_of(app, entity, 2) == [0, 0]


def test_a_missing_tag_names_entity_file_and_the_nearest_and_can_be_put_right(tmp_path):
    app = small_app()
    add_sheet(app, tmp_path, {"walk_e": (0, 0), "walk_s": (1, 1)})
    entity = app.world.spawn(animation := Animation("hero", "wakl"))
    for _ in range(2):
        with pytest.raises(NotFoundError, match=rf'entity {entity}: .*hero\.json.*"wakl".*mean "walk"'):
            app.tick()
    animation.clip = "walk"
    app.tick()
    assert shown(app, entity) == 0


def test_despawning_an_entity_with_a_bad_clip_lets_the_rest_go_on(tmp_path):
    app = small_app(tick_rate=10)
    add_sheet(app, tmp_path, {"run": (0, 3)})
    good, bad = app.world.spawn(Animation("hero")), app.world.spawn(Animation("heor"))
    with pytest.raises(NotFoundError, match='did you mean "hero"'):
        app.tick()
    app.world.despawn(bad)
    assert frames_of(app, good, 3) == [0, 1, 2]


def test_an_event_past_the_last_frame_is_refused(tmp_path):
    app = small_app()
    add_sheet(app, tmp_path, {"run": (0, 1)})
    app.animations.add("hero", clips={"run": {"events": {"step": [2]}}})
    app.world.spawn(Animation("hero"))
    with pytest.raises(ContentError, match='"step" is on frame 2, but its frames run from 0 to 1'):
        app.tick()


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"mirorr": False}, 'did you mean "mirror"'),
        ({"clips": {"run": {"sped": 2}}}, 'did you mean "speed"'),
        ({"clips": {"run": {"speed": float("nan")}}}, "speed"),
        ({"behind": ["up"]}, "behind.*'up'"),
    ],
)
def test_a_bad_set_is_refused_by_name(fields, message):
    with pytest.raises(InvalidValueError, match=f'animation set "hero": .*{message}'):
        small_app().animations.add("hero", **fields)
