"""Bodies that walk, push, jump and strike. Importing this loads neither pymunk nor any kernel."""

from isoecs.physics.events import Collided, Entered, Landed, Left, RayHit, Struck

__all__ = ["Collided", "Entered", "Landed", "Left", "RayHit", "Struck"]
