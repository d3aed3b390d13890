"""Posing a glTF scene as one model.

trimesh keeps neither joints and weights, morph targets nor animations, and passes over missing textures,
so the scene is read here.
"""

import math
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array
from isoecs.assets.image import to_bytes
from isoecs.errors import ContentError

from .gltf_animation import GltfAnimation
from .gltf_data import GltfData, Json
from .material import Material, Wrap
from .model import GREY, TRIANGLE_LIMIT, Model
from .surface import is_solid, unit

_TRIANGLES, _STRIP = 4, 5  # lower modes are points and lines, and 6 is a fan
_LIMITS = {"triangles": TRIANGLE_LIMIT, "vertices": 3 * TRIANGLE_LIMIT, "parts": 100_000}
_USED = "POSITION", "NORMAL", "TEXCOORD_", "COLOR_0", "JOINTS_", "WEIGHTS_"
_NEAREST = 9728
_WRAPS: dict[int, Wrap] = {10497: "repeat", 33071: "clamp", 33648: "mirror"}


class _Finish(NamedTuple):
    """A material, as our vertices and `Material` share it out."""

    material: Material
    color: Array
    """Linear RGBA, 0..1."""
    glow: float
    texture: Json
    """Which uvs its texture takes, and how they are moved."""


class _Primitive(NamedTuple):
    model: Model
    """Without normals, it is shaded flat once it has been posed."""
    targets: list[dict[str, Array]]
    joints: Array
    weights: Array


class Gltf:
    def __init__(self, path: Path, within: Path | None) -> None:
        self._data = data = GltfData(path, within)
        self._finishes: dict[int | None, _Finish] = {}
        self._meshes: dict[int, list[_Primitive]] = {}
        self.animations: dict[str, GltfAnimation] = {}
        for index, animation in enumerate(data.json.get("animations", ())):
            name = str(animation.get("name") or f"animation {index}")
            self.animations[f"{name} {index}" if name in self.animations else name] = GltfAnimation(
                data, animation
            )

    def posed(self, animation: str | None = None, phase: float = 0) -> Model:
        """The scene in the file's own axes."""
        data, nodes = self._data, self._data.json.get("nodes", [])
        if animation is not None:
            nodes = self.animations[animation].applied(nodes, phase)
        children = {child for node in nodes for child in node.get("children", ())}
        roots = [index for index in range(len(nodes)) if index not in children]
        matrices = _world_matrices(nodes, roots)
        if data.json.get("scenes"):
            roots = data.item("scenes", data.json.get("scene", 0)).get("nodes", [])
        parts, shown = [], [index for index in _world_matrices(nodes, roots) if "mesh" in nodes[index]]
        self._check_size(Counter(nodes[index]["mesh"] for index in shown))
        for index in shown:
            node = nodes[index]
            for primitive in self._mesh(node["mesh"]):
                model = _morphed(
                    primitive, node.get("weights", data.item("meshes", node["mesh"]).get("weights", ()))
                )
                if "skin" in node and primitive.weights.size:
                    model = _skinned(model, primitive, self._joint_matrices(node["skin"], matrices))
                else:
                    model = model.transformed(matrices[index])
                parts.append(model if primitive.model.normals.any() else model.flat())
        if not parts:
            raise ContentError("the model is empty: its scene has no triangles")
        return Model.join(parts)

    def _check_size(self, uses: Counter[int]) -> None:
        """From the stated counts, since a small file can show a large mesh any number of times."""
        totals = Counter[str]()
        for mesh, times in uses.items():
            for each in self._surfaces(mesh):
                points = each["attributes"]["POSITION"]
                vertices, corners = (
                    self._data.count(index) for index in (points, each.get("indices", points))
                )
                triangles = corners // 3 if each.get("mode", _TRIANGLES) == _TRIANGLES else corners
                totals.update(triangles=times * triangles, vertices=times * vertices, parts=times)
        for what, limit in _LIMITS.items():
            if totals[what] > limit:
                raise ContentError(f"the model is past the limit of {limit:,} {what}")

    def _surfaces(self, mesh: int) -> list[Json]:
        return [
            each
            for each in self._data.item("meshes", mesh)["primitives"]
            if each.get("mode", _TRIANGLES) >= _TRIANGLES and "POSITION" in each["attributes"]
        ]

    def _joint_matrices(self, index: int, matrices: dict[int, Array]) -> Array:
        skin = self._data.item("skins", index)
        joints = np.array([matrices[joint] for joint in skin["joints"]])
        if "inverseBindMatrices" in skin:
            joints = (
                joints @ self._data.array(skin["inverseBindMatrices"]).reshape(-1, 4, 4).mT[: len(joints)]
            )
        return joints

    def _mesh(self, index: int) -> list[_Primitive]:
        if index not in self._meshes:
            self._meshes[index] = list(map(self._primitive, self._surfaces(index)))
        return self._meshes[index]

    def _primitive(self, primitive: Json) -> _Primitive:
        read, values = self._data.array, self._attributes(primitive["attributes"])
        points, count = values["POSITION"], len(values["POSITION"])
        order = read(primitive["indices"])[:, 0] if "indices" in primitive else np.arange(count)
        triangles = order[_corners(primitive.get("mode", _TRIANGLES), len(order))]
        if (index := primitive.get("material")) not in self._finishes:
            self._finishes[index] = self._finish({} if index is None else self._data.item("materials", index))
        finish = self._finishes[index]
        colors = np.tile(finish.color, (count, 1))
        if "COLOR_0" in values:
            colors[:, : values["COLOR_0"].shape[1]] *= values["COLOR_0"]
        colors = np.column_stack([_to_srgb(colors[:, :3]), colors[:, 3].clip(0, 1)]) * 255
        if index is None and "COLOR_0" not in values:
            colors[:, :3] = GREY
        model = Model(
            points,
            triangles,
            unit(values.get("NORMAL", np.zeros((count, 3))).astype(float)),
            colors,
            np.full(count, finish.glow),
            _uvs(finish.texture, values) if finish.texture else np.zeros((count, 2)),
            (finish.material,),
            np.zeros(len(triangles), int),
        )
        if index is None:  # nobody chose that its back be unseen
            model = replace(
                model, materials=(Material(two_sided=not is_solid(model.points, model.triangles)),)
            )
        targets = list(map(self._attributes, primitive.get("targets", ())))
        joints, weights = (
            np.hstack(
                [values[name] for name in sorted(values) if name.startswith(kind)] or [np.zeros((count, 0))]
            )
            for kind in ("JOINTS_", "WEIGHTS_")
        )
        return _Primitive(model, targets, joints, weights)

    def _attributes(self, accessors: Json) -> dict[str, Array]:
        """Only those that are used: a program's own may be of any type."""
        return {name: self._data.array(index) for name, index in accessors.items() if name.startswith(_USED)}

    def _finish(self, material: Json) -> _Finish:
        extensions = material.get("extensions", {})
        old = extensions.get("KHR_materials_pbrSpecularGlossiness", {})
        base = material.get("pbrMetallicRoughness", {})
        color = np.array(base.get("baseColorFactor") or old.get("diffuseFactor", (1, 1, 1, 1)), float)
        info = base.get("baseColorTexture") or old.get("diffuseTexture", {})
        texture, sampler = self._texture(info) if info else (None, {})
        light, glow = np.array(material.get("emissiveFactor", (0, 0, 0)), float), None
        light *= extensions.get("KHR_materials_emissive_strength", {}).get("emissiveStrength", 1)
        light /= max(light.max(), 1)  # nothing is brighter than white, but its hue is kept
        if light.any() and (light_info := material.get("emissiveTexture")):
            info = info or light_info
            texture, glow = _with_light(
                texture, _to_srgb(color[:3]), self._texture(light_info)[0], _to_srgb(light)
            )
            color[:3], share = 1, 1.0
        else:
            color[:3] = np.maximum(color[:3], light)
            share = float(_to_srgb(light).max() / max(_to_srgb(color[:3]).max(), 1e-6))
        made = Material(
            texture,
            glow,
            two_sided=bool(material.get("doubleSided")),
            alpha=material.get("alphaMode", "OPAQUE").lower(),
            cutoff=float(material.get("alphaCutoff", 0.5)),
            nearest=sampler.get("magFilter") == _NEAREST,
            wrap=(_WRAPS[sampler.get("wrapS", 10497)], _WRAPS[sampler.get("wrapT", 10497)]),
        )
        return _Finish(made, color, share, info)

    def _texture(self, info: Json) -> tuple[Array, Json]:
        texture = self._data.item("textures", info["index"])
        source = texture.get("extensions", {}).get("EXT_texture_webp", texture)["source"]
        sampler = self._data.item("samplers", texture["sampler"]) if "sampler" in texture else {}
        return self._data.pixels(source), sampler


def _world_matrices(nodes: list[Json], roots: list[int]) -> dict[int, Array]:
    from trimesh.transformations import quaternion_matrix

    matrices: dict[int, Array] = {}
    pending = [(root, np.eye(4)) for root in roots]
    for index, parent in pending:
        if index in matrices:
            raise ContentError(f"the model is broken: node {index} is in the scene twice")
        node = nodes[index]
        if "matrix" in node and not node.keys() & {"translation", "rotation", "scale"}:
            own = np.reshape(node["matrix"], (4, 4)).T
        else:
            x, y, z, w = node.get("rotation", (0, 0, 0, 1))
            own = quaternion_matrix((w, x, y, z))  # type: ignore[no-untyped-call]
            own[:3, :3] *= node.get("scale", 1)
            own[:3, 3] = node.get("translation", 0)
        matrices[index] = parent @ own
        pending += [(child, matrices[index]) for child in node.get("children", ())]
    return matrices


def _corners(mode: int, count: int) -> Array:
    """T x 3 places in a primitive's list of vertices."""
    if mode == _TRIANGLES:
        return np.arange(count // 3 * 3).reshape(-1, 3)
    at = np.arange(count - 2)
    return np.column_stack(
        [at, at + 1 + at % 2, at + 2 - at % 2] if mode == _STRIP else [at + 1, at + 2, at * 0]
    )


def _uvs(info: Json, values: dict[str, Array]) -> Array:
    change = info.get("extensions", {}).get("KHR_texture_transform", {})
    uvs = values[f"TEXCOORD_{change.get('texCoord', info.get('texCoord', 0))}"] * change.get("scale", 1)
    cos, sin = math.cos(change.get("rotation", 0)), math.sin(change.get("rotation", 0))
    return np.asarray(uvs @ np.array([(cos, -sin), (sin, cos)]) + change.get("offset", 0))


def _morphed(primitive: _Primitive, weights: Array) -> Model:
    model = primitive.model
    points, normals = model.points, model.normals
    for weight, target in zip(weights, primitive.targets, strict=False):
        if weight:
            points = points + weight * target.get("POSITION", 0)
            normals = normals + weight * target.get("NORMAL", 0)
    return model if points is model.points else replace(model, points=points, normals=unit(normals))


def _skinned(model: Model, primitive: _Primitive, joints: Array) -> Model:
    weights = primitive.weights / np.maximum(primitive.weights.sum(axis=1, keepdims=True), 1e-9)
    blended = np.einsum("vj,vjab->vab", weights, joints[primitive.joints, :3])
    points, normals = (
        np.einsum("vab,vb->va", blended[..., :3], each) for each in (model.points, model.normals)
    )
    triangles = model.triangles[:, ::-1] if np.linalg.det(blended[..., :3]).mean() < 0 else model.triangles
    return replace(model, points=points + blended[..., 3], normals=unit(normals), triangles=triangles)


def _with_light(texture: Array | None, tint: Array, light: Array, light_tint: Array) -> tuple[Array, Array]:
    """One texture that shows both the surface and its glow, and the share of each texel that glows."""
    import PIL.Image

    both = np.full_like(light, 255) if texture is None else texture.copy()
    light = np.asarray(PIL.Image.fromarray(light[..., :3]).resize(both.shape[1::-1])) * light_tint.astype(
        np.float32
    )
    both[..., :3] = np.rint(np.maximum(both[..., :3] * tint.astype(np.float32), light))
    return both, to_bytes(light.max(axis=2) / np.maximum(both[..., :3].max(axis=2), 1))


def _to_srgb(linear: Array) -> Array:
    """glTF's colours, apart from its textures, measure light; ours are as a paint program shows them."""
    linear = linear.clip(0, 1)
    return np.where(linear < 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)
