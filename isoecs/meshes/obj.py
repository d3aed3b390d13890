"""Reading OBJ files, and converting meshes, through trimesh."""

import io
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from isoecs.arrays import Array, Pixels
from isoecs.assets.files import find_file, read_file, read_pixels
from isoecs.errors import ContentError, unknown

from .model import FILE_LIMIT, GREY, Model

_LENGTHS = {"v": 3, "vt": 2, "vn": 3}
_TEXTURE_OPTIONS = re.compile(r"^(-\w+( (-?[\d.]+|on|off|[rgbmlz])(?= ))+ )+")


def read_obj(path: Path, within: Path | None) -> Model:
    """The model in the file's own axes."""
    from trimesh.exchange.obj import load_obj, parse_mtl

    statements, materials = [], {}
    counts = dict.fromkeys(_LENGTHS, 0)
    for number, keyword, rest in _statements(path):
        try:
            if keyword in counts:
                counts[keyword] += 1
                statements.append(f"{keyword} {_vertex(keyword, rest)}")
            elif keyword == "f":
                statements.append(f"f {_face(rest, counts)}")
            elif keyword == "usemtl":
                statements.append(f"usemtl {rest.encode().hex()}")  # trimesh looks for keywords inside names
        except ValueError as error:
            raise ContentError(f'line {number}, "{keyword} {rest[:60]}": {error}') from None
        if keyword == "mtllib":
            for library in _libraries(rest, path.parent, within):
                # Under another keyword the texture's name is kept; trimesh would pass over a missing file.
                text = "\n".join(
                    f"{key.replace('map_kd', 'map')} {value}" for _, key, value in _statements(library)
                )
                materials |= {
                    name: {**each, "folder": library.parent} for name, each in parse_mtl(text).items()
                }
    if not any(statement.startswith("f ") for statement in statements):
        raise ContentError("the model is empty: it has no faces")

    names = "\n".join(f"newmtl {line[7:]}" for line in set(statements) if line.startswith("usemtl "))
    text, resolver = "\n".join(["mtllib names", *statements]), {"names": names}
    parts, textures = [], dict[Path, Pixels]()
    for mesh in load_obj(io.StringIO(text), resolver=resolver)["geometry"].values():  # type: ignore[arg-type]
        name = getattr(getattr(mesh["visual"], "material", None), "kwargs", {}).get("name")
        name = name or getattr(getattr(mesh["visual"], "material", None), "name", None) or ""
        name = bytes.fromhex(name).decode() if re.fullmatch("([0-9a-f]{2})+", name) else ""
        if materials and name not in materials and name.lower() not in ("", "none", "(null)", "default"):
            raise ContentError(unknown("material", name, materials))
        parts.append(_part(mesh, materials.get(name, {}), textures, within))
    return Model.join(parts)


def convert_trimesh(mesh: Any) -> Model:
    """A Trimesh or a Scene, in its own axes. Edges sharper than 30 degrees are shaded as creases."""
    if hasattr(mesh, "geometry"):
        return Model.join(convert_trimesh(each) for each in mesh.dump() if hasattr(each, "faces"))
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


def _vertex(keyword: str, rest: str) -> str:
    words, length = rest.partition("#")[0].split(), _LENGTHS[keyword]
    if len([float(word) for word in words]) < length:
        raise ValueError(f"it needs {length} numbers")
    return " ".join(words[: 6 if keyword == "v" and len(words) >= 6 else length])  # 3 more are a colour


def _face(rest: str, counts: dict[str, int]) -> str:
    """With indices checked and counted from the start: trimesh counts negative ones from the file's end."""
    corners = []
    for corner in rest.partition("#")[0].split():
        indices = []
        for word, (keyword, count) in zip(corner.split("/"), counts.items(), strict=False):
            if word and not 0 < abs(int(word)) <= count:
                raise ValueError(f'there is no "{keyword}" {word}; {count} come before it')
            indices.append(str(count + 1 + int(word)) if word.startswith("-") else word)
        corners.append("/".join(indices).rstrip("/"))
    if len(corners) < 3:
        raise ValueError("a face needs 3 corners")
    return " ".join(corners)


def _libraries(names: str, folder: Path, within: Path | None) -> list[Path]:
    """One name that has spaces in it, or several."""
    found = [find_file(names.strip('"'), folder, within)]
    found = found if found[0] else [find_file(name, folder, within) for name in names.split()]
    if not all(found):
        raise ContentError(f'its material file "{names}" is not found')
    return [path for path in found if path]


def _part(
    mesh: dict[str, Any], material: dict[str, Any], textures: dict[Path, Pixels], within: Path | None
) -> Model:
    from trimesh.geometry import triangulate_quads

    color, texture, uvs = np.array(GREY, float), None, getattr(mesh["visual"], "uv", None)
    if "map" in material:
        reference = _TEXTURE_OPTIONS.sub("", " ".join(material["map"])).strip('"')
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
        color = np.ones(3) * material["kd"] * 255
    glow = np.ones(3) * np.array(material.get("ke", 0), float).clip(0, 1) * 255
    color = np.maximum(color, glow).clip(0, 255)
    alpha = np.full((*color.shape[:-1], 1), float(material.get("d", [1])[-1]) * 255).clip(0, 255)
    model = Model.of(
        mesh["vertices"],
        triangulate_quads(mesh["faces"]),
        np.concatenate([color, alpha], axis=-1),
        normals=mesh.get("vertex_normals"),
        uvs=None if uvs is None else _from_top(uvs),
        texture=texture,
    )
    return replace(
        model,
        emissive=glow.max() / np.maximum(model.colors[:, :3].max(axis=1), glow.max() or 1).astype(float),
    )


def _from_top(uvs: Array) -> Array:
    return np.column_stack([uvs[:, 0], 1 - uvs[:, 1]])
