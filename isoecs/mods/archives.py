"""Unpacking a zipped mod, into a folder and nowhere else."""

import contextlib
import shutil
import stat
import zipfile
import zlib
from pathlib import Path

from isoecs.errors import ContentError

FILE_COUNT_LIMIT = 50_000
SIZE_LIMIT = 2 * 2**30
"""Of all that a zip holds, unpacked."""
RATIO_LIMIT = 100
"""How many times its own size a zip may unpack to, once that is more than `_ALWAYS_ALLOWED`."""

_ALWAYS_ALLOWED = 64 * 2**20
_UTF8_FLAG = 0x800


def is_litter(name: str) -> bool:
    """Hidden files, and what systems and editors leave about."""
    return name.startswith((".", "__MACOSX", "__pycache__", "~$", "#")) or name.endswith("~")


def unpack(path: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            _check_size(members, path.stat().st_size)
            for member, parts in [(member, _parts(member)) for member in members]:
                if parts and not member.filename.endswith(("/", "\\")) and not any(map(is_litter, parts)):
                    target = folder.joinpath(*parts)
                    target.parent.mkdir(parents=True, exist_ok=True)
                    # zipfile gives no more than the size that was stated, and checked above.
                    with archive.open(member) as packed, target.open("xb") as unpacked:
                        shutil.copyfileobj(packed, unpacked)
    except ContentError:
        raise
    except FileExistsError as error:
        raise ContentError(f'it holds "{Path(error.filename).name}" twice') from None
    except (OSError, ValueError, EOFError, NotImplementedError, zipfile.BadZipFile, zlib.error) as error:
        raise ContentError(f"cannot be read as a zip: {getattr(error, 'strerror', None) or error}") from None


def _check_size(members: list[zipfile.ZipInfo], packed: int) -> None:
    if len(members) > FILE_COUNT_LIMIT:
        raise ContentError(f"its {len(members):,} files are past the limit of {FILE_COUNT_LIMIT:,}")
    size = sum(member.file_size for member in members)
    if size > (limit := min(SIZE_LIMIT, max(_ALWAYS_ALLOWED, packed * RATIO_LIMIT))):
        raise ContentError(f"it would unpack to {size:,} bytes, past the limit of {limit:,} for its size")


def _parts(member: zipfile.ZipInfo) -> list[str]:
    name = member.filename.replace("\\", "/")
    if not member.flag_bits & _UTF8_FLAG:
        with contextlib.suppress(UnicodeError):  # macOS writes UTF-8 and does not say so
            name = name.encode("cp437").decode()
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if name.startswith("/") or any(":" in part or not part.strip(". ") for part in parts):
        raise ContentError(f'"{name:.200}" in it leads outside the mod')
    if len(parts) > 64:
        raise ContentError(f'"{name:.200}" in it is more than 64 folders deep')
    if stat.S_ISLNK(member.external_attr >> 16):
        raise ContentError(f'"{name:.200}" in it is a link; zip the file itself')
    if member.flag_bits & 1:
        raise ContentError("it has a password")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the others unpack unbounded
        raise ContentError("it is compressed in an unusual way; zip it with the Deflate method")
    return parts
