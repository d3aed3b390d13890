"""Figures made of several images, composed into one so that they sort, pick and cast shadows as one."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array
from isoecs.assets import Assets, Image, ImageInfo
from isoecs.assets.image import to_bytes

_FACING_THE_CAMERA = (128, 128, 255)


class Stack(NamedTuple):
    images: tuple[str, ...]
    """From back to front, wherever depth maps do not say otherwise."""
    body: str
    """The one whose anchor and box are the figure's."""


class Figures:
    def __init__(self, assets: Assets) -> None:
        self._assets = assets
        self._names: dict[Stack, str] = {}

    def name(self, stack: Stack) -> str:
        """The name of the image that shows a stack. Its pixels are made when it is first drawn."""
        if len(stack.images) == 1:
            return stack.body
        if stack not in self._names:
            name = " + ".join(f"[{image}]" if image == stack.body else image for image in stack.images)
            self._add(name, stack)
            self._names[stack] = name
        return self._names[stack]

    def forget(self, images: set[str]) -> None:
        """Have the figures that use any of these images made again."""
        self._names = {stack: name for stack, name in self._names.items() if images.isdisjoint(stack.images)}

    def _add(self, name: str, stack: Stack) -> None:
        assets = self._assets
        body, infos = assets.info(stack.body), [assets.info(image) for image in stack.images]
        places = np.array([_place(info, body) for info in infos])
        low, high = places.min(axis=0), (places + [info.size for info in infos]).max(axis=0)
        if body.anchor is None:  # it is inferred from the middle of the bottom edge, which must not move
            low[0] = min(low[0], body.size[0] - high[0])
            high[0] = body.size[0] - low[0]
        places -= low
        width, height = (high - low).tolist()
        contents = np.array([info.content for info in infos]) + np.tile(places, 2)
        left, top, right, bottom = np.concatenate([contents[:, :2].min(axis=0), contents[:, 2:].max(axis=0)])
        assets.add_source(
            name,
            (width, height),
            lambda: composed([assets.image(image) for image in stack.images], places, (width, height)),
            anchor=body.anchor and (body.anchor[0] - low[0], body.anchor[1] - low[1]),
            box=body.box,
            content=(int(left), int(top), int(right), int(bottom)),
        )


def composed(images: Sequence[Image], places: Array, size: tuple[int, int]) -> Image:
    """Stack images, the last on top. At each pixel, those with depth maps trade places by them."""

    shown = np.zeros(size[::-1], bool)
    for image, (x, y) in zip(images, places, strict=True):
        shown[y : y + image.size[1], x : x + image.size[0]] |= image.pixels[..., 3] > 0
    at = np.flatnonzero(shown)  # only these pixels are worked on, and most of a frame is clear

    def stacked(maps: Sequence[Array | None], *blank: int) -> Array:
        """Layers x channels x pixels."""
        stack = np.empty((len(images), len(blank), len(at)), np.float32)
        for plane, values, (x, y) in zip(stack, maps, places, strict=True):
            if values is None:
                plane.T[:] = blank
                continue
            if values.shape[:2] != shown.shape:
                values, part = np.zeros(shown.shape + values.shape[2:], values.dtype), values
                values[y : y + part.shape[0], x : x + part.shape[1]] = part
            plane.T[:] = values.reshape(shown.size, -1).take(at, axis=0)
        return stack

    def spread(values: Array) -> Array:
        """From channels x pixels to a whole image."""
        whole = np.zeros((len(values), shown.size), values.dtype)
        whole[:, at] = values
        return np.dstack(list(whole.reshape(-1, *shown.shape)))

    colors = stacked([image.pixels for image in images], 0, 0, 0, 0) / 255
    depths = stacked([image.depth for image in images], 0)
    deep = np.flatnonzero([image.depth is not None for image in images])
    order = np.indices(depths.shape)[0]
    order[deep] = deep[depths[deep].argsort(axis=0, kind="stable")]

    alphas = np.take_along_axis(colors[:, 3:], order, 0)
    let_through = np.ones_like(alphas)
    let_through[-2::-1] = np.cumprod(1 - alphas[:0:-1], axis=0)
    shares = np.empty_like(alphas)
    np.put_along_axis(shares, order, alphas * let_through, 0)
    alpha = shares.sum(axis=0)
    shares /= np.maximum(alpha, 1e-9)

    def mixed(maps: Sequence[Array | None], *blank: int) -> Array | None:
        if all(values is None for values in maps):
            return None
        return spread(to_bytes((stacked(maps, *blank) * shares).sum(axis=0) / 255))

    glow = mixed([image.emissive for image in images], 0)
    depth = np.take_along_axis(depths, shares.argmax(axis=0, keepdims=True), 0)[0]
    return Image(
        spread(to_bytes(np.vstack([(colors[:, :3] * shares).sum(axis=0), alpha]))),
        depth=spread(depth)[..., 0] if len(deep) == len(images) else None,
        normals=mixed([image.normals for image in images], *_FACING_THE_CAMERA),
        emissive=None if glow is None else glow[..., 0],
    )


def _place(layer: ImageInfo, body: ImageInfo) -> tuple[int, int]:
    """A layer's top-left corner, from the body's. Their anchors meet, or else their bottom edges' middles."""
    if layer.anchor and body.anchor:
        x, y = body.anchor[0] - layer.anchor[0], body.anchor[1] - layer.anchor[1]
    else:
        x, y = (body.size[0] - layer.size[0]) / 2, body.size[1] - layer.size[1]
    return math.floor(x + 0.5), math.floor(y + 0.5)
