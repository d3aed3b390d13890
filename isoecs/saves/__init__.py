"""Saved games: their files, and the way from a running game to one and back."""

from isoecs.saves.errors import DamagedSaveError, NewerSaveError, SaveError
from isoecs.saves.file import FORMAT
from isoecs.saves.migrations import OldSave
from isoecs.saves.slots import SaveInfo
from isoecs.saves.values import Instance

__all__ = ["FORMAT", "DamagedSaveError", "Instance", "NewerSaveError", "OldSave", "SaveError", "SaveInfo"]
