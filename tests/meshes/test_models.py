import math

import numpy as np
import pytest
import trimesh

from isoecs.errors import InvalidValueError, NotFoundError
from isoecs.meshes import Figure, Model, from_trimesh, placement, shapes

TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]


def volume(model):
    return np.linalg.det(model.points[model.triangles].astype(float)).sum() / 6


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (shapes.box((1, 2, 3)), 6),
        (shapes.box((1, 2, 3)).mirrored(), 6),
        (shapes.sphere((1, 2, 3), sides=64), 8 * math.pi),
        (shapes.cylinder(1, 2, sides=64), 2 * math.pi),
        (shapes.cylinder(1, 3, top=0, sides=64), math.pi),
        (shapes.tube([(0, 0, 0), (3, 4, 0), (6, 8, 0)], 1, sides=64), math.pi * (10 + 4 / 3)),
    ],
)
def test_shapes_are_closed_and_face_outward(model, expected):
    assert volume(model) == pytest.approx(expected, rel=0.01)
    assert not model.materials[0].two_sided
    assert ((model.normals[model.triangles].reshape(-1, 3) * model.flat().normals).sum(axis=1) > 0.8).all()


@pytest.mark.parametrize(
    ("angle", "start", "end"),
    [("heading", (1, 0, 0), (0, 1, 0)), ("pitch", (1, 0, 0), (0, 0, 1)), ("roll", (0, 0, 1), (0, 1, 0))],
)
def test_angles_turn_the_stated_way(angle, start, end):
    assert (placement(**{angle: math.pi / 2}) @ (*start, 1))[:3] == pytest.approx(end)


def test_normals_stay_square_to_a_stretched_surface():
    ball = shapes.sphere(1, sides=64)
    for egg in (ball.scaled((1, 1, 2)), ball.warped(lambda points: points * (1, 1, 2))):
        gradient = egg.points / (1, 1, 4)
        assert egg.normals == pytest.approx(gradient / np.linalg.norm(gradient, axis=1)[:, None], abs=0.02)


def test_smoothing_can_keep_sharp_edges():
    can = shapes.cylinder(1, 1, sides=32).flat().smooth(crease=0.5)
    side = np.abs(can.normals[:, 2]) < 0.5
    assert can.normals[side, :2] == pytest.approx(can.points[side, :2], abs=0.04)
    assert np.abs(can.normals[~side, 2]) == pytest.approx(1)


def test_paint_may_depend_on_place():
    model = shapes.box().painted(lambda points: points[:, 2:] * (200, 100, 0))
    assert (model.colors[:, :3] == model.points[:, 2:] * (200, 100, 0)).all()


def test_a_part_turns_about_its_joint_and_carries_its_children():
    figure = Figure()
    figure.add("arm", joint=(0, 0, 2))
    figure.add("hand", shapes.sphere(0.1).moved(z=0.5), joint=(0, 0, 1), parent="arm")
    lift = placement(pitch=math.pi / 2)
    assert figure.pose(arm=lift).bounds.mean(axis=0) == pytest.approx((1.5, 0, 2), abs=1e-6)
    assert figure.pose(arm=lift, hand=lift).bounds.mean(axis=0) == pytest.approx((1, 0, 2.5), abs=1e-6)
    with pytest.raises(NotFoundError, match='did you mean "hand"'):
        figure.pose(hnad=lift)


def test_a_trimesh_scene_keeps_its_places_and_colours():
    cube = trimesh.creation.box((1, 2, 3))
    cube.visual.face_colors = (10, 20, 30, 255)
    scene = trimesh.Scene()
    scene.add_geometry(cube, transform=trimesh.transformations.translation_matrix((0, 1, 0)))
    model = from_trimesh(scene)
    assert model.bounds.tolist() == [[-1.5, -0.5, 0], [1.5, 0.5, 2]]
    assert volume(model) == pytest.approx(6)
    assert (model.colors == (10, 20, 30, 255)).all()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((TRIANGLE, []), "no triangles"),
        ((TRIANGLE, [(0, 1, 3)]), "triangles must be from 0 to 2, not 3"),
        ((TRIANGLE, [(0, 1, -1)]), "not -1"),
        (([(0, 0)] * 3, [(0, 1, 2)]), r"points .* not \(3, 2\)"),
        (([*TRIANGLE[:2], (0, math.nan, 0)], [(0, 1, 2)]), "points .* not nan"),
        ((TRIANGLE, [(0, 1, 2)], (300, 0, 0)), "colors .* not 300"),
        ((TRIANGLE, [(0, 1, 2)], (1, 2)), "RGB"),
    ],
)
def test_bad_arrays_are_refused(arguments, cause):
    with pytest.raises(InvalidValueError, match=cause):
        Model.of(*arguments)
