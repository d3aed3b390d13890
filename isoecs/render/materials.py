"""Material classes: rows of data that say how things are drawn."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from isoecs.errors import InvalidValueError, NotFoundError, unknown
from isoecs.render import records
from isoecs.render.records import AUTOMATIC, BLENDS, record

STAGES = ("ground", "standing", "overlay")
GROUND, STANDING, OVERLAY = range(3)
MAX_CLASSES = 4096

MATERIAL = record(("f4", "shading"), ("u2", "flags"), ("u1", "stage"), ("i1", "blend"))

_FLAGS = {
    "decals": records.TAKES_DECALS,
    "shadows": records.TAKES_SHADOWS,
    "light": records.TAKES_LIGHT,
    "figure": records.FIGURE,
    "fades": records.FADES,
    "pickable": records.PICKABLE,
}


@dataclass(frozen=True, kw_only=True)
class Material:
    stage: Literal["ground", "standing", "overlay"] = "standing"
    """Each stage is drawn over the one before. Within one, things sort by their boxes."""
    blend: Literal["normal", "additive", "multiply"] = "normal"
    shading: float | None = None
    """How dark a surface gets as it turns from the sun. None is 1 with a normal map and 0 without."""
    decals: bool = False
    shadows: bool = True
    light: bool = True
    """Without it, art is drawn as painted whatever the ambient colour, the lights and the shadows."""
    figure: bool = False
    """Lit evenly from any side, unless it has a normal map."""
    fades: bool = False
    """Gives way when it hides an entity that has `Reveal`."""
    pickable: bool = True

    def __post_init__(self) -> None:
        for kind, value, known in [("stage", self.stage, STAGES), ("blend", self.blend, BLENDS)]:
            if value not in known:
                raise InvalidValueError(unknown(kind, value, known))
        if self.shading is not None and not (
            isinstance(self.shading, int | float) and 0 <= self.shading <= 1
        ):
            raise InvalidValueError(f"shading must be from 0 to 1, or None, not {self.shading!r}")


_BUILT_IN = {
    "ground": Material(stage="ground", decals=True),
    "wall": Material(decals=True, fades=True),
    "prop": Material(decals=True),
    "actor": Material(figure=True),
    "translucent": Material(figure=True),
    "effect": Material(blend="additive", shadows=False, light=False, pickable=False),
}


class Materials:
    """An app's material classes, by name."""

    def __init__(self) -> None:
        self.table = np.zeros(0, MATERIAL)
        """The classes by number, for kernels. Any change makes it a new array."""
        self._classes: dict[str, Material] = {}
        self.numbers: dict[str, int] = {}
        for name, material in _BUILT_IN.items():
            self._put(name, material)

    def add(self, name: str, *, like: str | None = None, **fields: Any) -> Material:
        """Define a class, or change one: the `Material` fields not given are its own, or those of `like`."""
        base = self[like] if like is not None else self._classes.get(name, Material())
        known = [field.name for field in dataclasses.fields(Material)]
        try:
            if wrong := sorted(set(fields) - set(known)):
                raise InvalidValueError(unknown("field", wrong[0], known))
            if name not in self._classes and len(self._classes) == MAX_CLASSES:
                raise InvalidValueError(f"there may be no more than {MAX_CLASSES} classes")
            material = dataclasses.replace(base, **fields)
        except InvalidValueError as error:
            raise InvalidValueError(f'material class "{name}": {error}') from None
        self._put(name, material)
        return material

    def number(self, name: str) -> int:
        if name not in self.numbers:
            raise NotFoundError(unknown("material class", name, self.numbers))
        return self.numbers[name]

    def __getitem__(self, name: str) -> Material:
        self.number(name)
        return self._classes[name]

    def __iter__(self) -> Iterator[str]:
        """The names, in the order of their numbers."""
        return iter(self._classes)

    def __len__(self) -> int:
        return len(self._classes)

    def _put(self, name: str, material: Material) -> None:
        self._classes[name] = material
        number = self.numbers.setdefault(name, len(self.numbers))
        self.table = np.resize(self.table, len(self._classes))
        self.table[number] = (
            AUTOMATIC if material.shading is None else material.shading,
            sum(flag for field, flag in _FLAGS.items() if getattr(material, field)),
            STAGES.index(material.stage),
            BLENDS.index(material.blend),
        )
