import shutil
import wave

import numpy as np
import pytest

import isoecs
from isoecs.assets import Assets
from isoecs.game import CONTENT
from isoecs.game.studio import __main__ as studio
from isoecs.game.studio import recipes

FIGURES = ["goblin", "crab", "boar", "bat", "skeleton", "imp", "shaman", "captain"]


@pytest.fixture(scope="module")
def assets():
    assets = Assets()
    assets.add_folder(CONTENT / "art")
    return assets


def frame_counts(sheet):
    return {name: [len(tag.frames) for tag in tags] for name, tags in sheet.clips.items()}


@pytest.mark.parametrize("name", FIGURES)
def test_a_figure_has_its_clips_in_eight_facings(assets, name):
    sheet = assets.sheet(name)
    assert sheet.facings == 8
    for clip, repeats in {"idle": 0, "walk": 0, "attack": 1, "death": 1}.items():
        assert sheet.clip(clip)[0].repeat == repeats


@pytest.mark.parametrize("gear", ["club", "spear", "cutlass", "staff", "shield", "helmet"])
def test_gear_has_the_goblins_frames_and_an_icon(assets, gear):
    assert frame_counts(assets.sheet(f"goblin_{gear}")) == frame_counts(assets.sheet("goblin"))
    assert assets.info(f"icons/{gear}").size == (40, 40)


def test_every_image_answers_to_its_bare_name(assets):
    for path in (CONTENT / "art").glob("*/*.png"):
        assert path.name.split(".")[0] in assets


def test_sounds_are_audible_and_neither_clip_nor_click():
    paths = sorted((CONTENT / "sounds").glob("*.wav"))
    assert len(paths) > 20
    for path in paths:
        with wave.open(str(path)) as file:
            assert file.getparams()[:3] == (1, 2, 22050)
            samples = np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32768
        assert 0.2 < np.abs(samples).max() < 0.9, path.name
        assert abs(samples[0] - samples[-1]) < 0.08, path.name


def test_the_cave_tilesets_stand_their_things_on_the_cell(assets, tmp_path):
    shutil.copytree(CONTENT / "art/cave", tmp_path, dirs_exist_ok=True)
    (tmp_path / "cave.tmx").write_text("""
    <map orientation="isometric" width="1" height="1" tilewidth="64" tileheight="32">
      <tileset firstgid="1" source="cave_floor.tsx"/><tileset firstgid="65" source="cave_things.tsx"/>
      <layer name="Floor" width="1" height="1"><data encoding="csv">1</data></layer>
      <layer name="Things" width="1" height="1"><data encoding="csv">65</data></layer>
    </map>""")
    app = isoecs.App(size=(200, 240))
    app.load_map(tmp_path / "cave.tmx")
    app.camera.look_at(0.5, 0.5)
    wall = assets.image("cave_wall_0")
    rows, columns = np.nonzero(wall.pixels[..., 3] == 255)
    shown = app.step()[rows + 120 - int(wall.anchor[1]), columns + 100 - int(wall.anchor[0])]
    assert (shown == wall.pixels[rows, columns]).all()
    app.terrain.update()
    assert app.terrain.solid[0, 0]


def test_the_studio_makes_only_what_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(recipes, "ART", tmp_path)
    studio.main(["props/barrel", "icons/k*"])
    made = Assets()
    made.add_folder(tmp_path)
    assert made.image("icons/key").pixels[..., 3].any()
    assert made.image("props/barrel").normals is not None
    assert {path.name.split(".")[0] for path in tmp_path.glob("*/*")} == {"barrel", "key"}
    with pytest.raises(SystemExit, match="No asset matches"):
        studio.main(["barel"])
