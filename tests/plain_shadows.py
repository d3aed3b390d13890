"""The plain renderer's shadows: a ray from each fragment to the light."""

import itertools
from dataclasses import dataclass, replace

import numpy as np

from isoecs.components import Box, Cylinder, Prism

SUN_DISTANCE = 90
_NUDGES = np.array([(0, 0, 0), *itertools.product((-1, 1), repeat=3)])[:, None]
_ROUNDNESS = 0.012  # cells by which a cylinder may fall short of round


@dataclass(eq=False)
class Caster:
    low: np.ndarray
    high: np.ndarray
    shape: object = None
    heading: float = 0
    entity: int | None = None
    card: tuple | None = None  # opacity, anchor, cells to a texel, and the screen's right in the world

    def __post_init__(self):
        self.foot = np.array([*(self.low[:2] + self.high[:2]) / 2, self.low[2]])
        if isinstance(self.shape, Box):
            half = np.array([self.shape.x, self.shape.y, 0]) / 2
            self.low, self.high = self.foot - half, self.foot + half + (0, 0, self.shape.height)

    def showing(self, image, stretch, projection):
        texel = np.divide(stretch, (projection.unit_width, projection.rise))
        return replace(
            self, card=(image.pixels[..., 3] / 255, image.anchor, texel, projection.ground_axes()[0])
        )

    @property
    def is_box(self):
        return self.shape is None or isinstance(self.shape, Box)

    @property
    def bounds(self):
        if self.is_box:
            return self.low, self.high
        if self.card:
            radius, height = np.abs(self.card[0].shape[::-1] * self.card[2])
            radius += (self.high - self.low)[:2].min()
        else:
            is_round = isinstance(self.shape, Cylinder)
            radius = self.shape.radius if is_round else np.hypot(*np.transpose(self.shape.points)).max()
            height = self.shape.height
        return self.foot - (radius, radius, 0), self.foot + np.array([radius, radius, height])

    def blocks(self, start, end, toward, grow=0):
        """How much of each segment's light it stops. The light is `toward`, and a solid is larger by `grow`."""
        if self.is_box:
            return np.less_equal(*_within(start, end, self.low - grow, self.high + grow))
        start, end = start - self.foot, end - self.foot
        if self.card:
            return self._on_card(start, end, toward)
        first, last = _within(start[..., 2:], end[..., 2:], -grow, self.shape.height + grow)
        a, b = ((start + (end - start) * share.clip(0, 1)[..., None]) @ (1, 1j, 0) for share in (first, last))
        if isinstance(self.shape, Cylinder):
            return (first <= last) & (_distance(a, b) <= self.shape.radius + 1.5 * grow)
        corners = np.array(self.shape.points) @ (1, 1j) * np.exp(1j * self.heading)
        sides = list(zip(corners, np.roll(corners, 1), strict=True))
        gaps = [_distance(a - c, b - c) for c in corners] + [
            _distance(c - p, d - p) for c, d in sides for p in (a, b)
        ]
        return (first <= last) & (_meets_polygon(a, b, corners) | (np.min(gaps, axis=0) < 1.5 * grow))

    def _on_card(self, start, end, toward):
        """The art above the anchor, facing the light. Under a high light it leans back to cover its own foot."""
        opacity, anchor, texel, right = self.card
        height = (anchor[1] - np.flatnonzero(opacity.any(axis=1))[0]) * texel[1]
        away = -toward * (1, 1, 0) / np.hypot(*toward[:2])
        length = height * np.hypot(*toward[:2]) / toward[2] if toward[2] > 0 else np.inf
        lean = max((self.high - self.low)[:2].min() - length, 0)
        across = np.cross(away, (0, 0, 1))
        axes = np.array([across * np.sign(across @ right), away * lean / height + (0, 0, 1), away])
        start, end = ((point + away * lean / 2) @ np.linalg.inv(axes) for point in (start, end))
        share = start[..., 2] / (start[..., 2] - end[..., 2])
        place = (start + (end - start) * share[..., None])[..., :2]
        texels = np.clip(np.floor(place / texel * (1, -1) + anchor) + 1, 0, np.add(opacity.shape[::-1], 1))
        found = np.pad(opacity, 1)[texels[..., 1].astype(int), texels[..., 0].astype(int)]
        return found * ((share >= 0) & (share <= 1) & (place[..., 1] >= 0))


def shadow_on(points, faces, high, casters, light, is_sun, edge):
    """The least and the most shadow that each point could have, if shadows fade over `edge` outside their volumes.

    `faces` and `high` are the receiver's: the axis that each point faces along, and its box's far corner.
    """
    least, most = np.zeros((2, len(points)))
    ends = points + light * SUN_DISTANCE if is_sun else np.broadcast_to(light, points.shape)
    for caster in casters:
        low, top = caster.bounds
        near = np.less_equal(*_within(points, ends, low - 1.5 * edge, top + 1.5 * edge))
        if caster.is_box:
            near &= ~np.isin(faces, _flush_faces(high, caster, light, is_sun))
        start, end, toward = points[near], ends[near], light if is_sun else light - caster.foot
        nudges = _NUDGES * (edge if caster.card else _ROUNDNESS)
        is_whole = 1
        if not (is_sun or caster.card):  # a lamp shines out of a solid that it is inside
            inside = caster.blocks(light + nudges, light + nudges + 1e-9, toward)
            if inside.all() and not isinstance(caster.shape, Prism):
                continue
            is_whole = not inside.any()
        blocked = caster.blocks(start + nudges, end + nudges, toward)
        # Just behind a lit face the shadow is still coming in.
        way = (end - start) / np.linalg.norm(end - start, axis=1, keepdims=True)
        always = (
            np.minimum(blocked.min(axis=0), caster.blocks(start + way * 3 * edge, end, toward)) * is_whole
        )
        ever = blocked.max(axis=0) if caster.card else caster.blocks(start, end, toward, edge)
        least[near], most[near] = np.maximum(least[near], always), np.maximum(most[near], ever)
    return least, most


def _flush_faces(high, caster, light, is_sun):
    """A face that continues one of the caster's is that caster's own, if the two are level or it is lit."""
    flush = np.abs(high - caster.high) < 1e-6
    lit = light > (0 if is_sun else caster.high) - 1e-6
    return np.flatnonzero(flush & (flush[2] | lit))


def _within(start, end, low, high):
    """The first and last share of each segment that is inside a box."""
    step = np.where(end == start, 1e-300, end - start)
    with np.errstate(over="ignore"):
        a, b = (low - start) / step, (high - start) / step
    return np.minimum(a, b).max(axis=-1, initial=0), np.maximum(a, b).min(axis=-1, initial=1)


def _distance(a, b):
    """From 0 to each segment. Points are complex numbers."""
    return np.abs(a + (b - a) * np.clip((-a / np.where(a == b, 1, b - a)).real, 0, 1))


def _meets_polygon(a, b, corners):
    """Whether segments cross a polygon's edge or start inside it."""

    def side(start, end, point):
        return (np.conj(end - start) * (point - start)).imag

    crosses, winding = False, 0
    for c, d in zip(corners, np.roll(corners, 1), strict=True):
        crosses |= (side(a, b, c) * side(a, b, d) < 0) & (side(c, d, a) * side(c, d, b) < 0)
        winding += np.angle((d - a) * np.conj(c - a))
    return crosses | (np.abs(winding) > 1)
