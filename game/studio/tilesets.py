"""The cave's tilesets, for Tiled, put together from the art in cave/."""

import numpy as np

from isoecs.assets import Assets

from .recipes import ART, RECIPES, write_picture

_CELL, _ANCHOR = (128, 144), (64, 112)
_THINGS = {  # the height and the footprint of each, in cells
    **{f"cave_wall_{variant}": (1.8, 1) for variant in range(4)},
    **{f"low_cave_wall_{variant}": (0.6, 1) for variant in range(2)},
    **{f"stalagmite_{variant}": (1.2, 0.5) for variant in range(2)},
    "blue_crystals": (1.1, 0.5),
    "violet_crystals": (1.1, 0.5),
    "mushrooms": (0.4, 0.4),
    "cave_exit": (2.2, 1),
}


def _write_tileset(name: str, tile: tuple[int, int], columns: int, rows: int, *lines: str) -> None:
    head = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        f'<tileset version="1.10" name="{name}" tilewidth="{tile[0]}" tileheight="{tile[1]}"'
        f' tilecount="{columns * rows}" columns="{columns}">',
        ' <grid orientation="isometric" width="64" height="32"/>',
        f' <image source="{name}.png" width="{columns * tile[0]}" height="{rows * tile[1]}"/>',
    ]
    (ART / f"cave/{name}.tsx").write_text("\n".join([*head, *lines, "</tileset>\n"]))


def tilesets() -> None:
    assets = Assets()
    assets.add_folder(ART / "cave")
    page = np.zeros((_CELL[1], _CELL[0] * len(_THINGS), 4))
    lines = [f' <tileoffset x="{32 - _ANCHOR[0]}" y="{_CELL[1] - _ANCHOR[1] - 16}"/>']
    for index, (name, (height, footprint)) in enumerate(_THINGS.items()):
        image = assets.image(name)
        left, top = np.subtract(_ANCHOR, image.anchor or 0).astype(int) + np.array([index * _CELL[0], 0])
        page[top : top + image.size[1], left : left + image.size[0]] = image.pixels
        lines += [
            f' <tile id="{index}" type="{name}">',
            "  <properties>",
            f'   <property name="footprint" type="float" value="{footprint}"/>',
            f'   <property name="height" type="float" value="{height}"/>',
            f'   <property name="material" value="{"wall" if name.startswith("cave_wall") else "prop"}"/>',
            f'   <property name="solid" type="bool" value="{str(name != "mushrooms").lower()}"/>',
            "  </properties>",
            " </tile>",
        ]
    write_picture("cave/cave_things", page)
    _write_tileset("cave_things", _CELL, len(_THINGS), 1, *lines)
    _write_tileset("cave_floor", (64, 32), 8, 8)


RECIPES["cave/tilesets"] = tilesets
