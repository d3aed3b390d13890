"""What can go wrong with a save."""

import contextlib
from collections.abc import Iterator

import numpy as np

from isoecs.errors import IsoecsError


class SaveError(IsoecsError):
    """A game could not be saved or loaded. The running game and the saves on disk are as they were."""


class DamagedSaveError(SaveError):
    """A file is cut short, altered, or no save at all."""


class NewerSaveError(SaveError):
    """A save comes from a later version of the engine, the game or a mod."""


class MissingModError(SaveError):
    """A value belongs to a mod that is not there. Whatever holds it sets it aside."""

    def __init__(self, mod: str) -> None:
        super().__init__(f'it needs the mod "{mod}"')
        self.mod = mod


@contextlib.contextmanager
def fitting() -> Iterator[None]:
    """What a save holds can be wrong in any way, and so fail at any step of bringing it back."""
    try:
        with np.errstate(over="raise"):
            yield
    except SaveError:
        raise
    except (
        IsoecsError,
        LookupError,
        TypeError,
        ValueError,
        AttributeError,
        ArithmeticError,
        RecursionError,
    ) as error:
        raise SaveError(f"it does not fit this game: {error}") from error
