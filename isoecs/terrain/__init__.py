"""What each cell of the map is like, for walking, paths and sight."""

from isoecs.terrain.slopes import RAMP_REACH, STEP, TALL
from isoecs.terrain.terrain import Terrain

__all__ = ["RAMP_REACH", "STEP", "TALL", "Terrain"]
