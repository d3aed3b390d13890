"""What can go wrong with a save."""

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
