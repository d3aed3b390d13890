"""The sample game: a goblin castaway's island."""

from .files import CONTENT
from .launch import build

__all__ = ["CONTENT", "build"]
