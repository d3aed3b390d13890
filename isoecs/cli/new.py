"""isoecs new: something that works, to start from."""

import os
import shlex
import subprocess
from pathlib import Path

from isoecs.cli.new_game import new_game
from isoecs.cli.new_mod import new_mod
from isoecs.cli.parsing import argument, command, flag
from isoecs.errors import IsoecsError


@command(argument("name", "The folder to make.", Path), flag("--mod", "Make a mod, not a game."))
def new(name: Path, *, mod: bool) -> None:
    """Make a small game to start from, with a map, content, systems and tests; or a mod."""
    if name.exists() and (not name.is_dir() or any(name.iterdir())):
        raise IsoecsError(f"{name}: it is already there; choose another name")
    try:
        (new_mod if mod else new_game)(name)
    except OSError as error:
        raise IsoecsError(f"{error.filename or name}: cannot be written: {error.strerror}") from None
    quoted = subprocess.list2cmdline([name]) if os.name == "nt" else shlex.quote(str(name))
    if mod:
        print(f"Made {name}. Try `isoecs check {quoted}`, and put it in a game's mods folder.")
    else:
        print(f"Made {name}. Its README.md says what is where.\n\n    cd {quoted}\n    isoecs play")
