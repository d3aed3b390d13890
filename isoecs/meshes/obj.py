"""Reading OBJ files, and converting meshes, through trimesh."""

import io
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from isoecs.arrays import Array, Pixels
from isoecs.assets.decoding import read_pixels
from isoecs.assets.files import find_file, read_file
from isoecs.errors import ContentError, unknown

from .model import FILE_LIMIT, GREY, Model
from .surface import triangulated

_Material = dict[str, Any]
_NO_MATERIAL = ("", "none", "(null)", "default")
_LENGTHS = {"v": 3, "vt": 2, "vn": 3}
_TEXTURE_OPTIONS = re.compile(r"^(-\w+( (-?[\d.]+|on|off|[rgbmlz])(?= ))+ )+")


def read_obj(path: Path, within: Path | None) -> Model:
    """The model in the file's own axes."""
    from trimesh.exchange.obj import load_obj

    text, names, libraries = _tidied(path)
    materials: dict[str, _Material] = {}
    if libraries and (wanted := [name for name in names if name.lower() not in _NO_MATERIAL]):
        for library in libraries:
            for file in _library_files(library, path.parent, within):
                materials |= _read_library(file)
        if missing := [name for name in wanted if name not in materials]:
            raise ContentError(unknown("material", missing[0], materials))
    # Given numbered stand-ins for the materials, trimesh sorts the faces and says whose each part is.
    resolver: Any = {"numbered": "\n".join(f"newmtl {number}" for number in range(len(names)))}
    meshes = load_obj(io.StringIO(f"mtllib numbered\n{text}"), resolver=resolver)["geometry"].values()
    textures: dict[Path, Pixels] = {}
    return Model.join(
        _part(mesh, materials.get(names[int(mesh["visual"].material.name)], {}), textures, within)
        for mesh in meshes
    )


def _tidied(path: Path) -> tuple[str, list[str], list[str]]:
    """The geometry, checked and in the plain form that trimesh reads rightly; its materials; their files."""
    lines, libraries, material = [], [], ""
    vertices: dict[str, list[list[float]]] = {keyword: [] for keyword in _LENGTHS}
    faces: dict[tuple[str, int, bool], list[str]] = defaultdict(list)  # by material, and what corners list
    checked: dict[str, str] = {}

    def check(word: str) -> str:
        corner = _corner(word, vertices)
        return corner if "-" in word else checked.setdefault(word, corner)

    for number, keyword, rest in _statements(path):
        try:
            if keyword in vertices:
                vertices[keyword].append(numbers := _vertex(keyword, rest))
                lines.append(" ".join([keyword, *map(str, numbers)]))
            elif keyword == "f":
                corners = [checked.get(word) or check(word) for word in rest.partition("#")[0].split()]
                first = "".join(corners[:1])
                _add_face(faces[material, first.count("/"), "//" in first], corners, vertices["v"])
            elif keyword == "usemtl":
                material = rest
            elif keyword == "mtllib":
                libraries.append(rest)
        except ValueError as error:
            raise ContentError(f'line {number}, "{keyword} {rest[:60]}": {error}') from None
    if not faces:
        raise ContentError("the model is empty: it has no faces")
    for number, own in enumerate(faces.values()):
        lines += [f"usemtl {number}", *own]
    return "\n".join(lines), [material for material, *_ in faces], libraries


def convert_trimesh(mesh: Any) -> Model:
    """A Trimesh or a Scene, in its own axes. Edges sharper than 30 degrees are shaded as creases."""
    if hasattr(mesh, "geometry"):
        placed = (
            (matrix, mesh.geometry[name]) for matrix, name in map(mesh.graph.get, mesh.graph.nodes_geometry)
        )
        return Model.join(
            convert_trimesh(each).transformed(at) for at, each in placed if hasattr(each, "faces")
        )
    visual, color, texture, uvs = mesh.visual, GREY, None, None
    points, triangles = mesh.vertices[mesh.faces].reshape(-1, 3), np.arange(mesh.faces.size).reshape(-1, 3)
    if visual.kind == "texture":
        material = visual.material
        picture = getattr(material, "image", None) or getattr(material, "baseColorTexture", None)
        if picture is not None and visual.uv is not None:
            texture, uvs = np.array(picture.convert("RGBA")), _from_top(visual.uv)[mesh.faces.ravel()]
        else:
            color = material.main_color
    elif visual.kind == "face":
        color = visual.face_colors.repeat(3, axis=0)
    elif visual.kind == "vertex":
        color = visual.vertex_colors[mesh.faces.ravel()]
    return Model.of(points, triangles, color, uvs=uvs, texture=texture).smooth(crease=np.radians(30))


def _statements(path: Path) -> list[tuple[int, str, str]]:
    """Each line's number, keyword and other words, without the comments and tabs that trip trimesh up."""
    # The format names no encoding, and only names and comments stray from ASCII.
    text = read_file(path, FILE_LIMIT).decode("utf-8-sig", errors="replace")
    if "\0" in text[:1000]:
        raise ContentError(f"{path}: not plain text; save it as UTF-8")
    lines = re.sub(r"\\\r?\n", " ", text).splitlines()
    words = (re.sub(r"(^|\s)#(\s.*|$)", "", line).split() if "#" in line else line.split() for line in lines)
    return [(number, each[0].lower(), " ".join(each[1:])) for number, each in enumerate(words, 1) if each]


def _vertex(keyword: str, rest: str) -> list[float]:
    numbers, length = [float(word) for word in rest.partition("#")[0].split()], _LENGTHS[keyword]
    if keyword == "vt" and len(numbers) == 1:  # v may be left out
        numbers.append(0)
    if len(numbers) < length:
        raise ValueError(f"it needs {length} numbers")
    return numbers[: 6 if keyword == "v" and len(numbers) >= 6 else length]  # 3 more are a colour


def _corner(corner: str, vertices: dict[str, list[list[float]]]) -> str:
    """With indices checked and counted from the start: trimesh counts negative ones from the file's end."""
    indices = []
    for word, (keyword, known) in zip(corner.split("/"), vertices.items(), strict=False):
        if word and not 0 < abs(int(word)) <= len(known):
            raise ValueError(f'there is no "{keyword}" {word}; {len(known)} come before it')
        indices.append(str(len(known) + 1 + int(word)) if word.startswith("-") else word)
    return "/".join(indices).rstrip("/")


def _add_face(lines: list[str], corners: list[str], points: list[list[float]]) -> None:
    if len(corners) == 3:
        lines.append("f " + " ".join(corners))
    else:
        outline = [points[int(corner.partition("/")[0]) - 1] for corner in corners]
        lines += [f"f {corners[a]} {corners[b]} {corners[c]}" for a, b, c in triangulated(outline)]


def _library_files(names: str, folder: Path, within: Path | None) -> list[Path]:
    """One name that has spaces in it, or several."""
    found = [find_file(names.strip('"'), folder, within)]
    found = found if found[0] else [find_file(name, folder, within) for name in names.split()]
    if not all(found):
        raise ContentError(f'its material file "{names}" is not found')
    return [path for path in found if path]


def _read_library(path: Path) -> dict[str, _Material]:
    """The materials by name. trimesh would pass over a missing texture or a bad number without a word."""
    materials: dict[str, _Material] = {}
    material: _Material = {}
    for number, keyword, rest in _statements(path):
        if keyword == "newmtl":
            material = materials[rest] = {"name": rest, "folder": path.parent}
        elif keyword == "map_kd":
            material["texture"] = _TEXTURE_OPTIONS.sub("", rest).strip('"')
        elif keyword in ("kd", "ke", "d"):
            try:
                material[keyword] = np.broadcast_to(np.array(rest.split(), float), 3).clip(0, 1) * 255
            except ValueError:
                raise ContentError(f'{path}: line {number}: "{rest}" is not 1 or 3 numbers') from None
    return materials


def _part(
    mesh: dict[str, Any], material: _Material, textures: dict[Path, Pixels], within: Path | None
) -> Model:
    color, texture, uvs = np.array(GREY, float), None, getattr(mesh["visual"], "uv", None)
    if reference := material.get("texture"):
        if not (path := find_file(reference, material["folder"], within)):
            raise ContentError(f'material "{material["name"]}": its texture "{reference}" is not found')
        if uvs is None:
            raise ContentError(
                f'material "{material["name"]}" has a texture, but its faces have no uvs ("vt")'
            )
        texture = textures[path] = textures[path] if path in textures else read_pixels(path)
        color = np.full(3, 255.0)  # exporters leave any Kd, even black, under a texture
    elif "vertex_colors" in mesh:
        colors = mesh["vertex_colors"]
        color = colors * 255 if colors.max() <= 1.001 else colors
    elif "kd" in material:
        color = material["kd"]
    glow = material.get("ke", np.zeros(3))
    color = np.maximum(color, glow).clip(0, 255)
    alpha = np.full((*color.shape[:-1], 1), material.get("d", [255])[0])
    model = Model.of(
        mesh["vertices"],
        mesh["faces"],
        np.concatenate([color, alpha], axis=-1),
        normals=mesh.get("vertex_normals"),
        uvs=None if uvs is None else _from_top(uvs),
        texture=texture,
    )
    return model.glowing(glow.max() / np.maximum(color.max(axis=-1), 1))


def _from_top(uvs: Array) -> Array:
    return np.column_stack([uvs[:, 0], 1 - uvs[:, 1]])
