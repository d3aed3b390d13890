"""What groups hand down to the layers in them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from isoecs.errors import ContentError
from isoecs.maps.level import MapLayer
from isoecs.maps.model import MAX_PIXELS, LayerData
from isoecs.maps.properties import parse_color
from isoecs.maps.relief import Stance
from isoecs.maps.settings import Settings
from isoecs.maps.space import Pair
from isoecs.maps.tiles import Tiles
from isoecs.render.layers import MAX_PARALLAX


class Nested(NamedTuple):
    """A layer, with the sums and products of its own values and its groups'."""

    data: LayerData
    layer: MapLayer
    offset: Pair
    parallax: Pair
    color: tuple[float, ...]
    """Red, green, blue and alpha, 0..1."""
    settings: Settings
    overrides: Settings

    @property
    def place(self) -> str:
        return f'layer "{self.layer.path}"'

    @property
    def tinted(self) -> bool:
        return self.color[:3] != (1, 1, 1)

    @property
    def z(self) -> float:
        return float((self.settings | self.overrides).get("z", 0.0))

    def shift(self, rise: float) -> Pair:
        """A layer at some z stays where Tiled shows it: part of its offset is lift, and this is the rest."""
        return self.offset[0], self.offset[1] + self.z * rise

    def allows(self, stance: Stance) -> Stance:
        """What moves with parallax is a backdrop, and stands nowhere."""
        return stance if self.parallax == (1, 1) else stance._replace(tall=False)

    def scenery_fields(self, tiles: Tiles) -> dict[str, Any]:
        left, top = tiles.space.origin
        return {
            "name": self.layer.name,
            "visible": self.layer.shown,
            "alpha": self.color[3],
            "tint": tuple(round(255 * share) for share in self.color[:3]),
            "z": self.z,
            "parallax": self.parallax,
            "parallax_origin": (left + tiles.data.parallaxoriginx, top + tiles.data.parallaxoriginy),
        }


def names_in(layers: list[LayerData], prefix: str = "") -> Iterator[str]:
    """Every layer's name, and its path."""
    for layer in layers:
        yield from (layer.name, prefix + layer.name)
        yield from names_in(layer.layers, f"{prefix}{layer.name}/")


def flattened(
    layers: list[LayerData], tiles: Tiles, overrides: dict[str, Settings], group: Nested | None = None
) -> Iterator[Nested]:
    """Bottom first, each group before what it holds."""
    for data in layers:
        path = f"{group.layer.path}/{data.name}" if group else data.name
        layer = MapLayer(data.name, path, data.id, data.type, data.class_name, data.properties)
        layer.visible = data.visible
        *tint, alpha = (part / 255 for part in parse_color(data.tintcolor) or [255] * 4)
        nested = Nested(
            data,
            layer,
            (data.offsetx, data.offsety),
            (data.parallaxx, data.parallaxy),
            (*tint, alpha * data.opacity),
            tiles.settings(data.properties, f'layer "{path}"'),
            overrides.get(data.name, {}) | overrides.get(path, {}),
        )
        if data.mode == "add":
            nested.settings.setdefault("material", "effect")
        elif data.mode != "normal":
            tiles.warn(nested.place, f'there is no blend mode "{data.mode}", so it is drawn normally')
        yield (nested := _within(group, nested) if group else nested)
        yield from flattened(data.layers, tiles, overrides, nested)


def _within(group: Nested, own: Nested) -> Nested:
    group.layer.adopt(own.layer)
    offset = group.offset[0] + own.offset[0], group.offset[1] + own.offset[1]
    parallax = group.parallax[0] * own.parallax[0], group.parallax[1] * own.parallax[1]
    if max(map(abs, parallax)) > MAX_PARALLAX or max(map(abs, offset)) > MAX_PIXELS:
        raise ContentError(f"{own.place}: with those of its groups, its parallax or offset is too large")
    color = tuple(outer * inner for outer, inner in zip(group.color, own.color, strict=True))
    settings, overrides = group.settings | own.settings, group.overrides | own.overrides
    return Nested(own.data, own.layer, offset, parallax, color, settings, overrides)
