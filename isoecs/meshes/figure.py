"""Models that move: jointed figures, and clips that give a pose for each moment."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array
from isoecs.errors import InvalidValueError, NotFoundError, unknown

from .model import Model, Point, placement


class Clip(NamedTuple):
    """An animation. `pose` gives the model at a phase that runs from 0 to 1 in `duration` seconds."""

    pose: Callable[[float], Model]
    duration: float = 1.0
    loop: bool = True
    """A loop's frames stop short of phase 1, which is its start again. Other clips end on it."""
    frames: int | None = None
    """How many frames to bake, in place of those that the baker's `fps` gives."""


class _Part(NamedTuple):
    model: Model | None
    joint: Point
    parent: str | None


class Figure:
    """Named parts, each modelled where it rests, that turn about their joints and carry their children."""

    def __init__(self) -> None:
        self._parts: dict[str, _Part] = {}

    def add(
        self, name: str, model: Model | None = None, *, joint: Point = (0, 0, 0), parent: str | None = None
    ) -> None:
        """Add a part after its parent. One without a model only carries others."""
        if name in self._parts:
            raise InvalidValueError(f'the figure already has a part "{name}"')
        if parent is not None:
            self._check(parent)
        self._parts[name] = _Part(model, joint, parent)

    def pose(self, **placements: Array) -> Model:
        """The whole figure, with each named part given a `placement` about its joint."""
        return Model.join(self.parts(**placements).values())

    def parts(self, **placements: Array) -> dict[str, Model]:
        """As `pose`, with the parts kept apart: to bake a weapon as a layer of its own, say."""
        for name in placements:
            self._check(name)
        matrices: dict[str | None, Array] = {None: np.eye(4)}
        for name, (_, joint, parent) in self._parts.items():
            matrices[name] = matrices[parent]
            if name in placements:
                own = placement(joint) @ placements[name] @ placement(np.negative(joint))
                matrices[name] = matrices[parent] @ own
        return {
            name: part.model.transformed(matrices[name]) for name, part in self._parts.items() if part.model
        }

    def _check(self, name: str) -> None:
        if name not in self._parts:
            raise NotFoundError(unknown("part", name, self._parts))
