"""glTF's materials, as our vertices and `Material` share them out."""

from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array, Pixels
from isoecs.assets.image import to_bytes

from .gltf_data import GltfData, Json
from .material import Material, Wrap

_NEAREST, _REPEAT = 9728, 10497
_WRAPS: dict[int, Wrap] = {_REPEAT: "repeat", 33071: "clamp", 33648: "mirror"}
_SHARES = np.linspace(0, 1, 256, dtype=np.float32)
_LIGHT_OF_BYTE = np.where(_SHARES < 0.04045, _SHARES / 12.92, ((_SHARES + 0.055) / 1.055) ** 2.4)


class Finish(NamedTuple):
    material: Material
    color: Array
    """Linear RGBA, 0..1."""
    glow: float
    texture: Json
    """Which uvs its texture takes, and how they are moved."""


def finish_of(data: GltfData, material: Json) -> Finish:
    extensions, base = material.get("extensions", {}), material.get("pbrMetallicRoughness", {})
    old = extensions.get("KHR_materials_pbrSpecularGlossiness", {})
    color = np.array(base.get("baseColorFactor") or old.get("diffuseFactor", (1, 1, 1, 1)), float)
    light = np.array(material.get("emissiveFactor", (0, 0, 0)), np.float32)
    light *= extensions.get("KHR_materials_emissive_strength", {}).get("emissiveStrength", 1)
    surface_info = base.get("baseColorTexture") or old.get("diffuseTexture", {})
    light_info = material.get("emissiveTexture", {}) if light.any() else {}
    info = surface_info or light_info
    texture, glow = _pixels(data, surface_info), None
    if info and light.any():
        texture, glow = _with_light(texture, color[:3], _pixels(data, light_info), light)
        color[:3], share = 1, 1.0
    else:
        color[:3] = np.maximum(color[:3], light := _within_white(light))
        share = min(float(to_srgb(light).max() / max(to_srgb(color[:3]).max(), 1e-6)), 1.0)
    sampler = _sampler(data, info)
    made = Material(
        texture,
        glow,
        two_sided=bool(material.get("doubleSided")),
        alpha=material.get("alphaMode", "OPAQUE").lower(),
        cutoff=float(material.get("alphaCutoff", 0.5)),
        nearest=sampler.get("magFilter") == _NEAREST,
        wrap=(_WRAPS[sampler.get("wrapS", _REPEAT)], _WRAPS[sampler.get("wrapT", _REPEAT)]),
    )
    return Finish(made, color, share, info)


def to_srgb(linear: Array) -> Array:
    """glTF's colours, apart from its textures, measure light; ours are as a paint program shows them."""
    linear = linear.clip(0, 1)
    return np.where(linear < 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


def _pixels(data: GltfData, info: Json) -> Pixels | None:
    if not info:
        return None
    texture = data.item("textures", info["index"])
    return data.pixels(texture.get("extensions", {}).get("EXT_texture_webp", texture)["source"])


def _sampler(data: GltfData, info: Json) -> Json:
    texture = data.item("textures", info["index"]) if info else {}
    return data.item("samplers", texture["sampler"]) if "sampler" in texture else {}


def _within_white(light: Array) -> Array:
    """Nothing is brighter than white, but a light that would be keeps its hue."""
    return np.asarray(light / np.maximum(light.max(axis=-1, keepdims=True), 1))


def _with_light(
    surface: Pixels | None, tint: Array, pattern: Pixels | None, light: Array
) -> tuple[Array, Array]:
    """One texture that shows both a surface and its glow, and the share of each texel that glows."""
    import PIL.Image

    both = np.full_like(pattern, 255) if surface is None else surface.copy()
    if pattern is not None:
        fitted = PIL.Image.fromarray(pattern[..., :3]).resize(both.shape[1::-1])
        light = light * _LIGHT_OF_BYTE[np.asarray(fitted)]
    shown = to_srgb(_within_white(light)) * 255
    both[..., :3] = np.rint(np.maximum(both[..., :3] * to_srgb(tint).astype(np.float32), shown))
    return both, to_bytes(np.rint(shown.max(axis=-1)) / np.maximum(both[..., :3].max(axis=2), 1))
