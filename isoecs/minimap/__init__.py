"""A small chart of the map, with fog, markers and the outline of the view."""

from isoecs.minimap.widget import Minimap, MinimapClicked

__all__ = ["Minimap", "MinimapClicked"]
