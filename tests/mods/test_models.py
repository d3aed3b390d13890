"""Model files in the content."""

import json

import pytest
from mod_files import BLUE, GREEN, RED, write

from isoecs.cli import run
from isoecs.components import Mesh, Transform
from isoecs.errors import ContentError

SHAPE = "v -1 0 0\nv 1 0 0\nv 0 2 0\nvt 0 0\n"
PLAIN = f"{SHAPE}f 1 2 3\n"
PAINTED = f"mtllib sign.mtl\n{SHAPE}usemtl paint\nf 1/1 2/1 3/1\n"
PAINT = "newmtl paint\nmap_Kd ../art/Old paint.png\n"


def paint_of(app, name):
    return tuple(app.models[name].materials[0].texture[0, 0])


def test_a_model_goes_by_its_path_or_its_bare_name_and_is_drawn(game):
    game.write(files={"models/sign.obj": PLAIN})
    game.mod("frost", '[prefab.post]\nMesh = "Pole"', files={"pole.obj": PLAIN})
    app = game.app()
    assert app.models["sign"] is app.models["models/sign"]
    entity = app.content.spawn("post", Transform(0, 0))
    assert app.world.get(entity, Mesh).model == "frost:pole"
    app.camera.look_at(0, 0)
    assert app.step()[..., :3].any()


def test_an_unknown_model_is_reported_with_the_nearest(game):
    game.write('[prefab.post]\nMesh = "sing"', {"sign.obj": PLAIN})
    (error,) = game.errors()
    assert 'unknown model "sing" (did you mean "sign"?)' in error


def test_a_model_from_code_may_be_named(game):
    game.write('[prefab.post]\nMesh = "sign"')
    app = game.app()
    app.models.add("sign", write(game.root, {"a.obj": PLAIN}) / "a.obj")
    assert app.content.prefabs["post"].get(Mesh).model == "sign"


def test_a_mod_replaces_a_model(game):
    game.write(files={"sign.obj": PLAIN})
    game.mod("tall", files={"replace/sign.obj": PLAIN.replace("0 2 0", "0 5 0")})
    assert game.app().models["sign"].points[:, 2].max() == 5


def test_a_model_reads_nothing_outside_its_mod(game):
    game.write(files={"secret.bin": b"\0" * 36})
    gltf = {
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "../../secret.bin"}],
    }
    game.mod("nosy", files={"spy.gltf": json.dumps(gltf)})
    with pytest.raises(ContentError, match=r'secret.bin" is not found'):
        game.app().models["spy"]


def test_an_edit_to_a_model_or_to_what_it_draws_on_reloads_it_alone(game):
    files = {"models/sign.obj": PAINTED, "models/sign.mtl": PAINT, "art/Old paint.png": RED}
    game.write(files=files | {"pole.obj": PLAIN, "art/new.png": BLUE})
    app = game.app()
    pole = app.models["pole"]
    assert paint_of(app, "sign") == RED
    game.write(files={"art/Old paint.png": GREEN})
    assert app.content.reload()
    assert paint_of(app, "sign") == GREEN
    game.write(files={"models/sign.mtl": PAINT.replace("Old paint", "new")})
    assert app.content.reload()
    assert paint_of(app, "sign") == BLUE
    game.write(files={"models/sign.obj": "f 1 2 3"})
    assert not app.content.reload()
    assert (paint_of(app, "sign"), app.models["pole"]) == (BLUE, pole)


def test_check_reads_every_model(game, capsys):
    game.write(files={"sign.obj": PLAIN, "pole.obj": "f 1 2 3"})
    (game.folder / "mods").mkdir()
    assert run(["check", "content"]) == 1
    output = capsys.readouterr().out
    assert "content/pole.obj: line 1" in output
    assert "2 models" in output
