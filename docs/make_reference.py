"""Writes reference.md from the docstrings: python docs/make_reference.py"""

import ast
import functools
import importlib
import inspect
import itertools
import pkgutil
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

PAGE = Path(__file__).with_name("reference.md")
OBJECTS = {
    "app": "isoecs:App",
    "app.world": "isoecs:World",
    "app.schedule": "isoecs.ecs:Schedule",
    "app.camera": "isoecs:Camera",
    "app.grid": "isoecs:Grid",
    "app.assets": "isoecs.assets:Assets",
    "app.content": "isoecs.app.content:Content",
    "app.input": "isoecs.input:Input",
    "app.gui": "isoecs.gui:Gui",
    "app.draw": "isoecs.gui:Draw",
    "app.scenes": "isoecs.app.scenes:Scenes",
    "app.physics": "isoecs.app.physics:Physics",
    "app.terrain": "isoecs.terrain:Terrain",
    "app.navigation": "isoecs.app.navigation:Navigation",
    "app.fog_of_war": "isoecs.navigation:FogOfWar",
    "app.particles": "isoecs.app.particles:Particles",
    "app.tweens": "isoecs.systems:TweenSystem",
    "app.sound": "isoecs.sound:Sound",
    "app.saves": "isoecs.app.saves:Saves",
    "app.levels": "isoecs.app.levels:Levels",
    "app.inspector": "isoecs.app.inspector:Inspector",
    "isoecs_driver": "isoecs.testing:Driver",
}
MODULES = ["", ".components", ".gui", ".animation", ".physics", ".navigation", ".meshes", ".meshes.shapes"]
HEAD = """\
# Reference

Signatures, and the first paragraph of each docstring; `help()` has the types and the rest. Names with no docstring
follow each table. `python docs/make_reference.py` writes this page.
"""


def reference() -> str:
    sections = {name: members(pkgutil.resolve_name(home)) for name, home in OBJECTS.items()}
    sections |= {f"isoecs{name}": exports(importlib.import_module(f"isoecs{name}")) for name in MODULES}
    lines = [HEAD, " · ".join(f"[{name}](#{name.replace('.', '')})" for name in sections)]
    for name, entries in sections.items():
        lines += ["", f"## {name}", "", "| | |", "|---|---|"]
        lines += [f"| `{cell(call)}` | {cell(doc)} |" for call, doc in entries if doc]
        if bare := [f"`{call}`" for call, doc in entries if not doc]:
            lines += ["", ", ".join(bare)]
    return "\n".join([*lines, ""])


def members(kind: type) -> list[tuple[str, str]]:
    found: dict[str, tuple[str, str]] = {}
    for base in kind.__mro__:
        if base.__module__.startswith("isoecs"):
            entries = {name: (name, doc) for name, doc in attributes(base)}
            for name, member in vars(base).items():
                if isinstance(member, property | functools.cached_property):
                    entries[name] = name, summary(member.__doc__)
                elif inspect.isroutine(member):
                    entries[name] = called(name, getattr(kind, name)), summary(getattr(base, name).__doc__)
            found = entries | found
    return [entry for name, entry in sorted(found.items()) if not name.startswith("_")]


def attributes(kind: type) -> Iterator[tuple[str, str]]:
    """Those that are declared or set in `__init__`, each with the string on the line below it."""
    (tree,) = ast.parse(textwrap.dedent(inspect.getsource(kind))).body
    makers = [each for each in ast.iter_child_nodes(tree) if getattr(each, "name", "") == "__init__"]
    for scope in (tree, *makers):
        for line, below in itertools.pairwise([*ast.iter_child_nodes(scope), None]):
            if isinstance(line, ast.Assign | ast.AnnAssign):
                targets = line.targets if isinstance(line, ast.Assign) else [line.target]
                pattern = r"^([a-z]\w*)$" if scope is tree else r"\bself\.(\w+)(?=,|\)|$)"
                doc = getattr(below.value, "value", "") if isinstance(below, ast.Expr) else ""
                for name in re.findall(pattern, ", ".join(map(ast.unparse, targets))):
                    yield name, summary(doc if isinstance(doc, str) else "")


def exports(module: Any) -> list[tuple[str, str]]:
    own = [name for name, each in vars(module).items() if getattr(each, "__module__", "") == module.__name__]
    entries = []
    for name in sorted(getattr(module, "__all__", own)):
        member = getattr(module, name)
        if not name.startswith("_") and (inspect.isclass(member) or inspect.isfunction(member)):
            doc = member.__doc__ or ""
            is_made_up = doc.startswith(f"{name}(")  # by dataclasses, for a class with no docstring
            has_no_signature = inspect.isclass(member) and issubclass(member, Exception | dict)
            entries.append(
                (name if has_no_signature else called(name, member), "" if is_made_up else summary(doc))
            )
    return entries


def called(name: str, function: Any) -> str:
    """Its signature with no annotations, and with only such defaults as can be written down."""
    words = []
    for parameter in inspect.signature(function).parameters.values():
        word = {parameter.VAR_POSITIONAL: "*", parameter.VAR_KEYWORD: "**"}.get(
            parameter.kind, ""
        ) + parameter.name
        if parameter.kind is parameter.KEYWORD_ONLY and not any(each.startswith("*") for each in words):
            words.append("*")
        if parameter.default is not parameter.empty:
            default = re.sub(r"(?<=\d)\.0\b", "", repr(parameter.default))
            word += "=" + (
                "..." if len(default) > 24 or re.search("[<{]", default) else default.replace("'", '"')
            )
        if word != "self":
            words.append(word)
    return f"{name}({', '.join(words)})"


def summary(doc: str | None) -> str:
    return " ".join((doc or "").strip().partition("\n\n")[0].split())


def cell(text: str) -> str:
    return text.replace("|", "\\|")


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8", newline="\n")
