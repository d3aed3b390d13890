import numpy as np
import pytest

from isoecs.geometry.projection import Projection


@pytest.fixture
def projection():
    return Projection.diamond(64, 32)


@pytest.fixture
def seen(projection):
    """Reads an image at the pixel where a point of the world lands."""

    def read(image, point, layer="pixels"):
        x, y = np.floor(np.add(projection.to_plane(*point), image.anchor)).astype(int)
        assert 0 <= x < image.size[0]
        assert 0 <= y < image.size[1]
        return getattr(image, layer)[y, x].tolist()

    return read
