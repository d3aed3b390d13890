"""Writes small Tiled maps, and the art for them."""

import json

import numpy as np
from PIL import Image, ImageDraw

from isoecs.assets import Assets
from isoecs.maps import load_level

RED, GREEN, BLUE, WHITE = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255), (255, 255, 255, 255)
FLIP_H, FLIP_V, FLIP_D, TURN_120 = 1 << 31, 1 << 30, 1 << 29, 1 << 28


def element(tag, body="", /, **attributes):
    written = "".join(f' {name.rstrip("_")}="{value}"' for name, value in attributes.items())
    return f"<{tag}{written}>{body}</{tag}>"


def properties(**values):
    kinds = {bool: "bool", int: "int", float: "float", str: "string"}
    entries = (
        element("property", name=name, type=kinds[type(value)], value=str(value).lower())
        for name, value in values.items()
    )
    return element("properties", "".join(entries))


def layer(cells, body="", name="Layer", **attributes):
    height, width = np.shape(cells)
    data = element("data", ",\n".join(",".join(map(str, row)) for row in cells), encoding="csv")
    return element("layer", body + data, name=name, width=width, height=height, **attributes)


def objects(*entries, name="Objects", **attributes):
    return element("objectgroup", "".join(entries), name=name, **attributes)


def plain(color, size=(64, 32)):
    return np.full((size[1], size[0], 4), color, np.uint8)


def numbered(size):
    """Each pixel's red is its column and its green is its row."""
    pixels = plain(BLUE, size)
    pixels[..., 1], pixels[..., 0] = np.indices(size[::-1])
    return pixels


def block(thickness, color=GREEN, height=128):
    """A 64 x 32 diamond at the bottom of the image, swept up by `thickness`."""
    rows, columns = np.indices((height, 64)) + 0.5
    half = 16 - np.abs(columns - 32) / 2
    inside = (rows <= height - 16 + half) & (rows >= height - 16 - thickness - half)
    return np.where(inside[..., None], color, 0).astype(np.uint8)


def tree(size=(64, 128), foot=(32, 112), color=RED):
    picture = Image.new("RGBA", size)
    pen, (across, down) = ImageDraw.Draw(picture), foot
    pen.rectangle((across - size[0] // 16, down // 2, across + size[0] // 16 - 1, down), color)
    pen.ellipse((across - size[0] // 3, 0, across + size[0] // 3, down * 2 // 3), color)
    return np.array(picture)


class Folder:
    def __init__(self, path):
        self.path, self.assets = path, Assets()

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, np.ndarray):
            Image.fromarray(content).save(path)
        else:
            path.write_text(json.dumps(content) if isinstance(content, dict) else content, encoding="utf-8")
        return path

    def tileset(self, *tiles, body="", firstgid=1, **attributes):
        """A sheet of one row."""
        name = f"sheet{firstgid}.png"
        self.write(name, np.hstack(tiles))
        height, width = tiles[0].shape[:2]
        attributes = {"name": "Sheet", "tilewidth": width, "tileheight": height} | attributes
        return element("tileset", element("image", source=name) + body, firstgid=firstgid, **attributes)

    def tmx(self, *parts, **attributes):
        usual = {"orientation": "isometric", "width": 2, "height": 2, "tilewidth": 64, "tileheight": 32}
        return self.write("map.tmx", element("map", "".join(parts), **usual | attributes))

    def tmj(self, **fields):
        usual = {"orientation": "isometric", "width": 2, "height": 2, "tilewidth": 64, "tileheight": 32}
        return self.write("map.tmj", usual | fields)

    def load(self, path, **options):
        return load_level(path, self.assets, **options)

    def level(self, *parts, **attributes):
        return self.load(self.tmx(*parts, **attributes))

    def pixels(self, level, i=0, j=0, name="Layer"):
        return self.assets.image(level.layers[name].get(i, j).image).pixels
