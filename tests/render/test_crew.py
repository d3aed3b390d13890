"""The threads that draw."""

import threading

import numpy as np
import pytest
from random_scenes import RandomScene

from isoecs.render import crew


def large_scene(threads):
    app = RandomScene(2, zoom=4, threads=threads).everything().app
    app.resize((1600, 1400))
    return app


def test_far_more_threads_than_cores_paint_the_same_pixels():
    assert np.array_equal(large_scene(64).render(), large_scene(1).render())


def test_an_interrupt_while_a_thread_starts_gives_no_two_threads_one_place(monkeypatch):
    places = []

    class Interrupted(threading.Thread):
        def __init__(self, *, args, **options):
            super().__init__(args=args, **options)
            self.place = args[2]

        def start(self):
            super().start()
            places.append(self.place)
            if len(places) == 1:
                raise KeyboardInterrupt

    monkeypatch.setattr(crew, "_idle", [])
    monkeypatch.setattr(threading, "Thread", Interrupted)
    with pytest.raises(KeyboardInterrupt):
        crew.run(3, 3, [])
    crew.run(3, 3, [])
    assert places == [1, 2]
