import base64
import json
import math

import numpy as np
import PIL.Image
import pytest
import trimesh

from isoecs.errors import ContentError
from isoecs.meshes import load_clips, load_model, rasterize

# A sign that stands up and faces +Z, as its author sees it: x to the right, y up.
SIGN = "v -1 0 0\nv 1 0 0\nv 1 2 0\nv -1 2 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
TEXTURED = f"mtllib sign.mtl\n{SIGN}usemtl paint\nf 1/1 2/2 3/3 4/4\n"
QUARTERS = np.uint8([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 255)]])
QUARTER_TURN = (0, math.sqrt(0.5), 0, math.sqrt(0.5))  # about +Y: it takes +Z to +X


def write(folder, name, text):
    (folder / name).write_text(text, newline="")
    return folder / name


def paint(folder, name="paint.png"):
    PIL.Image.fromarray(QUARTERS.repeat(8, 0).repeat(8, 1)).save(folder / name)


def assert_sign_reads_rightly(model, projection):
    """Turned to face the camera, it shows the texture as painted: neither mirrored nor upside down."""
    pixels = rasterize(model, projection, heading=math.pi / 4).pixels
    rows, columns = (np.array([1, 3]) * side // 4 for side in pixels.shape[:2])
    assert (pixels[np.ix_(rows, columns)][..., :3] == QUARTERS).all()


class Gltf:
    """Builds a file round the sign."""

    def __init__(self):
        self.data = b""
        self.json = {"asset": {"version": "2.0"}, "accessors": [], "bufferViews": [], "nodes": [{"mesh": 0}]}
        self.attributes = {"POSITION": self.add([(-1, 0, 0), (1, 0, 0), (1, 2, 0), (-1, 2, 0)])}
        self.primitive = {"attributes": self.attributes, "indices": self.add([0, 1, 2, 0, 2, 3], "<u2")}
        self.json["meshes"] = [{"primitives": [self.primitive]}]

    def add(self, values, dtype="<f4", **extra):
        array, views = np.array(values, dtype).reshape(len(values), -1), self.json["bufferViews"]
        kind = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[array.shape[1]]
        views.append({"buffer": 0, "byteOffset": len(self.data), "byteLength": array.nbytes})
        self.data += array.tobytes()
        component = {"<f4": 5126, "<u2": 5123}[dtype]
        accessor = {
            "bufferView": len(views) - 1,
            "componentType": component,
            "count": len(array),
            "type": kind,
        }
        self.json["accessors"].append(accessor | extra)
        return len(views) - 1

    def finish(self, **material):
        self.json["materials"], self.primitive["material"] = [material], 0

    def texture(self, uri):
        self.attributes["TEXCOORD_0"] = self.add(
            np.array([(0, 1), (1, 1), (1, 0), (0, 0)]) * 65535, "<u2", normalized=True
        )
        self.json |= {"images": [{"uri": uri}], "textures": [{"source": 0}]}
        self.finish(pbrMetallicRoughness={"baseColorTexture": {"index": 0}})

    def animate(self, node, path, values, interpolation="LINEAR", times=(0, 2)):
        sampler = {"input": self.add(times), "output": self.add(values), "interpolation": interpolation}
        channel = {"sampler": 0, "target": {"node": node, "path": path}}
        self.json["animations"] = [{"name": "move", "samplers": [sampler], "channels": [channel]}]

    def save(self, folder):
        uri = "data:application/octet-stream;base64," + base64.b64encode(self.data).decode()
        buffers = [{"uri": uri, "byteLength": len(self.data)}]
        return write(folder, "sign.gltf", json.dumps({"buffers": buffers} | self.json))

    def clip(self, folder):
        return load_clips(self.save(folder))[1]["move"]


def test_an_obj_is_not_mirrored_and_faces_along_x(tmp_path, projection):
    paint(tmp_path)
    write(tmp_path, "sign.mtl", "newmtl paint\nKd 0 0 0\nmap_Kd paint.png\n")
    model = load_model(write(tmp_path, "sign.obj", TEXTURED))
    assert_sign_reads_rightly(model, projection)
    assert (model.normals == (1, 0, 0)).all()


def test_an_obj_as_people_save_it_reads_the_same(tmp_path, projection):
    paint(tmp_path, "Old Paint.PNG")
    write(tmp_path, "Sign.mtl", "newmtl paint\r\n\tmap_Kd -s 1 1 1 -clamp on C:\\art\\old paint.png\r\n")
    text = "\ufeff# mtllib is below\n" + TEXTURED.replace(
        "f 1/1 2/2 3/3 4/4", "  f -4/1 -3/2 \\\n -2/3 -1/4 # one"
    )
    path = write(tmp_path, "sign.OBJ", (text + "v 9 9 9\n").replace(" ", "\t").replace("\n", "\r\n"))
    assert_sign_reads_rightly(load_model(path), projection)


def test_with_z_up_the_front_is_minus_y(tmp_path):
    model = load_model(write(tmp_path, "sign.obj", "v 0 0 0\nv 1 0 0\nv 0 0 2\nf 1 2 3\n"), up="z")
    assert model.bounds.tolist() == [[0, -1, 0], [0, 0, 2]]
    assert (model.normals == (1, 0, 0)).all()


def test_each_obj_material_colours_its_own_faces(tmp_path):
    write(tmp_path, "a.mtl", "newmtl dark red\nKd 0.6 0 0\nnewmtl lamp\nKd 1 1 0\nKe 1 1 0\n")
    faces = "f 1 2 3\nusemtl dark red\nf 1 2 3\nf 1 2 3 4\nusemtl lamp\nf 1 2 3 4\n"
    model = load_model(write(tmp_path, "a.obj", f"mtllib a.mtl\n{SIGN}{faces}"))
    found = np.column_stack([model.colors[:, :3], model.emissive])[model.triangles[:, 0]].round().tolist()
    assert sorted(found) == [[153, 0, 0, 0]] * 3 + [[170, 170, 170, 0]] + [[255, 255, 0, 1]] * 2


@pytest.mark.parametrize("start", range(8))
def test_a_concave_face_keeps_its_shape(tmp_path, start):
    horseshoe = [(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)]
    text = "".join(f"v {x} {y} 0\n" for x, y in np.roll(horseshoe, start, axis=0)) + "f 1 2 3 4 5 6 7 8"
    model = load_model(write(tmp_path, "a.obj", text))
    a, b, c = model.points[model.triangles].transpose(1, 0, 2)
    assert np.abs(np.cross(b - a, c - a)).sum() / 2 == 7


def test_obj_vertex_colours_and_normals_are_kept(tmp_path):
    text = "v 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 0 1 0 0 0 1\nvn 0 0.6 0.8\nf 1//1 2//1 3//1\n"
    model = load_model(write(tmp_path, "a.obj", text))
    assert (model.colors[:, :3] == np.eye(3) * 255).all()
    assert np.allclose(model.normals, (0.8, 0, 0.6))


@pytest.mark.parametrize(
    ("obj", "mtl", "cause"),
    [
        ("", "", "empty"),
        (SIGN, "", "no faces"),
        ("v 0 0 0\nf 1 1 1", "", "area"),
        (SIGN + "f 1 2 9", "", 'line 9, "f 1 2 9": there is no "v" 9'),
        (SIGN + "f 1 2", "", "3 to 2000 corners"),
        ("v 0 0,5 0\n", "", "line 1.*0,5"),
        ("v 0 nan 0\n" + SIGN + "f 1 2 3", "", "nan"),
        (TEXTURED, "newmtl paint\nmap_Kd gone.png", 'texture "gone.png" is not found'),
        (TEXTURED, "newmtl paint\nmap_Kd sign.obj", "not a PNG"),
        (TEXTURED, "newmtl pant\nKd 1 0 0", 'unknown material "paint"'),
        (TEXTURED, "", 'unknown material "paint"'),
        (TEXTURED, "newmtl paint\nKd 0,5 0 0", "sign.mtl: line 2"),
        (TEXTURED.replace("sign.mtl", "gone.mtl"), "", '"gone.mtl" is not found'),
    ],
)
def test_a_broken_obj_is_named_with_the_cause(tmp_path, obj, mtl, cause):
    write(tmp_path, "sign.mtl", mtl)
    with pytest.raises(ContentError, match=rf"sign\.obj: .*{cause}"):
        load_model(write(tmp_path, "sign.obj", obj))


def test_a_gltf_is_not_mirrored(tmp_path, projection):
    paint(tmp_path, "old paint.png")
    gltf = Gltf()
    gltf.texture("old%20paint.png")
    assert_sign_reads_rightly(load_model(gltf.save(tmp_path)), projection)


def test_a_glb_from_another_writer_reads(tmp_path, projection):
    paint(tmp_path)
    write(tmp_path, "sign.mtl", "newmtl paint\nKd 1 1 1\nmap_Kd paint.png\n")
    trimesh.load(write(tmp_path, "sign.obj", TEXTURED)).export(tmp_path / "sign.glb")
    assert_sign_reads_rightly(load_model(tmp_path / "sign.glb"), projection)
    (tmp_path / "cut.glb").write_bytes((tmp_path / "sign.glb").read_bytes()[:-40])
    with pytest.raises(ContentError, match=r"cut\.glb: the file is cut short"):
        load_model(tmp_path / "cut.glb")


def test_a_texture_outside_the_allowed_folder_is_not_read(tmp_path):
    paint(tmp_path)
    (mod := tmp_path / "mod").mkdir()
    gltf = Gltf()
    gltf.texture("../paint.png")
    assert load_model(gltf.save(mod)).materials[0].texture is not None
    with pytest.raises(ContentError, match="not found"):
        load_model(gltf.save(mod), within=mod)


def test_gltf_colours_are_linear_and_grey_without_a_material(tmp_path):
    gltf = Gltf()
    assert (load_model(gltf.save(tmp_path)).colors == (170, 170, 170, 255)).all()
    gltf.finish(pbrMetallicRoughness={"baseColorFactor": [1, 0.2159, 0, 1]}, emissiveFactor=[0.2159, 0, 0])
    model = load_model(gltf.save(tmp_path))
    assert (model.colors.round() == (255, 128, 0, 255)).all()
    assert model.emissive == pytest.approx(0.5, abs=0.01)


def test_an_emissive_texture_glows_only_where_it_is_bright(tmp_path, projection):
    paint(tmp_path)
    gltf = Gltf()
    gltf.texture("paint.png")
    gltf.finish(
        pbrMetallicRoughness={"baseColorFactor": [0, 0, 0, 1]},
        emissiveTexture={"index": 0},
        emissiveFactor=[1, 0, 0],
    )
    image = rasterize(load_model(gltf.save(tmp_path)), projection, heading=math.pi / 4)
    assert (image.emissive[20, 20], image.emissive[20, -20], image.pixels[20, 20, 0]) == (255, 0, 255)


@pytest.mark.parametrize(("mode", "order"), [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])])
def test_strips_and_fans_keep_their_winding(tmp_path, mode, order):
    gltf = Gltf()
    gltf.primitive |= {"mode": mode, "indices": gltf.add(order, "<u2")}
    assert load_model(gltf.save(tmp_path)).normals.tolist() == [[1, 0, 0]] * 6


def test_a_node_turns_evenly_and_carries_its_child(tmp_path):
    gltf = Gltf()
    gltf.json["nodes"] = [{"mesh": 0, "translation": [0, 0, 3]}, {"children": [0]}]
    gltf.animate(1, "rotation", [(0, 0, 0, 1), np.negative(QUARTER_TURN)])
    clip = gltf.clip(tmp_path)
    assert (clip.duration, clip.loop) == (2, False)
    for phase in (0, 0.2, 1):
        angle = phase * math.pi / 2
        expected = 3 * math.cos(angle), -3 * math.sin(angle), 1
        assert clip.pose(phase).bounds.mean(axis=0) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("interpolation", "heights", "expected"),
    [
        ("LINEAR", [0, 4], 1),
        ("STEP", [0, 4], 0),
        ("CUBICSPLINE", [0, 0, 0, 4, 4, 0], 0.25),
    ],  # the last is t * t
)
def test_keys_are_joined_as_the_file_says(tmp_path, interpolation, heights, expected):
    gltf = Gltf()
    gltf.animate(0, "translation", [(0, height, 0) for height in heights], interpolation)
    assert gltf.clip(tmp_path).pose(0.25).bounds[0, 2] == pytest.approx(expected)


def test_a_skin_follows_its_joints_by_weight(tmp_path):
    gltf = Gltf()
    gltf.attributes["JOINTS_0"] = gltf.add([(0, 1, 0, 0)] * 4, "<u2")
    gltf.attributes["WEIGHTS_0"] = gltf.add([(1, 0, 0, 0), (1, 0, 0, 0), (0, 1, 0, 0), (0.5, 0.5, 0, 0)])
    unbind = np.eye(4)
    unbind[3, 1] = -1  # column by column
    gltf.json["skins"] = [{"joints": [1, 2], "inverseBindMatrices": gltf.add([np.eye(4), unbind])}]
    gltf.json["nodes"] = [
        {"mesh": 0, "skin": 0, "scale": [9, 9, 9]},
        {"children": [2]},
        {"translation": [0, 1, 0]},
    ]
    gltf.animate(
        2, "rotation", [(0, 0, 0, 1), (math.sqrt(0.5), 0, 0, math.sqrt(0.5)), (0, 0, 0, 1)], times=(0, 1, 2)
    )
    clip = gltf.clip(tmp_path)
    bowed = np.unique(clip.pose(0.5).points.round(4), axis=0).tolist()
    assert bowed == [[0, -1, 0], [0, 1, 0], [0.5, 1, 1.5], [1, -1, 1]]
    assert clip.loop


def test_a_sparse_morph_target_moves_its_vertices(tmp_path):
    gltf = Gltf()
    indices, values = (
        {"bufferView": gltf.add([2], "<u2"), "componentType": 5123},
        {"bufferView": gltf.add([(0, 2, 0)])},
    )
    target = gltf.add([(0, 0, 0)] * 4, sparse={"count": 1, "indices": indices, "values": values})
    gltf.primitive["targets"] = [{"POSITION": target}]
    gltf.animate(0, "weights", [0, 1])
    assert gltf.clip(tmp_path).pose(0.5).bounds[1, 2] == 3


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda gltf: gltf.texture("gone.png"), 'texture "gone.png" is not found'),
        (lambda gltf: gltf.json.update(buffers=[{"uri": "gone.bin"}]), 'buffer "gone.bin" is not found'),
        (lambda gltf: gltf.json.update(nodes=[]), "empty"),
        (lambda gltf: gltf.json.update(nodes=[{"mesh": 4}]), '"meshes" has no item 4'),
        (lambda gltf: gltf.json.update(nodes=[{"children": [0]}], scenes=[{"nodes": [0]}]), "twice"),
        (lambda gltf: gltf.json.update(extensionsRequired=["KHR_draco_mesh_compression"]), "draco"),
        (lambda gltf: gltf.json["accessors"][0].update(count=400), "too short"),
        (lambda gltf: gltf.json["accessors"][0].update(count=10**12), "elements"),
        (lambda gltf: gltf.json.pop("asset"), "'asset' is missing"),
        (lambda gltf: gltf.primitive.update(indices=gltf.add([0, 1, 7], "<u2")), "not 7"),
    ],
)
def test_a_broken_gltf_is_named_with_the_cause(tmp_path, spoil, cause):
    gltf = Gltf()
    spoil(gltf)
    with pytest.raises(ContentError, match=rf"sign\.gltf: .*{cause}"):
        load_model(gltf.save(tmp_path))


def test_morphed_normals_are_summed_before_they_are_made_of_unit_length(tmp_path):
    gltf = Gltf()
    gltf.attributes["NORMAL"] = gltf.add([(0, 0, 1)] * 4)
    gltf.primitive["targets"] = [{"NORMAL": gltf.add([change] * 4)} for change in [(2, 0, 0), (0, 2, 0)]]
    gltf.json["meshes"][0]["weights"] = [1, 1]
    assert load_model(gltf.save(tmp_path)).normals[0] * 3 == pytest.approx((1, -2, 2), abs=1e-5)


def test_a_programs_own_attributes_are_passed_over(tmp_path):
    gltf = Gltf()
    gltf.attributes["_STRAIN"] = gltf.add([(1, 0, 0, 1)] * 4, type="MAT2")
    assert len(load_model(gltf.save(tmp_path)).triangles) == 2


def test_emissive_strength_multiplies_the_glow(tmp_path):
    gltf, strength = Gltf(), {"KHR_materials_emissive_strength": {"emissiveStrength": 10}}
    gltf.finish(emissiveFactor=[0.1, 0.1, 0.1], extensions=strength)
    assert load_model(gltf.save(tmp_path)).emissive == pytest.approx(1)


def lit_by(folder, color, **material):
    """A black sign whose emissive texture is of one colour."""
    PIL.Image.new("RGB", (2, 2), color).save(folder / "light.png")
    gltf = Gltf()
    gltf.texture("light.png")
    gltf.finish(
        pbrMetallicRoughness={"baseColorFactor": [0, 0, 0, 1]},
        emissiveTexture={"index": 0},
        emissiveFactor=[1, 1, 1],
        **material,
    )
    return gltf


@pytest.mark.parametrize(("strength", "shown"), [(1, (64, 0, 32)), (4, (125, 0, 68)), (100, (255, 0, 145))])
def test_emissive_strength_multiplies_the_light_of_a_texture(tmp_path, projection, strength, shown):
    """64 and 32 are 0.0513 and 0.0144 of white's light. Past white, the ratio of those is kept."""
    extensions = {"KHR_materials_emissive_strength": {"emissiveStrength": strength}}
    model = load_model(lit_by(tmp_path, (64, 0, 32), extensions=extensions).save(tmp_path))
    image = rasterize(model, projection, heading=math.pi / 4)
    assert image.pixels[20, 20, :3] == pytest.approx(shown, abs=1)
    assert image.emissive[20, 20] == 255


def test_an_emissive_texture_alone_is_sampled_as_it_asks(tmp_path):
    gltf = lit_by(tmp_path, "red")
    gltf.json |= {
        "samplers": [{"magFilter": 9728, "wrapS": 33071}],
        "textures": [{"source": 0, "sampler": 0}],
    }
    (material,) = load_model(gltf.save(tmp_path)).materials
    assert (material.nearest, material.wrap) == (True, ("clamp", "repeat"))


def test_an_even_glow_shows_on_a_black_texture(tmp_path, projection):
    gltf = lit_by(tmp_path, "black")
    gltf.finish(pbrMetallicRoughness={"baseColorTexture": {"index": 0}}, emissiveFactor=[1, 0, 0])
    image = rasterize(load_model(gltf.save(tmp_path)), projection, heading=math.pi / 4)
    assert (*image.pixels[20, 20, :3], image.emissive[20, 20]) == (255, 0, 0, 255)
