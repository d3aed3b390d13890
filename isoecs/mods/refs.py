"""Fields that name something else in the content."""

import functools
import typing
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from msgspec import Meta


@dataclass(frozen=True)
class Ref:
    """Marks a string as the name of a definition: `Annotated[str, Ref("item")]`.

    `kind` is one that the game declares, or "prefab", "image", "animation", "particle", "material", "sound",
    "model", "theme", "map", "string" or "file". An empty string refers to nothing.
    """

    kind: str


def _to(kind: str) -> Any:
    return Annotated[str, Ref(kind)]


def _needing(kind: str) -> Any:
    return Annotated[str, Ref(kind), Meta(min_length=1)]


# The engine's own types lie below this package, so their references are marked from here.
_BUILT_IN: dict[str, dict[str, Any]] = {
    "Animation": {
        "sheet": _needing("animation"),
        "layers": Sequence[Annotated[str, Ref("animation"), Meta(min_length=1)]],
    },
    "AnimationSet": {"sheet": _to("image")},
    "Decal": {
        "image": _needing("image"),
        "receivers": Sequence[Annotated[str, Ref("material"), Meta(min_length=1)]] | None,
    },
    "Emitter": {"kind": _needing("particle")},
    "MaterialClass": {"name": _needing("material")},
    "Mesh": {"model": _needing("model")},
    "ParticleKind": {"image": _to("image"), "material": _needing("material")},
    "Prefab": {"id": _to("prefab")},
    "Skin": {"image": _to("file") | None},
    "SoundSource": {"sound": _needing("sound")},
    "Sprite": {"image": _to("image")},
    "Stain": {"image": _needing("image")},
    "Theme": {"font": _to("file") | None, "bold_font": _to("file") | None},
}


@functools.lru_cache(1024)
def field_types(cls: type) -> dict[str, Any]:
    """A class's annotations, with a `Ref` on those of the engine's own that name something."""
    is_ours = cls.__module__.startswith("isoecs.") and not cls.__module__.startswith("isoecs.game")
    return typing.get_type_hints(cls, include_extras=True) | (
        _BUILT_IN.get(cls.__name__, {}) if is_ours else {}
    )
