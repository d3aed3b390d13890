"""Writing a baked sheet: frames packed into PNGs, and JSON in Aseprite's layout with a section of our own."""

import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from isoecs.arrays import Array
from isoecs.errors import ContentError, InvalidValueError

from .decoding import SIDE_MAPS
from .files import read_file
from .image import Box, Image, check_size
from .layouts import JSON_LIMIT


class BakedClip(NamedTuple):
    facings: Sequence[Sequence[Image]]
    """The frames of each facing. All have depth, normals and an anchor in whole pixels."""
    frame_time: float
    loop: bool


def write_sheet(folder: Path, name: str, clips: Mapping[str, BakedClip], box: Box | None) -> Path:
    """Write NAME.json, NAME.png and the side maps, and return the path of the first."""
    images: list[Image] = []
    frames: list[dict[str, Any]] = []
    tags: list[dict[str, Any]] = []
    for key, clip in clips.items():
        for facing, views in enumerate(clip.facings):
            tag = {"name": f"{key}/{facing}", "from": len(images), "to": len(images) + len(views) - 1}
            tags.append(tag | {"direction": "forward"} | ({} if clip.loop else {"repeat": "1"}))
            duration = round(clip.frame_time * 1000, 4)
            frames += [{"filename": f"{key}/{facing}/{at}", "duration": duration} for at in range(len(views))]
            images += views

    sizes, anchors = np.array([each.size for each in images]), np.array([each.anchor for each in images], int)
    anchor = anchors.max(axis=0)
    whole = (anchor - anchors + sizes).max(axis=0)
    places = _shelved(sizes)
    width, height = (places + sizes).max(axis=0).tolist()
    try:
        check_size(width, height)
    except InvalidValueError as error:
        raise InvalidValueError(f'"{name}": {error}; lower the scale, facings or fps') from None
    for frame, size, place, offset in zip(frames, sizes, places, anchor - anchors, strict=True):
        frame["frame"] = _named("xywh", *place, *size)
        frame["spriteSourceSize"] = _named("xywh", *offset, *size)
        frame.update(rotated=False, trimmed=True, sourceSize=_named("wh", *whole))

    def page(layer: str, dtype: type, *channels: int) -> Array:
        packed: Array = np.zeros((height, width, *channels), dtype)
        for image, (x, y), (w, h) in zip(images, places, sizes, strict=True):
            if (values := getattr(image, layer)) is not None:
                packed[y : y + h, x : x + w] = values
        return packed

    depth, emissive = page("depth", np.float32), page("emissive", np.uint8)
    low = math.floor(depth.min() * 16 + 0.01) / 16
    high = max(math.ceil(depth.max() * 16) / 16, low + 1 / 16)
    pages = {
        "": page("pixels", np.uint8, 4),
        ".depth": np.rint(np.maximum(depth - low, 0) / (high - low) * 65535).astype(np.uint16),
        ".normals": page("normals", np.uint8, 3),
        ".emissive": emissive if emissive.any() else None,
    }
    own = {
        "anchor": anchor.tolist(),
        "box": box,
        "depth_range": [low, high],
        "facings": len(tags) // len(clips),
        "clips": list(clips),
    }
    meta = {"app": "isoecs", "image": f"{Path(name).name}.png", "size": _named("wh", width, height)}
    return _save(folder / name, pages, {"meta": meta | {"isoecs": own, "frameTags": tags}, "frames": frames})


def check_overwrite(folder: Path, name: str) -> None:
    """Refuse to write over what is not an earlier bake: a model's texture is often named like the model."""
    paths = [
        folder / f"{name}{suffix}" for suffix in (".json", ".png", *(f".{kind}.png" for kind in SIDE_MAPS))
    ]
    if not (paths[0].is_file() and re.search(rb'"app":\s*"isoecs"', read_file(paths[0], JSON_LIMIT))):
        for path in filter(Path.exists, paths):
            raise ContentError(f"{path}: baking would overwrite this file; move it, or use another folder")


def _save(stem: Path, pages: Mapping[str, Array | None], document: object) -> Path:
    import PIL.Image

    path = Path(f"{stem}.json")
    try:
        stem.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(msgspec.json.format(msgspec.json.encode(document), indent=0) + b"\n")
        for suffix, page in pages.items():
            if page is None:  # an earlier bake's would be read with this one
                Path(f"{stem}{suffix}.png").unlink(missing_ok=True)
            else:
                PIL.Image.fromarray(page).save(f"{stem}{suffix}.png")
    except OSError as error:
        raise ContentError(f"{error.filename or stem}: cannot write the sheet: {error.strerror}") from None
    return path


def _named(keys: str, *numbers: int) -> dict[str, int]:
    return dict(zip(keys, map(int, numbers), strict=True))


def _shelved(sizes: Array) -> Array:
    """The top-left corner of each rectangle, when they are laid in rows, tallest first, a pixel apart."""
    width = max(math.sqrt((sizes + 1).prod(axis=1).sum()) * 1.1, sizes[:, 0].max())
    places = np.zeros_like(sizes)
    x = y = bottom = 0
    for index in np.argsort(-sizes[:, 1], kind="stable"):
        if x + sizes[index, 0] > width:
            x, y = 0, bottom
        places[index] = x, y
        x, bottom = x + sizes[index, 0] + 1, max(bottom, y + sizes[index, 1] + 1)
    return places
