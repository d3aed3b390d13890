"""The geometry of a surface of triangles: its normals, and whether it has an inside."""

import itertools
from collections import deque
from collections.abc import Sequence

import numpy as np

from isoecs.arrays import Array

CORNER_LIMIT = 2000


def unit(vectors: Array) -> Array:
    """Scale vectors to length 1, leaving those of length 0."""
    lengths = np.sqrt(np.einsum("...a,...a", vectors, vectors))
    return np.asarray(vectors / np.maximum(lengths, 1e-30)[..., None])


def product(vectors: Array, matrix: Array) -> Array:
    """N x 3 `vectors @ matrix`. That would wake numpy's threads, which on a busy machine takes ten times longer."""
    return np.asarray(np.einsum("ab,an->bn", matrix, np.ascontiguousarray(vectors.T, float)).T)


def smooth_normals(points: Array, triangles: Array, creases: Array | None = None) -> Array:
    """Average the normals of the triangles round each place. Vertices whose `creases` differ stay apart."""
    places = _places(points, creases)
    corners = points[triangles].astype(float)
    ahead, behind = unit(np.roll(corners, -1, 1) - corners), unit(np.roll(corners, 1, 1) - corners)
    angles = np.arccos(np.clip((ahead * behind).sum(axis=2, keepdims=True), -1, 1))
    across = np.cross(ahead, behind)
    across[np.linalg.norm(across, axis=2) < 1e-6] = 0
    sums = np.zeros(points.shape)
    np.add.at(sums, places[triangles], unit(across) * angles)
    return unit(sums[places])


def creased_normals(points: Array, facing: Array, crease: float) -> Array:
    """For unshared corners: average each one's `facing` with those in its place that are within `crease`."""
    places = _places(points)
    order = np.argsort(places)
    sums = facing.astype(float)
    near = np.arange(len(order))
    for apart in itertools.count(1):  # every pair in one place is some way apart in the sorted order
        near = near[near + apart < len(order)]
        near = near[places[order[near]] == places[order[near + apart]]]
        if not near.size:
            break
        one, other = order[near], order[near + apart]
        alike = ((facing[one] * facing[other]).sum(axis=1) > np.cos(crease))[:, None]
        sums[one] += facing[other] * alike
        sums[other] += facing[one] * alike
    return unit(sums)


def is_solid(points: Array, triangles: Array) -> bool:
    """Whether the surface is closed and faces outward, so that no triangle's back can ever be seen."""
    starts = _places(points)[triangles]
    ends = np.roll(starts, 1, axis=1)
    there, back = starts * len(points) + ends, ends * len(points) + starts
    closed = np.array_equal(np.sort(there, axis=None), np.sort(back, axis=None))
    a, b, c = points.astype(float)[triangles.T]
    return closed and bool((a * np.cross(b, c)).sum() > 0)


def triangulated(outline: Sequence[Sequence[float]]) -> list[tuple[int, int, int]]:
    """Cut a polygon, which may be concave, into triangles of its corners, one ear at a time."""
    if not 3 <= len(outline) <= CORNER_LIMIT:
        raise ValueError(f"a face needs 3 to {CORNER_LIMIT} corners")
    if len(outline) == 3:
        return [(0, 1, 2)]
    sides = list(itertools.pairwise([*outline, outline[0]]))
    _, u, v = max(
        (sum(p[u] * q[v] - q[u] * p[v] for p, q in sides), u, v)
        for u, v in itertools.permutations(range(3), 2)
    )  # the flat view in which it is largest and runs anticlockwise

    def turn(a: int, b: int, c: int) -> float:
        p, q, r = outline[a], outline[b], outline[c]
        return (q[u] - p[u]) * (r[v] - p[v]) - (q[v] - p[v]) * (r[u] - p[u])

    def blocks(dent: int, a: int, b: int, c: int) -> bool:
        apart = outline[dent] not in (outline[a], outline[b], outline[c])
        return apart and min(turn(a, b, dent), turn(b, c, dent), turn(c, a, dent)) >= 0

    ring, triangles, misses = deque(range(len(outline))), [], 0
    dents = [at - 1 for at in ring if turn(at - 2, at - 1, at) < 0]
    while len(ring) >= 3:
        ear = ring[0], ring[1], ring[2]
        # A polygon that crosses itself may have no ear left; then any corner will do.
        if misses > len(ring) or (turn(*ear) >= 0 and not any(blocks(dent, *ear) for dent in dents)):
            triangles.append(ear)
            del ring[1]
            misses = misses if misses > len(ring) + 1 else 0
        else:
            ring.rotate(-1)
            misses += 1
    return triangles


def _places(points: Array, apart: Array | None = None) -> Array:
    """Number the vertices so that those in one place share a number."""
    keys = np.rint(points / (np.abs(points).max() or 1) * 1e5)
    if apart is not None:
        keys = np.column_stack([keys, np.rint(apart * 50)])
    rows = np.ascontiguousarray(keys, np.int32).view(f"V{4 * keys.shape[1]}")
    return np.unique(rows.ravel(), return_inverse=True)[1].astype(np.int64)
