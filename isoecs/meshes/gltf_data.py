"""The container of a glTF or GLB file: its JSON, and the arrays and images that this points to."""

import base64
import struct
import urllib.parse
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from isoecs.arrays import Array, Pixels
from isoecs.assets.decoding import read_pixels
from isoecs.assets.files import find_file, read_file
from isoecs.errors import ContentError

from .model import FILE_LIMIT, TRIANGLE_LIMIT

Json = dict[str, Any]

_NUMBER_LIMIT = 2**27
_DTYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_UNDERSTOOD = (
    "KHR_materials_",
    "KHR_lights_",
    "KHR_texture_transform",
    "KHR_mesh_quantization",
    "EXT_texture_webp",
)


class GltfData:
    def __init__(self, path: Path, within: Path | None) -> None:
        self._folder, self._within = path.parent, within
        self._buffers: dict[int, bytes] = {}
        self._arrays: dict[int, Array] = {}
        self._images: dict[int, Pixels] = {}
        text = data = read_file(path, FILE_LIMIT)
        if not data:
            raise ContentError("the file is empty")
        self._binary, self._numbers = b"", 0
        if data.startswith(b"glTF"):
            total, length = struct.unpack_from("<II", data, 8)
            if total > len(data):
                raise ContentError(f"the file is cut short: it has {len(data):,} of its {total:,} bytes")
            text, self._binary = data[20 : 20 + length], data[28 + length : total]
        self.json: Json = msgspec.json.decode(text.decode("utf-8-sig"), type=Json)
        if not str(version := self.json["asset"]["version"]).startswith("2"):
            raise ContentError(f"it is glTF {version}; export it as glTF 2")
        for extension in self.json.get("extensionsRequired", ()):
            if not extension.startswith(_UNDERSTOOD):
                raise ContentError(f"it needs {extension}; export it without that")

    def item(self, kind: str, index: int) -> Json:
        items: list[Json] = self.json.get(kind, [])
        if not isinstance(index, int) or not 0 <= index < len(items):
            raise ContentError(f'the model is broken: "{kind}" has no item {index!r}')
        return items[index]

    def count(self, index: int) -> int:
        """How many elements an accessor has."""
        count: int = self.item("accessors", index)["count"]
        if not 0 < count <= 3 * TRIANGLE_LIMIT:
            raise ContentError(f"accessor {index} has {count:,} elements, not 1 to {3 * TRIANGLE_LIMIT:,}")
        return count

    def array(self, index: int) -> Array:
        """An accessor's values, a row for each element. Normalised integers come as shares."""
        if index not in self._arrays:
            self._arrays[index] = self._read_array(index)
        return self._arrays[index]

    def _read_array(self, index: int) -> Array:
        accessor = self.item("accessors", index)
        shape, dtype = (self.count(index), _WIDTHS[accessor["type"]]), _DTYPES[accessor["componentType"]]
        self._numbers += shape[0] * shape[1]
        if self._numbers > _NUMBER_LIMIT:  # an accessor with no buffer view takes no room in the file
            raise ContentError(f"its accessors are past the limit of {_NUMBER_LIMIT:,} numbers in all")
        values = self._rows(accessor, shape, dtype) if "bufferView" in accessor else np.zeros(shape, dtype)
        if sparse := accessor.get("sparse"):
            where = self._rows(
                sparse["indices"], (sparse["count"], 1), _DTYPES[sparse["indices"]["componentType"]]
            )
            values[where[:, 0]] = self._rows(sparse["values"], (sparse["count"], shape[1]), dtype)
        return np.maximum(values / np.iinfo(values.dtype).max, -1) if accessor.get("normalized") else values

    def pixels(self, index: int) -> Pixels:
        if index not in self._images:
            image = self.item("images", index)
            data = (
                self._linked(image["uri"], "texture")
                if "uri" in image
                else bytes(self._view(image["bufferView"]))
            )
            self._images[index] = read_pixels(data, f'texture "{image.get("uri", str(index))[:60]}"')
        return self._images[index]

    def _rows(self, source: Json, shape: tuple[int, int], dtype: str) -> Array:
        size, data = np.dtype(dtype).itemsize, self._view(source["bufferView"])
        stride = self.item("bufferViews", source["bufferView"]).get("byteStride") or size * shape[1]
        start = source.get("byteOffset", 0)
        if min(start, stride) < 0 or start + stride * (shape[0] - 1) + size * shape[1] > len(data):
            raise ContentError(
                f"the model is broken: buffer view {source['bufferView']} is too short for its data"
            )
        return np.ndarray(shape, dtype, data, start, (stride, size)).copy()

    def _view(self, index: int) -> memoryview:
        view = self.item("bufferViews", index)
        if view["buffer"] not in self._buffers:
            uri = self.item("buffers", view["buffer"]).get("uri")
            self._buffers[view["buffer"]] = self._linked(uri, "buffer") if uri else self._binary
        return memoryview(self._buffers[view["buffer"]])[view.get("byteOffset", 0) :][: view["byteLength"]]

    def _linked(self, uri: str, kind: str) -> bytes:
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        if not (path := find_file(urllib.parse.unquote(uri), self._folder, self._within)):
            raise ContentError(f'its {kind} "{uri}" is not found')
        return read_file(path, FILE_LIMIT)
