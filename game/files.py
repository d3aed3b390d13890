"""Where the game's data and art are."""

import importlib.resources
from pathlib import Path

CONTENT = Path(str(importlib.resources.files("isoecs.content")))
