"""Writes a small game's content, and mods for it."""

import json
import zipfile
from dataclasses import dataclass, field
from textwrap import dedent
from typing import Annotated

import numpy as np
import pytest
from PIL import Image

import isoecs
from isoecs import Ref

RED, GREEN, BLUE = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255)
SHEET = json.dumps(
    {
        "frames": [{"frame": {"x": x, "y": 0, "w": 4, "h": 8}, "duration": 100} for x in (0, 4)],
        "meta": {"app": "aseprite", "frameTags": [{"name": "idle", "from": 0, "to": 1}]},
    }
)
ItemId = Annotated[str, Ref("item")]


@dataclass(frozen=True)
class Drop:
    item: ItemId
    count: int = 1


@dataclass(frozen=True)
class Item:
    id: str
    stack: int = 1
    damage: float = 0
    tags: tuple[str, ...] = ("thing",)
    icon: Annotated[str, Ref("image")] = ""
    cost: dict[ItemId, int] = field(default_factory=dict)


@dataclass
class Health:
    points: float
    armour: float = 0


@dataclass
class Loot:
    drops: list[Drop] = field(default_factory=list)


def write(folder, files):
    """A colour becomes an 8 x 8 image."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, tuple):
            Image.fromarray(np.full((8, 8, 4), content, np.uint8)).save(path, "PNG")
        else:
            path.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
    return folder


def zipped(path, members, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", **{"compression": zipfile.ZIP_DEFLATED} | options) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def color(app, image):
    return tuple(app.assets.image(image).pixels[0, 0])


def declare(app):
    app.content.component(Health)
    app.content.component(Loot)
    app.content.kind("item", Item)
    return app


class Game:
    def __init__(self, root):
        self.root, self.folder = root, write(root / "content", {"mod.toml": 'id = "isle"\nversion = "1.2"'})
        self.player = root / "home" / "isle"

    def write(self, toml=None, files=None):
        write(self.folder, ({"game.toml": toml} if toml else {}) | (files or {}))

    def mod(self, name, toml=None, manifest="", files=None, under=None):
        own = {"mod.toml": f'id = "{name}"\n{manifest}'} | ({f"{name}.toml": toml} if toml else {})
        return write((under or self.folder / "mods") / name, own | (files or {}))

    def app(self):
        return declare(isoecs.App(size=(320, 240), content=self.folder))

    def items(self):
        return self.app().content.kind("item")

    def errors(self):
        with pytest.raises(isoecs.ContentError) as caught:
            self.app().content.load()
        return str(caught.value).splitlines()

    def warnings(self):
        """The app, and what it warned of."""
        with pytest.warns(isoecs.mods.ContentWarning) as caught:
            (app := self.app()).content.load()
        return app, [str(each.message) for each in caught]
