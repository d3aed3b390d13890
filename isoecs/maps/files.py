"""The one place where a map, and all that it refers to, meets the file system."""

import os
from pathlib import Path

from isoecs.assets.files import find_file, in_any_case
from isoecs.errors import ContentError

MAX_FILE_BYTES = 256 * 2**20


class Files:
    """Finds and reads files. A subclass can confine a map to some folders, or serve it from an archive."""

    def locate(self, reference: str, referrer: Path) -> Path:
        """Where a path that is written in the file `referrer` leads. Nothing need be there."""
        return Path(os.path.normpath(referrer.parent / reference.replace("\\", "/")))

    def beside(self, path: Path, name: str) -> Path | None:
        """A file that may or may not lie next to another, as an image's normal map does."""
        return find_file(name, path.parent)

    def read(self, path: Path) -> bytes:
        try:
            path = path if path.exists() else in_any_case(Path(), path.parts) or path
            if not path.is_file():  # Also keeps out pipes and devices, which might never end.
                raise ContentError("it is not a file" if path.exists() else "no such file")
            if path.stat().st_size > MAX_FILE_BYTES:
                raise ContentError(f"the file is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB")
            return path.read_bytes()
        except OSError as error:
            raise ContentError(f"cannot be read: {error.strerror}") from error


def blamed(place: object, error: ContentError) -> ContentError:
    """For loops over thousands, where `try` costs nothing and `Blame` does."""
    return ContentError(f"{place}: {error}")


class Blame:
    """Starts the message of any ContentError from inside with the file, layer or object that it is about."""

    def __init__(self, place: object) -> None:
        self._place = place

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, ContentError):
            raise blamed(self._place, error) from error.__cause__
        if isinstance(error, RecursionError):
            raise ContentError(f"{self._place}: it is nested too deeply") from None
