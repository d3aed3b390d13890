import msgspec
import numpy as np
import pytest
from grids import COLORS, all_cells, field, on_each_orientation, on_every_grid, rough, wall

import isoecs
from isoecs.components import MaterialClass, Mesh, Sight, Sprite, Transform
from isoecs.gui import Label
from isoecs.meshes import shapes
from isoecs.navigation import REMEMBERED, UNSEEN, VISIBLE, sight


def scout(app, place, radius=4, **settings):
    app.fog_of_war.enable(**settings)
    return app.world.spawn(Transform(*place), Sight(radius))


def brightness(app, x, y):
    """Of the grass at a point."""
    app.camera.look_at(x, y)
    return app.render()[120, 160, 1] / COLORS["grass"][1]


def test_a_new_app_has_no_fog():
    app = field()
    app.world.spawn(Transform(1, 1), Sight(1))
    app.tick()
    assert brightness(app, 9, 9) == 1
    assert app.fog_of_war.is_visible(9, 9)


@on_every_grid
def test_what_is_known_follows_the_viewers_and_the_terrain(grid):
    app, random = rough(grid, 0, heights=True, shape=(22, 22)), np.random.default_rng(0)
    cells, centers = all_cells(app)
    viewers = [scout(app, centers[n], radius) for n, radius in [(30, 3), (30, 3), (400, 5.5)]]
    expected = np.full(len(cells), UNSEEN)
    for tick in range(30):
        if tick % 3 == 0:
            app.world.teleport(random.choice(viewers), *random.choice(centers))
        elif tick == 20:
            app.world.despawn(viewers.pop())
        else:
            wall(app, *random.choice(cells, 4), solid=tick % 2 == 0)
        app.tick()
        expected[expected == VISIBLE] = REMEMBERED
        for _, (at, eyes) in app.world.query(Transform, Sight):
            seen = app.navigation.field_of_view(at, eyes.radius)
            expected[(cells[:, None] == seen).all(axis=2).any(axis=1)] = VISIBLE
        assert np.array_equal(app.fog_of_war.at(*centers.T), expected)
    assert np.array_equal(app.fog_of_war.known.ravel(), expected)
    assert set(expected) == {UNSEEN, REMEMBERED, VISIBLE}


def test_only_a_viewer_who_changes_cell_or_is_near_an_edit_looks_again(monkeypatch):
    app, looks, look = field(shape=(40, 40)), [], sight.field_of_view
    monkeypatch.setattr(
        sight, "field_of_view", lambda land, *rest: looks.append(rest[:2]) or look(land, *rest)
    )
    at = app.world.get(scout(app, (5.1, 5.1)), Transform)
    scout(app, (30.5, 30.5))
    app.tick()
    looks.clear()
    at.x = 5.9
    app.tick(3)
    assert looks == []
    at.x = 6.1
    app.tick(3)
    wall(app, (31, 31))
    app.tick(3)
    assert looks == [(6.5, 5.5), (30.5, 30.5)]


@on_each_orientation
def test_the_ground_is_bright_dim_or_black_with_soft_edges(grid):
    app = field(grid, (60, 60))
    (x, y), left = grid.center(30, 30), grid.center(12, 12)
    hero = scout(app, left, 5, fade=0)
    app.step()
    app.world.teleport(hero, x, y)
    app.tick()
    assert [brightness(app, *place) for place in [(x, y), left, grid.center(50, 50)]] == pytest.approx(
        [1, 0.45, 0], abs=0.01
    )
    edge = np.array([brightness(app, x + out, y) for out in np.arange(2.5, 8, 0.125)])
    assert (edge[0], edge[-1]) == (1, 0)
    assert -0.16 < np.diff(edge).min() < np.diff(edge).max() <= 0.01


def test_a_cell_brightens_over_the_fades_time_whether_or_not_frames_are_drawn():
    pictures = []
    for advance in (isoecs.App.step, isoecs.App.tick):
        app = field(shape=(30, 30))
        hero = scout(app, (3, 3), fade=0.5)
        app.step()
        app.world.teleport(hero, 20.5, 20.5)
        for _ in range(16):
            advance(app)
        assert brightness(app, 20.5, 20.5) == pytest.approx(0.5, abs=0.01)
        pictures.append(app.screenshot())
        app.tick(16)
        assert brightness(app, 20.5, 20.5) == 1
    assert np.array_equal(*pictures)


@on_each_orientation
def test_a_veil_kept_up_step_by_step_equals_one_painted_afresh(grid):
    app = rough(grid, 2, walls=0.1, shape=(24, 24))
    hero = scout(app, grid.center(0, 0))
    for n in range(15):
        app.world.teleport(hero, *grid.center(n, n))
        app.step()
    kept = app.renderer.veil.brightness.copy()
    for app.fog_of_war.remembered in (0.1, 0.45):
        app.render()
    assert np.array_equal(kept, app.renderer.veil.brightness)


@pytest.mark.parametrize("figure", [Sprite, Mesh])
def test_figures_out_of_sight_are_not_drawn_picked_or_labelled_but_props_are_remembered(figure):
    app = field(shape=(30, 30))
    app.assets.add_image("red", np.full((20, 20, 4), (255, 0, 0, 255), np.uint8), anchor=(10, 10))
    hero = scout(app, (20.5, 20.5), fade=0)
    app.models.add("red", shapes.box(0.4, (255, 0, 0)))
    enemy = app.world.spawn(Transform(21.5, 20.5), figure("red"))
    chest = app.world.spawn(Transform(20.5, 21.5), Sprite("red"), MaterialClass("prop"))
    app.gui.add(Label("Grub", follow=enemy, color=(0, 0, 255)))
    app.camera.look_at(21, 21)

    def shown():
        has_label = (app.step()[..., 2] > 200).any()
        return [app.pick(*app.camera.to_screen(*at)).entity for at in [(21.5, 20.5), (20.5, 21.5)]], has_label

    assert shown() == ([enemy, chest], True)
    app.world.teleport(hero, 3, 3)
    assert shown() == ([None, chest], False)
    app.fog_of_war.enabled = False
    assert shown() == ([enemy, chest], True)
    assert brightness(app, 10, 25) == 1


def test_exploring_forgetting_and_a_map_that_grows():
    app = field(shape=(20, 20))
    fog = app.fog_of_war
    fog.enable()
    fog.explore((10.5, 10.5), 2)
    assert (fog.known == REMEMBERED).sum() == 13
    app.add_tiles([[0]], ["sand"], origin=(-5, -5))
    assert fog.at([10.5, 12.5, 13.5, -4.5], 10.5).tolist() == [REMEMBERED, REMEMBERED, UNSEEN, UNSEEN]
    fog.explore()
    assert (fog.known == REMEMBERED).all()
    fog.forget()
    assert not fog.known.any()


def test_loading_a_map_forgets_the_last(tmp_path):
    path = tmp_path / "empty.tmx"
    path.write_text(
        '<map orientation="isometric" width="2" height="1" tilewidth="64" tileheight="32">'
        '<layer name="ground" width="2" height="1"><data encoding="csv">0,0</data></layer></map>'
    )
    app = field()
    app.fog_of_war.enable()
    app.fog_of_war.explore()
    app.load_map(path)
    app.add_tiles([[0, 0]], ["grass"])
    assert app.fog_of_war.known.tolist() == [[UNSEEN, UNSEEN]]


def test_its_state_can_be_saved_and_restored():
    first, second = (rough(isoecs.Grid(), 0) for _ in range(2))
    hero = scout(first, (0.5, 0.5))
    first.tick()
    first.world.teleport(hero, 6.5, 6.5)
    second.world.spawn(Transform(6.5, 6.5), Sight(4))
    state = msgspec.msgpack.decode(msgspec.msgpack.encode(first.fog_of_war.state()))
    second.fog_of_war.restore(state)
    for app in (first, second):
        app.tick()
    assert np.array_equal(first.fog_of_war.known, second.fog_of_war.known)
    with pytest.raises(isoecs.InvalidValueError, match="damaged"):
        second.fog_of_war.restore(state | {"explored": state["explored"][:6]})
    assert np.array_equal(first.fog_of_war.known, second.fog_of_war.known)


@pytest.mark.parametrize(
    ("settings", "message"), [({"remembered": 128}, "from 0 to 1"), ({"remebered": 0.5}, 'mean "remembered"')]
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(isoecs.InvalidValueError, match=message):
        field().fog_of_war.enable(**settings)
