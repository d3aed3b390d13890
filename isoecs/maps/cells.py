"""A tile layer's data, in any of Tiled's encodings, as one array."""

import base64
import sys
import zlib

import numpy as np

from isoecs.arrays import Array
from isoecs.errors import ContentError, unknown
from isoecs.maps.files import Blame
from isoecs.maps.model import ID_MASK, Chunk, Numbered, Raw, checked
from isoecs.render.layers import MAX_CELLS

MAX_MAP_CELLS = 2 * MAX_CELLS
"""In all of a map's layers together."""
MAX_KINDS = 2**17
"""Different tiles in one layer, counting each way of flipping one."""
_TABLE_LIMIT = 2**22


def read_gids(layer: Raw, *, infinite: bool, room: int) -> tuple[Array, tuple[int, int]]:
    """The ids, [j, i], and which cell the first one is. `room` is how many cells the map may still have."""
    chunked = bool(layer.get("chunks"))
    if infinite and not chunked and not str(layer.get("data") or "").strip():
        return np.zeros((0, 0), np.uint32), (0, 0)
    chunks = checked(layer["chunks"], list[Chunk], "chunks") if chunked else [checked(layer, Chunk)]
    left, top = min(chunk.x for chunk in chunks), min(chunk.y for chunk in chunks)
    width = max(chunk.x + chunk.width for chunk in chunks) - left
    height = max(chunk.y + chunk.height for chunk in chunks) - top
    size = max(width * height, sum(chunk.width * chunk.height for chunk in chunks))
    if size > MAX_CELLS:
        raise ContentError(f"it spans {width:,} x {height:,} cells, more than the limit of {MAX_CELLS:,}")
    if size > room:
        raise ContentError(f"the layers together have more than the limit of {MAX_MAP_CELLS:,} cells")
    if not chunked:
        return _decoded(chunks[0], layer), (left, top)
    gids = np.zeros((height, width), np.uint32)
    for chunk in chunks:
        with Blame(f"chunk ({chunk.x}, {chunk.y})"):
            gids[chunk.y - top :, chunk.x - left :][: chunk.height, : chunk.width] = _decoded(chunk, layer)
    return gids, (left, top)


def numbered(gids: Array) -> Numbered:
    keys = gids[is_filled := (gids & ID_MASK) != 0]
    keys = keys << 4 | keys >> 28  # With the flags at the low end, the keys are small enough for a table.
    if (largest := int(keys.max(initial=0))) < _TABLE_LIMIT:
        table = np.zeros(largest + 1, np.int32)
        table[keys] = 1
        used = np.flatnonzero(table)
        table[used] = np.arange(len(used))
        kinds = table.take(keys)
    else:
        used, kinds = np.unique(keys, return_inverse=True)
    if len(used) > MAX_KINDS:
        raise ContentError(f"it has {len(used):,} different tiles, more than the limit of {MAX_KINDS:,}")
    cells = np.full(gids.shape, -1, np.int32)
    cells[is_filled] = kinds
    return Numbered(cells, (used >> 4 | (used & 15) << 28).tolist())


def from_base64(text: object) -> bytes:
    try:
        return base64.b64decode("".join(str(text).split()), validate=True)
    except ValueError as error:
        raise ContentError(f"broken base64 data: {error}") from None


def _decoded(chunk: Chunk, layer: Raw) -> Array:
    count, encoding = chunk.width * chunk.height, layer.get("encoding") or "csv"
    if encoding not in ("csv", "base64"):
        raise ContentError(unknown("encoding", encoding, ("csv", "base64")))
    if encoding == "base64" and isinstance(chunk.data, str):
        content = _expanded(from_base64(chunk.data), layer.get("compression"), 4 * count)
        if len(content) > 4 * count:
            raise ContentError(f"its data holds more than its {chunk.width} x {chunk.height} cells")
        gids = np.frombuffer(content, "<u4", len(content) // 4)
    else:
        gids = _numbers(chunk.data)
    if len(gids) != count:
        raise ContentError(
            f"its data holds {len(gids):,} cells, but {chunk.width} x {chunk.height} is {count:,}"
        )
    return gids.reshape(chunk.height, chunk.width)


def _numbers(data: object) -> Array:
    try:
        if isinstance(data, str):
            numbers = np.fromstring(data.strip(), np.int64, sep=",")
        else:
            numbers = np.array(checked(data, list[int]), np.int64)
    except (ValueError, OverflowError):
        raise ContentError("its data must be whole numbers of 32 bits, with commas between them") from None
    # Some exporters write a flipped tile as a negative number.
    if len(wrong := numbers[(numbers < -(2**31)) | (numbers >= 2**32)]):
        raise ContentError(f"gid {wrong[0]} does not fit in 32 bits")
    return numbers.astype(np.uint32)


def _expanded(content: bytes, method: object, size: int) -> bytes:
    """Stops one byte past `size`, however much more there is."""
    if not method:
        return content
    if method not in ("zlib", "gzip", "zstd"):
        raise ContentError(unknown("compression", method, ("zlib", "gzip", "zstd")))
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    either_header = zlib.MAX_WBITS | 32
    stream = zstd.ZstdDecompressor() if method == "zstd" else zlib.decompressobj(either_header)
    try:
        expanded = stream.decompress(content, size + 1)
    except (zlib.error, zstd.ZstdError) as error:
        raise ContentError(f"broken {method} data: {error}") from None
    if len(expanded) <= size and not stream.eof:
        raise ContentError(f"its {method} data is cut short")
    return expanded
