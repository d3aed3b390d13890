"""Rendering a model from every facing into a sheet."""

import math
import os
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from isoecs.assets import Image
from isoecs.assets.files import PathLike
from isoecs.assets.image import AREA_LIMIT, Box, checked_box
from isoecs.assets.packing import BakedClip, check_overwrite, write_sheet
from isoecs.errors import ContentError, InvalidValueError
from isoecs.geometry.projection import Projection

from .figure import Clip
from .loading import Up, load_clips
from .model import Model
from .raster import extent, rasterize
from .sky import Sky

STILL = "still"
"""The name of the clip that shows a model at rest."""
FACING_LIMIT = 64
FRAME_LIMIT = 20_000


def bake(
    source: Model | Mapping[str, Clip | Model] | PathLike,
    folder: PathLike,
    name: str | None = None,
    *,
    facings: int = 8,
    tile: tuple[float, float] = (64, 32),
    rise: float | None = None,
    scale: float = 1,
    up: Up = "y",
    fps: float = 12,
    supersample: int = 3,
    occlusion: float = 0,
    box: Box | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Path:
    """Write the sheet NAME.json, with its PNGs, into `folder`, and return its path.

    `source` is a model, clips by name, or a model file, whose `up` axis is then used. `occlusion`, 0..1,
    paints soft sky light into the colour. `progress` is told the frames done so far, and how many there are.
    """
    _check_options(facings, occlusion, tile_width=tile[0], tile_height=tile[1], scale=scale, fps=fps)
    label = f'"{name}"'
    if isinstance(source, str | os.PathLike):
        label, name = str(source), name or Path(source).stem
        still, moving = load_clips(source, up=up)
        source = {STILL: still, **moving}
    elif isinstance(source, Model):
        source = {STILL: source}
    if not isinstance(source, Mapping) or not source:
        raise InvalidValueError(f"there is nothing to bake in {source!r}: give a Model, clips or a file")
    if not name:
        raise InvalidValueError("a model that is built in code needs a name to be baked under")
    check_overwrite(Path(folder), name)

    clips = {key: _as_clip(key, clip, fps) for key, clip in source.items()}
    projection = Projection.diamond(*tile, rise)
    total = facings * sum(clip.frames or 1 for clip in clips.values())
    first = next(iter(clips.values())).pose(0.0).scaled(scale)
    box = checked_box(box) or _box_for_all_facings(first, facings)
    width, height = extent(first, projection)[0]
    if total > FRAME_LIMIT or width * height * total > AREA_LIMIT:
        raise ContentError(
            f"{label}: {total:,} frames of about {width:,} x {height:,} pixels are past the limit of"
            f" {FRAME_LIMIT:,} frames and {AREA_LIMIT:,} pixels; lower the scale, facings or fps"
        )

    baked, done, blank = {}, 0, True
    for key, clip in clips.items():
        count = clip.frames or 1
        views: list[list[Image]] = [[] for _ in range(facings)]
        for phase in np.linspace(0, 1, count, endpoint=not clip.loop):
            model = clip.pose(float(phase)).scaled(scale)
            sky = Sky(model) if occlusion else None
            for facing, frames in enumerate(views):
                heading = math.tau * facing / facings
                image = rasterize(model, projection, heading=heading, supersample=supersample)
                frames.append(sky.painted(image, projection, heading, occlusion) if sky else image)
                done, blank = done + 1, blank and not image.pixels[..., 3].any()
                if progress:
                    progress(done, total)
        baked[key] = BakedClip(views, clip.duration / count, clip.loop)
    if blank:
        size = " x ".join(f"{side:.2g}" for side in np.ptp(first.bounds, axis=0))
        raise ContentError(
            f"{label}: nothing shows: the model, of {size} cells, is too small or is see-through"
        )
    return write_sheet(Path(folder), name, baked, box)


def _as_clip(name: str, clip: Clip | Model, fps: float) -> Clip:
    """The clip with its number of frames settled."""
    if isinstance(clip, Model):
        return Clip(lambda phase: clip, frames=1)
    if not (isinstance(clip, Clip) and 0 < clip.duration < math.inf and (clip.frames or 1) > 0):
        raise InvalidValueError(f'clip "{name}" must be a Model, or a Clip with duration and frames above 0')
    return clip._replace(frames=clip.frames or max(round(clip.duration * fps), 1))


def _box_for_all_facings(model: Model, facings: int) -> Box:
    x, y, z = (round(side, 4) for side in model.box)
    return (x, y, z) if facings <= 2 else (max(x, y), max(x, y), z)


def _check_options(facings: int, occlusion: float, **positive: float) -> None:
    if not isinstance(facings, int) or not 1 <= facings <= FACING_LIMIT:
        raise InvalidValueError(f"facings must be from 1 to {FACING_LIMIT}, not {facings!r}")
    if not 0 <= occlusion <= 1:
        raise InvalidValueError(f"occlusion must be from 0 to 1, not {occlusion!r}")
    for option, value in positive.items():
        if not 0 < value < math.inf:
            raise InvalidValueError(f"{option.replace('_', ' ')} must be above 0, not {value!r}")
