"""Imports run one way, and the sample game uses only what users may."""

import ast
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
REMAPPED = ("components", "systems", "game", "content")
LAYERS = [
    {"cli", "__main__"},
    {"game", "testing", "bench", "content"},
    {"app"},
    {"systems", "maps", "mods", "saves", "physics", "platform"},
    {"components"},
]
"""Each may import its own layer and those after it. All other packages come last."""


def layer_of(package):
    return next((n for n, layer in enumerate(LAYERS) if package in layer), len(LAYERS))


def sources():
    for folder in ("isoecs", *REMAPPED):
        for path in sorted((ROOT / folder).rglob("*.py")):
            parts = path.relative_to(ROOT).with_suffix("").parts
            if parts != ("isoecs", "__init__") and "templates" not in parts:
                yield path, parts if folder == "isoecs" else ("isoecs", *parts)


def imported_by(path, parts):
    """Each dotted name that a module imports when it runs."""
    pending = [ast.parse(path.read_text(encoding="utf-8"))]
    for node in pending:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = [*(parts[: -node.level] if node.level else ()), *filter(None, [node.module])]
            yield from (".".join([*base, alias.name]) for alias in node.names)
        elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
            pending += ast.iter_child_nodes(node)


@pytest.fixture(scope="module")
def imports():
    return [(parts, name.split(".")) for path, parts in sources() for name in imported_by(path, parts)]


def test_imports_run_one_way(imports):
    ours = [(module, name) for module, name in imports if name[0] == "isoecs" and len(name) > 1]
    assert len(ours) > 500
    assert [pair for pair in ours if layer_of(pair[1][1]) < layer_of(pair[0][1])] == []


def test_only_the_platform_imports_pyglet(imports):
    assert {module[1] for module, name in imports if name[0] == "pyglet"} == {"platform"}


def test_nothing_imports_a_root_folder_by_its_bare_name(imports):
    assert [pair for pair in imports if pair[1][0] in REMAPPED] == []


def test_the_game_imports_only_what_packages_export(imports):
    used = [name for module, name in imports if module[1] == "game" and name[0] == "isoecs"]
    assert used
    assert [
        name for name in used if name[1:2] != ["game"] and (len(name) > 3 or name[1:2] == ["render"])
    ] == []


def test_every_package_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    packages = {".".join(parts[:-1]) for _, parts in sources() if parts[-1] == "__init__"}
    assert set(listed) == packages | {"isoecs"}
