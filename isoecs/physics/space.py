"""A pymunk space that mirrors the bodies, and the part of the map that is near them."""

import math
from typing import Any

import numpy as np
import pymunk
from pymunk import batch

from isoecs.arrays import Array, Record
from isoecs.physics import moving, settling
from isoecs.physics.borders import OVERLAP
from isoecs.physics.colliders import Colliders
from isoecs.physics.contacts import Contacts, Pair, Part
from isoecs.physics.outlines import Outline, convex_parts, rounded
from isoecs.physics.records import CHUNK, DYNAMIC, PROJECTILE, SLOP, STATIC, VISIT
from isoecs.physics.scenery import NOTHING, Chunk

_BODY, _CONTACT = batch.BodyFields, batch.ArbiterFields
_SOLVED = _BODY.POSITION | _BODY.VELOCITY
_CONTACTS = (
    _CONTACT.BODY_A_ID
    | _CONTACT.BODY_B_ID
    | _CONTACT.CONTACT_COUNT
    | _CONTACT.DISTANCE_1
    | _CONTACT.DISTANCE_2
)
_OVERLAP_LEFT = 0.6**60  # after a second
_ROUNDING = 0.08  # of a moving polygon's corners, so that they ride over the seams between static bodies
_TICKS_BETWEEN_PRUNINGS = 256
_BODIES_WORTH_A_CALL = 32


class Space:
    """Everything static hangs on the space's one static body, so that the bulk calls pass over it."""

    def __init__(self, colliders: Colliders, touching: set[Pair], inside: set[Pair]) -> None:
        self.native = pymunk.Space()
        self.native.collision_slop, self.native.collision_bias = SLOP, _OVERLAP_LEFT
        self.contacts = Contacts(self.native, colliders, touching, inside)
        self.rows = np.zeros(0, np.int64)
        """The rows of the bodies that move, in pymunk's order."""
        self.visited = np.zeros(moving.VISITED_SIDE**2, VISIT)
        """The chunks round which the map has been loaded, as `moving.drive` remembers them."""
        self._colliders, self._bodies, self._scenery = colliders, colliders.bodies, colliders.scenery
        self._static = self.native.static_body
        self._shapes: dict[int, list[Any]] = {}
        self._moving: dict[int, pymunk.Body] = {}
        self._row_of_id: dict[int, int] = {}
        self._chunks: dict[Chunk | None, tuple[Array, list[Any]]] = {}
        self._scenery_seen, self._steps = -1, 0
        self._forces, self._resets, self._output = batch.Buffer(), batch.Buffer(), batch.Buffer()
        self._bodies.altered.update(self._bodies.targets.tolist())
        self._find_order()

    def follow_bodies(self) -> None:
        bodies, reordered = self._bodies, False
        for row in sorted(bodies.altered):
            self._remove(self._shapes.pop(row, []))
            if body := self._moving.pop(row, None):
                self.native.remove(body)
                del self._row_of_id[body.id]
            if bodies.states[row]["live"] and bodies.solids[row]["kind"] != PROJECTILE:
                self._add_body(row)
            reordered |= body is not None or row in self._moving
        bodies.altered.clear()
        if reordered:
            self._find_order()

    def follow_scenery(self) -> bool:
        """Make again the chunks that were edited, and drop those that all have left. True after an edit."""
        self._steps += 1
        if self._steps % _TICKS_BETWEEN_PRUNINGS == 0:
            self.visited.fill(0)
            wanted = self._chunks_round(self.rows)
            for chunk in [chunk for chunk in self._chunks if chunk and chunk not in wanted]:
                self._remove(self._chunks.pop(chunk)[1])
        if self._scenery.revision == self._scenery_seen:
            return False
        self._scenery_seen = self._scenery.revision
        self.visited.fill(0)
        for loaded in [None, *filter(None, self._chunks)]:
            self._load(loaded)
        return True

    def load_round(self, rows: Array) -> None:
        """Have the map's solids stand wherever these bodies could be before they next change chunk."""
        for chunk in sorted(self._chunks_round(rows) - self._chunks.keys()):
            self._load(chunk)

    def relevel(self, rows: Array) -> None:
        for row, level in zip(rows.tolist(), self._bodies.solids["level"][rows].tolist(), strict=True):
            self.contacts.expect(level)
            for shape in self._shapes[row]:
                shape.collision_type = level

    def forget_overlap(self, row: int) -> None:
        """Drop the push that was to part a body from what it overlapped before it was moved."""
        pymunk.Body.update_position(self._moving[row], 0)

    def reset(self, which: Array, setbacks: Array) -> None:
        """Give pymunk the angle, position and velocity of `rows[which]`, less each row's setback."""
        few = len(which) * _BODIES_WORTH_A_CALL < len(self.rows)
        rows, setbacks = (self.rows[which], setbacks[which]) if few else (self.rows, setbacks)
        solids, states, values = self._bodies.solids, self._bodies.states, np.zeros((len(rows) + 1, 5))
        for column, field in enumerate(
            (states["angle"], solids["x"], solids["y"], states["vx"], states["vy"])
        ):
            values[:-1, column] = field[rows]
        values[:-1, 1:3] -= setbacks
        if few:
            for row, (angle, x, y, vx, vy) in zip(rows.tolist(), values.tolist(), strict=False):
                body = self._moving[row]
                body.angle, body.position, body.velocity = angle, (x, y), (vx, vy)
        else:
            self._resets.set_float_buf(values)
            batch.set_space_bodies(self.native, _BODY.ANGLE | _SOLVED, self._resets)

    def step(self, dt: float) -> Array:
        """Apply `forces`. Returns each body's position and velocity, valid until the space is next used."""
        self.contacts.prepare()
        batch.set_space_bodies(self.native, _BODY.FORCE, self._forces)
        self.native.step(dt)
        self._output.clear()
        batch.get_space_bodies(self.native, _SOLVED, self._output)
        return np.ndarray((len(self.rows), 4), float, self._output.float_buf())

    def sound(self) -> None:
        """Find how deep the last step left each body in anything static."""
        self._output.clear()
        batch.get_space_arbiters(self.native, _CONTACTS, self._output)
        contacts = np.frombuffer(self._output.int_buf(), np.intp).reshape(-1, 3)
        gaps = np.frombuffer(self._output.float_buf()).reshape(-1, 2)
        settling.sound(self.rows, contacts, gaps, self._ids, self._by_id, self._bodies.states)

    def _find_order(self) -> None:
        """pymunk's order changes whenever a body is removed. The static body always comes last."""
        self._output.clear()
        batch.get_space_bodies(self.native, _BODY.BODY_ID, self._output)
        ids = np.frombuffer(self._output.int_buf(), np.intp)
        self.rows = np.array([self._row_of_id[each] for each in ids[:-1].tolist()], np.int64)
        order = np.argsort(ids[:-1])
        self._ids, self._by_id = np.append(ids[-1], ids[order]), self.rows[order]
        self.forces = np.zeros((len(ids), 2))
        self.needs, self.lists = np.zeros(len(self.rows), np.int64), np.zeros((4, len(self.rows)), np.int64)
        self._forces.set_float_buf(self.forces)

    def _chunks_round(self, rows: Array) -> set[Chunk]:
        solids, chunks = self._bodies.solids, set[Chunk]()
        reach = np.maximum(solids["half_x"][rows], solids["half_y"][rows]) + CHUNK / 2
        places = np.array([solids["x"][rows] // CHUNK, solids["y"][rows] // CHUNK, np.ceil(reach)], np.int64)
        for place in set(zip(*places.tolist(), strict=True)):
            x, y, spare = place[0] * CHUNK, place[1] * CHUNK, place[2]
            chunks.update(
                self._scenery.chunks_near((x - spare, y - spare, x + CHUNK + spare, y + CHUNK + spare))
            )
        return chunks

    def _load(self, chunk: Chunk | None) -> None:
        """None stands for the map's objects."""
        solids = self._scenery.objects if chunk is None else self._scenery.solids(chunk)
        before, shapes = self._chunks.get(chunk, (NOTHING, []))
        if solids is not before and not np.array_equal(solids, before):
            self._remove(shapes)
            shapes = [
                shape for solid in solids[~solids["shots_only"]] for shape in self._add(solid, self._static)
            ]
            if chunk:
                for shape in shapes:
                    _smooth_cut_ends(shape, chunk)
        self._chunks[chunk] = solids, shapes

    def _add_body(self, row: int) -> None:
        solid, columns, body = self._bodies.solids[row], self._bodies.table.columns, self._static
        if solid["kind"] != STATIC:
            dynamic = solid["kind"] == DYNAMIC
            body = (
                pymunk.Body(columns["mass"][row], math.inf)
                if dynamic
                else pymunk.Body(body_type=pymunk.Body.KINEMATIC)
            )
            body.position = solid["x"], solid["y"]
            self._bodies.states[row]["astray"] = True
            self.native.add(body)
            self._moving[row], self._row_of_id[body.id] = body, row
        self._shapes[row] = self._add(solid, body, row)
        if solid["kind"] == DYNAMIC:
            for shape in self._shapes[row]:
                shape.elasticity, shape.friction = columns["bounce"][row], columns["grip"][row]

    def _add(self, solid: Record, body: pymunk.Body, row: int = -1) -> list[Any]:
        x, y, bottom, top, cos, sin, *_, number, category, mask, owner, kind, level, _, sensor, _ = (
            solid.item()
        )
        outline = self._colliders.outlines.all[number]
        if body is self._static:
            points = tuple((x + px * cos - py * sin, y + px * sin + py * cos) for px, py in outline.points)
            outline = outline._replace(points=points)
        shapes = _shapes(body, outline, 0 if body is self._static or sensor else _ROUNDING)
        self.contacts.expect(level)
        part = Part(owner, kind, category, sensor, -1 if kind == STATIC else row, bottom, top)
        for shape in shapes:
            shape.part, shape.sensor, shape.collision_type = part, sensor, level
            shape.filter = pymunk.ShapeFilter(0, category, mask)
            shape.elasticity = shape.friction = 1  # pymunk multiplies, so this leaves it to the dynamic body
        self.native.add(*shapes)
        return shapes

    def _remove(self, shapes: list[Any]) -> None:
        self.native.remove(*shapes)
        for shape in shapes:
            shape.body = None  # or the static body would keep it for ever


def _shapes(body: pymunk.Body, outline: Outline, rounding: float) -> list[Any]:
    if outline.radius:
        return [pymunk.Circle(body, outline.radius, outline.points[0])]
    if not (outline.closed and convex_parts(outline.points)):
        return [pymunk.Segment(body, start, end, 0) for start, end in outline.edges if start != end]
    parts = [rounded(part, rounding) if rounding else (part, 0.0) for part in convex_parts(outline.points)]
    return [pymunk.Poly(body, points, radius=radius) for points, radius in parts]


def _smooth_cut_ends(shape: Any, chunk: Chunk) -> None:
    """An end that lies in the next chunk may be no true corner, and must catch nothing."""
    if isinstance(shape, pymunk.Segment) and shape.part.bottom == -math.inf:
        a, b = shape.a, shape.b
        middle = pymunk.Vec2d(chunk[0] + 0.5, chunk[1] + 0.5) * CHUNK
        is_cut = [max(map(abs, end - middle)) > (CHUNK + OVERLAP) / 2 for end in (a, b)]
        shape.set_neighbors(a + (a - b) * is_cut[0], b + (b - a) * is_cut[1])
