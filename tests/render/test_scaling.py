import numpy as np
import pytest
from PIL import Image

from isoecs.render.atlas import Atlas
from isoecs.render.scaling import Fit, Planes
from isoecs.render.stamps import planes_in

SOURCE = np.random.default_rng(1).integers(0, 256, (90, 70, 4), np.uint8)


def stamped(planes, fit, window):
    atlas = Atlas(2**22)
    slot = atlas.add("key", planes, fit, window)
    color, *maps = planes_in(atlas.memory, slot)
    return color[..., None].view(np.uint8), *maps


@pytest.mark.parametrize("flip", [1, -1])
@pytest.mark.parametrize("zoom", [0.25, 0.37, 0.9, 1.5, 3.3])
def test_scaling_agrees_with_pillow_in_floats(zoom, flip):
    width, height = int(50 * zoom), int(70 * zoom)
    box = 8.3, 9.6, 8.3 + width / zoom, 9.6 + height / zoom
    alpha, depth = SOURCE[..., 3].astype(np.float32), SOURCE[..., 0] / np.float32(64)
    *sums, coverage = [
        np.asarray(Image.fromarray(plane).resize((width, height), Image.Resampling.BILINEAR, box))
        for plane in (*(SOURCE[..., n] * alpha for n in range(3)), depth * alpha, alpha)
    ]
    fit = Fit(zoom * flip, zoom, -8.3 * zoom * flip, -9.6 * zoom, smooth=True)
    window = (0, 0, width, height) if flip > 0 else (-width, 0, 0, height)
    color, heights = (plane[:, ::flip] for plane in stamped(Planes(SOURCE, depth=depth), fit, window))
    assert np.abs(color - np.dstack([*(sums[:3] / coverage), coverage])).max() <= 0.51
    assert np.abs(heights.view(np.float32) - sums[3] / coverage)[coverage >= 1].max() < 1e-3


def test_whole_zooms_repeat_texels_and_leave_the_outside_clear():
    (color,) = stamped(Planes(SOURCE[5:20, 3:40], left=-2), Fit(3, -2), (-10, -33, 110, 4))
    expected = SOURCE[5:20, 3:40][::-1].repeat(2, axis=0).repeat(3, axis=1)
    assert (color == np.pad(expected, [(3, 4), (4, 5), (0, 0)])).all()


@pytest.mark.parametrize("zoom", [0.25, 0.37, 0.9, 1.5, 3.3])
def test_premultiplied_scaling_agrees_with_pillow_and_keeps_the_opaque_opaque(zoom):
    source = SOURCE.copy()
    source[:45, :, 3] = 255
    source[..., :3] = source[..., :3] * (source[..., 3:] / 255)
    width, height = int(50 * zoom), int(70 * zoom)
    box = 8.3, 9.6, 8.3 + width / zoom, 9.6 + height / zoom
    expected = np.dstack(
        [
            Image.fromarray(plane).resize((width, height), Image.Resampling.BILINEAR, box)
            for plane in source.astype(np.float32).transpose(2, 0, 1)
        ]
    )
    fit = Fit(zoom, zoom, -8.3 * zoom, -9.6 * zoom, smooth=True)
    (color,) = stamped(Planes(source, premultiplied=True), fit, (0, 0, width, height))
    assert np.abs(color[..., :3] * (color[..., 3:] / 255) - expected[..., :3]).max() <= 1.05
    assert np.abs(color[..., 3] - expected[..., 3]).max() <= 0.55
    assert (color[: int(28 * zoom), :, 3] == 255).all()


@pytest.mark.parametrize("size", [(1, 1), (3, 1), (1, 3), (5, 40)])
def test_a_source_narrower_than_the_filter_keeps_its_colour_and_its_weight(size):
    (color,) = stamped(
        Planes(np.full((*size, 4), (200, 90, 30, 255), np.uint8)), Fit(0.5, 0.5, smooth=True), (-2, -2, 23, 5)
    )
    assert (color[color[..., 3] > 0][:, :3] == (200, 90, 30)).all()
    assert color[..., 3].sum() == pytest.approx(
        255 * size[0] * size[1] / 4, abs=np.count_nonzero(color[..., 3]) / 2
    )
