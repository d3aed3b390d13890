"""The mod that `isoecs new --mod` makes."""

import json
from pathlib import Path

from isoecs.cli.check import find_game
from isoecs.cli.new_game import title_and_id
from isoecs.errors import IsoecsError

_MANIFEST = """\
#:schema .schemas/mod.json
format = 1
id = "{id}"
name = {name}
version = "0.1.0"
description = ""

# The mods that must load before this one, as in ["other_mod >= 1.0"].
needs = []
"""

_DEFINITIONS = """\
#:schema .schemas/content.json
# Any .toml file in this folder or below is read. `isoecs check` finds the mistakes in them.

# Other mods know this as "{id}:{id}_crystal". A Tiled object of this class spawns it.
[prefab."{id}_crystal"]
Sprite = {{ image = "{id}_crystal" }}  # art/{id}_crystal.png
MaterialClass = "prop"
Light = {{ color = "#70c8ff", radius = 3 }}
ShadowCaster = true

[strings.en]
"{id}.greeting" = "Well met, {{name}}."

# To change what the game or another mod defines:
#
# [patch.prefab.NAME]
# Sprite.scale = 2
#
# To replace one of its images, sounds or maps, put a file of the same name in a folder called replace.
"""


def new_mod(folder: Path) -> None:
    from isoecs.app.inspecting import inspect
    from isoecs.mods.kinds import component_kinds, engine_kinds
    from isoecs.mods.library import Inspection
    from isoecs.mods.prefabs import built_in_components
    from isoecs.mods.schemas import write_schemas

    title, mod_id = title_and_id(folder)
    mod_id = mod_id or "my_mod"
    kinds = engine_kinds() | component_kinds(built_in_components())
    try:  # the game's own kinds make better schemas, and its ids are taken
        content = inspect(find_game(None)[0], Inspection(), is_thorough=False).content
        kinds, taken = content.library.kinds, {each.id for each in content.library.available}
    except IsoecsError:
        taken = set()
    while mod_id in taken:
        mod_id += "_mod"
    (folder / "art").mkdir(parents=True)
    fields = {"id": mod_id, "name": json.dumps(title, ensure_ascii=False)}
    (folder / "mod.toml").write_text(_MANIFEST.format(**fields), encoding="utf-8")
    (folder / "things.toml").write_text(_DEFINITIONS.format(**fields), encoding="utf-8")
    _paint_crystal(folder / "art" / f"{mod_id}_crystal.png")
    write_schemas(folder / ".schemas", kinds)


def _paint_crystal(path: Path) -> None:
    from PIL import Image, ImageDraw

    picture = Image.new("RGBA", (128, 256), "#5aa8e000")
    tip, foot, left, right, ridge = (64, 4), (64, 252), (12, 96), (116, 96), (72, 120)
    facets = {
        "#c8eeff": (tip, left),
        "#7cc4f0": (tip, right),
        "#5aa8e0": (foot, left),
        "#3670b8": (foot, right),
    }
    for color, corners in facets.items():
        ImageDraw.Draw(picture).polygon([*corners, ridge], color)
    picture.reduce(4).save(path)
