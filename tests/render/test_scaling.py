import numpy as np
import pytest
from PIL import Image

from isoecs.render.scaling import scale


@pytest.mark.parametrize("zoom", [0.25, 0.37, 0.9, 1.5, 3.3])
def test_scaling_agrees_with_pillow_in_floats(zoom):
    source = np.random.default_rng(1).integers(0, 256, (90, 70, 4), np.uint8)
    size = int(50 * zoom), int(70 * zoom)
    box = 8.3, 9.6, 8.3 + size[0] / zoom, 9.6 + size[1] / zoom
    alpha = source[..., 3].astype(np.float32)
    planes = [
        np.asarray(Image.fromarray(plane).resize(size, Image.Resampling.BILINEAR, box))
        for plane in (*(source[..., n] * alpha for n in range(3)), alpha)
    ]
    expected = np.dstack([*(plane / planes[3] for plane in planes[:3]), planes[3]])
    assert np.abs(scale(source, box[:2], (zoom, zoom), size) - expected).max() <= 0.51
