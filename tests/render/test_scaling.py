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
