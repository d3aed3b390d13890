"""Finding the game that a project's pyproject.toml names."""

import contextlib
import importlib
import inspect
import sys
from pathlib import Path

from isoecs.app.app import App
from isoecs.assets.files import parse_toml, read_text
from isoecs.errors import ContentError, unknown

_FILE_LIMIT = 2**24


def find_settings(folder: Path) -> tuple[Path, str] | None:
    """The nearest pyproject.toml at or above a folder, and its `[tool.isoecs] app`, if it has one."""
    path = next(filter(Path.is_file, (each / "pyproject.toml" for each in (folder, *folder.parents))), None)
    if path is None:
        return None
    text = read_text(path, _FILE_LIMIT)
    try:
        tools = parse_toml(text).get("tool")
    except ValueError as error:
        raise ContentError(f"{path}: {error}") from None
    settings = tools.get("isoecs") if isinstance(tools, dict) else None
    if settings is None:
        return None
    for key in settings if isinstance(settings, dict) else ():
        if key != "app":
            raise ContentError(f"{path}: [tool.isoecs]: {unknown('key', key, ['app'])}")
    target = settings.get("app") if isinstance(settings, dict) else settings
    if target is None:
        return None
    if not (isinstance(target, str) and all(part.strip() for part in target.partition(":"))):
        raise ContentError(f'{path}: [tool.isoecs] app must be "module:function", not {target!r}')
    return path, target


def build_project(folder: Path, **options: object) -> App | None:
    """Call the project's function, from the project's folder, or return None if there is no such project."""
    if (found := find_settings(folder)) is None:
        return None
    path, target = found
    where = f'{path}: [tool.isoecs] app = "{target}"'
    module_name, _, function_name = map(str.strip, target.partition(":"))
    sys.path[:0] = [str(root) for root in (path.parent, path.parent / "src") if str(root) not in sys.path]
    with contextlib.chdir(path.parent):
        try:
            module = importlib.import_module(module_name)
        except ModuleNotFoundError as error:
            if not f"{module_name}.".startswith(f"{error.name}."):
                raise  # the game itself lacks something, and its traceback says where
            raise ContentError(f'{where}: there is no module "{module_name}"') from None
        if not callable(build := getattr(module, function_name, None)):
            raise ContentError(f"{where}: {unknown('function', function_name, vars(module))}")
        try:
            inspect.signature(build).bind(**options)
        except TypeError as error:
            raise ContentError(f"{where}: {function_name}() {error}") from None
        app = build(**options)
    if not isinstance(app, App):
        raise ContentError(f"{where}: {function_name}() must return an isoecs.App, not {app!r}")
    return app
