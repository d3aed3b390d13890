"""The benchmark scenes in pygame-ce, as a skilled user would write them."""

import os

os.environ.update(SDL_VIDEODRIVER="dummy", PYGAME_HIDE_SUPPORT_PROMPT="1")

import numpy as np
import pygame
from PIL import Image

from isoecs.bench.art import GROUNDS
from isoecs.bench.scenes import LIGHT_RADIUS, NIGHT, SCROLL

MODES = ("straight", "premultiplied", "RLE")


def surface_of(pixels):
    size = pixels.shape[1], pixels.shape[0]
    return pygame.image.frombytes(np.ascontiguousarray(pixels).tobytes(), size, "RGBA").convert_alpha()


def lying_flat(pixels):
    """A square image as it looks on one cell of the ground."""
    side = len(pixels)
    to_image = (side / 64, side / 32, -side / 2, -side / 64, side / 32, side / 2)
    flat = Image.fromarray(pixels).transform(
        (64, 32), Image.Transform.AFFINE, to_image, Image.Resampling.BILINEAR
    )
    return np.asarray(flat), (32, 16)


def glow(radii, color, power):
    y, x = np.ogrid[-1 : 1 : radii[1] * 2j, -1 : 1 : radii[0] * 2j]
    return (np.clip(1 - np.hypot(x, y), 0, 1)[..., None] ** power * color).astype(np.uint8)


class Peer:
    """Ground, decals and still shadows are cached in one surface; numpy culls and sorts; `fblits` draws.

    `scenery` is (art, flat, standing), where the last two are (names, x on the plane, y on the plane).
    """

    def __init__(self, plan, mode, scenery=None):
        pygame.display.init()
        self.plan, self.mode, self.screen = (
            plan,
            mode,
            pygame.display.get_surface() or pygame.display.set_mode(plan.size),
        )
        self.screen = pygame.Surface(plan.size).convert()
        more_art, flat, standing = scenery or self.generated_map()
        blob = glow((26, 13), (0, 0, 0, 150), 0.5), (26, 13)
        self.load({**plan.art, **more_art, "scorch": lying_flat(plan.art["scorch"][0]), "blob": blob})
        self.still = self.numbered(*standing)
        self.movers = np.array([self.numbers[name] for name in plan.images])
        self.left, self.top = self.corner(0)
        self.ground = pygame.Surface((plan.size[0] + plan.frames * SCROLL + 1, plan.size[1])).convert()
        decals = self.numbered(["scorch"] * len(plan.decals), *plan.projection.to_plane(*plan.decals.T))
        for things in (self.numbered(*flat), decals):
            self.blit(self.ground, *self.seen(*things, self.left, self.top, self.ground.get_size())[:3])
        if plan.recipe.lights:
            blobs = np.full(len(self.still[0]), self.numbers["blob"]), *self.still[1:]
            self.blit(self.ground, *self.seen(*blobs, self.left, self.top, self.ground.get_size())[:3])
            width, depth = plan.projection.unit_width, plan.projection.unit_depth
            self.radii = round(LIGHT_RADIUS * width * plan.zoom), round(LIGHT_RADIUS * depth * plan.zoom)
            self.glows = [
                surface_of(glow(self.radii, (*color, 255), 2)).convert() for color in plan.light_colors
            ]
            self.light_map = pygame.Surface(plan.size).convert()

    def generated_map(self):
        plan = self.plan
        j, i = np.indices(plan.ground.shape).reshape(2, -1)
        flat = np.take(GROUNDS, plan.ground.ravel()), *plan.projection.to_plane(i + 0.5, j + 0.5)
        names = ["wall"] * len(plan.walls) + ["tree"] * len(plan.trees)
        return {}, flat, (names, *plan.projection.to_plane(*np.vstack([plan.walls, plan.trees]).T))

    def load(self, art):
        self.numbers = {name: number for number, name in enumerate(art)}
        surfaces, anchors = [], []
        for pixels, anchor in art.values():
            surface = surface_of(pixels)
            if self.plan.zoom != 1:
                surface = pygame.transform.smoothscale_by(surface, self.plan.zoom)
            used = surface.get_bounding_rect()
            surface = surface.subsurface(used).copy()
            if self.mode == "premultiplied":
                surface = surface.premul_alpha()
            elif self.mode == "RLE":
                surface.set_alpha(255, pygame.RLEACCEL)
            surfaces.append(surface)
            anchors.append(np.floor(np.multiply(anchor, -self.plan.zoom) + 0.5) + used.topleft)
        self.surfaces = np.array([*surfaces, None], object)
        self.offsets, self.sizes = (
            np.array(anchors, int).T,
            np.array([each.get_size() for each in surfaces]).T,
        )

    def numbered(self, names, across, down):
        return np.array([self.numbers[name] for name in names], int), *self.in_pixels(across, down)

    def in_pixels(self, across, down):
        zoom = self.plan.zoom
        return np.floor(across * zoom + 0.5).astype(int), np.floor(down * zoom + 0.5).astype(int), down

    def corner(self, frame):
        center = np.floor(np.multiply(self.plan.center(frame), self.plan.zoom) + 0.5)
        return (center.astype(int) - np.array(self.plan.size) // 2).tolist()

    def seen(self, kinds, across, down, keys, left, top, size):
        x, y = across + (self.offsets[0] - left)[kinds], down + (self.offsets[1] - top)[kinds]
        shown = np.flatnonzero(
            (x < size[0]) & (y < size[1]) & (x > -self.sizes[0][kinds]) & (y > -self.sizes[1][kinds])
        )
        return kinds[shown], x[shown], y[shown], keys[shown]

    def blit(self, target, kinds, x, y):
        flags = pygame.BLEND_PREMULTIPLIED if self.mode == "premultiplied" else 0
        target.fblits(
            zip(self.surfaces[kinds].tolist(), zip(x.tolist(), y.tolist(), strict=True), strict=True), flags
        )

    def draw(self, frame, xs, ys):
        plan, count = self.plan, len(self.movers)
        left, top = self.corner(frame)
        self.screen.blit(self.ground, (self.left - left, self.top - top))
        across, down, keys = self.in_pixels(*plan.projection.to_plane(xs, ys))
        moving = across[:count], down[:count], keys[:count], left, top, plan.size
        if plan.recipe.lights:
            self.blit(self.screen, *self.seen(np.full(count, self.numbers["blob"]), *moving)[:3])
        both = self.seen(*self.still, left, top, plan.size), self.seen(self.movers, *moving)
        kinds, x, y, keys = map(np.concatenate, zip(*both, strict=True))
        order = keys.argsort(kind="stable" if len(keys) < 3000 else None)
        self.blit(self.screen, kinds[order], x[order], y[order])
        if plan.recipe.lights:
            self.light_map.fill(NIGHT)
            spots = zip(
                (across[count:] - left - self.radii[0]).tolist(),
                (down[count:] - top - self.radii[1]).tolist(),
                strict=True,
            )
            self.light_map.fblits(zip(self.glows, spots, strict=True), pygame.BLEND_RGB_ADD)
            self.screen.blit(self.light_map, (0, 0), special_flags=pygame.BLEND_RGB_MULT)

    def picture(self):
        return pygame.surfarray.array3d(self.screen).swapaxes(0, 1)
