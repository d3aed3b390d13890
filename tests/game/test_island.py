from collections import deque

import numpy as np
import pytest

from isoecs.game import build
from isoecs.game.island import Biome
from isoecs.game.voyage import island_of


APP = build(0)


def generate(seed):
    return island_of(APP, seed)


def reachable(island):
    x, y = map(int, island.start)
    seen, queue = {(x, y)}, deque([(x, y)])
    while queue:
        x, y = queue.popleft()
        for cell in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
            if cell not in seen and not island.solid[cell[::-1]]:
                seen.add(cell)
                queue.append(cell)
    return seen


def test_a_seed_always_gives_the_same_island():
    assert generate(5).props == generate(5).props != generate(6).props


@pytest.mark.parametrize("seed", range(30))
def test_every_island_is_whole_and_its_landmarks_can_be_walked_to(seed):
    island = generate(seed)
    assert set(np.unique(island.biome)) == set(Biome)
    assert not island.biome[[0, -1]].any()
    assert not island.biome[:, [0, -1]].any()

    x, y = map(int, island.start)
    assert island.biome[y, x] == Biome.BEACH
    assert not island.solid[y, x]
    assert all(island.biome[int(prop.y), int(prop.x)] != Biome.SEA for prop in island.props)

    cells = reachable(island)
    assert tuple(map(int, island.places["cave"])) in cells
    for x, y in (island.places["ruins"], island.places["camp"]):
        assert (int(x), int(y) + 1) in cells
    assert len(cells) > 0.97 * (~island.solid).sum()
