"""Looking into a running game, and changing it."""

from isoecs.app.inspector.inspector import Inspector

__all__ = ["Inspector"]
