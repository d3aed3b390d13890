"""isoecs check: everything that is wrong with a game's content, or with a mod."""

import functools
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from isoecs.cli.parsing import argument, command, flag
from isoecs.cli.progress import busy
from isoecs.errors import ContentError

if TYPE_CHECKING:
    from isoecs.mods.build import Build


@command(
    argument("path", "A mod's folder or zip, a content folder or a project.", Path, nargs="?"),
    argument("--explain", "Show which mod set a value.", action="append", metavar="KIND.NAME.FIELD"),
    argument("--schemas", "Write JSON Schemas for editors in this folder.", Path, metavar="FOLDER"),
    flag("--strict", "Fail on warnings too."),
    flag("--player", "Use the player's mods and choices."),
    flag("--run-python", "Run the mods' Python."),
)
def check(
    path: Path | None,
    *,
    explain: list[str] | None,
    schemas: Path | None,
    strict: bool,
    player: bool,
    run_python: bool,
) -> int:
    """Report every error and conflict in the content. Outside a project, the game is the sample."""
    from rich.console import Console
    from rich.text import Text

    from isoecs.app.inspecting import inspect
    from isoecs.mods import explaining
    from isoecs.mods.library import Inspection
    from isoecs.mods.schemas import write_schemas

    build_game, mod = find_game(path)
    with busy("Reading the content"):
        content, build, problems = inspect(build_game, Inspection(mod, player, run_python))
    console = Console()
    for problem in sorted(problems, key=lambda problem: problem.is_error):
        label = Text("error", "red") if problem.is_error else Text("warning", "yellow")
        console.print(Text.assemble(label, f": {_printable(str(problem))}"), soft_wrap=True)
    errors = sum(problem.is_error for problem in problems)
    print(_printable(_summary(build)))
    print(f"{_count(errors, 'error')}, {_count(len(problems) - errors, 'warning')}")
    if schemas is not None:
        write_schemas(schemas, content.library.kinds)
    for key in explain or ():
        print("\n".join(["", *map(_printable, explaining.explain(build, key))]))
    return 1 if errors or (strict and problems) else 0


def _summary(build: "Build") -> str:
    """The mods, and how much they hold."""
    own = [kind for name, kind in build.kinds.items() if not kind.is_shared and name != "map"]
    definitions = sum(len(build.values[kind.name]) - len(kind.built_in) for kind in own)
    counts = [_count(max(definitions, 0), "definition")]
    media = [names for kind, names in build.media.names.items() if names.files or kind != "model"]
    counts += [_count(len(names.files), names.noun) for names in media]
    return ", ".join(f"{each.id} {each.version}" for each in build.mods) + ": " + ", ".join(counts)


def find_game(path: Path | None) -> tuple[Callable[[], object], Path | None]:
    """What builds the game that a path is to be checked with, and the mod at that path, if it is one."""
    from isoecs.app import App
    from isoecs.app.project import build_project, find_settings

    here = Path.cwd()
    target = here if path is None else path.resolve()
    if not target.exists():
        raise ContentError(f"{path}: no such folder or zip")
    mod = _mod_at(target, is_named=path is not None)
    # A mod's own pyproject.toml would be a way to have its code run.
    places = [mod.parent, *[here] * (not here.is_relative_to(mod))] if mod else [target]
    project = next(filter(None, map(find_settings, places)), None)
    if project is not None:
        return functools.partial(build_project, project[0].parent), mod
    if mod is not None and (mod / "mods").is_dir():  # only a game's own content holds mods
        return functools.partial(App, content=mod), None
    if mod is None and path is not None:
        if not target.is_dir():
            raise ContentError(f"{path}: it is in no mod: no folder above it has a mod.toml")
        return functools.partial(App, content=path), None
    return _sample_game, mod


def _sample_game() -> object:
    from isoecs.game import build

    return build(seed=0)


def _mod_at(path: Path, *, is_named: bool) -> Path | None:
    from isoecs.mods.packages import has_manifest, mod_root

    if path.is_file() and path.suffix.lower() == ".zip":
        return path
    for folder in (path, *path.parents):
        if os.access(folder, os.R_OK) and has_manifest(folder):
            return folder
    is_wrapper = is_named and path.is_dir() and path.name.lower() != "mods" and not any(path.glob("*.toml"))
    return path if (is_wrapper and mod_root(path)) or path.parent.name.lower() == "mods" else None


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _printable(text: str) -> str:
    """A mod's words must not steer the terminal, or be more than it can show."""
    text = "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)
