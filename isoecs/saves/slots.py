"""A folder of saves, in which a write either happens whole or not at all."""

import contextlib
import hashlib
import io
import os
import re
import secrets
import time
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from isoecs.arrays import Pixels
from isoecs.errors import InvalidValueError
from isoecs.saves import file
from isoecs.saves.errors import DamagedSaveError, SaveError
from isoecs.saves.file import Contents, Header

LONGEST_NAME = 200
THUMBNAIL = (320, 180)
_ABANDONED_AFTER = 600  # seconds, before which a draft may be another running game's


@dataclass(frozen=True)
class SaveInfo:
    """What a menu shows of a save. If it cannot be loaded, `problem` says why."""

    name: str
    path: Path
    saved_at: datetime
    played: float = 0.0
    """The game's time, in seconds."""
    level: str = ""
    mods: dict[str, str] = field(default_factory=dict)
    """The version of each, by id."""
    details: dict[str, Any] = field(default_factory=dict)
    problem: str | None = None

    def thumbnail(self) -> Pixels | None:
        """H x W x 4, read now. None if the save has none, or it cannot be read."""
        from PIL import Image

        try:
            contents, _ = read_last_good(self.path, 2)
            with Image.open(io.BytesIO(contents.thumbnail), formats=["PNG"]) as picture:
                return np.array(picture.convert("RGBA")) if picture.width <= THUMBNAIL[0] else None
        except (SaveError, OSError, Image.DecompressionBombError):
            return None


def thumbnail_of(pixels: Pixels) -> bytes:
    from PIL import Image

    if not (pixels.dtype == np.uint8 and pixels.ndim == 3 and pixels.shape[2] in (3, 4) and pixels.size):
        raise InvalidValueError(f"a thumbnail must be H x W x 4 uint8, not {pixels.shape} {pixels.dtype}")
    height, width, channels = pixels.shape
    mode, data = "RGBX"[:channels], np.ascontiguousarray(pixels).data
    picture, stream = Image.frombytes("RGB", (width, height), data, "raw", mode), io.BytesIO()
    picture.thumbnail(THUMBNAIL, Image.Resampling.BILINEAR)
    picture.save(stream, "PNG", compress_level=1)
    return stream.getvalue()


def checked_name(name: str) -> str:
    if not (isinstance(name, str) and 0 < len(name.strip()) <= LONGEST_NAME):
        raise InvalidValueError(
            f"a save's name must be text of 1 to {LONGEST_NAME} characters, not {name!r:.60}"
        )
    return unicodedata.normalize("NFC", name.strip().encode(errors="replace").decode())


def file_name(name: str) -> str:
    """Lower-case ASCII that no file system reserves. The hash keeps apart names that come out alike."""
    words = re.findall(rb"[a-z0-9]+", unicodedata.normalize("NFKD", name).lower().encode("ascii", "ignore"))
    return f"{b'-'.join(words).decode()[:40] or 'save'}-{hashlib.sha256(name.encode()).hexdigest()[:12]}"


def previous(path: Path) -> Path:
    return path.with_name(f"{path.name}.previous")


def read(path: Path, parts: int = 3) -> Contents:
    try:
        with path.open("rb") as stream:
            return file.read(stream, parts)
    except OSError as error:
        raise SaveError(f"it cannot be read: {error.strerror or error}") from None


def read_last_good(path: Path, parts: int = 3) -> tuple[Contents, DamagedSaveError | None]:
    """A save, or if it is damaged the one before it, with what was wrong."""
    try:
        return read(path, parts), None
    except DamagedSaveError as damage:
        try:
            return read(previous(path), parts), damage
        except SaveError:
            raise damage from None


def describe(path: Path, check: Callable[[Header], None]) -> SaveInfo:
    """From the header alone. `check` raises if the game could not load it."""
    header, problem = None, None
    try:
        header = read_last_good(path, 1)[0].header
        check(header)
    except SaveError as error:
        problem = str(error)
    if header is not None:
        with contextlib.suppress(ValueError, OverflowError, OSError):  # a time that no calendar has
            when = datetime.fromtimestamp(header.saved_at).astimezone()
            mods = {key: mod.version for key, mod in header.mods.items()}
            return SaveInfo(
                header.name, path, when, header.played, header.level, mods, header.details, problem
            )
    when = datetime.fromtimestamp(path.lstat().st_mtime).astimezone()
    return SaveInfo(re.sub(r"-[0-9a-f]{12}$", "", path.stem), path, when, problem=problem or "it is damaged")


def write(path: Path, data: bytes, check: Callable[[Header], None]) -> None:
    """The slot is never empty, and what it held is kept beside it. `check` raises if that may not be replaced."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _sweep(path.parent)
        steps = [(path, data)]
        with contextlib.suppress(FileNotFoundError):
            old = path.read_bytes()
            try:
                check(file.read(io.BytesIO(old)).header)
                steps.insert(0, (previous(path), old))
            except DamagedSaveError:  # it must not push out the last good one
                mark = hashlib.sha256(old).hexdigest()[:8]
                steps.insert(0, (path.with_name(f"{path.name}.damaged-{mark}"), old))
        with contextlib.ExitStack() as drafts:
            for draft, (target, _) in zip([_draft(*step, drafts) for step in steps], steps, strict=True):
                draft.replace(target)
    except OSError as error:
        raise SaveError(f"{path.parent}: {error.strerror or error}") from None
    with contextlib.suppress(OSError):  # Windows cannot open a folder, and has no need to
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _draft(target: Path, data: bytes, drafts: contextlib.ExitStack) -> Path:
    draft = target.with_name(f"{target.name}.{secrets.token_hex(4)}.draft")
    drafts.callback(draft.unlink, missing_ok=True)
    with draft.open("xb") as stream:
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())
    if draft.read_bytes() != data:
        raise OSError("the disk did not keep all that was written; it may be full")
    return draft


def _sweep(folder: Path) -> None:
    """Remove the drafts of games that were killed while saving."""
    for draft in folder.glob("*.save.*.draft"):
        with contextlib.suppress(OSError):
            if time.time() - draft.stat().st_mtime > _ABANDONED_AFTER:
                draft.unlink()
