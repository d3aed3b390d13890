"""The project that `isoecs new` makes: a template, renamed, and a few of the sample game's pictures."""

import importlib.resources
import importlib.util
import json
import keyword
import re
import sys
import unicodedata
from pathlib import Path

_TEMPLATE = Path(__file__).parent / "templates" / "game"
_PLACEHOLDER = re.compile(r'my_game|"my_id"|"My Game"')
_BORROWED = {
    "art/cave": ["blue_crystals"],
    "art/figures": ["goblin"],
    "art/props": ["boulder_1", "campfire", "fern_0", "flame_tree", "gold_flowers", "tree_0"],
    "sounds": ["pickup"],
}
_PROJECTS_OWN = {"build", "conftest", "content", "dist", "main", "pytest", "test", "test_playing", "tests"}
_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d")  # Windows lets no folder have these names


def new_game(folder: Path) -> None:
    title, game_id = title_and_id(folder)
    package = package_name(title)
    if not game_id or _DEVICE.fullmatch(game_id):
        game_id = package
    names = {
        "my_game": package,
        '"my_id"': json.dumps(game_id, ensure_ascii=False),
        '"My Game"': json.dumps(title, ensure_ascii=False),
    }
    files = {}
    for source in _TEMPLATE.rglob("*"):
        if source.is_file() and not {"__pycache__", ".ruff_cache"} & set(source.parts):
            name = source.relative_to(_TEMPLATE).as_posix().replace("gitignore", ".gitignore")
            content = source.read_bytes()
            if source.suffix != ".png":
                text = _PLACEHOLDER.sub(lambda found: names[found[0]], content.decode())
                content = text.encode(errors="replace")
            files[name.replace("my_game", package)] = content
    for shelf, stems in _BORROWED.items():
        for borrowed in importlib.resources.files("isoecs.content").joinpath(shelf).iterdir():
            if borrowed.name.partition(".")[0] in stems:
                files[f"content/{shelf.partition('/')[0]}/{borrowed.name}"] = borrowed.read_bytes()
    for name, content in files.items():  # not copied, which would keep a read-only install's permissions
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def title_and_id(folder: Path) -> tuple[str, str]:
    """The id is empty if the folder's name has no letters or digits."""
    title = unicodedata.normalize("NFC", folder.resolve().name)
    return title, re.sub(r"\W+", "_", title.lower()).strip("_")[:48]


def package_name(title: str) -> str:
    """A name that can be imported and installed anywhere, and hides no other module."""
    unaccented = unicodedata.normalize("NFKD", title.casefold()).encode("ascii", "ignore").decode()
    name = "_".join(re.findall(r"[a-z0-9]+", unaccented))[:48].rstrip("_") or "my_game"
    if name[0].isdigit():
        name = f"game_{name}"
    while _is_taken(name):
        name += "_game"
    return name


def _is_taken(name: str) -> bool:
    if (
        keyword.iskeyword(name)
        or name in {*sys.stdlib_module_names, *_PROJECTS_OWN}
        or _DEVICE.fullmatch(name)
    ):
        return True
    found = importlib.util.find_spec(name)
    return found is not None and found.origin is not None  # a plain folder of that name has none
