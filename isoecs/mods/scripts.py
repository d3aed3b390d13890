"""Running the Python of a mod that the player has allowed."""

import importlib
import importlib.abc
import importlib.machinery
import sys
import traceback
from types import ModuleType

from isoecs.mods.packages import SCRIPT, Mod
from isoecs.mods.problems import BrokenContentError, Problem


class _Importer(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Serves a mod as a package, from the very bytes that were allowed: never from a .pyc or a library."""

    def __init__(self, package: str, mod: Mod) -> None:
        self._mod, self._files, self._packages = mod, {package: SCRIPT}, {package}
        for file in mod.scripts:
            parts = [package, *file[: -len(".py")].split("/")]
            self._packages.update(".".join(parts[:end]) for end in range(1, len(parts)))
            self._files.setdefault(".".join(parts).removesuffix(".__init__"), file)

    def find_spec(self, name: str, *_: object) -> importlib.machinery.ModuleSpec | None:
        if name not in self._files and name not in self._packages:
            return None
        return importlib.machinery.ModuleSpec(name, self, is_package=name in self._packages)

    def exec_module(self, module: ModuleType) -> None:
        if file := self._files.get(module.__name__):
            module.__file__ = str(self._mod.folder / file)
            exec(compile(self._mod.scripts[file], module.__file__, "exec"), vars(module))


def run_setup(mod: Mod, app: object) -> Problem | None:
    """Import mod.py and call its `setup(app)`. Returns what went wrong, if anything."""
    package = f"isoecs_mod_{mod.id.replace('-', '_')}"
    for name in [name for name in sys.modules if name.partition(".")[0] == package]:
        del sys.modules[name]  # another app's copy, which may be of another version
    sys.meta_path[:] = [each for each in sys.meta_path if package not in getattr(each, "_packages", ())]
    sys.meta_path.insert(0, _Importer(package, mod))
    try:
        setup = getattr(importlib.import_module(package), "setup", None)
        if not callable(setup):
            return mod.problem(SCRIPT, "it has no function setup(app)")
        setup(app)
    except BrokenContentError:
        raise
    except Exception as error:
        files = {str(mod.folder / file): file for file in mod.scripts}
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in files]
        file, line = (files[frames[-1].filename], f"line {frames[-1].lineno}: ") if frames else (SCRIPT, "")
        return mod.problem(file, f"{line}{type(error).__name__}: {error}")
    return None
