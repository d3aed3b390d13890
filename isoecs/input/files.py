"""Reading and writing the JSON of bindings and recordings."""

import os
from pathlib import Path
from typing import TypeVar

import msgspec

from isoecs.errors import ContentError

Shape = TypeVar("Shape")

LARGEST_FILE = 256 << 20
"""Bytes: about a day of moving the mouse without a pause."""


def read_json(path: str | os.PathLike[str], shape: type[Shape]) -> Shape:
    try:
        if Path(path).stat().st_size > LARGEST_FILE:
            raise ContentError(f"{path}: larger than the limit of {LARGEST_FILE >> 20} MB")
        return msgspec.json.decode(Path(path).read_text("utf-8-sig"), type=shape)
    except RecursionError:
        raise ContentError(f"{path}: it is nested too deeply") from None
    except (OSError, UnicodeError, msgspec.DecodeError) as error:
        raise ContentError(f"{path}: {getattr(error, 'strerror', error)}") from None


def write_json(path: str | os.PathLike[str], value: object, indent: int = -1) -> None:
    """Replace a file whole, so that a failed write leaves the old one."""
    draft = Path(f"{os.fspath(path)}.part")
    try:
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(value), indent=indent) + b"\n")
        draft.replace(path)
    except OSError as error:
        raise ContentError(f"{path}: cannot be written: {error.strerror}") from None
