"""Content as data: a game's own, and the mods that add to it and change it."""

from isoecs.mods.definitions import Definitions
from isoecs.mods.packages import Mod
from isoecs.mods.prefabs import Template
from isoecs.mods.problems import BrokenContentError, ContentWarning, Problem
from isoecs.mods.refs import Ref, field_types

__all__ = [
    "BrokenContentError",
    "ContentWarning",
    "Definitions",
    "Mod",
    "Problem",
    "Ref",
    "Template",
    "field_types",
]
