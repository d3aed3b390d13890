"""Kernels that measure distances to solids, and sweep cylinders against them."""

import math

from isoecs.arrays import Array, Record
from isoecs.jit import inline, kernel
from isoecs.physics.records import SLOP, STATIC

QUERY, SHOT, RUSH, SQUEEZE = range(4)
"""Why a cast is made. Solids stand still for a query, have just moved for a shot, and will in a rush.

A rush or a squeeze is a body's own move, which what it already touches must not stop. A squeeze meets only
what is static.
"""
_THINNEST = 1e-6  # so that no ray slips between two edges that share a corner


@inline
def _nearest(solid: Record, edges: Array, x: float, y: float) -> tuple[float, float, float]:
    """In the solid's frame: a point's distance, negative inside, and the way out from the nearest edge."""
    least, out_x, out_y, inside = math.inf, 1.0, 0.0, False
    for edge in range(solid.first, solid.end):
        ax, ay, bx, by = edges[edge, 0], edges[edge, 1], edges[edge, 2], edges[edge, 3]
        ex, ey = bx - ax, by - ay
        share = min(max(((x - ax) * ex + (y - ay) * ey) / max(ex * ex + ey * ey, 1e-300), 0.0), 1.0)
        away_x, away_y = x - ax - ex * share, y - ay - ey * share
        distance = math.sqrt(away_x * away_x + away_y * away_y)
        if distance < least:
            least = distance
            if distance > 0:
                out_x, out_y = away_x / distance, away_y / distance
        if solid.closed and (ay > y) != (by > y) and x < ax + ex * (y - ay) / ey:
            inside = not inside
    sign = -1.0 if inside else 1.0
    return sign * least - solid.radius, sign * out_x, sign * out_y


@inline
def _local(solid: Record, x: float, y: float) -> tuple[float, float]:
    return x * solid.cos + y * solid.sin, y * solid.cos - x * solid.sin


@inline
def _entry(solid: Record, edges: Array, x: float, y: float, dx: float, dy: float, radius: float) -> float:
    """The multiple of (dx, dy) after which a point that is outside first comes within `radius` of an edge."""
    first, squared = math.inf, dx * dx + dy * dy
    for edge in range(solid.first, solid.end):
        for end in (0, 2):
            px, py = x - edges[edge, end], y - edges[edge, end + 1]
            toward, aside = -(px * dx + py * dy), px * dy - py * dx
            spare = radius * radius * squared - aside * aside
            if toward > 0 and spare >= 0:
                first = min(first, max(toward - math.sqrt(spare), 0.0) / squared)
        ex, ey = edges[edge, 2] - edges[edge, 0], edges[edge, 3] - edges[edge, 1]
        px, py = x - edges[edge, 0], y - edges[edge, 1]
        length = math.sqrt(ex * ex + ey * ey)
        side, closing = px * ey - py * ex, dx * ey - dy * ex
        if side * closing < 0 and abs(side) >= radius * length:
            t = (abs(side) - radius * length) / abs(closing)
            if 0 <= (px + dx * t) * ex + (py + dy * t) * ey <= length * length:
                first = min(first, t)
    return first


@inline
def _heights_overlap(path: Record, solid: Record) -> tuple[float, float]:
    """The shares of a path between which it is level with some of a solid."""
    if path.dz == 0:
        return (0.0, 1.0) if solid.bottom - path.height <= path.z < solid.top else (1.0, 0.0)
    one, other = (solid.bottom - path.height - path.z) / path.dz, (solid.top - path.z) / path.dz
    return max(min(one, other), 0.0), min(max(one, other), 1.0)


@inline
def _sweep(path: Record, solid: Record, edges: Array, purpose: int) -> None:
    begin, end = _heights_overlap(path, solid)
    if begin >= min(end, path.t):
        return
    moves, lag = 0.0 if purpose == QUERY else 1.0, 1.0 if purpose == SHOT else 0.0
    dx, dy = _local(solid, path.dx - solid.dx * moves, path.dy - solid.dy * moves)
    x, y = _local(solid, path.x - solid.x + solid.dx * lag, path.y - solid.y + solid.dy * lag)
    x, y = x + dx * begin, y + dy * begin
    gap, out_x, out_y = _nearest(solid, edges, x, y)
    radius, t = max(path.radius, _THINNEST), begin
    if purpose >= RUSH:
        if gap <= 0:
            return
        radius = max(min(radius - 3 * SLOP, 0.75 * gap if gap < radius else radius), radius / 2)
    elif purpose == SHOT and gap > radius - SLOP and out_x * dx + out_y * dy >= 0:
        radius = min(radius, gap / 2)  # it has just bounced off
    if gap > radius:
        t += _entry(solid, edges, x, y, dx, dy, radius + solid.radius)
    elif purpose >= RUSH and out_x * dx + out_y * dy >= 0:
        return
    if t <= end and t < path.t:
        _, out_x, out_y = _nearest(solid, edges, x + dx * (t - begin), y + dy * (t - begin))
        path.t, path.owner, path.layer = t, solid.owner, solid.category
        path.nx, path.ny = out_x * solid.cos - out_y * solid.sin, out_x * solid.sin + out_y * solid.cos
        path.nz = 0.0
        if t == begin and begin > 0:
            path.nx, path.ny, path.nz = 0.0, 0.0, -math.copysign(1.0, path.dz)


@kernel
def cast(paths: Array, solids: Array, which: Array, edges: Array, purpose: int) -> None:
    """Shorten each path's `t` to the first of `solids[which]` that it meets. Ties go to the earlier solid."""
    for path in paths:
        x, y = path.x + path.dx / 2, path.y + path.dy / 2
        reach_x = abs(path.dx) / 2 + path.radius + _THINNEST
        reach_y = abs(path.dy) / 2 + path.radius + _THINNEST
        for index in which:
            solid = solids[index]
            if abs(solid.x - x) > solid.half_x + reach_x + abs(solid.dx):
                continue
            if abs(solid.y - y) > solid.half_y + reach_y + abs(solid.dy):
                continue
            if solid.sensor or not (solid.category & path.mask and solid.mask & path.category):
                continue
            if solid.owner > 0 and solid.owner in (path.skip, path.other_skip):
                continue
            if (solid.shots_only and purpose >= RUSH) or (purpose == SQUEEZE and solid.kind != STATIC):
                continue
            _sweep(path, solid, edges, purpose)


@kernel
def distances(
    solids: Array, which: Array, edges: Array, xs: Array, ys: Array, within: float, out: Array
) -> None:
    """out[n, k] is from solids[which[n]] to point k: negative inside, perhaps infinite past `within`."""
    for n in range(len(which)):
        solid = solids[which[n]]
        for k in range(len(xs)):
            x, y = xs[k] - solid.x, ys[k] - solid.y
            out[n, k] = math.inf
            if abs(x) <= solid.half_x + within and abs(y) <= solid.half_y + within:
                x, y = _local(solid, x, y)
                out[n, k] = _nearest(solid, edges, x, y)[0]
