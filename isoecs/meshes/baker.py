"""Rendering a model from every facing into a sheet."""

import math
import os
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from isoecs.assets import Image
from isoecs.assets.files import PathLike
from isoecs.assets.image import Box, checked_box
from isoecs.assets.packing import BakedClip, write_sheet
from isoecs.errors import InvalidValueError
from isoecs.geometry.projection import Projection

from .figure import Clip
from .loading import Up, load_clips
from .model import Model
from .raster import rasterize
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

    `source` is a model, clips by name, or a model file, whose `up` axis is then used. `occlusion`, 0..1, paints
    soft sky light into the colour. `progress` is told the frames done so far, and how many there are.
    """
    _check_options(facings, tile, scale, fps, occlusion)
    box = checked_box(box)
    if isinstance(source, str | os.PathLike):
        name = name or Path(source).stem
        still, moving = load_clips(source, up=up)
        source = {STILL: still, **moving}
    elif isinstance(source, Model):
        source = {STILL: source}
    if not isinstance(source, Mapping) or not source:
        raise InvalidValueError(
            f"there is nothing to bake in {source!r}: give a Model, clips by name or a file"
        )
    if not name:
        raise InvalidValueError("a model that is built in code needs a name to be baked under")
    clips = {key: _as_clip(key, clip, fps) for key, clip in source.items()}
    total = facings * sum(clip.frames or 1 for clip in clips.values())
    if total > FRAME_LIMIT:
        raise InvalidValueError(
            f'"{name}": {total:,} frames are past the limit of {FRAME_LIMIT:,}; lower the fps'
        )

    projection = Projection.diamond(*tile, rise)
    baked, done = {}, 0
    for key, clip in clips.items():
        count = clip.frames or 1
        views: list[list[Image]] = [[] for _ in range(facings)]
        for phase in np.linspace(0, 1, count, endpoint=not clip.loop):
            model = clip.pose(float(phase)).scaled(scale)
            box = box or _box_for_all_facings(model, facings)
            sky = Sky(model) if occlusion else None
            for facing, frames in enumerate(views):
                heading = math.tau * facing / facings
                image = rasterize(model, projection, heading=heading, supersample=supersample)
                frames.append(sky.painted(image, projection, heading, occlusion) if sky else image)
                done += 1
                if progress:
                    progress(done, total)
        baked[key] = BakedClip(views, clip.duration / count, clip.loop)
    return write_sheet(Path(folder), name, baked, box)


def _as_clip(name: str, clip: Clip | Model, fps: float) -> Clip:
    """The clip with its number of frames settled."""
    if isinstance(clip, Model):
        return Clip(lambda phase: clip, frames=1)
    if not (
        isinstance(clip, Clip) and 0 < clip.duration < math.inf and (clip.frames is None or clip.frames > 0)
    ):
        raise InvalidValueError(
            f'clip "{name}" must be a Model, or a Clip with a duration and frames above 0'
        )
    return clip._replace(frames=clip.frames or max(round(clip.duration * fps), 1))


def _box_for_all_facings(model: Model, facings: int) -> Box:
    x, y, z = (round(side, 4) for side in model.box)
    return (x, y, z) if facings <= 2 else (max(x, y), max(x, y), z)


def _check_options(
    facings: int, tile: tuple[float, float], scale: float, fps: float, occlusion: float
) -> None:
    if not isinstance(facings, int) or not 1 <= facings <= FACING_LIMIT:
        raise InvalidValueError(f"facings must be from 1 to {FACING_LIMIT}, not {facings!r}")
    for what, value in (
        ("the tile's width", tile[0]),
        ("the tile's height", tile[1]),
        ("scale", scale),
        ("fps", fps),
    ):
        if not 0 < value < math.inf:
            raise InvalidValueError(f"{what} must be above 0, not {value!r}")
    if not 0 <= occlusion <= 1:
        raise InvalidValueError(f"occlusion must be from 0 to 1, not {occlusion!r}")
