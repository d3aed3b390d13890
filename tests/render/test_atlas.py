import tracemalloc

import numpy as np

import isoecs
from isoecs.assets import Image
from isoecs.components import Sprite, Transform
from isoecs.render.atlas import Atlas
from isoecs.render.scaling import Planes
from isoecs.render.stamps import planes_in


def filled(width, height, value):
    return np.full((height, width, 4), (value % 256, value // 256, 0, 255), np.uint8)


def test_stamps_in_use_stay_intact_and_in_place_as_others_come_and_go():
    atlas, random, starts = Atlas(2**20), np.random.default_rng(0), {}
    for frame in range(400):
        atlas.frame += 1
        for key in [0, 1, *random.integers(2, 300, 3).tolist()]:
            picture = filled(5 + key % 70, 5 + key * 7 % 60, key)
            slot = atlas.find(key) or atlas.add(key, Planes(picture))
            assert (planes_in(atlas.memory, slot)[0] == picture.view(np.uint32)[..., 0]).all()
            assert key > 1 or atlas.stamps["start"][slot] == starts.setdefault(
                key, atlas.stamps["start"][slot]
            )
        if frame % 3 == 0:
            atlas.discard(random.integers(300, size=3).tolist())
    assert atlas.generation > 5
    assert atlas.texels.nbytes <= atlas.budget


def test_an_atlas_returns_to_its_budget_after_a_frame_that_needed_more():
    atlas = Atlas(2**20)
    atlas.add("huge", Planes(filled(800, 800, 1)))
    sizes = []
    for _ in range(2):
        atlas.frame += 1
        atlas.trim()
        sizes.append(atlas.texels.nbytes)
    assert sizes[0] > atlas.budget >= sizes[1]


def gallery(count, side, budget):
    """An app with a row of images, far apart, and the list of those that it has loaded."""
    app, loads = isoecs.App((200, 200)), []
    app.assets.budget = budget
    for n in range(count):

        def load(n=n):
            loads.append(n)
            return Image(filled(side, side, n))

        app.assets.add_source(str(n), (side, side), load, anchor=(side / 2, side / 2), box=(1, 1, 1))
        app.world.spawn(Transform(8 * n, -8 * n), Sprite(str(n)))
    return app, loads


def test_a_walk_past_ten_budgets_keeps_images_and_stamps_within_one():
    budget, side = 8 * 2**20, 256
    count = 10 * budget // (4 * side * side)
    gallery(1, side, budget)[0].step()  # so that the kernels are loaded
    app, _ = gallery(count, side, budget)
    app.camera.look_at(100, 100)
    app.step()
    tracemalloc.start()
    for n in range(count):
        app.camera.look_at(8 * n, -8 * n)
        assert app.step()[100, 100, :2].tolist() == [n % 256, n // 256]
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < budget + 2**19  # the rest is the renderer's working arrays and tables


def test_the_image_drawn_longest_ago_is_the_first_to_unload():
    app, loads = gallery(3, 256, budget=4 * 4 * 256 * 256)
    for n in (0, 1, 0, 2):
        app.camera.look_at(8 * n, -8 * n)
        app.step()
    app.assets.image("0")
    app.assets.image("1")
    assert loads == [0, 1, 2, 1]
