"""The two programs that show what an app is, and its clock."""

from dataclasses import dataclass

import numpy as np
import pytest
from PIL import Image
from small_scenes import GREEN, GREY, RED, add_picture, block, diamond, disc, new_app, rectangle, where
from tiled_files import element, layer, objects

import isoecs
from isoecs.components import Attached, Decal, MaterialClass, ShadowCaster, Sprite, Sun, Transform


def test_a_program_that_draws():
    app = isoecs.App(size=(1280, 720), tile=(64, 32))
    app.assets.add_image("crate", *block(RED, (1, 1, 1), app.grid.projection))
    for name, pixels in {"grass": diamond(GREEN), "sand": diamond(GREY), "scorch": disc((0, 0, 0))}.items():
        app.assets.add_image(name, pixels)
    app.add_tiles(np.arange(64).reshape(8, 8) // 32, ["grass", "sand"])
    crate = app.world.spawn(
        Transform(3.5, 4.5), Sprite("crate", box=(1, 1, 1)), MaterialClass("wall"), ShadowCaster()
    )
    app.world.spawn(Transform(3, 5), Decal("scorch", size=(2, 2)))
    app.world.spawn(Sun(direction=(1, 0, -1), shadow=0.5))
    app.world.get(crate, Transform).x += 1
    app.camera.look_at(3.5, 4.5)

    frame = app.step()
    assert (frame.shape, frame.dtype, frame.flags.writeable) == ((720, 1280, 4), np.uint8, False)
    for point, color in [
        ((1, 1), GREEN),
        ((3, 5), (0, 0, 0)),
        ((5.8, 4.5), (100, 100, 100)),
        ((4.5, 4.5, 1), RED),
    ]:
        x, y = map(int, app.camera.to_screen(*point))
        assert tuple(frame[y, x]) == (*color, 255)
    assert (app.pick(650, 350).entity, app.pick(650, 350).cell) == (crate, (4, 4))
    assert app.pick(0, 0) is None


@dataclass
class Health:
    points: float


@dataclass
class Died:
    entity: int


def burn(world, dt):
    for entity, (health, at) in world.query(Health, Transform):
        if at.x > 20:
            health.points -= dt
        if health.points <= 0:
            world.emit(Died(entity))
            world.despawn(entity)


def test_a_game(tmp_path):
    (tmp_path / "maps").mkdir()
    Image.fromarray(rectangle(RED, 16, 32)).save(tmp_path / "hero.png")
    Image.fromarray(diamond(GREY)).save(tmp_path / "maps/sand.png")
    size = {"tilewidth": 64, "tileheight": 32}
    tiles = element("tileset", element("image", source="sand.png"), firstgid=1, name="sand", **size)
    start = objects(element("object", "<point/>", id=1, name="start", x=21.5 * 32, y=16))
    body = tiles + layer([[1] * 24]) + start
    (tmp_path / "maps/beach.tmx").write_text(
        element("map", body, orientation="isometric", width=24, height=1, **size)
    )

    app, deaths = isoecs.App((200, 200), content=tmp_path, seed=7, tick_rate=60), []
    level = app.load_map(tmp_path / "maps/beach.tmx")
    hero = app.world.spawn(Transform(*level.objects["start"].position), Sprite("hero"), Health(10))
    app.add_system(burn, stage="update")
    app.world.on(Died, deaths.append)
    app.camera.follow(hero)
    app.tick(598)
    assert where(app.step(), RED).sum() == 16 * 32
    app.tick(1)
    assert not where(app.step(), RED).any()
    assert deaths == [Died(hero)]


def test_the_fixture_gives_an_empty_app_that_draws_only_its_background(isoecs_app):
    assert (isoecs_app.step() == (0, 0, 0, 255)).all()


def test_a_screenshot_is_a_copy_and_can_be_saved(tmp_path):
    app = new_app(floor=RED)
    kept = app.screenshot(tmp_path / "shot.png")
    app.ambient = (0, 0, 0)
    app.step()
    assert where(kept, RED).all()
    assert np.array_equal(Image.open(tmp_path / "shot.png"), kept)


@pytest.fixture
def runner():
    """An app of ten ticks a second, and a red sprite that runs 32 pixels right in each."""
    app = new_app((400, 64), tick_rate=10)
    entity = add_picture(app, (0, 0), rectangle(RED))

    def run(world, dt):
        at = world.get(entity, Transform)
        at.x, at.y = at.x + 0.5, at.y - 0.5

    app.add_system(run)
    return app, entity


def column_of(frame, color=RED):
    return int(np.flatnonzero(where(frame, color).any(axis=0))[0]) + 4 - 200


def test_advance_draws_between_ticks_and_step_shows_the_finished_tick(runner):
    app, _ = runner
    assert [column_of(app.advance(seconds)) for seconds in (0.125, 0.025, 0.025, 0.05, 0.2)] == [
        8,
        16,
        24,
        40,
        104,
    ]
    assert column_of(app.step()) == 160


def test_a_teleport_never_glides_nor_does_what_it_carries(runner):
    app, entity = runner
    add_picture(app, (0, 0), rectangle(GREEN), Attached(entity, (0, 0, 0.5)))
    app.advance(0.15)
    app.add_system(lambda world, dt: world.teleport(entity, -2, 2), name="portal", after="run")
    frame = app.advance(0.1)
    assert column_of(frame) == column_of(frame, GREEN) == -128


def test_something_spawned_in_a_tick_does_not_glide_from_an_older_entitys_place(runner):
    app, _ = runner
    old = add_picture(app, (-2, 2), rectangle(GREEN))
    app.advance(0.15)

    def swap(world, dt):
        world.despawn(old)
        add_picture(app, (2, -2), rectangle(GREEN))

    app.add_system(swap)
    assert column_of(app.advance(0.1), GREEN) == 128


@pytest.mark.parametrize("zoom", [1, 1.3])
def test_a_followed_sprite_stays_still_on_the_screen_between_ticks(runner, zoom):
    app, entity = runner
    app.camera.zoom, app.camera.sampling = zoom, "nearest"
    app.camera.follow(entity)
    app.advance(0.2)
    assert len({column_of(app.advance(0.0137)) for _ in range(30)}) == 1


def test_a_long_stall_slows_the_game_and_does_not_spiral(runner):
    app, _ = runner
    app.advance(1000)
    assert app.world.time <= 0.25


def test_what_is_drawn_by_hand_lasts_one_frame():
    app = new_app()
    app.draw.circle((0, 0, 0), 1, RED, fill=True)
    assert where(app.step(), RED).any()
    assert not where(app.step(), RED).any()
