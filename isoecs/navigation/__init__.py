"""Paths, flow fields, sight and fog of war, on any grid."""

from isoecs.navigation.flow import FlowField
from isoecs.navigation.fog import REMEMBERED, UNSEEN, VISIBLE, FogOfWar
from isoecs.navigation.navigator import Navigator
from isoecs.navigation.paths import Path, Reach
from isoecs.navigation.walker import Walker

__all__ = ["REMEMBERED", "UNSEEN", "VISIBLE", "FlowField", "FogOfWar", "Navigator", "Path", "Reach", "Walker"]
