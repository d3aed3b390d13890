"""Models from files and from trimesh, turned to the world's axes."""

import contextlib
import functools
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import numpy as np

from isoecs.arrays import Array
from isoecs.assets.files import PathLike
from isoecs.assets.models import MODEL_SUFFIXES
from isoecs.errors import ContentError, InvalidValueError

from .figure import Clip
from .gltf import Gltf
from .model import Model
from .obj import convert_trimesh, read_obj

Up = Literal["y", "z"]

# Files are right-handed and the world is not, so each of these has one reflection in it.
_TO_WORLD = {
    "y": np.array([(0, 0, 1, 0), (-1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 0, 1)]),
    "z": np.array([(0, -1, 0, 0), (-1, 0, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)]),
}


def load_model(path: PathLike, *, up: Up = "y", within: Path | None = None) -> Model:
    """Read an OBJ, glTF or GLB file, at rest. Its front is +Z where `up` is "y", and -Y where it is "z".

    With `within`, the files that it names are looked for only inside that folder.
    """
    return load_clips(path, up=up, within=within)[0]


def load_clips(path: PathLike, *, up: Up = "y", within: Path | None = None) -> tuple[Model, dict[str, Clip]]:
    """As `load_model`, and also the file's animations by name."""
    path, to_world = Path(path), _to_world(up)
    if path.suffix.lower() not in MODEL_SUFFIXES:
        raise ContentError(f"{path}: not an OBJ, glTF or GLB file")
    with _naming(path):
        if path.suffix.lower() == ".obj":
            return _with_area(read_obj(path, within)).transformed(to_world), {}
        gltf = Gltf(path, within)

        def pose(name: str, phase: float) -> Model:
            with _naming(path):
                return gltf.posed(name, phase).transformed(to_world)

        clips = {
            name: Clip(functools.partial(pose, name), animation.duration, animation.loops)
            if animation.duration
            else Clip(functools.partial(pose, name), frames=1)
            for name, animation in gltf.animations.items()
        }
        return _with_area(gltf.posed()).transformed(to_world), clips


def from_trimesh(mesh: Any, *, up: Up = "y") -> Model:
    """Convert a `trimesh.Trimesh` or `Scene`, with the axes that `load_model` describes."""
    return convert_trimesh(mesh).transformed(_to_world(up))


def _to_world(up: str) -> Array:
    if up not in _TO_WORLD:
        raise InvalidValueError(f'the up axis must be "y" or "z", not {up!r}')
    return _TO_WORLD[up]


def _with_area(model: Model) -> Model:
    a, b, c = model.points.take(model.triangles.T, axis=0)
    if not np.cross(b - a, c - a).any():
        raise InvalidValueError("the model is empty: none of its triangles has any area")
    return model


@contextlib.contextmanager
def _naming(path: Path) -> Iterator[None]:
    """A broken file can fail in any of a parser's steps; the user is told which file it was."""
    try:
        with np.errstate(all="ignore"):  # what is not finite is refused by Model
            yield
    except (ContentError, InvalidValueError) as error:
        raise ContentError(f"{path}: {str(error).removeprefix(f'{path}: ')}") from None
    except KeyError as error:
        raise ContentError(f"{path}: the model is broken: {error} is missing or unknown") from None
    except IndexError as error:
        raise ContentError(
            f"{path}: the model is broken: it refers to a part that it lacks ({error})"
        ) from None
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError, struct.error) as error:
        raise ContentError(f"{path}: the model is broken: {error}") from None
