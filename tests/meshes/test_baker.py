import math

import numpy as np
import pytest
import trimesh

from isoecs import cli
from isoecs.assets import Assets
from isoecs.errors import ContentError, InvalidValueError
from isoecs.meshes import Clip, bake, rasterize, shapes


def loaded(folder):
    assets = Assets()
    assets.add_folder(folder)
    return assets


def run(*arguments):
    cli.run(["bake", *map(str, arguments)])


def test_a_baked_sprite_agrees_with_the_live_mesh(tmp_path, projection):
    model = shapes.sphere((0.7, 0.4, 0.5), lambda points: points * 150 + 128).moved(0.2, 0, 0.6).glowing(0.2)
    bake(model, tmp_path, "egg")
    assets = loaded(tmp_path)
    assert list(assets.sheet("egg").clips) == ["still"]
    for facing, tag in enumerate(assets.sheet("egg").clip("still")):
        baked = assets.image(tag.frames[0])
        live = rasterize(model, projection, heading=facing * math.tau / 8, frame=(baked.size, baked.anchor))
        inside = (baked.pixels[..., 3] == 255) & (baked.normals[..., 2] > 170)
        assert inside.sum() > 1000
        for layer, tolerance in (("pixels", 2), ("normals", 3), ("emissive", 0), ("depth", 0.005)):
            assert (
                np.abs(getattr(baked, layer)[inside] * 1.0 - getattr(live, layer)[inside]).max() <= tolerance
            )


def test_clips_have_their_frames_and_one_anchor_and_box(tmp_path):
    def jump(phase):
        return shapes.box((1, 0.5, 1)).moved(z=phase)

    steps = []
    clips = {"loop": Clip(jump, 0.5), "once": Clip(jump, 0.3, loop=False, frames=3)}
    bake(clips, tmp_path, "crate", facings=4, fps=8, progress=lambda *step: steps.append(step))
    assets = loaded(tmp_path)
    sheet = assets.sheet("crate")
    assert (sheet.facings, steps[-1], len({assets.info(frame) for frame in sheet.frames})) == (4, (28, 28), 1)
    assert assets.info("crate").box == (1, 1, 1)
    for name, tops, duration, repeat in (
        ("loop", [1, 1.25, 1.5, 1.75], 0.125, 0),
        ("once", [1, 1.5, 2], 0.1, 1),
    ):
        tag = sheet.clip(name)[3]
        assert [assets.image(frame).depth.max() for frame in tag.frames] == pytest.approx(tops, abs=0.001)
        assert (tag.durations[0], tag.repeat) == (duration, repeat)


def test_occlusion_darkens_creases_and_leaves_open_ground(tmp_path, seen):
    white = (255, 255, 255)
    bake(
        shapes.box((4, 4, 0.1), white) + shapes.box((0.2, 4, 1), white).moved(-1.9),
        tmp_path,
        "yard",
        facings=1,
        occlusion=1,
    )
    image = loaded(tmp_path).image("yard")
    in_the_open, by_the_wall = seen(image, (1.8, 1.8, 0.1))[0], seen(image, (-1.7, 0, 0.1))[0]
    assert seen(image, (-1.9, 0, 1))[0] >= 250
    assert in_the_open >= 245
    assert 0.5 < by_the_wall / 255 < 0.75  # the wall hides nearly half of its sky


def test_baking_again_replaces_the_sheet_but_never_a_texture(tmp_path):
    bake(shapes.box().glowing(), tmp_path, "lamp", facings=1)
    bake(shapes.box(), tmp_path, "lamp", facings=1)
    assert loaded(tmp_path).image("lamp").emissive is None
    (tmp_path / "crate.png").write_text("the artist's")
    with pytest.raises(ContentError, match=r"crate\.png: baking would overwrite"):
        bake(shapes.box(), tmp_path, "crate")
    assert (tmp_path / "crate.png").read_text() == "the artist's"


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ({"scale": 100}, "lower the scale"),
        ({"scale": 1e-4}, "too small"),
        ({"facings": 0}, "facings"),
        ({"fps": math.nan}, "fps"),
        ({"rise": 0}, "rise"),
    ],
)
def test_bad_options_write_nothing(tmp_path, option, cause):
    with pytest.raises((ContentError, InvalidValueError), match=cause):
        bake(shapes.box(), tmp_path, "crate", **option)
    assert not list(tmp_path.iterdir())


def test_the_command_bakes_a_folder_and_reports_what_is_broken(tmp_path):
    (models := tmp_path / "my models" / "props").mkdir(parents=True)
    trimesh.creation.box(bounds=[(-0.5, 0, -0.5), (0.5, 1, 0.5)]).export(models / "crate.obj")
    (models / "broken.glb").write_text("")
    (models / "._crate.obj").write_bytes(b"\0\5\26\7")
    with pytest.raises(ContentError) as caught:
        run(models.parent, "-o", tmp_path / "art", "--facings", 1, "--tile", "32x16", "--rise", 16)
    assert str(caught.value) == f"{models / 'broken.glb'}: the file is empty"
    image = loaded(tmp_path / "art").image("props/crate")
    assert (image.size, image.anchor, image.box) == ((32, 32), (16, 24), (1, 1, 1))
    assert image.pixels[16, 16].tolist() == [170, 170, 170, 255]
