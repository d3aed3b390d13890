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
from isoecs.errors import ContentError

from .gltf_animation import GltfAnimation
from .gltf_data import GltfData, Json
from .gltf_materials import Finish, finish_of, to_srgb
from .material import Material
from .model import GREY, TRIANGLE_LIMIT, Model
from .surface import is_solid, unit

_TRIANGLES, _STRIP = 4, 5  # lower modes are points and lines, and 6 is a fan
_LIMITS = {"triangles": TRIANGLE_LIMIT, "vertices": 3 * TRIANGLE_LIMIT, "parts": 100_000}
_USED = "POSITION", "NORMAL", "TEXCOORD_", "COLOR_0", "JOINTS_", "WEIGHTS_"


class _Primitive(NamedTuple):
    model: Model
    """Without normals, it is shaded flat once it has been posed."""
    targets: list[dict[str, Array]]
    joints: Array
    weights: Array


class Gltf:
    def __init__(self, path: Path, within: Path | None) -> None:
        self._data = data = GltfData(path, within)
        self._finishes: dict[int | None, Finish] = {}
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
            self._finishes[index] = finish_of(
                self._data, {} if index is None else self._data.item("materials", index)
            )
        finish = self._finishes[index]
        colors = np.tile(finish.color, (count, 1))
        if "COLOR_0" in values:
            colors[:, : values["COLOR_0"].shape[1]] *= values["COLOR_0"]
        colors = np.column_stack([to_srgb(colors[:, :3]), colors[:, 3].clip(0, 1)]) * 255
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
