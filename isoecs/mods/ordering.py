"""Which mods can load, and in what order."""

import graphlib
import heapq
from collections.abc import Sequence

from isoecs.errors import unknown
from isoecs.mods.manifest import MANIFEST
from isoecs.mods.packages import Mod
from isoecs.mods.problems import Problems


def load_order(game: Mod, mods: Sequence[Mod], problems: Problems) -> list[Mod]:
    """The game, then each mod whose status is "loaded" after those that it needs; else by `order` and id.

    One that cannot load has its status changed.
    """
    by_id = {mod.id: mod for mod in (game, *mods)}
    while True:
        chosen = {mod.id: mod for mod in mods if mod.status == "loaded"}
        if [mod for mod in chosen.values() if not _has_needs(mod, by_id, problems)]:
            continue
        earlier = _predecessors(chosen)
        sorter = graphlib.TopologicalSorter(earlier)
        try:
            sorter.prepare()
            break
        except graphlib.CycleError as error:
            cycle = error.args[1]
            for name in cycle:
                chosen[name].status = "broken"
                message = f"no order of loading is possible: {' before '.join(cycle)}"
                problems.add(chosen[name].source(MANIFEST).problem("", message))
    order, ready = [game], list[tuple[int, str]]()
    while sorter.is_active():
        for name in sorter.get_ready():
            heapq.heappush(ready, (chosen[name].manifest.order, name))
        mod = chosen[heapq.heappop(ready)[1]]
        mod.known = frozenset([game.id, *earlier[mod.id]]).union(*(chosen[n].known for n in earlier[mod.id]))
        order.append(mod)
        sorter.done(mod.id)
    return order


def _predecessors(mods: dict[str, Mod]) -> dict[str, list[str]]:
    earlier = {
        name: [other for other in (*mod.manifest.requirements, *mod.manifest.after) if other in mods]
        for name, mod in mods.items()
    }
    for name, mod in mods.items():
        for other in mods.keys() & mod.manifest.before:
            earlier[other].append(name)
    return earlier


def _has_needs(mod: Mod, by_id: dict[str, Mod], problems: Problems) -> bool:
    for name, versions in mod.manifest.requirements.items():
        other, is_error = by_id.get(name), True
        if other is None:
            message = f"{unknown('mod', name, by_id.keys() - {mod.id})}: it is not installed"
        elif versions and not _is_within(other.version, versions):
            message = f'it needs "{name}" {versions}, but {other.label} is version {other.version}'
        elif other.status != "loaded":
            message, is_error = f'left out, since it needs "{name}", which is {other.status}', False
        else:
            continue
        mod.status = "broken" if is_error else "disabled"
        problems.add(mod.source(MANIFEST).problem("needs", message, is_error=is_error))
    return mod.status == "loaded"


def _is_within(version: str, versions: str) -> bool:
    from packaging.specifiers import SpecifierSet

    return SpecifierSet(versions).contains(version, prereleases=True)
