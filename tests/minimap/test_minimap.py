import math

import numpy as np
import pytest
from grids import COLORS, all_cells, field, on_each_orientation, on_every_grid

import isoecs
from isoecs import Look, PictureLayer, Tile
from isoecs.components import Marker, Sight, Transform
from isoecs.gui import Dialog, Item, Label, Panel, Slot
from isoecs.minimap import MinimapClicked

RED = [255, 0, 0]


def charted(grid=isoecs.Grid(), shape=(12, 12), *, cells=None, heights=None, **settings):  # noqa: B008
    app = field(grid, shape, cells=cells, heights=heights, size=(640, 480))
    app.minimap.show(**{"outline": False, **settings})
    return app


def color(app, x, y):
    """What the minimap shows, in the last frame, at a point of the world."""
    px, py = app.minimap.to_screen(x, y)
    return app.screenshot()[math.floor(py), math.floor(px), :3].tolist()


def inside(app):
    left, top, width, height = app.minimap.rect.inset(app.gui.style.px(10))
    return app.render()[top : top + height, left : left + width].copy()


def point(app, at, press=False):
    app.input.move_pointer(*at)
    if press:
        app.input.press("mouse_left")
    app.tick()


def test_it_is_off_in_a_new_app_and_is_the_frames_last_system():
    app = field()
    plain = app.step().copy()
    assert app.schedule.names("frame")[-2:] == ["gui", "minimap"]
    assert not app.minimap.shown
    assert np.array_equal(app.step(), plain)
    app.minimap.show()
    assert not np.array_equal(app.step(), plain)
    app.minimap.hide()
    assert np.array_equal(app.step(), plain)


def test_its_system_draws_the_map_when_run_alone():
    app = charted()
    app.schedule.enable("minimap", False)
    app.step()
    assert color(app, 6, 6) != list(COLORS["grass"])
    app.schedule.run_system("minimap", 0)
    assert color(app, 6, 6) == list(COLORS["grass"])


@on_every_grid
@pytest.mark.parametrize("scale", [1, 1.5])
def test_each_cell_shows_its_tiles_colour_inside_the_frame(grid, scale):
    cells = np.random.default_rng(0).integers(4, size=(9, 11))
    app = charted(grid, cells=cells)
    app.display_scale = scale
    frame, rect = app.step(), app.minimap.rect
    px, py = np.floor(app.minimap.to_screen(*all_cells(app)[1].T)).astype(int)
    assert np.array_equal(frame[py, px, :3], np.array(list(COLORS.values()))[cells.ravel()])
    assert (rect.width, rect.height) == (240 * scale, 150 * scale)
    assert all(map(rect.contains, px, py))
    assert max(np.ptp(px) / rect.width, np.ptp(py) / rect.height) > 0.75


def test_layers_mix_by_cover_alpha_and_tint():
    app = charted()
    speck = np.zeros((32, 64, 4), np.uint8)
    speck[14:18, 30:34] = 255
    app.assets.add_image("speck", speck)
    app.add_tiles([[0]], ["speck"], origin=(2, 2))
    layer = app.add_tiles([[0]], ["sand"], origin=(6, 6))
    layer.alpha, layer.tint = 0.5, (255, 0, 255)
    app.step()
    assert color(app, 2.5, 2.5) == pytest.approx(COLORS["grass"], abs=4)
    assert color(app, 6.5, 6.5) == pytest.approx([150, 80, 100], abs=1)
    layer.visible = False
    app.step()
    assert color(app, 6.5, 6.5) == list(COLORS["grass"])


@pytest.mark.parametrize("how", ["raised", "tall"])
def test_what_is_high_is_brighter_and_shades_the_ground_below_it(how):
    block = np.pad(np.ones((4, 4), int), 4)
    app = charted(isoecs.Grid((32, 32), "orthogonal"), heights=block if how == "raised" else None)
    if how == "tall":
        app.add_tiles(block - 1, ["grass"], box=(1, 1, 1), material="wall")
    app.step()
    assert color(app, 6, 6)[1] > color(app, 1, 1)[1] == COLORS["grass"][1] > 1.5 * color(app, 6, 8.1)[1]


def test_pictures_show_as_themselves_or_as_a_blot_on_their_foot():
    app = charted()
    app.assets.add_image(
        "flag", np.repeat([[(255, 0, 0, 255), (0, 0, 255, 255)]] * 64, 64, axis=1).astype(np.uint8)
    )
    flat, standing = Tile(Look("flag", (-64, -32))), Tile(Look("sand", (-32, -64)), (2, 2, 0.01), "prop")
    app.layers.append(PictureLayer(tiles=(flat, standing), kinds=[0, 1], positions=[(3, 3), (9, 9)]))
    app.step()
    assert [color(app, 2.5, 3.5), color(app, 3.5, 2.5), color(app, 9, 9)] == [
        RED,
        [0, 0, 255],
        list(COLORS["sand"]),
    ]


@on_each_orientation
@pytest.mark.parametrize("zoom", [None, 14])
def test_after_each_step_to_the_four_corners_it_equals_one_built_afresh(grid, zoom):
    random, trail = np.random.default_rng(0), []

    def game(cells, heights):
        app = charted(grid, cells=cells, heights=heights, zoom=zoom, outline=True)
        app.fog_of_war.enable(fade=0)
        hero = app.world.spawn(Transform(0, 0), Sight(6), Marker(shape="arrow"))
        app.camera.follow(hero)
        for place in trail:
            app.world.teleport(hero, *place)
            app.tick()
        return app, hero

    app, hero = game(random.integers(4, size=(30, 30)), random.integers(2, size=(30, 30)))
    layer = app.layers[0]
    for i, j in [(0, 0), (14, 0), (29, 0), (29, 15), (29, 29), (28, 29), (0, 29), (1, 28), (0, 1)]:
        trail.append(grid.center(i, j))
        app.world.teleport(hero, *trail[-1])
        # Heights stay, since they decide what has been seen so far.
        layer.paste(min(i, 28), min(j, 28), random.integers(4, size=(2, 2)))
        app.tick()
        assert np.array_equal(inside(app), inside(game(layer.cells, layer.heights)[0]))


@on_every_grid
def test_edits_of_tiles_and_heights_anywhere_leave_it_as_one_built_afresh(grid):
    random = np.random.default_rng(1)
    app = charted(grid, cells=random.integers(4, size=(16, 16)), heights=np.zeros((16, 16)))
    layer = app.layers[0]
    for n in range(6):
        app.step()
        for i, j in random.integers(16, size=(3, 2)).tolist():
            layer.set(i, j, int(random.integers(-1, 4)), height=random.random() * 2)
        if n == 4:
            layer.paste(0, 0, np.full((5, 16), -1))
        assert np.array_equal(inside(app), inside(charted(grid, cells=layer.cells, heights=layer.heights)))


def test_a_replaced_image_changes_its_colour():
    app = charted()
    app.step()
    app.assets.add_image("grass", np.full((32, 64, 4), (255, 0, 0, 255), np.uint8))
    app.step()
    assert color(app, 6, 6) == RED


def test_an_unseen_enemy_has_no_dot_and_a_remembered_chest_has():
    app = charted(shape=(30, 30))
    app.fog_of_war.enable(fade=0)
    hero = app.world.spawn(Transform(20, 20), Sight(5))
    places = {"visible": (22, 20), "remembered": (20, 23), "always": (28, 3)}
    for shown, place in places.items():
        app.world.spawn(Transform(*place), Marker(RED, shown=shown))
    app.world.spawn(Transform(3, 28), Marker(RED, shown="remembered"))

    def dots():
        app.step()
        return [color(app, *place) == RED for place in [*places.values(), (3, 28)]]

    assert dots() == [True, True, True, False]
    app.world.teleport(hero, 5, 5)
    assert dots() == [False, True, True, False]
    assert color(app, 5, 5)[1] == 160 > color(app, 18, 19)[1] > 70 > 30 > color(app, 25, 10)[1]
    app.fog_of_war.enabled = False
    assert dots() == [True] * 4


def test_markers_follow_their_entities_and_stack_by_layer():
    app = charted()
    top = app.world.spawn(Transform(3, 3), Marker(RED, layer=1))
    app.world.spawn(Transform(3, 3), Marker((0, 0, 255), shape="square"))
    app.step()
    assert color(app, 3, 3) == RED
    app.world.get(top, Transform).x = 9
    app.step()
    assert [color(app, 3, 3), color(app, 9, 3)] == [[0, 0, 255], RED]
    app.world.despawn(top)
    app.step()
    assert color(app, 9, 3) == list(COLORS["grass"])


@pytest.mark.parametrize("is_round", [False, True])
def test_a_far_marker_shows_at_the_edge_only_if_it_is_pinned(is_round):
    app = charted(round=is_round)
    far = app.world.spawn(Transform(900_006, -899_994), Marker(RED))
    assert not (app.step()[..., :3] == RED).all(axis=2).any()
    app.world.get(far, Marker).pinned = True
    rect, (ys, xs) = app.minimap.rect, np.nonzero((app.step()[..., :3] == RED).all(axis=2))
    assert (xs.mean(), ys.mean()) == pytest.approx((rect.right - 10, rect.center[1]), abs=1.5)


@pytest.mark.parametrize("scale", [1, 2])
def test_the_outline_is_where_the_cameras_corners_are(scale):
    app = charted(shape=(60, 60))
    app.display_scale, app.camera.zoom = scale, 0.5
    app.camera.look_at(28, 33)
    plain = app.step().copy()
    app.minimap.outline = True
    ys, xs = np.nonzero((app.step() != plain).any(axis=2))
    corners = [app.minimap.to_screen(*app.camera.to_world(*corner)) for corner in [(0, 0), app.size]]
    assert np.ravel(corners) == pytest.approx([xs.min(), ys.min(), xs.max() + 1, ys.max() + 1], abs=1.5)


@on_each_orientation
@pytest.mark.parametrize("scale", [1, 1.25, 2])
def test_a_click_moves_the_camera_and_never_reaches_the_game(grid, scale):
    app, clicks = charted(grid), []
    app.display_scale = scale
    app.input.bind("cast", "mouse_left")
    app.world.on(MinimapClicked, clicks.append)
    point(app, app.minimap.to_screen(*grid.center(9, 4)), press=True)
    assert [(click.cell, click.button) for click in clicks] == [((9, 4), "mouse_left")]
    assert app.camera.to_cell(320, 240) == (9, 4)
    assert not app.input.held("cast")
    app.input.release("mouse_left")
    point(app, (app.minimap.rect.left - 1, 60), press=True)
    assert app.input.held("cast")


def test_a_game_may_take_the_click_for_itself():
    app, clicks = charted(moves_camera=False), []
    app.world.on(MinimapClicked, clicks.append)
    point(app, app.minimap.to_screen(9, 4), press=True)
    assert (clicks[0].x, clicks[0].y) == pytest.approx((9, 4), abs=0.1)
    assert app.camera.center == (0, 0)


def test_the_map_holds_still_under_a_drag():
    app = charted(shape=(60, 60), zoom=10)
    app.camera.look_at(30, 30)
    first, second = app.minimap.to_screen(33, 30), app.minimap.to_screen(36.5, 31.5)
    point(app, first, press=True)
    for _ in range(3):
        point(app, second)
    assert app.camera.to_cell(320, 240) == (36, 31)


def test_the_wheel_zooms_in_and_back_out_to_the_whole_map():
    app = charted(shape=(60, 60))

    def width():
        return app.minimap.to_screen(1, 0)[0] - app.minimap.to_screen(0, 1)[0]

    whole = width()
    point(app, app.minimap.rect.center)
    app.input.scroll(2)
    app.tick()
    assert width() == pytest.approx(whole * 1.25**2) == app.minimap.zoom
    app.input.scroll(-5)
    app.tick()
    assert (app.minimap.zoom, width()) == (None, whole)


def test_the_corners_of_a_round_one_are_the_games():
    app = charted(round=True)
    rect = app.minimap.rect
    assert app.gui.covers(rect.left + 2, rect.center[1])
    assert not app.gui.covers(rect.left + 10, rect.top + 10)


@pytest.mark.parametrize("what", ["dialog", "tooltip", "item", "panel"])
def test_it_is_not_drawn_over_what_is_in_front(what):
    app = charted(anchor="center", width=400)
    middle = app.minimap.rect.center
    if what == "dialog":
        app.gui.add(Dialog("Rest?", "The night is long.", width=200))
    elif what == "panel":
        app.gui.add(Panel(Label("Day 3"), anchor="center"))
    elif what == "tooltip":
        app.minimap.tooltip = "The island, as far as it is known"
        point(app, (middle[0] - 150, middle[1] - 30))
        app.tick(60)
    else:
        slot = app.gui.add(
            Slot(Item("Ruby", np.full((32, 32, 4), (255, 0, 0, 255), np.uint8)), anchor="bottom_left")
        )
        point(app, slot.rect.center, press=True)
        point(app, middle)
    app.step()
    assert color(app, 6, 6)[1] < 100 or color(app, 6, 6)[0] > 120
    beside = color(app, 11, 1)
    assert beside[1] > beside[0] > beside[2] if what == "dialog" else beside == list(COLORS["grass"])
    assert (beside[1] < 100) == (what == "dialog")


def test_it_looks_the_same_whether_its_system_or_the_gui_paints_it():
    app = charted()
    app.world.spawn(Transform(3, 3), Marker(RED))
    alone = inside(app)
    app.gui.add(Label("", anchor="top_right", width=100, height=100))
    assert np.array_equal(inside(app), alone)
    assert app.minimap.inlay is not None


def test_it_can_sit_in_a_panel():
    app = field(size=(640, 480))
    app.gui.add(Panel(Label("The island"), app.minimap, anchor="bottom_left"))
    app.step()
    assert app.minimap.rect.top > 240
    assert color(app, 6, 6) == list(COLORS["grass"])


@pytest.mark.parametrize(
    "settings", [{}, {"width": 2, "height": 2}, {"zoom": 1e-4}, {"zoom": 64, "round": True, "border": 64}]
)
def test_an_app_with_no_map_and_odd_sizes_draw_and_take_clicks(settings):
    app, clicks = isoecs.App((320, 240)), []
    app.world.on(MinimapClicked, clicks.append)
    app.world.spawn(Transform(1e6, -1e6), Marker(size=64, pinned=True))
    app.minimap.show(**settings)
    app.step()
    point(app, app.minimap.rect.center, press=True)
    assert len(clicks) == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"zom": 3}, 'mean "zoom"'),
        ({"zoom": 0}, "zoom must be"),
        ({"anchor": "top-right"}, 'mean "top_right"'),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(isoecs.InvalidValueError, match=message):
        field().minimap.show(**settings)


def test_a_layer_that_is_given_another_origin_leaves_nothing_behind():
    kept, fresh = (charted(zoom=40) for _ in range(2))
    kept.step()
    for app in (kept, fresh):
        app.layers[0].origin = (40, 0)
    assert np.array_equal(inside(kept), inside(fresh))
