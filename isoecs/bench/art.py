"""Soft-edged art for the benchmark scenes, made from formulas."""

import numpy as np

from isoecs.arrays import Array, Pixels

Art = tuple[Pixels, tuple[float, float]]
"""An image and its anchor."""

GROUNDS = ("grass", "moss", "sand", "dirt")
ACTORS = tuple(f"actor{n}" for n in range(8))


def make_art(random: np.random.Generator) -> dict[str, Art]:
    def painted(inside: Array, color: tuple[float, ...] | Array, opacity: Array | float = 1.0) -> Pixels:
        """`inside` is the distance in pixels from the outline: the edge is anti-aliased over a pixel and a half."""
        rgb = np.asarray(color) * random.uniform(0.85, 1.0, (*inside.shape, 1))
        return np.dstack([rgb, np.clip(inside / 1.5 + 0.5, 0, 1) * opacity * 255]).round().astype(np.uint8)

    def blob(x: Array, y: Array, middle: tuple[float, float], radii: tuple[float, float]) -> Array:
        return np.asarray((1 - np.hypot((x - middle[0]) / radii[0], (y - middle[1]) / radii[1])) * min(radii))

    art: dict[str, Art] = {}
    y, x = np.mgrid[:32, :64] + 0.5
    diamond = np.where(abs(x - 32) / 2 + abs(y - 16) <= 16, 9.0, -9.0)
    for name, color in zip(
        GROUNDS, [(96, 150, 70), (80, 130, 72), (200, 184, 130), (140, 110, 80)], strict=True
    ):
        art[name] = painted(diamond, color), (32, 16)

    y, x = np.mgrid[:96, :64] + 0.5
    slope = abs(x - 32) / 2
    faces = np.where(y < 32 - slope, 210, np.where(x < 32, 170, 135))[..., None] * [1, 0.97, 0.92]
    art["wall"] = painted(np.minimum(y - slope, 96 - slope - y) * 0.9, faces), (32, 80)

    y, x = np.mgrid[:128, :96] + 0.5
    crown = np.max(
        [blob(x, y, (48 + 26 * np.cos(n), 46 + 24 * np.sin(n)), (20, 19)) for n in range(7)], axis=0
    )
    crown = np.maximum(crown, blob(x, y, (48, 46), (26, 24)))
    leaves = np.where(crown[..., None] > 0, (50, 120, 60), (100, 70, 40))
    art["tree"] = painted(np.maximum(crown, blob(x, y, (48, 92), (7, 32))), leaves), (48, 118)

    y, x = np.mgrid[:64, :48] + 0.5
    parts = [
        ((24, 10), (8, 9)),
        ((24, 32), (13, 16)),
        ((7, 32), (5, 12)),
        ((41, 32), (5, 12)),
        ((17, 52), (5, 11)),
        ((31, 52), (5, 11)),
    ]
    figure = np.max([blob(x, y, *part) for part in parts], axis=0)
    for name in ACTORS:
        art[name] = painted(figure, random.uniform(60, 255, 3)), (24, 58)

    y, x = np.mgrid[:64, :64] + 0.5
    spot = blob(x, y, (32, 32), (30, 30))
    art["scorch"] = painted(spot, (40, 30, 26), np.clip(spot / 14, 0, 0.8)), (32, 32)
    y, x = np.mgrid[:192, :192] + 0.5
    thickness = 0.02 + 0.3 * np.exp(-((x - 96) ** 2 + (y - 96) ** 2) / 3000)
    art["puff"] = painted(np.full(x.shape, 9.0), (220, 220, 225), thickness), (96, 150)
    return art
