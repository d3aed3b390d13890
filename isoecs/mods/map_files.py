"""How a map that is content reaches its files: confined to the mods' folders, and with their replacements."""

from pathlib import Path

from isoecs.assets.files import is_within
from isoecs.errors import ContentError
from isoecs.maps import Files
from isoecs.mods.build import Build


class MapFiles(Files):
    """Reads nothing outside the loaded mods, if the map is in one, and remembers what it has read."""

    def __init__(self, build: Build, *, is_confined: bool) -> None:
        self.seen: dict[Path, object] = {}
        self._mods, self._is_confined = build.ledger.mods, is_confined
        self.replacements = {
            str(files[0].path).casefold(): files[-1].path
            for files in build.media.history["image"].values()
            if len(files) > 1 and not files[-1].layout
        }

    def locate(self, reference: str, referrer: Path) -> Path:
        owner, _, rest = reference.partition(":")
        if rest and owner in self._mods:
            reference, referrer = rest, self._mods[owner].folder / "_"
        path = super().locate(reference, referrer)
        if self._is_confined and not any(path.is_relative_to(mod.folder) for mod in self._mods.values()):
            raise ContentError(f'"{reference}" is outside the content folders; move it into the mod')
        return self.replacements.get(str(path).casefold(), path)

    def beside(self, path: Path, name: str) -> Path | None:
        self.seen[path.parent / name] = _state(path.parent / name)  # so that its coming is noticed
        return super().beside(path, name)

    def read(self, path: Path) -> bytes:
        if self._is_confined:
            path = self._listed(path)
        self.seen[path] = _state(path)
        return super().read(path)

    def have_changed(self) -> bool:
        return any(_state(path) != state for path, state in self.seen.items())

    def _listed(self, path: Path) -> Path:
        """The file in any letter case, and not by way of a link that leads out."""
        if path.is_file() and any(is_within(path, mod.folder) for mod in self._mods.values()):
            return path
        for mod in reversed(self._mods.values()):
            name = path.is_relative_to(mod.folder) and mod.spelling(path.relative_to(mod.folder).as_posix())
            if name:
                return mod.folder / name
        raise ContentError("no such file inside the content folders")


def _state(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
