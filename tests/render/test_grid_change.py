import numpy as np

import isoecs


def test_a_new_grid_of_the_same_projection_leaves_no_old_pixels():
    app = isoecs.App((128, 64))
    for orientation, color in [("isometric", (255, 0, 0, 255)), ("staggered", (0, 0, 255, 255))]:
        app.renderer.set_grid(isoecs.Grid((64, 32), orientation))
        app.layers.clear()
        app.assets.add_image(orientation, np.full((32, 64, 4), color, np.uint8))
        app.add_tiles(np.zeros((80, 80), int), [orientation], origin=(-40, -40))
        assert (app.step() == color).all()
