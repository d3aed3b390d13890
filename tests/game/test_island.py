import math
from collections import Counter, deque

import numpy as np
import pytest

from isoecs.game import build
from isoecs.game.common import quests, recipes
from isoecs.game.components import Becomes, Enemy, Loot, Usable
from isoecs.game.island import Biome
from isoecs.game.voyage import island_of


@pytest.fixture(scope="module")
def game():
    return build(0)


def walkable(island):
    x, y = map(int, island.start)
    seen, queue = {(x, y)}, deque([(x, y)])
    while queue:
        x, y = queue.popleft()
        for cell in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
            if cell not in seen and not island.solid[cell[::-1]]:
                seen.add(cell)
                queue.append(cell)
    return seen


def raw_needs(game):
    """All that the quests take, broken down into what has no recipe."""
    wanted, by_item = Counter(), {recipe.makes: recipe for recipe in recipes(game).values()}
    for quest in quests(game).values():
        wanted.update(quest.gain)
        wanted.update(quest.build)
        for prefab in quest.use:
            wanted.update(game.content.prefabs[prefab].get(Usable).needs)
    while made := next((item for item in wanted if item in by_item), None):
        batches = math.ceil(wanted.pop(made) / by_item[made].count)
        wanted.update({item: count * batches for item, count in by_item[made].needs.items()})
    del wanted["castaway:rudder"]  # the captain has it, in the cave
    return wanted


def test_a_seed_always_gives_the_same_island(game):
    assert island_of(game, 5).props == island_of(game, 5).props != island_of(game, 6).props


@pytest.mark.parametrize("seed", range(40))
def test_every_island_is_whole_and_can_be_won(game, seed):
    island = island_of(game, seed)
    assert set(np.unique(island.biome)) == set(Biome)
    assert not island.biome[[0, -1]].any()
    assert not island.biome[:, [0, -1]].any()
    assert island.biome[int(island.start[1]), int(island.start[0])] == Biome.BEACH
    assert all(island.biome[int(prop.y), int(prop.x)] != Biome.SEA for prop in island.props)

    cells, stock, census = walkable(island), Counter(), Counter()
    assert all((int(x), int(y)) in cells for name, (x, y) in island.places.items() if name != "cove")
    for name, x, y, _ in island.props:
        prefab = game.content.prefabs[name]
        if Usable in prefab or Enemy in prefab:
            reach = prefab.get(Usable).reach if Usable in prefab else 0.7
            near = [(int(x) + i, int(y) + j) for i in range(-2, 3) for j in range(-2, 3)]
            assert any(math.dist((i + 0.5, j + 0.5), (x, y)) < reach for i, j in near if (i, j) in cells), (
                name
            )
            census[prefab.id] += 1
            if Loot in prefab:
                stock.update({item: int(mean) for item, mean in prefab.get(Loot).items.items()})
            while Becomes in prefab and (heir := prefab.get(Becomes).prefab):
                prefab = game.content.prefabs[heir]
                census[heir] += 1
    assert raw_needs(game) - stock == Counter()
    for quest in quests(game).values():
        lacking = Counter(quest.use | quest.slay) - census
        assert set(lacking) <= {"castaway:captain", "castaway:armoury_chest"}
