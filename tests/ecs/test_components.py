import copy
import dataclasses
import enum
import inspect
import math
import pickle
from typing import Annotated, ClassVar

import numpy as np
import pytest

from isoecs.components import (
    Attached,
    Box,
    Cylinder,
    Decal,
    Light,
    MaterialClass,
    Prism,
    ShadowCaster,
    Silhouette,
    Sprite,
    Sun,
    Transform,
)
from isoecs.ecs import Component, Range, World
from isoecs.errors import InvalidValueError

Mood = enum.Enum("Mood", "CALM ANGRY")
ELL = [(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)]


class Mind(Component):
    LIMIT: ClassVar[int] = 3
    mood: Mood = Mood.CALM
    target: int | None = None
    home: tuple[int, int] = (0, 0)
    fear: Annotated[float, Range(0, 1)] = 0
    path: tuple[int, ...] = ()
    asleep: bool | None = None


EXAMPLES = {
    type(example): example
    for example in (
        Transform(1, 2),
        Sprite("a"),
        Decal("a"),
        ShadowCaster(Prism(ELL, 1)),
        MaterialClass("wall"),
        Sun((1, 0, -1)),
        Light((255, 200, 0), 5),
        Attached(1),
        Mind(),
    )
}


def loose_and_attached(kind):
    loose, attached = copy.copy(EXAMPLES[kind]), copy.copy(EXAMPLES[kind])
    World().spawn(attached)
    return loose, attached


@pytest.mark.parametrize("kind", EXAMPLES)
def test_components_behave_as_dataclasses(kind):
    for component in loose_and_attached(kind):
        names = [field.name for field in dataclasses.fields(component)]
        assert names == list(inspect.signature(kind).parameters)
        for make in (copy.copy, copy.deepcopy, dataclasses.replace, lambda c: pickle.loads(pickle.dumps(c))):
            twin = make(component)
            assert twin == component == EXAMPLES[kind]
            World().spawn(twin)


def test_repr_and_equality_show_the_values():
    assert repr(Transform(1, 2.5)) == "Transform(x=1.0, y=2.5, z=0.0, heading=0.0)"
    assert dataclasses.replace(Transform(1, 2), y=3) == Transform(1, 3) != Transform(1, 2)


@pytest.mark.parametrize(
    ("kind", "name", "given", "kept"),
    [
        (Transform, "x", np.float32(0.5), 0.5),
        (Transform, "x", np.array(3), 3.0),
        (Transform, "x", -1e6, -1e6),
        (Sprite, "image", np.str_("b"), "b"),
        (Sprite, "box", np.array([0, 1, 1024]), (0.0, 1.0, 1024.0)),
        (Sprite, "tint", [np.uint8(1), 2, 3.5], (1.0, 2.0, 3.5)),
        (Sprite, "flip", np.True_, True),
        (Sprite, "blend", "multiply", "multiply"),
        (Decal, "layer", 2.0, 2),
        (Decal, "lifetime", 0, 0.0),
        (Decal, "receivers", "wall", ("wall",)),
        (Decal, "receivers", {"wall", "prop"}, ("prop", "wall")),
        (Decal, "receivers", [], ()),
        (ShadowCaster, "shape", [1, 2, 3], Box(1, 2, 3)),
        (ShadowCaster, "shape", Cylinder(1, 2), Cylinder(1, 2)),
        (ShadowCaster, "shape", Silhouette(), Silhouette()),
        (ShadowCaster, "shape", None, None),
        (Light, "direction", (0, 0, -2), (0.0, 0.0, -2.0)),
        (Mind, "mood", Mood.ANGRY, Mood.ANGRY),
        (Mind, "target", np.int64(2**53), 2**53),
        (Mind, "home", np.array([3, -4]), (3, -4)),
        (Mind, "path", (1, 2), (1, 2)),
        (Mind, "asleep", False, False),
    ],
)
def test_a_value_reads_back_the_same_on_and_off_an_entity(kind, name, given, kept):
    assert repr(getattr(dataclasses.replace(EXAMPLES[kind], **{name: given}), name)) == repr(kept)
    for component in loose_and_attached(kind):
        setattr(component, name, given)
        assert repr(getattr(component, name)) == repr(kept)


BAD_VALUES = {
    (Transform, "x"): [math.nan, -math.inf, 1e6 + 1, 10**400, "1", None, True, 1j, (1,), np.zeros(2)],
    (Transform, "heading"): [math.inf, np.float32("inf"), np.float32("nan")],
    (Sprite, "image"): [None, 3, b"a", ["a"]],
    (Sprite, "box"): [(1, 1), (1, 1, -1), (1, 1, 1025), (1, 1, math.nan), (1, 1, None), 1, "abc", {1, 2, 3}],
    (Sprite, "alpha"): [-0.1, 255],
    (Sprite, "tint"): [None, (0, 0, 256), (0, 0, 0, 0), np.zeros((3, 3))],
    (Sprite, "scale"): [0, 257],
    (Sprite, "flip"): [2, "no", None, np.zeros(2)],
    (Sprite, "blend"): ["add", 0, np.zeros(2)],
    (Decal, "size"): [(1, 0), (257, 1)],
    (Decal, "direction"): [(0, 0, 0)],
    (Decal, "reach"): [0],
    (Decal, "layer"): [0.5, 2**63, math.inf],
    (Decal, "lifetime"): [-1, math.nan, math.inf],
    (Decal, "receivers"): [3, [3]],
    (ShadowCaster, "shape"): [(1, 1), (1, 1, 0), "box", Box],
    (Sun, "direction"): [(0, 0, 0), None, (1e-200, 0, 0)],
    (Light, "radius"): [0, 257],
    (Light, "cone"): [0, 3.2],
    (Attached, "parent"): [0, None],
    (Mind, "mood"): ["CALM"],
    (Mind, "home"): [(0.5, 0)],
    (Mind, "path"): [[1], ([],)],
}


@pytest.mark.parametrize(("kind", "name"), BAD_VALUES)
def test_a_bad_value_is_refused_by_name_and_changes_nothing(kind, name):
    loose, attached = loose_and_attached(kind)
    label = f"{kind.__name__}.{name} "
    for value in BAD_VALUES[kind, name]:
        with pytest.raises(InvalidValueError, match=f"^{label}"):
            dataclasses.replace(loose, **{name: value})
        with pytest.raises(InvalidValueError, match=f"^{label}"):
            setattr(loose, name, value)
        with pytest.raises(InvalidValueError, match=f"^entity 1: {label}"):
            setattr(attached, name, value)
    assert loose == attached == EXAMPLES[kind]


def test_a_misspelt_field_is_an_error():
    with pytest.raises(AttributeError, match="alhpa"):
        Sprite("a").alhpa = 1
    with pytest.raises(TypeError, match="alhpa"):
        Sprite("a", alhpa=1)


def test_subclasses_add_fields_methods_and_a_table_of_their_own():
    class Posed(Transform):
        lean: float = dataclasses.field(default=0, kw_only=True)

        def __post_init__(self):
            self.z += self.lean

    class Tag(Component):
        pass

    world = World()
    entity = world.spawn(Posed(1, 2, lean=3), Tag())
    assert world.read([entity], Posed, "z").tolist() == [3]
    assert (len(world.table(Transform)), len(world.table(Tag))) == (0, 1)


def test_a_needless_dataclass_decorator_does_no_harm():
    @dataclasses.dataclass
    class Speed(Component):
        value: float = 2

    world = World()
    assert world.read([world.spawn(Speed())], Speed, "value").tolist() == [2]


@pytest.mark.parametrize(
    ("namespace", "message"),
    [
        ({"__annotations__": {"items": list[int]}}, "cannot hold a list"),
        ({"__annotations__": {"name": Annotated[str, Range(0, 1)]}}, "only to numbers"),
        ({"__annotations__": {"_row": int}}, "reserved"),
        ({"__annotations__": {"a": int, "b": int}, "a": 0}, "no default"),
        ({"__init__": lambda self: None}, "__post_init__"),
    ],
)
def test_a_class_that_columns_cannot_serve_is_refused(namespace, message):
    with pytest.raises(TypeError, match=message):
        type(Component)("Broken", (Component,), namespace)


@pytest.mark.parametrize("points", [ELL, ELL[::-1], np.array(ELL), [*ELL, ELL[0]], [ELL[0], *ELL]])
def test_a_prism_may_be_concave_closed_and_wound_either_way(points):
    prism = Prism(points, 2)
    assert sorted(prism.points) == sorted(ELL)
    assert len({prism, Prism(list(points), 2.0)}) == 1


def test_a_prism_may_have_straight_corners_and_64_of_them():
    assert len(Prism([(0, 0), (1, 0), (2, 0), (3, 0), (3, 1)], 1).points) == 5
    assert len(Prism([(math.cos(n / 10.2), math.sin(n / 10.2)) for n in range(64)], 1).points) == 64


@pytest.mark.parametrize(
    ("points", "message"),
    [
        ([(0, 0), (1, 1), (2, 2)], "no area"),
        ([(0, 0), (2, 2), (2, 0), (0, 1)], "cross"),
        ([(0, 0), (2, 0), (2, 2), (1, 0), (0, 2)], "cross"),
        ([(0, 0), (3, 0), (2, 0), (2, 2)], "cross"),
        ([(0, 0), (1, 0)], "3 to 64"),
        ([], "3 to 64"),
        (None, "3 to 64"),
        ([(n, n * n / 10) for n in range(65)], "3 to 64"),
        ([(0, 0), (1, 0), (0, math.nan)], "finite"),
    ],
)
def test_a_prism_must_be_a_simple_polygon(points, message):
    with pytest.raises(InvalidValueError, match=message):
        Prism(points, 1)


@pytest.mark.parametrize("size", [0, -1, 1025, math.nan, "1"])
def test_a_shape_must_have_size(size):
    for make in (lambda: Box(1, size, 1), lambda: Cylinder(size, 1), lambda: Prism(ELL, size)):
        with pytest.raises(InvalidValueError, match="above 0, at most 1024"):
            make()


def test_equal_values_of_different_types_are_kept_apart():
    weapon, armour = enum.IntEnum("Weapon", "SWORD"), enum.IntEnum("Armour", "MAIL")

    class Loot(Component):
        kind: weapon | armour

    world = World()
    entities = [world.spawn(Loot(kind)) for kind in (weapon.SWORD, armour.MAIL)]
    assert [world.get(entity, Loot).kind.name for entity in entities] == ["SWORD", "MAIL"]
