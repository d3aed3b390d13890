import collections
import enum
import functools
import math
import sys
import typing
from dataclasses import dataclass, field, make_dataclass

import msgspec
import numpy as np
import pytest

from isoecs.components import Body, Box, Light, Prism, ShadowCaster, Sprite, Transform
from isoecs.ecs import Component
from isoecs.saves import SaveError


@dataclass
class Holder:
    value: object


class Mood(enum.Enum):
    CALM = 1
    CROSS = 2


class Ways(enum.IntFlag):
    UP = 1
    DOWN = 2


class Pair(typing.NamedTuple):
    left: int
    right: tuple


class Note(msgspec.Struct):
    text: str


@dataclass(frozen=True, slots=True)
class Key:
    number: int


class Tag:
    pass


class Homespun:
    def __init__(self, size):
        self.size = size


@dataclass
class Listed(list):
    name: str


class Feeling(Component):
    mood: Mood
    depth: int | None = None


VALUES = [
    *(
        None,
        True,
        0,
        -(2**63),
        2**200,
        -0.0,
        math.inf,
        0.1,
        2j,
        "",
        "naïve 🦀",
        "\udc80",
        b"\0",
        bytearray(b"a"),
    ),
    *([1, [2.0]], (), (1, (2, [3])), {1, "a"}, frozenset({(1, 2)}), {(1, 2): {"$": "v"}, Key(1): None}),
    *(collections.deque([1], 3), collections.Counter("aab"), collections.OrderedDict(b=1, a=2)),
    *(collections.defaultdict(list, a=[1]), Mood.CROSS, Ways.UP | Ways.DOWN, Pair(1, (2,)), Note("hi")),
    *(Holder([Holder(Key(2))]), np.float32(1.5), np.int64(3), np.bool_(True), Transform(1, 2), Box(1, 2, 3)),
]


@pytest.mark.parametrize("value", VALUES, ids=lambda value: type(value).__name__)
def test_a_value_comes_back_equal_and_of_its_type(app, reloaded, value):
    entity = app.world.spawn(Holder(value))
    loaded = reloaded(app).world.get(entity, Holder).value
    assert (loaded, type(loaded)) == (value, type(value))
    assert isinstance(value, set) or repr(loaded) == repr(value)


@pytest.mark.parametrize(
    "array",
    [np.arange(6.0).reshape(2, 3).T, np.zeros((0, 2), bool), np.array(["ab"]), np.ones(2, [("a", "i2", 3)])],
)
def test_an_array_comes_back_writable(app, reloaded, array):
    entity = app.world.spawn(Holder(array))
    loaded = reloaded(app).world.get(entity, Holder).value
    assert (loaded.dtype, loaded.shape, loaded.flags.writeable) == (array.dtype, array.shape, True)
    assert (loaded == array).all()


def test_a_generator_goes_on_where_it_was(app, reloaded):
    dice = np.random.default_rng(3)
    dice.random()
    entity = app.world.spawn(Holder(dice))
    assert reloaded(app).world.get(entity, Holder).value.random() == dice.random()


def test_columns_come_back_with_their_nones_and_objects(app, reloaded):
    prism = Prism([(0, 0), (1, 0), (0, 1)], 2)
    first = [Feeling(Mood.CALM), Sprite("red", box=(1, 2, 3)), ShadowCaster(prism), Body(hits=["wall"])]
    second = [Feeling(Mood.CROSS, 4), Sprite("blue"), ShadowCaster(), Light((1, 2, 3), 4)]
    entities = app.world.spawn(*first), app.world.spawn(*second)
    world = reloaded(app).world
    for entity, components in zip(entities, (first, second), strict=True):
        assert sorted(map(repr, world.components(entity))) == sorted(map(repr, components))


def looped():
    items = []
    items.append(items)
    return items


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ({"a": [1, Holder(lambda: 0)]}, r"Holder\.value\['a'\]\[1\]\.value: a function cannot be saved"),
        (Homespun(1), r"Holder\.value: a Homespun cannot be saved.*register"),
        (Listed("a"), r"Holder\.value: a Listed cannot be saved"),
        (np.array([None]), r"Holder\.value: an array of objects"),
        (collections.defaultdict(Tag), r"Holder\.value: a defaultdict"),
        (looped(), r"Holder\.value\[0\].*holds itself"),
        (object(), r"Holder\.value: .* cannot be saved"),
        (Holder, r"Holder\.value: a type cannot be saved"),
    ],
)
def test_what_cannot_be_saved_is_named_before_anything_is_written(app, value, words):
    app.world.spawn()
    app.world.spawn(Holder(value))
    with pytest.raises(SaveError, match=f'"slot" was not saved: entity 2: {words}'):
        app.saves.save("slot")
    assert not app.saves.folder.exists()


def test_a_column_written_with_nan_stops_the_save_and_one_past_its_range_does_not(app, reloaded):
    entity = app.world.spawn(Transform(0, 0), Sprite("red"))
    app.world.table(Sprite).columns["alpha"][app.world.row(entity)] = 1.0001
    assert reloaded(app).world.get(entity, Sprite).alpha == 1
    app.world.table(Transform).columns["y"][app.world.row(entity)] = math.nan
    with pytest.raises(SaveError, match=r"entity 1: Transform\.y must be a finite number"):
        app.saves.save("slot")


def test_tags_enums_and_registered_classes_are_components_too(new_app):
    app, later = new_app(), new_app()
    app.saves.register(Homespun)
    later.saves.register(Homespun)
    entity = app.world.spawn(Tag(), Mood.CALM, Homespun([5]))
    app.saves.save("slot")
    later.saves.load("slot")
    assert later.world.has(entity, Tag, Mood)
    assert later.world.get(entity, Homespun).size == [5]
    with pytest.raises(SaveError, match="a Homespun cannot be"):
        new_app().saves.load("slot")


def test_ignored_components_and_fields_are_left_out(app, reloaded):
    @dataclass
    class Brain:
        most: int
        callback: object = field(default=None, metadata={"save": False})

        def __post_init__(self):
            self.now = self.most

        @functools.cached_property
        def dear(self):
            return print

    brain = Brain(9, print)
    brain.now, _ = 4, brain.dear
    entity = app.world.spawn(brain, Homespun(print))
    app.saves.ignore(Homespun)
    (loaded,) = reloaded(app).world.components(entity)
    assert vars(loaded) == {"most": 9, "now": 4, "callback": None}


def of_module(module, name):
    cls = make_dataclass(name, ["size"])
    cls.__module__ = module
    return cls


def test_loading_imports_nothing(app, new_app, tmp_path, monkeypatch):
    (tmp_path / "stranger.py").write_text("open('ran', 'w').close()")
    monkeypatch.syspath_prepend(tmp_path)
    cls = of_module("stranger", "Odd")
    app.world.spawn(cls(1))
    app.saves.save("slot")
    cls.__qualname__ = "Gone"
    with pytest.raises(SaveError, match=r"Odd.*the game defines no such class"):
        new_app().saves.load("slot")
    assert "stranger" not in sys.modules
    assert not (tmp_path / "ran").exists()


def test_a_class_is_found_after_it_moves_within_its_package(app, new_app):
    cls = of_module("shop.old", "Ware")
    entity = app.world.spawn(cls(3))
    app.saves.save("slot")
    cls.__module__, later = "shop.new", new_app()
    later.saves.load("slot")
    assert later.world.get(entity, cls).size == 3


def test_two_classes_of_one_name_are_kept_apart(app, reloaded):
    one, other = of_module("land", "Twin"), of_module("sea", "Twin")
    entity = app.world.spawn(one(1), other(2))
    world = reloaded(app).world
    assert (world.get(entity, one).size, world.get(entity, other).size) == (1, 2)
