"""Each test gets a fresh game, with no window, and a driver that plays it as a player would."""

from isoecs.components import Transform

from my_game.components import Player, Treasure


def test_clicking_on_treasure_fetches_it(isoecs_app, isoecs_driver):
    world = isoecs_app.world
    _, (player, at) = next(world.query(Player, Transform))
    crystal = isoecs_app.content.spawn("crystal", Transform(at.x + 2, at.y), Treasure(worth=50))

    isoecs_driver.click(crystal)
    isoecs_driver.until(lambda: crystal not in world, seconds=3)

    assert player.score == 50
    isoecs_driver.assert_sound("pickup", times=1)


def test_the_keys_walk_across_the_screen(isoecs_app, isoecs_driver):
    _, (_, at) = next(isoecs_app.world.query(Player, Transform))
    x, y = at.x, at.y

    isoecs_driver.hold("d", seconds=0.3)

    assert at.x > x + 0.4
    assert at.y < y - 0.4
