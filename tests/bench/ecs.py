"""Time the world beside plain esper with plain dataclasses: python tests/bench/ecs.py"""

import gc
import timeit
import tracemalloc
from dataclasses import dataclass
from time import perf_counter, thread_time

import esper
import numpy as np

from isoecs.components import Sprite, Transform
from isoecs.ecs import World

COUNT = 20_000
LARGE = 500_000
ROUNDS = 4
XS = np.random.default_rng(0).uniform(0, 100, COUNT)
XS_LIST = XS.tolist()


@dataclass
class PlainTransform:
    x: float
    y: float
    z: float = 0
    heading: float = 0


@dataclass
class PlainSprite:
    image: str
    box: tuple | None = None
    alpha: float = 1
    tint: tuple = (255, 255, 255)
    scale: float = 1
    flip: bool = False
    visible: bool = True
    blend: str | None = None


@dataclass
class Stunned:
    seconds: float = 1


def best(prepare, work, repeats=1):
    """The shortest time of `work(prepare())`."""
    times = []
    for _ in range(repeats):
        subject = prepare()
        gc.collect()
        start = thread_time()
        work(subject)
        times.append(thread_time() - start)
    return min(times)


def warm(prepare, work):
    """As `best`, but straight after the same work: what a system's second and later calls cost."""
    subject = prepare()
    return min(timeit.repeat(lambda: work(subject), timer=thread_time, number=1, repeat=3))


class Esper:
    """Plain esper, under the world's names."""

    spawn = staticmethod(esper.create_entity)
    query = staticmethod(esper.get_components)
    add = staticmethod(esper.add_component)
    remove = staticmethod(esper.remove_component)
    get = staticmethod(esper.component_for_entity)

    def __init__(self):
        esper.clear_database()


def one_by_one(new_world, place, picture):
    """Seconds for each job on COUNT entities, done with a call for each."""

    def spawn(world):
        return [world.spawn(place(x, x), picture("tree")) for x in XS_LIST]

    def filled():
        world = new_world()
        entities = spawn(world)
        list(world.query(place, picture))
        return world, entities

    def despawn(subject):
        world, entities = subject
        if isinstance(world, Esper):
            for entity in entities:
                esper.delete_entity(entity, immediate=True)
        else:
            for entity in entities:
                world.despawn(entity)

    def despawn_and_query(subject):
        """esper's cached query holds on to the components until it is next asked, and frees them then."""
        despawn(subject)
        query(subject)

    def add_and_remove(subject):
        world, entities = subject
        for entity in entities:
            world.add(entity, Stunned())
        for entity in entities:
            world.remove(entity, Stunned)

    def get(subject):
        world, entities = subject
        for entity in entities:
            world.get(entity, place)

    def query(subject):
        for _entity, (_at, _sprite) in subject[0].query(place, picture):
            pass

    def query_after_spawn(subject):
        subject[0].spawn(place(0, 0), picture("tree"))
        query(subject)

    def read(subject):
        return [at.x for _, (at, _) in subject[0].query(place, picture)]

    def write(subject):
        for _entity, (at, _sprite) in subject[0].query(place, picture):
            at.x = 1.5

    jobs = {"despawn": despawn, "despawn, then query": despawn_and_query, "add and remove": add_and_remove}
    jobs |= {"get": get, "query": query, "query after a spawn": query_after_spawn}
    jobs |= {"query, read x": read, "query, write x": write}
    times = {"spawn": best(new_world, spawn)} | {name: best(filled, job) for name, job in jobs.items()}
    return times | {"read x, warm": warm(filled, read), "write x, warm": warm(filled, write)}


def spawn_in_bulk(world, xs=XS):
    return world, world.spawn_many(len(xs), Transform.many(xs, xs), Sprite("tree"))


def in_bulk(shuffled):
    def filled():
        world, entities = spawn_in_bulk(World())
        return world, np.random.default_rng(1).permutation(entities) if shuffled else entities

    def read(subject):
        subject[0].read(subject[1], Transform, "x")

    def write(subject):
        subject[0].write(subject[1], Transform, x=XS)

    return {
        "spawn": best(World, spawn_in_bulk),
        "despawn": best(filled, lambda it: it[0].despawn_many(it[1])),
        "query, read x": best(filled, read),
        "query, write x": best(filled, write),
        "read x, warm": warm(filled, read),
        "write x, warm": warm(filled, write),
    }


def write_and_take(total, changed, shuffled):
    world, entities = spawn_in_bulk(World(), np.zeros(total))
    chosen = np.random.default_rng(1).permutation(entities)[:changed] if shuffled else entities[:changed]
    watcher, xs = world.table(Transform).watch(), XS[:changed]
    writes, takes = [], []
    for _ in range(200):
        start = perf_counter()
        world.write(chosen, Transform, x=xs, y=xs)
        middle = perf_counter()
        watcher.take()
        writes.append(middle - start)
        takes.append(perf_counter() - middle)
    print(
        f"{changed:>6} of {total:>6} {'shuffled' if shuffled else 'in order'}: "
        f"write {np.median(writes) * 1e6:4.0f} us, take {np.median(takes) * 1e6:4.0f} us"
    )


def main():
    sides = (
        (Esper, PlainTransform, PlainSprite),
        (World, PlainTransform, PlainSprite),
        (World, Transform, Sprite),
    )
    rounds = [[*(one_by_one(*side) for side in sides), in_bulk(False), in_bulk(True)] for _ in range(ROUNDS)]
    peer, *ways = (
        {job: min(times[job] for times in side) for job in side[0]} for side in zip(*rounds, strict=True)
    )
    print(f"ns for each of {COUNT:,} entities with two components, and the time as a multiple of esper's")
    print(f"{'':22}{'esper':>7}{'dataclasses':>16}{'columns':>16}{'in bulk':>16}{'shuffled':>16}")
    for job, reference in peer.items():
        ours = [times[job] for times in ways if job in times]
        cells = "".join(f"{time / COUNT * 1e9:8.0f} {time / reference:6.2f}x" for time in ours)
        print(f"{job:22}{reference / COUNT * 1e9:7.0f}{cells}")

    print()
    for total, changed, shuffled in ((LARGE, 50, True), (COUNT, COUNT, False), (COUNT, COUNT, True)):
        write_and_take(total, changed, shuffled)

    xs = np.zeros(LARGE)
    seconds = best(World, lambda world: spawn_in_bulk(world, xs), repeats=3)
    tracemalloc.start()
    kept = spawn_in_bulk(World(), xs)
    megabytes = tracemalloc.get_traced_memory()[0] / 1e6
    print(f"\n{len(kept[0]):,} entities in bulk: {seconds * 1e3:.0f} ms, {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
