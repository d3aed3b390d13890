"""Forks games that do nothing but save, kills each at a random moment, and loads what it left."""

import itertools
import json
import os
import random
import signal
import sys
import time

import isoecs
from isoecs.components import Transform

app = isoecs.App()
app.saves.folder = sys.argv[1]
entities = app.world.spawn_many(500, Transform(0, 0))


def save_for_ever(pipe):
    parent = os.getppid()
    for count in itertools.count(app.world.ticks + 1):
        app.world.ticks = count
        app.world.write(entities, Transform, x=count)
        app.saves.save("slot")
        os.write(pipe, b".")
        if os.getppid() != parent:
            return


app.saves.save("slot")
start = time.perf_counter()
app.saves.save("slot")
one_save, chance, advanced, loaded = time.perf_counter() - start, random.Random(0), 0, 0
for _ in range(int(sys.argv[2])):
    before, (reading, writing) = app.world.ticks, os.pipe()
    if (child := os.fork()) == 0:
        try:
            save_for_ever(writing)
        finally:
            os._exit(1)
    os.close(writing)
    with os.fdopen(reading, "rb", buffering=0) as pipe:
        pipe.read(1)  # it is under way
        time.sleep(chance.uniform(0, 2 * one_save))
        os.kill(child, signal.SIGKILL)
        assert os.WIFSIGNALED(os.waitpid(child, 0)[1])
        finished = 1 + len(pipe.read())
    assert not app.saves.load("slot").is_previous
    assert app.world.ticks - before in (finished, finished + 1)
    assert (app.world.read(entities, Transform, "x") == app.world.ticks).all()
    advanced, loaded = advanced + (finished > 1), loaded + 1
print(
    json.dumps(
        {"loaded": loaded, "advanced": advanced, "drafts": len(list(app.saves.folder.glob("*.draft")))}
    )
)
