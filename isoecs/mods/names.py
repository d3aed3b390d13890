"""Ids, `mod:name`, and what a short name means to each mod."""

from collections import defaultdict
from collections.abc import Iterator

from isoecs.assets.files import folded
from isoecs.errors import NotFoundError
from isoecs.mods.packages import Mod


def owner_of(full_id: str) -> str:
    return full_id.partition(":")[0]


def name_of(full_id: str) -> str:
    return full_id.partition(":")[2]


class Names:
    """The ids of one kind. With `suffixes` they are files, found by path or bare name and in any case."""

    def __init__(self, noun: str, suffixes: tuple[str, ...] = ()) -> None:
        self.noun, self.suffixes = noun, suffixes
        self.files: dict[str, str] = {}
        """The file that gave each id."""
        self.removed: dict[str, str] = {}
        """The file that took away each id, and each name."""
        self._by_name: dict[str, list[str]] = defaultdict(list)

    def add(self, full_id: str, file: str) -> None:
        self.files[full_id] = file
        for key in self._keys(full_id):
            self._by_name[key].append(full_id)

    def remove(self, full_id: str, file: str) -> None:
        del self.files[full_id]
        self.removed[full_id] = self.removed[name_of(full_id)] = file
        for key in self._keys(full_id):
            self._by_name[key].remove(full_id)

    def find(self, name: str, mod: Mod) -> str | None:
        """A mod's own comes first, then that of the game or a mod that it needs, then anyone's.

        Raises where that leaves more than one.
        """
        if name in self.files:
            return str(name)
        owner, _, short = name.rpartition(":")
        for key in self._spellings(short):
            found = self._by_name.get(key, [])
            found = [each for each in found if owner_of(each) == owner] if owner else found
            if len(found) > 1:
                own = [each for each in found if owner_of(each) == mod.id]
                found = own or [each for each in found if owner_of(each) in mod.known] or found
                found = [each for each in found if name_of(each) == short] or found
                found = [each for each in found if self._folded(name_of(each)) == key] or found
            if len(found) > 1:
                choices = " or ".join(f'"{each}" ({self.files[each]})' for each in found)
                raise NotFoundError(f'{self.noun} "{name}" could mean {choices}; write the one that is meant')
            if found:
                return found[0]
        return None

    def means(self, name: str, full_id: str, mod: Mod) -> bool:
        try:
            return self.find(name, mod) == full_id
        except NotFoundError:
            return False

    def suggestions(self, name: str) -> list[str]:
        return list(self.files) if ":" in name else [key for key, ids in self._by_name.items() if ids]

    def clashes(self) -> Iterator[tuple[str, str]]:
        """Pairs of ids from two mods that have one name."""
        for key, ids in self._by_name.items():
            same = [each for each in ids if self._folded(name_of(each)) == key] if len(ids) > 1 else []
            yield from ((same[0], other) for other in same[1:] if owner_of(other) != owner_of(same[0]))

    def _keys(self, full_id: str) -> set[str]:
        name = self._folded(name_of(full_id))
        return {name, name.rpartition("/")[2]} if self.suffixes else {name}

    def _spellings(self, name: str) -> list[str]:
        name = self._folded(name)
        return [name, name.rpartition(".")[0]] if self.suffixes and name.endswith(self.suffixes) else [name]

    def _folded(self, name: str) -> str:
        if not self.suffixes:
            return name
        return folded(name).replace("\\", "/").removeprefix("./")
