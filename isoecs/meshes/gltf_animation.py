"""The keyframes of glTF animations."""

from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array
from isoecs.errors import ContentError

from .gltf_data import GltfData, Json
from .surface import unit


class _Channel(NamedTuple):
    times: Array
    keys: Array
    """Keys x 1 x values; for a spline, keys x (tangent in, value, tangent out) x values."""
    interpolation: str
    turns: bool

    def at(self, time: float) -> Array:
        values = self.keys[:, self.keys.shape[1] // 2]
        # Times are stored as float32, so a frame that is meant to be on a key may be just before it.
        before = int(np.searchsorted(self.times, time + 1e-5)) - 1
        if before in (-1, len(values) - 1) or self.interpolation == "STEP":
            return np.asarray(values[max(before, 0)])
        span = self.times[before + 1] - self.times[before]
        t, start, end = (time - self.times[before]) / span, values[before], values[before + 1]
        if self.interpolation == "CUBICSPLINE":
            slopes = span * t * (1 - t) * (self.keys[before, 2] * (1 - t) - self.keys[before + 1, 0] * t)
            return np.asarray(start + (end - start) * t * t * (3 - 2 * t) + slopes)
        if self.turns:  # at an even pace, the shorter way round; the length is put right later
            end = end * np.copysign(1, start @ end)
            turn = np.arccos(min(float(unit(start) @ unit(end)), 1.0)) / np.pi
            return np.asarray(start * (1 - t) * np.sinc(turn * (1 - t)) + end * t * np.sinc(turn * t))
        return np.asarray(start + (end - start) * t)


class GltfAnimation:
    def __init__(self, data: GltfData, animation: Json) -> None:
        self._channels: dict[tuple[int, str], _Channel] = {}
        for channel in animation["channels"]:
            target, sampler = channel["target"], animation["samplers"][channel["sampler"]]
            if "node" in target:
                times = data.array(sampler["input"])[:, 0]
                interpolation = sampler.get("interpolation", "LINEAR")
                keys = data.array(sampler["output"]).reshape(
                    len(times), 3 if interpolation == "CUBICSPLINE" else 1, -1
                )
                self._channels[target["node"], target["path"]] = _Channel(
                    times.astype(float), keys.astype(float), interpolation, target["path"] == "rotation"
                )
        times = np.concatenate([channel.times for channel in self._channels.values()] or [np.zeros(1)])
        self._start, self.duration = float(times.min()), float(np.ptp(times))
        if not np.isfinite(self.duration):
            raise ContentError(f'animation "{animation.get("name", "")}" has a time that is not a number')

    @property
    def loops(self) -> bool:
        """glTF does not say, so an animation loops if it ends as it began."""
        for channel in self._channels.values():
            first, last = channel.at(-np.inf), channel.at(np.inf)
            if not any(
                np.allclose(first, last * sign, atol=0.02) for sign in ((1, -1) if channel.turns else (1,))
            ):
                return False
        return True

    def applied(self, nodes: list[Json], phase: float) -> list[Json]:
        """Copies of the nodes with the values that they have at a phase, 0..1."""
        nodes = [dict(node) for node in nodes]
        for (node, path), channel in self._channels.items():
            nodes[node][path] = channel.at(self._start + phase * self.duration)
        return nodes
