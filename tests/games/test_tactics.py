"""The tactics game, played with the pointer and the keys."""

import pytest

from isoecs.components import Decal, Transform
from isoecs.testing import Cell


def settle(game, player):
    player.until(lambda: game.script is None, seconds=30)
    player.tick()


def marked(game):
    spots = [at for _, (at, _) in game.world.query(Transform, Decal)]
    return {game.app.grid.cell_at(at.x, at.y) for at in spots}


def place(game, entity, cell):
    game.army("blue", "red")[entity].cell = cell
    game.world.teleport(entity, *game.app.terrain.point(*cell))


def test_a_soldier_walks_to_a_marked_cell_and_no_further(game, player):
    knight = next(iter(game.army("blue")))
    player.click(knight)
    assert (6, 5) in marked(game)  # four steps over grass
    assert not marked(game) & {(7, 5), (5, 4), (3, 6)}  # a fifth step, a rock and a comrade
    player.click(Cell(7, 5))
    assert game.script is None
    player.click(Cell(6, 5))
    settle(game, player)
    at = game.world.get(knight, Transform)
    assert (at.x, at.y) == pytest.approx(game.app.grid.center(6, 5))
    assert marked(game) == {(6, 5)}


def test_raiders_are_hidden_until_someone_sees_them(game, player):
    raider = next(iter(game.army("red")))
    place(game, raider, (11, 7))
    player.tick()
    chest = game.app.camera.to_screen(*game.app.grid.center(11, 7), 0.6)
    player.assert_pick(chest, entity=None)
    place(game, next(iter(game.army("blue"))), (9, 7))
    player.tick()
    player.assert_pick(chest, entity=raider)


@pytest.mark.parametrize(
    ("start", "end", "harm"),
    [((2, 7), (6, 7), 3), ((2, 3), (5, 3), 4), ((4, 4), (6, 4), 2), ((3, 0), (5, 0), 0), ((0, 7), (6, 7), 0)],
    ids=["in the open", "from a hill", "past a rock", "through a tree", "out of range"],
)
def test_an_arrows_harm_depends_on_the_ground(game, player, start, end, harm):
    archer, (raider, foe) = list(game.army("blue"))[1], next(iter(game.army("red").items()))
    place(game, archer, start)
    place(game, raider, end)
    player.tick()
    player.click(archer)
    player.click(Cell(*end))
    settle(game, player)
    assert foe.health == 10 - harm


def test_a_side_that_only_waits_is_beaten_and_may_play_again(game, player):
    while game.army("blue") and game.turn < 20:
        player.press("space")
        settle(game, player)
    player.find("Defeat")
    player.click("Play again")
    assert (game.turn, len(game.army("blue")), len(game.army("red"))) == (1, 4, 4)


def fight(game, player, entity, unit):
    """Strike the weakest foe that can be reached, from the best place."""
    player.click(entity)
    seen = game.app.fog_of_war.is_visible
    foes = {e: foe for e, foe in game.army("red").items() if seen(*game.app.grid.center(*foe.cell))}
    choices = [
        (-max(foe.health - harm, 0), harm, game.app.grid.distance(cell, foe.cell), cell)
        for cell in marked(game) - {foe.cell for foe in foes.values()}
        for foe in foes.values()
        if (harm := game.damage(unit, cell, foe))
    ]
    if choices and (cell := max(choices)[-1]) != unit.cell:
        player.click(Cell(*cell))
        settle(game, player)
    if targets := game.targets(unit):
        player.click(min(targets, key=lambda foe: game.army("red")[foe].health - targets[foe]))
        settle(game, player)


def test_a_side_that_holds_its_ground_and_picks_its_targets_wins(game, player):
    while game.army("blue") and game.army("red") and game.turn < 20:
        player.click("End turn")
        settle(game, player)
        for entity, unit in game.army("blue").items():
            if game.army("red"):
                fight(game, player, entity, unit)
    player.find("Victory")
    assert game.app.render()[..., :3].std() > 10
