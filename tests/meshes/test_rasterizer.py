import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from isoecs.errors import InvalidValueError
from isoecs.geometry.projection import Projection
from isoecs.meshes import Material, Model, batch, depth_maps, extent, rasterize, shapes

RED, BLUE = (255, 0, 0), (0, 0, 255)
SQUARE = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], [(0, 1, 2), (0, 2, 3)]
SQUARE_UVS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
FROM_ABOVE = Projection.square(32, 32)


def cast(model, origins, directions):
    """For each ray and triangle: how far along the ray it is hit (NaN if not), and its corners' weights."""
    a, b, c = model.points[model.triangles].astype(float).transpose(1, 0, 2)
    systems = np.stack(np.broadcast_arrays(b - a, c - a, -directions[:, None]), axis=-1)
    u, v, far = np.linalg.solve(systems, (origins[:, None] - a)[..., None])[..., 0].transpose(2, 0, 1)
    return np.where((u >= 0) & (v >= 0) & (u + v <= 1), far, np.nan), np.stack([1 - u - v, u, v], axis=-1)


def scattered(seed, count=12):
    random = np.random.default_rng(seed)
    points, triangles = random.uniform(-0.5, 0.5, (3 * count, 3)), np.arange(3 * count).reshape(-1, 3)
    return Model.of(points, triangles, random.uniform(0, 255, (3 * count, 3)))


def drawn(model, projection, size, anchor, **options):
    return rasterize(model, projection, frame=(size, anchor), **options)


@pytest.mark.parametrize("seed", range(4))
def test_crossing_triangles_match_a_ray_through_every_sample(seed, projection):
    model, heading, (width, height), anchor = scattered(seed), seed * 1.3, (45, 51), (20.3, 27)
    canvas = drawn(model, projection, (width, height), anchor, heading=heading)

    y, x, sample = np.indices((height, width, 4)).reshape(3, -1)
    right, down = x + np.array([3, 7, 1, 5])[sample] / 8 - anchor[0], y + (2 * sample + 1) / 8 - anchor[1]
    origins = np.column_stack([*projection.to_world(right, down), np.zeros(len(x))])
    heights, weights = cast(model.turned(heading), origins, np.array([[*projection.to_world(0, 0, 1), 1]]))
    hit, top = ~np.isnan(heights).all(axis=1), np.nan_to_num(heights, nan=-9).argmax(axis=1)
    colors = np.einsum("rk,rkc->rc", weights[np.arange(len(x)), top], model.colors[model.triangles[top]])
    expected = (colors * hit[:, None]).reshape(height, width, 4, 4).mean(axis=2)

    assert hit.mean() > 0.2
    premultiplied = np.dstack(
        [canvas.pixels[..., :3] * (canvas.pixels[..., 3:] / 255), canvas.pixels[..., 3]]
    )
    assert (np.abs(premultiplied - expected).max(axis=2) > 1).sum() <= 2  # a sample may lie on an edge


@pytest.mark.parametrize("supersample", [1, 3])
def test_depth_and_normals_are_those_of_the_surface(supersample, projection):
    image = rasterize(shapes.sphere(0.8, sides=96).moved(z=1), projection, supersample=supersample)
    rows, columns = np.nonzero(image.normals[..., 2] > 190)
    z = image.depth[rows, columns]
    x, y = projection.to_world(columns + 0.5 - image.anchor[0], rows + 0.5 - image.anchor[1], z)
    outward = np.column_stack([x, y, z - 1]) / 0.8
    assert len(rows) > 2000
    assert np.abs(np.linalg.norm(outward, axis=1) - 1).max() < 0.004
    assert np.abs(image.normals[rows, columns] / 127.5 - 1 - outward @ projection.view_axes().T).max() < 0.02


def test_a_cube_fills_its_hexagon(seen):
    image = rasterize(shapes.box(1, RED), Projection.diamond(64, 32, rise=32), supersample=2)
    assert (image.size, image.anchor, image.box) == ((64, 64), (32, 48), (1, 1, 1))
    assert image.pixels[..., 3].sum() / 255 == pytest.approx(64 * 48, rel=0.002)
    assert len(np.unique(image.pixels[..., 3])) > 2
    assert (image.pixels[image.pixels[..., 3] > 0][:, :3] == RED).all()  # straight alpha: no dark rim


@pytest.mark.parametrize("heading", [0, math.pi / 4, 0.3, 2.2])
def test_no_sample_falls_between_triangles(heading, projection):
    x, y = np.meshgrid(*[np.linspace(-8, 8, 129)] * 2)
    ground = shapes.patch(np.dstack([x, y, 0 * x]), RED)
    assert (drawn(ground, projection, (400, 200), (200, 100), heading=heading).pixels == (*RED, 255)).all()


def test_the_back_of_a_leaf_faces_the_camera(projection, seen):
    for leaf in (Model.of(*SQUARE), Model.of(*SQUARE).scaled((1, 1, -1))):
        normal = np.array(seen(rasterize(leaf, projection), (0.5, 0.5, 0), "normals")) / 127.5 - 1
        assert normal @ projection.view_axes() == pytest.approx((0, 0, 1), abs=0.01)


def test_glow_is_mapped_only_where_it_is(projection, seen):
    image = rasterize(shapes.box(1) + shapes.box(0.4).glowing(0.6).moved(z=1), projection)
    assert (seen(image, (0, 0, 1.4), "emissive"), seen(image, (0.5, 0, 0.5), "emissive")) == (153, 0)
    assert rasterize(shapes.box(1), projection).emissive is None


def textured(texture, uvs=SQUARE_UVS, **settings):
    model = Model.of(*SQUARE, uvs=uvs, texture=texture)
    return replace(model, materials=(replace(model.materials[0], **settings),))


def test_a_texture_lands_texel_for_texel():
    texture = np.random.default_rng(1).integers(0, 256, (32, 32, 4), np.uint8) | np.uint8([0, 0, 0, 255])
    for nearest in (False, True):
        image = rasterize(textured(texture, nearest=nearest), FROM_ABOVE)
        assert np.abs(image.pixels.astype(int) - texture).max() <= 1


@pytest.mark.parametrize(("wrap", "row"), [("repeat", "rbrbrb"), ("clamp", "rrrbbb"), ("mirror", "brrbbr")])
def test_uvs_outside_the_texture_wrap(wrap, row):
    texture = np.uint8([[(*RED, 255), (*BLUE, 255)]])
    model = textured(texture, SQUARE_UVS * 3 - 1, nearest=True, wrap=(wrap, wrap))
    image = rasterize(model, Projection.square(60, 4))
    assert "".join("r" if red else "b" for red in image.pixels[2, 5::10, 0]) == row


def test_a_fine_texture_averages_rather_than_sparkles():
    texture = np.full((512, 512, 4), 255, np.uint8)
    texture[..., :3] *= (np.indices((512, 512)).sum(axis=0) % 2).astype(np.uint8)[..., None]
    image = rasterize(textured(texture), Projection.square(23, 23))
    assert np.abs(image.pixels[..., :3] - 127.5).max() < 2


def test_holes_show_what_is_behind_and_leave_no_fringe():
    leaf = textured(np.uint8([[(*RED, 255), (0, 255, 0, 0)]]), alpha="mask", wrap=("clamp", "clamp"))
    image = rasterize(leaf + Model.of(*SQUARE, BLUE).moved(z=-1e-3), FROM_ABOVE)
    assert image.pixels[16, :, :3].tolist() == [list(RED)] * 16 + [list(BLUE)] * 16


def test_a_see_through_surface_has_its_alpha():
    image = rasterize(Model.of(*SQUARE, (*RED, 100)), FROM_ABOVE, supersample=3)
    assert np.abs(image.pixels.astype(int) - (*RED, 100)).max() <= 255 / 72


def test_a_frame_cuts_off_what_is_outside_and_keeps_nothing_old(projection):
    model = scattered(5)
    (width, height), (x, y) = extent(model, projection)
    whole = drawn(model, projection, (width, height), (x, y))
    part = drawn(model, projection, (13, 9), (x - 10, y - 20))
    assert part.pixels.any()
    assert np.abs(part.pixels.astype(int) - whole.pixels[20:29, 10:23]).max() <= 1
    beside = drawn(model, projection, (width, height), (-500, 0))
    assert not any(layer.any() for layer in (beside.pixels, beside.depth, beside.normals))


def test_bands_and_threads_change_nothing(projection, monkeypatch):
    models = [scattered(seed) for seed in range(8)]
    expected = [rasterize(model, projection).pixels.astype(int) for model in models]
    monkeypatch.setattr(batch, "_BAND_SAMPLES", 1000)
    with ThreadPoolExecutor(4) as pool:
        for image, pixels in zip(
            pool.map(lambda each: rasterize(each, projection), models), expected, strict=True
        ):
            assert np.abs(image.pixels - pixels).max() <= 1


@pytest.mark.parametrize("band", [2**21, 300])
@pytest.mark.parametrize("perspective", [False, True])
def test_a_depth_map_matches_rays(perspective, band, monkeypatch):
    monkeypatch.setattr(batch, "_BAND_SAMPLES", band)
    model = scattered(3)  # the eye is among the triangles, so that some pass behind it
    y, x = np.indices((30, 37)).reshape(2, -1) + 0.5
    across = np.column_stack([(x - 18) / 20, (y - 15) / 20, np.zeros(len(x))])
    forward = np.array([[0.0, 0, 1]])
    if perspective:
        matrix = [(20, 0, 18, 0), (0, 20, 15, 0), (0, 0, 0, -1), (0, 0, 1, 0)]
        far = cast(model, 0 * forward, across + forward)[0]
        expected = np.where(far > 0, -1 / far, np.inf).min(axis=1)
    else:
        matrix = [(20, 0, 0, 18), (0, 20, 0, 15), (0, 0, 1, 0), (0, 0, 0, 1)]
        expected = np.nan_to_num(cast(model, across, forward)[0], nan=np.inf).min(axis=1)
    depths = depth_maps(model, [matrix], (37, 30))
    assert np.isfinite(expected).mean() > 0.12
    assert np.allclose(depths.ravel(), expected, rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("option", [{"heading": math.nan}, {"scale": 0}, {"scale": 1e5}, {"supersample": 9}])
def test_wild_options_never_reach_a_kernel(option, projection):
    with pytest.raises(InvalidValueError):
        rasterize(shapes.box(), projection, **option)


def test_an_empty_frame_a_misshapen_matrix_and_a_misspelt_setting_are_refused(projection):
    with pytest.raises(InvalidValueError, match="empty"):
        drawn(shapes.box(), projection, (0, 8), (0, 0))
    with pytest.raises(InvalidValueError, match="N x 4 x 4"):
        depth_maps(shapes.box(), np.eye(4), (8, 8))
    with pytest.raises(InvalidValueError, match="mirror"):
        Material(wrap=("mirorr", "clamp"))
