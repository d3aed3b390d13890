"""Models by name."""

import functools
import itertools
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from isoecs.errors import ContentError, InvalidValueError, NotFoundError, unknown

if TYPE_CHECKING:
    from isoecs.meshes import Model

MODEL_SUFFIXES = (".obj", ".gltf", ".glb")


class Models:
    """A game's models. Those from files are read on first use."""

    def __init__(self) -> None:
        self.edition = 0
        """Changes whenever a model is added or replaced."""
        self._loaders: dict[str, tuple[int, Callable[[], Model]]] = {}
        self._serials = itertools.count(1)

    def add(
        self,
        name: str,
        model: "Model | str | os.PathLike[str]",
        *,
        up: Literal["y", "z"] = "y",
        within: Path | None = None,
    ) -> None:
        """Add a Model, or an OBJ, glTF or GLB file, which may then read nothing outside `within`."""
        from isoecs import meshes

        if isinstance(model, meshes.Model):
            self.add_source(name, lambda: model)
        elif not isinstance(model, str | os.PathLike):
            raise InvalidValueError(f'model "{name}" must be a Model or a path, not {model!r}')
        elif not (path := Path(model).absolute()).is_file():
            raise ContentError(f"{model}: there is no such file")
        else:
            self.add_source(name, lambda: meshes.load_model(path, up=up, within=within))

    def add_found(self, names: Iterable[str], path: Path, folder: Path) -> None:
        """Add a file from a folder, under several names. It may read nothing outside that folder."""
        load = functools.cache(functools.partial(read_model, path, folder))
        for name in names:
            self.add_source(name, load)

    def add_source(self, name: str, load: Callable[[], "Model"]) -> None:
        self.edition = next(self._serials)
        self._loaders[name] = self.edition, functools.cache(load)

    def serial(self, name: str) -> int:
        """A number that no other model has had."""
        if name not in self._loaders:
            raise NotFoundError(unknown("model", name, self._loaders))
        return self._loaders[name][0]

    def __getitem__(self, name: str) -> "Model":
        self.serial(name)
        return self._loaders[name][1]()

    def __contains__(self, name: object) -> bool:
        return name in self._loaders

    def __iter__(self) -> Iterator[str]:
        return iter(self._loaders)


def read_model(path: Path, within: Path) -> "Model":
    from isoecs.meshes import load_model

    return load_model(path, within=within)
