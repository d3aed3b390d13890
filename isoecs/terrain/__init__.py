"""What each cell of the map is like, for walking, paths and sight."""

from isoecs.terrain.slopes import RAMP_REACH, STEP
from isoecs.terrain.terrain import TALL, Terrain

__all__ = ["RAMP_REACH", "STEP", "TALL", "Terrain"]
