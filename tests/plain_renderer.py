"""A slow, plain numpy renderer that states the right picture. It shares no drawing code with the engine.

It reads an app's components, layers and images, and draws its first camera. Where the rules leave a pixel open,
as at the edge of a shadow or in a cycle of intersecting boxes, it says so instead of guessing.
"""

import itertools
import math
from dataclasses import dataclass, field, replace

import numpy as np
from plain_shadows import Caster, shadow_on

from isoecs.assets import Image
from isoecs.components import (
    Decal,
    Fog,
    Light,
    MaterialClass,
    ShadowCaster,
    Silhouette,
    Sprite,
    Sun,
    Transform,
)

STAGES = ["ground", "standing", "overlay"]
TOUCH = 1e-6
HAIR = 2e-4  # cells; nearer than this to a hard edge, rounding decides
SIDE_LIGHT = (0.66, 0.82)  # on a raised cell's +x and +y sides


@dataclass
class Thing:
    """A sprite, a standing tile, part of a raised cell, or all of the flat ground."""

    image: Image | None
    low: np.ndarray
    high: np.ndarray
    material: str
    offset: tuple = (0, 0)  # from its foot to the image's first corner, at zoom 1
    stretch: tuple = (1, 1)
    tint: tuple = (255, 255, 255)
    alpha: float = 1
    blend: str | None = None
    entity: int | None = None
    stage: int = 0
    is_floor: bool = False
    side_color: np.ndarray | None = None
    caster: Caster | None = None

    @property
    def foot(self):
        return np.array([*(self.low[:2] + self.high[:2]) / 2, self.low[2]])


@dataclass
class Fragments:
    """The pixels that one thing covers."""

    thing: Thing
    pixel: np.ndarray
    color: np.ndarray  # straight, 0..1
    alpha: np.ndarray
    position: np.ndarray
    normal: np.ndarray
    face: np.ndarray  # the axis of the box's face, or -1 on a depth map
    glow: np.ndarray
    doubt: np.ndarray
    behind: np.ndarray = field(init=False)  # how many others it is in front of

    def __post_init__(self):
        self.behind = np.zeros(len(self.pixel), int)


def render(app):
    """The picture, H x W x 3 floats, and H x W bools: whether the rules settle each pixel."""
    return Plain(app).picture()


def assert_matches(app, frame=None, least_settled=0.6):
    frame = app.render() if frame is None else frame
    expected, settled = render(app)
    assert settled.mean() >= least_settled, "too much of this scene is in doubt for it to be a test"
    error = np.abs(frame[..., :3] - expected).max(axis=2) * settled
    y, x = np.unravel_index(error.argmax(), error.shape)
    assert error.max() <= 3, (
        f"{(error > 3).sum()} pixels are wrong; ({x}, {y}) is {frame[y, x, :3]}, not {expected[y, x].round(1)}"
    )


class Plain:
    def __init__(self, app):
        self.app, self.world, self.camera = app, app.world, app.camera
        self.projection = app.grid.projection
        self.zoom, self.smooth = self.camera.zoom, self.camera.sampling == "smooth"
        self.width, self.height = app.size
        self.ray = np.array([*self.projection.to_world(0.0, 0.0, 1.0), 1.0])  # toward the camera
        self.things = [*self._layers(), *self._sprites()]
        self.casters = [thing.caster for thing in self.things if thing.caster]

    def picture(self):
        found = [each for each in map(self._fragments, self.things) if len(each.pixel)]
        for first, second in itertools.combinations(found, 2):
            self._compare(first, second)
        for each in found:
            self._lay_decals(each)
            self._light(each)
            self._fog(each)

        pixels = np.tile(np.divide(self.app.background[:3], 255), (self.width * self.height, 1))
        doubt = np.zeros(len(pixels), bool)
        in_cycle = np.zeros(len(pixels), bool)
        for depth in range(max((each.behind.max() for each in found), default=0) + 1):
            drawn = np.zeros(len(pixels), bool)
            for each in found:
                chosen = each.behind == depth
                at, alpha = each.pixel[chosen], each.alpha[chosen, None] * each.thing.alpha
                blend = self._blend_of(each.thing)
                pixels[at] = _blended(pixels[at], each.color[chosen], alpha, blend)
                hides = (alpha[:, 0] > 0.9999) & (blend == "normal")
                doubt[at] = doubt[at] & ~hides | each.doubt[chosen]
                in_cycle[at] |= drawn[at]
                drawn[at] = True
        shape = self.height, self.width
        return pixels.reshape(*shape, 3) * 255, ~(doubt | in_cycle).reshape(shape)

    # What there is

    def _layers(self):
        flat, standing = [], []
        for layer in (layer for layer in self.app.layers if layer.visible):
            j, i = np.nonzero(layer.cells >= 0)
            x, y = self.app.grid.centers(i + layer.origin[0], j + layer.origin[1])
            for n in np.lexsort(np.round(self.projection.to_plane(x, y), 6)):
                tile = layer.tiles[layer.cells[j[n], i[n]]]
                z = 0.0 if layer.heights is None else layer.heights[j[n], i[n]]
                image = self.app.assets.image(tile.look.image)
                box = _box((x[n], y[n], z), tile.box or (1, 1, 0))
                thing = Thing(image, *box, tile.material, tile.look.offset, (1, 1), layer.tint, layer.alpha)
                if tile.box:
                    caster = Caster(*box) if tile.shadow else None
                    standing.append(replace(thing, stage=1, caster=caster))
                elif z > 0:
                    standing += self._raised(replace(thing, stage=1, is_floor=True))
                else:
                    flat.append(thing)
        return [self._ground(flat), *standing] if flat else standing

    def _raised(self, top):
        low, pixels = top.low * (1, 1, 0), top.image.pixels
        color = pixels[pixels[..., 3] >= 128, :3].mean(axis=0) / 255
        return [replace(top, image=None, low=low, side_color=color, caster=Caster(low, top.high)), top]

    def _ground(self, tiles):
        """Flat tiles become one picture at their own scale, so that zooming leaves no seams."""
        feet = np.array([self.projection.to_plane(*tile.foot) for tile in tiles])
        corners = (_rounded(feet) + _rounded([tile.offset for tile in tiles])).astype(int)
        origin = corners.min(axis=0)
        width, height = (corners + [tile.image.size for tile in tiles]).max(axis=0) - origin
        color = np.zeros((height, width, 4))
        for tile, (left, top) in zip(tiles, corners - origin, strict=True):
            art = _premultiplied(tile.image.pixels) * tile.alpha * np.divide([*tile.tint, 255], 255)
            below = color[top : top + art.shape[0], left : left + art.shape[1]]
            below[:] = art + below * (1 - art[..., 3:])
        color[..., :3] /= np.maximum(color[..., 3:], 1e-9)
        image = Image(np.rint(color * 255).astype(np.uint8))
        return Thing(image, np.zeros(3), np.zeros(3), tiles[0].material, tuple(origin), stage=-1)

    def _sprites(self):
        for entity, (at, sprite) in sorted(self.world.query(Transform, Sprite), key=lambda match: match[0]):
            if not sprite.visible or sprite.alpha == 0:
                continue
            kind = self.world.try_get(entity, MaterialClass)
            material, image = kind.name if kind else "actor", self.app.assets.image(sprite.image)
            stretch = -sprite.scale if sprite.flip else sprite.scale, sprite.scale
            box = _box((at.x, at.y, at.z), sprite.box)
            thing = Thing(
                image,
                *box,
                material,
                tuple(-np.multiply(image.anchor, stretch)),
                stretch,
                sprite.tint,
                sprite.alpha,
                sprite.blend,
                entity,
                STAGES.index(self.app.materials[material].stage),
                is_floor=sprite.box[2] == 0,
            )
            if (casting := self.world.try_get(entity, ShadowCaster)) is not None:
                thing.caster = Caster(*box, casting.shape, at.heading, entity)
                if isinstance(casting.shape, Silhouette):
                    thing.caster = thing.caster.showing(image, stretch, self.projection)
            yield thing

    def _blend_of(self, thing):
        return thing.blend or self.app.materials[thing.material].blend

    # Where it lands

    def _ground_under(self, x, y):
        """Where the rays through some pixels' centres meet z = 0."""
        left, top = self.camera.origin
        x, y = self.projection.to_world((x + 0.5 - left) / self.zoom, (y + 0.5 - top) / self.zoom)
        return np.stack([x, y, np.zeros_like(x)], axis=-1)

    def _fragments(self, thing):
        if thing.image is None:
            return self._sides(thing)
        image, art = thing.image, _premultiplied(thing.image.pixels)
        foot = _rounded(np.multiply(self.projection.to_plane(*thing.foot), self.zoom)) + self.camera.origin
        corner = (
            foot + (_rounded(thing.offset) if thing.stretch[1] == 1 else np.array(thing.offset)) * self.zoom
        )
        across, down = (
            _weights(self.app.size[n], image.size[n], corner[n], thing.stretch[n] * self.zoom, self.smooth)
            for n in (0, 1)
        )
        columns, rows = np.flatnonzero(across.any(axis=1)), np.flatnonzero(down.any(axis=1))
        coverage = down[rows] @ art[..., 3] @ across[columns].T
        shown = coverage > 0.5 / 255

        def sampled(values):
            planes = np.moveaxis(np.atleast_3d(values) * art[..., 3:], 2, 0)
            return np.moveaxis(down[rows] @ planes @ across[columns].T / np.maximum(coverage, 1e-12), 0, 2)

        ground = self._ground_under(*np.meshgrid(columns, rows))
        z, face, doubt = self._on_box(thing, ground)
        normal = np.eye(3)[face]
        if image.depth is not None:
            z = thing.low[2] + sampled(image.depth)[..., 0] * thing.stretch[1]
            face, doubt = np.full_like(face, -1), np.zeros_like(doubt)
        position = ground + z[..., None] * self.ray
        if image.normals is not None:
            mirror = np.sign(thing.stretch[0]), 1, 1
            normal = _unit(sampled(image.normals - 127.5) * mirror) @ self.projection.view_axes()
        elif image.depth is not None:
            normal, doubt = _slope(position, shown)
        glow = np.zeros_like(z) if image.emissive is None else sampled(image.emissive / 255)[..., 0]
        color = sampled(image.pixels[..., :3] / 255) * thing.tint / 255
        planes = rows[:, None] * self.width + columns, color, coverage, position, normal, face, glow, doubt
        return Fragments(thing, *(plane[shown] for plane in planes))

    def _on_box(self, thing, ground):
        """The height and axis of the face that each ray meets. Faces go on for ever, but nothing is below its foot."""
        with np.errstate(divide="ignore", invalid="ignore"):
            heights = np.where(self.ray == 0, np.inf, (thing.high - ground) / self.ray)
        if thing.high[2] == thing.low[2]:
            heights[..., :2] = np.inf, 1e300
        ordered = np.sort(heights)
        return np.maximum(ordered[..., 0], thing.low[2]), heights.argmin(-1), np.diff(ordered)[..., 0] < HAIR

    def _sides(self, thing):
        """A raised cell's sides are the faces of its box. Their outline follows the tile's art, to a pixel or two."""
        ground = self._ground_under(*np.meshgrid(np.arange(self.width), np.arange(self.height))).reshape(
            -1, 3
        )
        entry = ((thing.low - ground) / self.ray).max(axis=1)
        thickness = ((thing.high - ground) / self.ray).min(axis=1) - entry
        fringe = 2.5 / self.projection.rise
        pixel = np.flatnonzero(thickness > -fringe)
        z, face, _ = self._on_box(thing, ground[pixel])
        color = thing.side_color * np.take(SIDE_LIGHT, np.minimum(face, 1))[:, None] * thing.tint / 255
        doubt = (thickness[pixel] < fringe) | (face == 2)
        position, ones = ground[pixel] + z[:, None] * self.ray, np.ones(len(z))
        return Fragments(thing, pixel, color, ones, position, np.eye(3)[face], face, 0 * ones, doubt)

    # What is in front

    def _compare(self, older, newer):
        _, old, new = np.intersect1d(older.pixel, newer.pixel, assume_unique=True, return_indices=True)
        if not len(old):
            return
        a, b = older.thing, newer.thing
        by_key = round(self.projection.to_plane(*(b.foot - a.foot)[:2])[1], 7) >= 0
        verdict = b.stage > a.stage if a.stage != b.stage else self._by_rays(a, b)
        wins, doubt = by_key if isinstance(verdict, str) else verdict, False
        has_depth = min(older.face.min(), newer.face.min()) < 0
        if verdict == "intersect" and has_depth:
            lead = newer.position[new, 2] - older.position[old, 2]
            wins, doubt = np.where(lead == 0, by_key, lead > 0), (np.abs(lead) < HAIR) & (lead != 0)
        elif verdict == "apart":
            # Only overhanging art overlaps. A box that is wholly ahead, or a depth map, may overrule the key.
            ahead = (self.ray > 0) & (b.low >= a.high - TOUCH)
            behind = (self.ray > 0) & (a.low >= b.high - TOUCH)
            doubt = ahead.any() != by_key if ahead.any() != behind.any() else has_depth
        newer.behind[new] += wins
        older.behind[old] += np.logical_not(wins)
        newer.doubt[new] |= doubt
        older.doubt[old] |= doubt

    def _by_rays(self, a, b):
        """Whether the rays that meet both boxes meet `b` first, or else "intersect" or "apart"."""
        above, below = b.low[2] >= a.high[2] - TOUCH, a.low[2] >= b.high[2] - TOUCH
        if above != below and (a if above else b).is_floor:
            return bool(above)
        if above and below and (a.entity is None) != (b.entity is None):
            return a.entity is None
        # Slide `a` toward the camera: it passes through `b` between these two heights.
        with np.errstate(divide="ignore", invalid="ignore"):
            first, last = np.nanmax((b.low - a.high) / self.ray), np.nanmin((b.high - a.low) / self.ray)
        if first > last - TOUCH:
            return "apart"
        return True if first > -TOUCH else False if last < TOUCH else "intersect"

    # How it is shaded

    def _lay_decals(self, found):
        if not self.app.materials[found.thing.material].decals:
            return
        decals = sorted(self.world.query(Decal, Transform), key=lambda match: (match[1][0].layer, match[0]))
        for _, (decal, at) in decals:
            if decal.receivers is not None and found.thing.material not in decal.receivers:
                continue
            axes, lengths = _decal_axes(decal.direction, at.heading), np.array([*decal.size, 2 * decal.reach])
            place = (found.position - (at.x, at.y, at.z)) @ axes.T
            outside = (np.abs(place) - lengths / 2).max(axis=1)
            found.doubt |= np.abs(outside) < HAIR
            hit = outside < 0
            art = _premultiplied(self.app.assets.image(decal.image).pixels)
            texel = (place[hit, :2] / lengths[:2] + 0.5) * art.shape[1::-1]
            if not self.smooth:
                found.doubt[hit] |= (np.abs(texel - texel.round()) < 10 * HAIR).any(axis=1)
                texel = np.floor(texel) + 0.5
            paint = _bilinear(art, texel)
            strength = np.clip((found.normal[hit] @ -axes[2] - 0.15) / 0.55, 0, 1) * decal.alpha
            if decal.lifetime is not None:
                strength *= min(decal.lifetime / decal.fade, 1)
            color = paint[:, :3] / np.maximum(paint[:, 3:], 1e-12) * decal.tint / 255
            found.color[hit] = _blended(
                found.color[hit], color, paint[:, 3:] * strength[:, None], decal.blend
            )

    def _sun(self):
        suns = sorted(self.world.query(Sun), key=lambda match: match[0])
        return suns[-1][1][0] if suns else Sun((0, 0, -1), shadow=0)

    def _light(self, found):
        thing, sun = found.thing, self._sun()
        material = self.app.materials[thing.material]
        if not material.light:
            return
        is_mapped = thing.image is not None and thing.image.normals is not None
        shading = float(is_mapped or thing.image is None) if material.shading is None else material.shading
        toward = -_unit(np.array(sun.direction))
        dark = shading * np.clip((toward[2] - found.normal @ toward) / max(toward[2], 0.2), 0, 1)
        if found.face.min() < 0 or is_mapped:  # under a low sun, one step of an 8-bit normal shows
            found.doubt |= (dark > 0) & (dark < shading) & (toward[2] < 0.3)
        if toward[2] < 0:
            dark[:] = 1
        elif sun.shadow and material.shadows:
            dark += (1 - dark) * self._shadow(found, np.ones(len(dark), bool), toward, sun.softness, None)
        gain = np.outer(1 - sun.shadow * dark, self.app.ambient) / 255

        for entity, (light, at) in self.world.query(Light, Transform):
            source = np.array([at.x, at.y, at.z + light.height])
            way = source - found.position
            near = np.maximum(1 - np.linalg.norm(way, axis=1) / light.radius, 0)
            share = {"square": near**2, "linear": near, "smooth": near**2 * (3 - 2 * near)}[light.falloff]
            if is_mapped or not material.figure:
                share *= np.maximum((found.normal * _unit(way)).sum(axis=1), 0)
            if light.direction is not None:
                cosine = -_unit(way) @ _unit(np.array(light.direction))
                share *= np.interp(cosine, [math.cos(light.cone), math.cos(light.cone * 0.7)], [0, 1])
            if light.shadows and material.shadows:
                share *= 1 - self._shadow(found, share > 0, source, light.softness, entity)
            gain += np.outer(share, light.color) * light.intensity / 255
        found.color = np.minimum(found.color * (gain + (1 - gain) * found.glow[:, None]), 1)

    def _shadow(self, found, wanted, light, softness, lamp):
        """How much of a light is blocked. `lamp` is its entity, or None for the sun, whose `light` is a direction."""
        casters = [
            caster
            for caster in self.casters
            if caster is not found.thing.caster and (lamp is None or caster.entity != lamp)
        ]
        edge = 1.5 / (self.projection.unit_depth * min(self.zoom, 1)) + 1.5 * softness
        least, most = shadow_on(
            found.position[wanted], found.face[wanted], found.thing.high, casters, light, lamp is None, edge
        )
        found.doubt[wanted] |= most - least > 0.004
        shadow = np.zeros(len(wanted))
        shadow[wanted] = least
        return shadow

    def _fog(self, found):
        for _, (fog,) in self.world.query(Fog):
            clear = np.full(len(found.pixel), float(bool(fog.depth or fog.height)))
            if fog.depth:
                center = [*self.projection.to_world(*self.camera.center), 0]
                clear *= np.interp(
                    (center - found.position) @ self.projection.ground_axes()[1], fog.depth, [1, 0]
                )
            if fog.height:
                clear *= np.interp(found.position[:, 2], fog.height[::-1], [0, 1])
            hidden, blend, sun = (1 - clear) * fog.density, self._blend_of(found.thing), self._sun()
            day = np.divide(self.app.ambient, 255) * (1 - sun.shadow * (sun.direction[2] > 0))
            color = {"normal": day * fog.color / 255, "additive": 0, "multiply": 1}[blend]
            found.color += (color - found.color) * hidden[:, None]


def _box(foot, size):
    half = np.multiply(size, (0.5, 0.5, 0))
    return foot - half, foot - half + size


def _rounded(values):
    return np.floor(np.add(values, 0.5))


def _unit(vectors):
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-300)


def _premultiplied(pixels):
    art = pixels / 255
    art[..., :3] *= art[..., 3:]
    return art


def _blended(below, color, alpha, blend):
    if blend == "additive":
        return np.minimum(below + color * alpha, 1)
    return below + ((color if blend == "normal" else below * color) - below) * alpha


def _weights(pixels, texels, start, stretch, smooth):
    """[pixel, texel] along one axis: a tent as wide as the larger of the two, or else the nearest texel."""
    place = (np.arange(pixels)[:, None] + 0.5 - start) / stretch
    if not smooth:
        return (np.floor(place + 1e-6 * np.sign(stretch)) == np.arange(texels)) * 1.0
    width = max(1 / abs(stretch), 1)
    around = np.floor(place) + np.arange(-math.ceil(width) - 1, math.ceil(width) + 2)
    total = np.maximum(width - np.abs(around + 0.5 - place), 0).sum(axis=1, keepdims=True)
    return np.maximum(width - np.abs(np.arange(texels) + 0.5 - place), 0) / total


def _bilinear(art, places):
    last = np.array(art.shape[1::-1]) - 1
    places = np.clip(places - 0.5, 0, last)
    (left, top), (across, down) = places.astype(int).T, (places % 1).T[..., None]
    right, bottom = np.minimum(left + 1, last[0]), np.minimum(top + 1, last[1])
    upper, lower = (art[row, left] * (1 - across) + art[row, right] * across for row in (top, bottom))
    return upper * (1 - down) + lower * down


def _slope(position, shown):
    """A depth map's normals, which are settled only where it is flat for a pixel all round."""
    padded = np.pad(
        np.where(shown[..., None], position, np.nan), [(1, 1), (1, 1), (0, 0)], constant_values=np.nan
    )
    left, right, above, below = padded[1:-1, :-2], padded[1:-1, 2:], padded[:-2, 1:-1], padded[2:, 1:-1]
    bend = np.abs(left + right - 2 * position) + np.abs(above + below - 2 * position)
    return _unit(np.nan_to_num(np.cross(right - left, below - above))), ~(bend.max(axis=-1) < 1e-4)


def _decal_axes(direction, heading):
    """The ways of an image's rows, its columns and its projection: along +x on floors, upright on walls."""
    through = _unit(np.array(direction))
    is_steep = abs(through[2]) > 0.75
    across = _unit((1, 0, 0) - through * through[0] if is_steep else np.cross((0, 0, 1), through))
    down = np.cross(across, through)
    cosine, sine = math.cos(heading), math.sin(heading)
    return np.array([across * cosine + down * sine, down * cosine - across * sine, through])
