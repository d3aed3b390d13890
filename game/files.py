"""Where the game's data and art are."""

from pathlib import Path

import isoecs.content

CONTENT = Path(isoecs.content.__file__).parent
