"""The bytes of a save: a preamble, a JSON header, a PNG, and MessagePack compressed with Zstandard."""

import struct
import sys
import zlib
from collections.abc import Callable
from typing import Any, BinaryIO, NamedTuple

import msgspec
import numpy as np

from isoecs.saves.errors import DamagedSaveError, NewerSaveError, SaveError
from isoecs.saves.model import Game

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

FORMAT = 1
UPGRADES: dict[int, Callable[[dict[str, Any]], None]] = {}
"""By format: what changes a body of that format, as plain data, into one of the next."""
LARGEST_BODY = 2 << 30
LARGEST_HEADER = 1 << 20

_MAGIC = b"\x89ISOECS\n"
_FRONT = struct.Struct("<8sI")  # the magic and the format, which no later format may move
_PART = struct.Struct("<II")  # a length and a CRC-32
_PREAMBLE = _FRONT.size + 3 * _PART.size + 4


class SavedMod(msgspec.Struct):
    name: str
    version: str
    was_loaded: bool


class Header(msgspec.Struct):
    name: str
    saved_at: float
    played: float
    level: str
    mods: dict[str, SavedMod]
    versions: dict[str, int]
    """The last migration that each mod had, and under "" the game."""
    details: dict[str, Any]


class Contents(NamedTuple):
    format: int
    header: Header
    thumbnail: bytes
    body: bytes


def encode(header: Header, thumbnail: bytes, game: Game) -> bytes:
    head, body = msgspec.json.encode(header), msgspec.msgpack.encode(game, enc_hook=_from_array)
    for what, size, limit in (("its details", len(head), LARGEST_HEADER), ("it", len(body), LARGEST_BODY)):
        if size > limit:
            raise SaveError(f"{what} would take {size:,} bytes, more than the limit of {limit:,}")
    parts = head, thumbnail, zstd.compress(body, 1)
    preamble = _FRONT.pack(_MAGIC, FORMAT) + b"".join(_PART.pack(len(p), zlib.crc32(p)) for p in parts)
    return b"".join([preamble, zlib.crc32(preamble).to_bytes(4, "little"), *parts])


def read(file: BinaryIO, parts: int = 3) -> Contents:
    """Read and check the header, and as the number of `parts` says the thumbnail and the body too."""
    size = file.seek(0, 2)
    file.seek(0)
    preamble = file.read(_PREAMBLE)
    if not _MAGIC.startswith(preamble[: len(_MAGIC)]):
        raise DamagedSaveError("it is not a saved game")
    if len(preamble) < _PREAMBLE:
        raise DamagedSaveError("it is cut short")
    if zlib.crc32(preamble[:-4]) != int.from_bytes(preamble[-4:], "little"):
        raise DamagedSaveError("it is damaged")
    if (version := _FRONT.unpack_from(preamble)[1]) > FORMAT:
        raise NewerSaveError(
            f"it is from a newer version of the game (format {version}; this reads {FORMAT})"
        )
    listed = list(_PART.iter_unpack(preamble[_FRONT.size : -4]))
    if size < (whole := _PREAMBLE + sum(length for length, _ in listed)):
        raise DamagedSaveError(f"it is cut short: {size:,} bytes of {whole:,}")
    found = [b""] * 3
    for index, (length, checksum) in enumerate(listed[:parts]):
        found[index] = file.read(length)
        if zlib.crc32(found[index]) != checksum:
            raise DamagedSaveError("it is damaged")
    try:
        return Contents(version, msgspec.json.decode(found[0], type=Header), found[1], found[2])
    except (ValueError, RecursionError) as error:
        raise DamagedSaveError(f"its header is damaged: {error}") from None


def decode(contents: Contents) -> Game:
    try:
        stream = zstd.ZstdDecompressor()
        body = stream.decompress(contents.body, LARGEST_BODY + 1)
        if not stream.eof:
            raise ValueError(f"it ends early, or is larger than the limit of {LARGEST_BODY:,} bytes")
        if contents.format < FORMAT:
            plain = msgspec.msgpack.decode(body)
            for version in range(contents.format, FORMAT):
                UPGRADES[version](plain)
            body = msgspec.msgpack.encode(plain)
        return msgspec.msgpack.decode(body, type=Game, dec_hook=_to_array)
    except (zstd.ZstdError, ValueError, KeyError, RecursionError) as error:
        raise DamagedSaveError(f"it is damaged: {error}") from None


def _from_array(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    return [value.dtype.str, value.shape, np.ascontiguousarray(value).tobytes()]


def _to_array(kind: type, node: Any) -> Any:
    if node is None:
        return None
    dtype, shape, data = node
    if np.dtype(dtype).kind not in "biuf":
        raise ValueError("an array holds no numbers")
    return np.frombuffer(data, dtype).reshape(shape)
