"""The game's own components. Prefabs are made of these and the engine's, and saves hold them as they are."""

from dataclasses import dataclass, field
from typing import Literal

from .definitions import (
    Amount,
    Count,
    GearSlot,
    ImageName,
    ItemId,
    Positive,
    PrefabId,
    QuestId,
    Share,
    SoundName,
    SpellId,
    Words,
)

Side = Literal["hero", "enemy"]


@dataclass
class Named:
    name: Words
    height: Positive = 1
    """Of its body, in cells: for clicks, and for what floats over it."""


@dataclass
class Health:
    maximum: Positive
    side: Side = "enemy"
    lost: Amount = 0
    bleeds: PrefabId = ""
    """It marks the ground at each wound."""

    @property
    def points(self) -> float:
        return self.maximum - self.lost

    @property
    def share(self) -> float:
        return self.points / self.maximum


@dataclass
class Mana:
    maximum: Positive
    regain: Amount = 2
    spent: Amount = 0

    @property
    def points(self) -> float:
        return self.maximum - self.spent


@dataclass
class Fighter:
    speed: Amount
    spells: list[SpellId] = field(default_factory=list)
    ready_at: dict[SpellId, float] = field(default_factory=dict)
    chilled_until: float = 0


@dataclass
class Casting:
    spell: SpellId
    aim: tuple[float, float]
    began: float
    landed: bool = False


@dataclass
class Dashing:
    spell: SpellId
    until: float
    has_hit: bool = False


@dataclass
class Missile:
    spell: SpellId
    side: Side
    power: float
    bursts_at: float


@dataclass
class Enemy:
    behaviour: Literal["chase", "sidle", "swoop", "kite", "support"] = "chase"
    sight: Amount = 7
    """It attacks a hero who comes this near."""
    loner: bool = False
    """It calls no others to a fight, answers no call, and guards nothing."""
    boss: bool = False
    angry: bool = False
    raiding: bool = False
    home: tuple[float, float] | None = None


@dataclass
class Hero:
    fists: SpellId
    target: int = 0
    """What he is on his way to fight or use."""
    worked: float = 0
    placing: ItemId = ""


@dataclass
class Voyage:
    seed: int


@dataclass
class Pack:
    items: dict[ItemId, int] = field(default_factory=dict)
    worn: dict[GearSlot, ItemId] = field(default_factory=dict)


@dataclass
class Journal:
    tally: dict[str, int] = field(default_factory=dict)
    done: list[QuestId] = field(default_factory=list)
    seconds: float = 0


@dataclass
class Usable:
    verb: Words
    seconds: Amount = 0
    reach: Positive = 1.5
    needs: dict[ItemId, Count] = field(default_factory=dict)
    """These are used up."""
    guarded: Amount = 0
    """It cannot be used while an enemy is this near."""
    sound: SoundName = ""
    shows: PrefabId = ""


@dataclass
class Loot:
    """Given when it is used, or dropped when it dies. 1.25 is one, and a second one time in four."""

    items: dict[ItemId, Amount]


@dataclass
class Becomes:
    """What takes its place once it is used or dead, and after how many seconds it is back, if ever."""

    prefab: PrefabId = ""
    back: Amount = 0


@dataclass
class Returning:
    prefab: PrefabId
    due: float


@dataclass
class Teaches:
    spell: SpellId


@dataclass
class Ambush:
    """Who rises round it when it is used."""

    enemies: dict[PrefabId, Count]


@dataclass
class Passage:
    """Using it leads to another level, and there to beside the passage back."""

    level: str
    doorstep: tuple[float, float] = (1.5, 1.5)


@dataclass
class Escape:
    """Using it wins the game."""


@dataclass
class Hearth:
    """Food is cooked within its radius, and wounds mend while no enemy is roused."""

    radius: Positive = 4
    mends: Amount = 2


@dataclass
class Pickup:
    item: ItemId
    amount: int = 1


@dataclass
class Fleeting:
    """It is despawned after so long, and its light dies down meanwhile."""

    seconds: Positive
    sound: SoundName = ""


@dataclass
class Arc:
    """A stroke of lightning through these points."""

    points: list[tuple[float, float, float]]


@dataclass
class Variants:
    """Its sprite or decal is one of these, at random."""

    images: tuple[ImageName, ...]


@dataclass
class Lamp:
    """Its light is turned down by day, lest it glare."""

    intensity: Positive = 1.1


@dataclass
class Ambience:
    day: SoundName
    night: SoundName
    shadow: Share = 0
    """The sun's."""


@dataclass
class Raids:
    """Each night's waves. The last night's go on for all that follow."""

    nights: list[dict[PrefabId, Count]]
    dusk: float = 19.5
    dawn: float = 5
    pause: Positive = 40
    survived: int = 0
    next_wave: float | None = None
    """None by day."""


@dataclass
class Extras:
    """More prefabs that are spawned in the same place: a second emitter, a mark on the ground."""

    prefabs: tuple[PrefabId, ...]


@dataclass
class Waypoint:
    to: int


@dataclass
class Ghost:
    """Marks the picture of a building that is about to be placed."""


IN_PREFABS = (
    *(Named, Health, Mana, Fighter, Enemy, Hero, Pack, Journal, Usable, Loot, Becomes, Teaches, Ambush),
    *(Passage, Escape, Hearth, Fleeting, Variants, Lamp, Ambience, Raids, Extras),
)
IN_PLAY = (Casting, Dashing, Missile, Returning, Pickup, Arc, Waypoint, Ghost, Voyage)
