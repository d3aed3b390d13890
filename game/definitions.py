"""The kinds of thing that the game's TOML defines. A mod may add to or patch any of them."""

from dataclasses import dataclass, field
from typing import Annotated, Literal, NamedTuple

from isoecs import Ref
from isoecs.ecs import Range

ItemId = Annotated[str, Ref("item")]
SpellId = Annotated[str, Ref("spell")]
QuestId = Annotated[str, Ref("quest")]
PrefabId = Annotated[str, Ref("prefab")]
Words = Annotated[str, Ref("string")]
ImageName = Annotated[str, Ref("image")]
SoundName = Annotated[str, Ref("sound")]
Count = Annotated[int, Range(1, 9999)]
Share = Annotated[float, Range(0, 1)]
Amount = Annotated[float, Range(0, 1e6)]
Positive = Annotated[float, Range(0.01, 1e6)]

GearSlot = Literal["weapon", "shield", "helmet"]


@dataclass(frozen=True)
class Item:
    id: str
    name: Words
    icon: ImageName
    about: Words = ""
    heals: Amount = 0
    teaches: SpellId = ""
    builds: tuple[PrefabId, ...] = ()
    """What it becomes when placed: one prefab, or one along x and one along y."""
    slot: GearSlot | None = None
    layer: Annotated[str, Ref("animation")] = ""
    """The sheet that is drawn with the hero while he wears it."""
    attack: SpellId = ""
    armour: Share = 0
    magic: Amount = 0
    """The share that it adds to spells that cost mana."""


@dataclass(frozen=True)
class Recipe:
    id: str
    makes: ItemId
    needs: dict[ItemId, Count]
    count: Count = 1
    at_fire: bool = False


@dataclass(frozen=True)
class Spell:
    """Anything that a fighter does, from a pinch to a fireball. One with an icon has a place on the hotbar."""

    id: str
    effect: Literal["strike", "bolt", "nova", "heal", "chain", "dash", "summon"]
    name: Words = ""
    about: Words = ""
    icon: ImageName = ""
    power: Amount = 0
    mana: Amount = 0
    seconds: Positive = 0.5
    """How long the caster is busy. It takes effect half way through."""
    cooldown: Amount = 0
    reach: Amount = 1.3
    radius: Amount = 0
    count: Count = 1
    """Of bolts, of a chain's links, or of what is summoned."""
    speed: Annotated[float, Range(0.1, 100)] = 10
    push: Amount = 0
    chill: Amount = 0
    """The seconds for which it slows."""
    least: Amount = 0
    """An enemy does not use it from nearer than this..."""
    below: Share = 1
    """...or with more than this share of its health."""
    clip: str = "attack"
    spawns: PrefabId = ""
    """The bolt, or what is summoned."""
    warning: PrefabId = ""
    shows: tuple[PrefabId, ...] = ()
    """Spawned where it lands."""
    scorches: PrefabId = ""
    """A decal, for the floor and for any wall that a bolt strikes."""
    sound: SoundName = ""


class Goal(NamedTuple):
    deed: str
    what: str
    amount: int

    @property
    def key(self) -> str:
        """Its entry in the journal's tally."""
        return f"{self.deed} {self.what}"


@dataclass(frozen=True)
class Quest:
    """Goals count all that the hero has ever done, so nothing can be done too early."""

    id: str
    name: Words
    about: Words
    after: tuple[QuestId, ...] = ()
    do: dict[Literal["walk", "dash", "eat", "night"], Count] = field(default_factory=dict)
    gain: dict[ItemId, Count] = field(default_factory=dict)
    build: dict[ItemId, Count] = field(default_factory=dict)
    slay: dict[PrefabId, Count] = field(default_factory=dict)
    use: dict[PrefabId, Count] = field(default_factory=dict)
    reward: dict[ItemId, Count] = field(default_factory=dict)
    vigour: Amount = 0
    """The health that it adds for good."""

    @property
    def goals(self) -> list[Goal]:
        deeds = ("do", "slay", "gain", "build", "use")
        return [Goal(deed, *wanted) for deed in deeds for wanted in getattr(self, deed).items()]


@dataclass(frozen=True)
class Habitat:
    """A `[biome]`: the share of its cells that hold each prefab. Obstacles block their cell."""

    obstacles: dict[PrefabId, Share] = field(default_factory=dict)
    undergrowth: dict[PrefabId, Share] = field(default_factory=dict)
    creatures: dict[PrefabId, Share] = field(default_factory=dict)


@dataclass(frozen=True)
class Landmark:
    """What stands in the middle of one of the island's places, and what is strewn round it."""

    centre: PrefabId = ""
    around: dict[PrefabId, Count] = field(default_factory=dict)
    obstacles: dict[PrefabId, Count] = field(default_factory=dict)
    radius: Annotated[float, Range(3, 30)] = 5


KINDS = {
    "item": Item,
    "recipe": Recipe,
    "spell": Spell,
    "quest": Quest,
    "biome": Habitat,
    "landmark": Landmark,
}
