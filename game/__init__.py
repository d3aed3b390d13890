"""The sample game: a goblin castaway's island."""

from .bot import Bot
from .files import CONTENT
from .launch import build

__all__ = ["CONTENT", "Bot", "build"]
