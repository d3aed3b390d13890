"""Comparing pictures with those that were saved."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image

from isoecs.arrays import Array, Pixels
from isoecs.assets import read_pixels
from isoecs.errors import ContentError, InvalidValueError

_KINDS = ("expected", "actual", "difference")
_LONGEST_NAME = 120
_HOW_TO_ACCEPT = "If the actual picture is right, run pytest with --isoecs-update."


@dataclass
class Snapshots:
    """The PNG files in `folder` whose names begin with `prefix`. With `update`, a mismatch rewrites one."""

    folder: Path
    _: KW_ONLY
    failures: Path
    prefix: str = ""
    update: bool = False
    on_write: Callable[[Path], object] = lambda path: None
    _used: set[str] = field(default_factory=set, init=False)

    def assert_match(self, pixels: Pixels, name: str = "", *, tolerance: int = 0, allowed: int = 0) -> None:
        """Fail if more than `allowed` pixels are off by more than `tolerance` in any channel."""
        __tracebackhide__ = True
        if pixels.dtype != np.uint8 or pixels.shape[2:] != (4,) or not pixels.size:
            raise InvalidValueError(f"a snapshot is H x W x 4 uint8, not {pixels.shape} {pixels.dtype}")
        stem = _file_name("-".join(filter(None, (self.prefix, name))) or "snapshot")
        if stem.casefold() in self._used:
            raise InvalidValueError(f'there is already a snapshot "{stem}": give each in a test its own name')
        self._used.add(stem.casefold())
        path = self.folder / f"{stem}.png"
        evidence = {kind: self.failures / f"{stem}.{kind}.png" for kind in _KINDS}
        for stale in evidence.values():
            stale.unlink(missing_ok=True)
        problem, pictures = _compare(path, pixels, tolerance, allowed)
        if problem and self.update:
            _save(pixels, path)
            self.on_write(path)
        elif problem:
            for kind, picture in pictures.items():
                _save(picture, evidence[kind])
            listing = [f"  {kind}: {evidence[kind]}" for kind in pictures]
            raise AssertionError("\n".join([problem, *listing, _HOW_TO_ACCEPT]))


def _compare(path: Path, actual: Pixels, tolerance: int, allowed: int) -> tuple[str, dict[str, Pixels]]:
    """What is wrong, if anything, and the pictures that show it."""
    if not path.exists():
        return f"{path}: there is no such snapshot yet", {"actual": actual}
    try:
        expected = read_pixels(path)
    except ContentError as damage:
        return str(damage), {"actual": actual}
    height, width = np.maximum(expected.shape, actual.shape)[:2]
    old, new = (_padded(each, height, width) for each in (expected, actual))
    error = np.abs(old - new).max(axis=2)
    wrong = error > tolerance
    if expected.shape != actual.shape:
        problem = "it is {1} x {0}, but the picture is {3} x {2}".format(
            *expected.shape[:2], *actual.shape[:2]
        )
    elif wrong.sum() > allowed:
        ys, xs = np.nonzero(wrong)
        problem = (
            f"{len(xs):,} of {wrong.size:,} pixels differ, by up to {error.max()}, "
            f"between ({xs.min()}, {ys.min()}) and ({xs.max()}, {ys.max()})"
        )
    else:
        return "", {}
    # What differs is magenta, however slightly, on a dim grey copy by which to find the place.
    difference = np.full((height, width, 4), 255, np.uint8)
    difference[..., :3] = np.where(wrong[..., None], (255, 0, 255), new[..., :3].mean(2, keepdims=True) // 3)
    return f"{path}: {problem}", dict(zip(_KINDS, (expected, actual, difference), strict=True))


def _padded(pixels: Pixels, height: int, width: int) -> Array:
    margins = (0, height - pixels.shape[0]), (0, width - pixels.shape[1]), (0, 0)
    return np.pad(pixels.astype(np.int16), margins, constant_values=-256)


def _file_name(name: str) -> str:
    """A name that any system can store, and that no other name becomes."""
    safe = re.sub(r"[^\w.,=+\[\]-]", "_", name, flags=re.ASCII)[:_LONGEST_NAME]
    return safe if safe == name else f"{safe}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def _save(pixels: Pixels, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.ascontiguousarray(pixels)).save(path)
