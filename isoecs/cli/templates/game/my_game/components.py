"""What things have. Prefabs in content/things.toml give these their values."""

from dataclasses import dataclass


@dataclass
class Player:
    speed: float = 3.5  # cells a second
    reach: float = 0.7  # cells
    score: int = 0


@dataclass
class Treasure:
    worth: int = 1
