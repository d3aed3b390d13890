import json

import numpy as np
import PIL.Image
import pytest

from isoecs.assets import Assets
from isoecs.errors import ContentError, NotFoundError

PAGE = np.random.default_rng(0).integers(1, 256, (16, 24, 4), np.uint8)
ASEPRITE = "https://www.aseprite.org/"


def rectangle(*numbers):
    return dict(zip("xywh"[-len(numbers) :], numbers, strict=True))


def frame(packed=(0, 0, 4, 4), kept=None, whole=None, **extra):
    kept = kept or (0, 0, *packed[2:])
    sizes = {"spriteSourceSize": rectangle(*kept), "sourceSize": rectangle(*whole or kept[2:])}
    return {"frame": rectangle(*packed)} | sizes | extra


def tag(name, first, last, **extra):
    return {"name": name, "from": first, "to": last} | extra


def save(path, pixels=PAGE):
    path.parent.mkdir(parents=True, exist_ok=True)
    PIL.Image.fromarray(pixels).save(path)
    return path


def folder(path):
    assets = Assets()
    assets.add_folder(path)
    return assets


@pytest.fixture
def load(tmp_path):
    def load(frames, extra=None, **meta):
        save(tmp_path / "hero.png")
        document = {"frames": frames, "meta": {"image": "hero.png"} | meta} | (extra or {})
        (tmp_path / "hero.json").write_text(json.dumps(document))
        return folder(tmp_path)

    return load


def test_a_trimmed_frame_comes_back_whole(load):
    pixels = load([frame((2, 3, 5, 4), (1, 2, 5, 4), (8, 9))]).image("hero").pixels
    assert (pixels == np.pad(PAGE[3:7, 2:7], ((2, 3), (1, 2), (0, 0)))).all()


def test_a_rotated_frame_is_turned_back(load):
    pixels = load([frame((2, 3, 5, 4), rotated=True)]).image("hero").pixels
    on_the_page = PIL.Image.fromarray(pixels).transpose(PIL.Image.Transpose.ROTATE_270)  # a quarter clockwise
    assert (np.asarray(on_the_page) == PAGE[3:8, 2:6]).all()


def test_inner_padding_does_not_shift_a_frame(load):
    pixels = load([frame((2, 3, 7, 6), (0, 0, 5, 4))]).image("hero").pixels
    assert (pixels == PAGE[4:8, 3:8]).all()


def test_frames_of_one_size_share_their_bounds(load):
    frames = [frame(kept=(1, 5, 4, 4), whole=(10, 10)), frame(kept=(3, 2, 4, 4), whole=(10, 10)), frame()]
    assets = load(frames)
    assert [assets.info(f"hero/{at}").content for at in range(3)] == [
        (1, 2, 7, 9),
        (1, 2, 7, 9),
        (0, 0, 4, 4),
    ]


def test_tags_play_in_their_direction_from_the_files_order(load):
    frames = {f"hero {9 + at}.aseprite": frame((at, 0, 4, 4), duration=100 * (at + 1)) for at in range(3)}
    tags = [tag("run", 0, 2), tag("back", 1, 2, direction="pingpong_reverse", repeat="2"), tag("run", 2, 2)]
    assets = load(frames, app=ASEPRITE, frameTags=tags)
    sheet = assets.sheet("hero")
    assert (sheet.frames, sheet.durations) == (("hero/0", "hero/1", "hero/2"), (0.1, 0.2, 0.3))
    assert (assets.image("hero/1").pixels == PAGE[:4, 1:5]).all()
    back = sheet.tag("back")
    assert (back.frames, back.durations, back.repeat) == (("hero/2", "hero/1"), (0.3, 0.2), 2)
    assert list(sheet.tags) == ["run", "back", "run 2"]
    with pytest.raises(NotFoundError, match=r'hero\.json: unknown tag "bak" \(did you mean "back"'):
        sheet.tag("bak")


@pytest.mark.parametrize(
    ("spans", "firsts"),
    [
        ([(0, 1), (2, 2), (0, 3)], [0, 2, 3]),
        ([(0, 2), (0, 1)], [0, 3]),
        ([(0, 2), (0, 1), (0, 3)], [0, 0, 3]),
        ([(0, 3)], [3]),
        ([(0, 2), (3, 6)], [0, 3]),
    ],
)
def test_tags_restart_with_each_sprite_of_a_sheet(load, spans, firsts):
    frames = {
        f"{title} {at}.aseprite": frame() for title, count in (("cat", 3), ("dog", 4)) for at in range(count)
    }
    sheet = load(
        frames, app=ASEPRITE, frameTags=[tag(str(at), *span) for at, span in enumerate(spans)]
    ).sheet("hero")
    assert [each.frames[0] for each in sheet.tags.values()] == [f"hero/{first}" for first in firsts]


def test_packed_sprites_keep_their_names_pivots_and_animations(load):
    frames = {"walk/1.png": frame(whole=(8, 10), pivot={"x": 0.5, "y": 0.9}), "walk/2.png": frame()}
    assets = load(frames, {"animations": {"walk": ["walk/2.png", "walk/1.png"]}})
    assert assets.info("hero/walk/1").anchor == assets.image("hero").anchor == (4, 9)
    assert assets.sheet("hero").tag("walk").frames == ("hero/walk/2", "hero/walk/1")


def test_a_sheet_for_phaser_reads(load):
    assets = load([], {"textures": [{"image": "hero.png", "frames": [frame(filename="idle")]}]})
    assert (assets.image("hero/idle").pixels == PAGE[:4, :4]).all()


@pytest.mark.parametrize("rotated", [False, True])
def test_a_slice_is_an_image_and_its_pivot_anchors_the_sheet(load, rotated):
    key = {"frame": 0, "bounds": rectangle(1, 4, 5, 3), "pivot": {"x": 2, "y": 3}}
    frames = [frame((2, 3, 6, 5), (2, 1, 6, 5), (9, 9), rotated=rotated), frame()]
    assets = load(frames, slices=[{"name": "feet", "keys": [key]}])
    assert (assets.image("hero/feet").pixels == assets.image("hero").pixels[4:7, 1:6]).all()
    assert [assets.info(name).anchor for name in ("hero/0", "hero/1", "hero/feet")] == [
        (3, 7),
        (3, 7),
        (2, 3),
    ]


@pytest.mark.parametrize(
    ("frames", "meta", "cause"),
    [
        ({"a": frame((22, 0, 4, 4))}, {}, r'frame "a": .*outside hero\.png \(24 x 16\)'),
        ([frame((0, 0, 20, 4), rotated=True)], {}, "outside"),
        ([frame((-1, 0, 4, 4))], {}, "outside"),
        ([frame(kept=(3, 0, 4, 4))], {}, "outside its sourceSize"),
        ([frame(whole=(10**6, 10**6))], {}, "limit"),
        ([frame(duration="long")], {}, r"frames\[0\]\.duration"),
        ([], {"frameTags": []}, "not 0"),
        ([frame()], {"frameTags": [tag("run", 0, 10**12)]}, 'tag "run" needs frame 1'),
        ([frame()], {"frameTags": [tag("run", 0, 0, direction="sideways")]}, "sideways"),
        ([frame()], {"isoecs": {"clips": ["walk"]}}, 'unknown tag "walk/0"'),
    ],
)
def test_a_broken_sheet_is_named_with_the_cause(load, frames, meta, cause):
    with pytest.raises((ContentError, NotFoundError), match=rf"hero\.json: .*{cause}"):
        load(frames, **meta)


def test_a_sheet_that_is_cut_short_or_has_no_image_is_reported(load, tmp_path):
    load([frame()])
    (tmp_path / "hero.png").unlink()
    with pytest.raises(ContentError, match=r'hero\.json: its image "hero\.png" is not found'):
        folder(tmp_path)
    (tmp_path / "hero.json").write_text((tmp_path / "hero.json").read_text()[:-9])
    with pytest.raises(ContentError, match=r"hero\.json: .*truncated"):
        folder(tmp_path)


@pytest.mark.parametrize("stated", ["HERO.PNG", "C:\\art\\hero.png", "renamed since.png"])
def test_a_sheet_finds_its_image_however_it_is_written(load, stated):
    assert (load([frame()], image=stated).image("hero").pixels == PAGE[:4, :4]).all()


def test_a_grid_is_numbered_along_its_rows(tmp_path):
    assets = Assets()
    assets.add_grid(
        "hero",
        save(tmp_path / "a.png"),
        (6, 5),
        margin=1,
        spacing=2,
        tags={"run": range(3, 5)},
        anchor=(3, 5),
    )
    assert len(assets.sheet("hero").frames) == 6
    last = assets.image(assets.sheet("hero").tag("run").frames[-1])
    assert (last.pixels == PAGE[8:13, 9:15]).all()
    assert last.anchor == (3, 5)
    with pytest.raises(ContentError, match=r"a\.png: .* 0 frames"):
        assets.add_grid("hero", tmp_path / "a.png", (32, 32))


def test_a_folder_names_its_art_and_passes_over_the_rest(tmp_path):
    for name in (
        "rock.PNG",
        "rock.tga",
        "a/tree.png",
        "b/tree.png",
        "b/cafe\u0301.png",
        ".git/x.png",
        "__MACOSX/x.png",
    ):
        save(tmp_path / name)
    save(tmp_path / "rock.depth.png", np.full((16, 24), 65535 // 4, np.uint16))
    save(tmp_path / "rock.normals.png", PAGE[..., :3])
    for name in ("._rock.png", "Thumbs.db", "notes.json"):
        (tmp_path / name).write_bytes(b"\0\5\26\7")
    (tmp_path / "map.json").write_text('{"type": "map", "layers": [], "properties": {"frames": 4}}')
    assets = folder(tmp_path)
    assert sorted(assets) == ["a/tree", "b/café", "b/tree", "café", "rock", "rock.tga"]
    assert assets.loaded_bytes == 0
    assert assets.image("rock").depth == pytest.approx(np.ones((16, 24)), abs=1e-3)
    assert (assets.image("rock").normals == PAGE[..., :3]).all()


def test_a_folder_reads_nothing_outside_itself(tmp_path):
    outside = save(tmp_path / "outside.png")
    (mod := tmp_path / "mod").mkdir()
    (mod / "link.png").symlink_to(outside)
    assert not list(folder(mod))
    (mod / "hero.json").write_text(json.dumps({"frames": [frame()], "meta": {"image": "../outside.png"}}))
    with pytest.raises(ContentError, match="not found"):
        folder(mod)


def test_frames_stay_the_same_under_a_small_budget(load):
    assets = load([frame((at, 0, 8, 8)) for at in range(16)])
    assets.budget = PAGE.nbytes + 600
    for at in [*range(16)] * 2:
        assert (assets.image(f"hero/{at}").pixels == PAGE[:8, at : at + 8]).all()
        assert assets.loaded_bytes <= assets.budget


def test_a_sheet_that_was_split_by_tags_finds_them_by_name(load):
    """Frames 0 to 1 had no tag, and "hit" lay inside "walk 2"; Aseprite still states the sprite's own numbers."""
    names = ["hero #walk 2 0.ase", "hero #walk 2 1.ase", "hero #walk 2 2.ase", "hero #hit 0.ase"]
    tags = [tag("walk 2", 2, 4), tag("hit", 3, 3)]
    sheet = load({name: frame() for name in names}, app=ASEPRITE, frameTags=tags).sheet("hero")
    assert sheet.tag("walk 2").frames == ("hero/0", "hero/1", "hero/2")
    assert sheet.tag("hit").frames == ("hero/3",)


@pytest.mark.parametrize(
    ("names", "tags", "frames"),
    [
        (["#hit 0", "#hit 1", "#hit 2"], [tag("hit", 3, 4), tag("hit 2", 6, 6)], [[0, 1], [2]]),
        (["#idle", "#run 0", "#run 2"], [tag("idle", 1, 1), tag("run", 2, 4)], [[0], [1, 2]]),
        (["#2 #go 0", "#2 #go 1", "#2 #go 0"], [tag("go", 4, 5), tag("go", 7, 7)], [[0, 1], [2]]),
        (["(a) #go 0", "(a) #go 1", "(b) #go 0", "(b) #go 1"], [tag("go", 5, 6)], [[0, 1]]),
        (["#idle 0", "#go 1", "#go 2"], [tag("idle", 0, 0), tag("go", 1, 2)], [[0], [1, 2]]),
    ],
    ids=["a lone frame has no number", "an empty frame", "two of a name", "layers too", "not split"],
)
def test_split_tags_are_told_apart(load, names, tags, frames):
    listed = [frame(filename=f"hero {name}.aseprite") for name in names]
    found = load(listed, app=ASEPRITE, frameTags=tags).sheet("hero").tags.values()
    assert [each.frames for each in found] == [tuple(f"hero/{n}" for n in each) for each in frames]


def test_a_tag_of_ignored_frames_and_a_slice_without_keys_are_left_out(load):
    tags = [tag("walk", 0, 1), tag("unseen", 2, 1)]
    sheet = load([frame()] * 2, app=ASEPRITE, frameTags=tags, slices=[{"name": "none"}]).sheet("hero")
    assert (list(sheet.tags), sheet.slices) == (["walk"], {})


def test_a_polygon_leaves_out_the_neighbours_in_its_rectangle(load):
    outline = {"verticesUV": [[2, 3], [10, 3], [2, 7]], "triangles": [[0, 1, 2]]}
    pixels = load([frame((2, 3, 8, 4), **outline)]).image("hero").pixels
    y, x = np.indices((4, 8)) + 0.5
    assert (pixels == PAGE[3:7, 2:10] * (x / 8 + y / 4 < 1)[..., None]).all()
    with pytest.raises(ContentError, match=r"hero\.json.*verticesUV"):
        load([frame(**outline | {"triangles": [[0, 1, 3]]})])
