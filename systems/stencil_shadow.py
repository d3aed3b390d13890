"""Casting shadows on each view's fragments."""

import functools
import math

import numpy as np

from isoecs.render import mesh_volumes, stencil, volumes
from isoecs.render.bins import bin_rects
from isoecs.render.buffers import joined
from isoecs.render.crew import Job
from isoecs.render.lighting import SUN
from isoecs.render.records import ITEM, Bins, Room
from isoecs.render.resample import Style
from isoecs.render.spatial import Rect
from isoecs.render.volumes import REACH, VOLUME, Casters, Volumes

from .base import RenderSystem
from .renderer import CameraView

_PLANES_PER_VOLUME = 16
_FRINGE = 3  # texels


class StencilShadowSystem(RenderSystem):
    """From casters, and each view's `lights` and `fragments`, to a stencil for each light that casts shadows."""

    name = "stencil_shadow"

    def process(self, dt: float) -> None:
        for view in self.renderer.views_to_paint if self.renderer.switches.shadows else ():
            casting = view.lights.records["shadows"].nonzero()[0].tolist()
            if casting and (built := self._volumes(view, casting)).used[0]:
                rects = built.rects[: built.used[0]]
                bins = bin_rects(view.buffers, "volumes", rects, view.lens.columns, view.lens.rows)
                view.sign(bins, rects, built.keys)
                view.shadows = built, bins
                view.submit(self.name, functools.partial(self._mark, view, built, bins))

    def _mark(self, view: CameraView, built: Volumes, bins: Bins, room: Room) -> Job:
        room = room._replace(size=room.size * stencil.SHADOW_WORDS)
        view.lights = view.lights._replace(
            stencil_starts=view.buffers.get("stencil starts", len(view.lights.bins.entries), np.int64),
            stencils=view.buffers.get("stencils", view.threads * room.size, np.uint64),
        )
        return stencil.job(view.lens, view.scene, view.current_fragments, view.lights, built, bins, room)

    def _volumes(self, view: CameraView, casting: list[int]) -> Volumes:
        renderer, art, lights = self.renderer, self.renderer.art, view.lights.records
        floor = float(view.items["z0"].min(initial=0))
        rect = self._casting_ground(view, casting, floor)
        items = renderer.sprites.casters(rect)
        if len(tiles := renderer.scenery.casters(rect)):
            items = joined([items, tiles], ITEM)
        blurs = {number: self._silhouette_zoom(view, float(lights["softness"][number])) for number in casting}
        looks, fringe = np.empty(len(items), np.int64), _FRINGE / min(blurs.values())
        sizes = art.projection.unit_width, art.projection.rise, fringe
        volumes.silhouettes(view.lens, lights, items, art.extents, sizes, floor, looks)
        common = art.projection.unit_width, art.projection.rise, art.shapes.shapes, floor
        casters = {
            zoom: Casters(items, *(*art.whole_slots(looks, Style(zoom)), *common))
            for zoom in set(blurs.values())
        }
        mapped = {
            number: renderer.meshes.casters(
                rect, lights[number], number == SUN, view.style.zoom, view.threads
            )
            for number in (casting if len(renderer.meshes) else ())
        }
        stamps, room = art.atlas.stamps, len(items) + 64
        while True:
            planes = view.buffers.get("planes", 6 * room * _PLANES_PER_VOLUME, np.float32)
            built = Volumes(
                view.buffers.get("volumes", room, VOLUME),
                view.buffers.get("volume rects", room, np.int64, 4),
                planes,
                view.buffers.get("volume keys", room, np.uint64),
                np.zeros(2, np.int64),
            )
            if all(
                volumes.build(view.lens, lights, number, casters[zoom], stamps, built)
                and (
                    not mapped
                    or mesh_volumes.build(view.lens, lights, number, mapped[number], stamps, floor, built)
                )
                for number, zoom in blurs.items()
            ):
                return built
            room *= 4

    def _silhouette_zoom(self, view: CameraView, softness: float) -> float:
        """A silhouette is blurred by casting it from a smaller stamp."""
        blur = max(softness * self.renderer.art.projection.unit_width / 2, 1 / view.style.zoom, 1)
        return 2.0 ** -round(math.log2(blur))

    def _casting_ground(self, view: CameraView, casting: list[int], floor: float) -> Rect:
        """The part of the plane that holds every caster whose shadow may fall in a view."""
        renderer, projection = self.renderer, self.renderer.art.projection
        placers = renderer.scenery.placers
        tallest = max(
            [
                renderer.sprites.caster_limits[0],
                renderer.meshes.tallest,
                *(placer.tallest for placer in placers),
            ]
        )
        widest = max([renderer.sprites.caster_limits[1], *(placer.widest for placer in placers)])
        width, depth = projection.unit_width, projection.unit_depth
        rise, lights = projection.rise, view.lights.records
        corners = []
        for number in casting:
            right, near, z, _, radius, *_ = lights[number].item()
            across, down = right * width, near * depth - z * rise
            if number == SUN:
                run = min((tallest - floor) / max(z, 1e-9), REACH)
                for x, y in (view.seen[:2], view.seen[2:]):
                    corners += [(x, y), (x + across * run, y + down * run)]
            else:
                corners += [
                    (across + radius * width * side, down + radius * (depth + rise) * side)
                    for side in (-1, 1)
                ]
        margin, (xs, ys) = widest + max(lights["softness"].tolist()) * width, zip(*corners, strict=True)
        return min(xs) - margin, min(ys) - margin, max(xs) + margin, max(ys) + margin
