"""Running a chain of jobs over many units of work, such as tiles, on all cores.

Each unit goes through the whole chain on one thread, while what it works on is in that thread's cache. The
helpers live inside a kernel and never take the GIL, so waking one costs a few microseconds.
"""

import os
import threading
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array
from isoecs.jit import inline, kernel
from isoecs.render.buffers import aligned
from isoecs.render.native import (
    FAILED,
    JOB_WORDS,
    Arguments,
    acquire,
    atomic_add,
    atomic_swap,
    cycles,
    new_lock,
    perform,
    release,
)

GO_ON, DONE, SHORT = range(3)
"""What a job says of a unit: pass it to the next job; it needs no more; or there was too little room."""

Job = tuple[Callable[[Array, Arguments], None], Arguments]
"""A kernel that hands its arguments to `native.defer`, and those arguments."""

MAX_THREADS = 64
_MOST_JOBS = 8
_TICKETS_TO_A_WORKER = 96
_SPINS = 50_000  # about as long as the last ticket should take
_NAP = 50  # microseconds

# The board has a row for each worker, and a last for the run as a whole.
_BELL, _ASLEEP, _TICKET, _SHORT, _FAILED, _CYCLES = range(6)
_JOBS, _UNITS, _WORKERS, _IS_OPEN, _BUSY = range(5)
_ROW = 16
_RUN = MAX_THREADS * _ROW


class Report(NamedTuple):
    short: int
    """A bit for each job that had too little room."""
    cycles: list[int]
    """What each job took, on all threads together."""


def available_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MAX_THREADS)


def run(threads: int, units: int, jobs: Sequence[Job]) -> Report:
    """Take units 0, 1, 2... through the jobs, on so many threads, this one among them."""
    try:
        crew = _idle.pop()
    except IndexError:
        crew = _Crew()
    try:
        return crew.run(max(min(threads, units, MAX_THREADS), 1), units, jobs)
    finally:
        _idle.append(crew)


class _Crew:
    def __init__(self) -> None:
        self._board = aligned((_RUN + _ROW,), np.int64)
        self._jobs = aligned((_MOST_JOBS, JOB_WORDS), np.int64)
        self._slots, self._hired = list(self._jobs), 0

    def run(self, workers: int, units: int, jobs: Sequence[Job]) -> Report:
        while self._hired < workers:
            worker = self._hired
            place = self._board, self._jobs, worker
            _hire(self._board, worker)
            if worker:
                _serve(*place, False)  # so that it is compiled before anyone waits for it
            # Counted first, since `start` may be interrupted: a place can do with no thread, but not with two.
            self._hired += 1
            if worker:
                threading.Thread(target=_serve, args=(*place, True), name="isoecs", daemon=True).start()
        for number, (bind, arguments) in enumerate(jobs):
            bind(self._slots[number], arguments)
        _lead(self._board, self._jobs, len(jobs), units, workers)
        short, failed, *taken = self._board[_SHORT : _CYCLES + len(jobs)].tolist()
        if failed:
            raise IndexError(f"{jobs[failed.bit_length() - 1][0].__module__} went outside an array")
        return Report(short, taken)


_idle: list[_Crew] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)  # a child inherits none of the threads


@kernel
def _hire(board: Array, worker: int) -> None:
    board[worker * _ROW + _BELL] = bell = new_lock()
    board[worker * _ROW + _ASLEEP] = 1
    acquire(bell, -1)


@inline
def _do(board: Array, jobs: Array, unit: int, worker: int) -> None:
    desk = worker * _ROW
    for job in range(board[_RUN + _JOBS]):
        start = cycles()
        result = perform(jobs, job * JOB_WORDS, unit, worker)
        board[desk + _CYCLES + job] += cycles() - start
        if result != GO_ON:
            board[desk + _SHORT] |= (result == SHORT) << job
            board[desk + _FAILED] |= (result == FAILED) << job
            return


@inline
def _work(board: Array, jobs: Array, worker: int) -> None:
    """Do one's own stretch of the units, which is then in the same cache in every frame, and then others'."""
    units, workers = board[_RUN + _UNITS], board[_RUN + _WORKERS]
    handful = 1 + units // (workers * _TICKETS_TO_A_WORKER)
    for turn in range(workers):
        owner = (worker + turn) % workers
        while True:
            first = units * owner // workers + atomic_add(board, owner * _ROW + _TICKET, handful)
            end = min(first + handful, units * (owner + 1) // workers)
            if first >= end:
                break
            for unit in range(first, end):
                _do(board, jobs, unit, worker)


@kernel
def _serve(board: Array, jobs: Array, worker: int, for_ever: bool) -> None:
    while for_ever:
        acquire(board[worker * _ROW + _BELL], -1)
        atomic_swap(board, worker * _ROW + _ASLEEP, 1)
        atomic_add(board, _RUN + _BUSY, 1)
        # One that wakes late finds the run closed, and nobody has waited for it.
        if atomic_add(board, _RUN + _IS_OPEN, 0) and worker < board[_RUN + _WORKERS]:
            _work(board, jobs, worker)
        atomic_add(board, _RUN + _BUSY, -1)


@kernel
def _lead(board: Array, jobs: Array, count: int, units: int, workers: int) -> None:
    """Work with the helpers, and leave their tallies summed in the first row."""
    board[_RUN + _JOBS], board[_RUN + _UNITS], board[_RUN + _WORKERS] = count, units, workers
    for worker in range(workers):
        for field in range(_TICKET, _ROW):
            board[worker * _ROW + field] = 0
    atomic_swap(board, _RUN + _IS_OPEN, 1)
    for worker in range(1, workers):
        if atomic_swap(board, worker * _ROW + _ASLEEP, 0):
            release(board[worker * _ROW + _BELL])
    _work(board, jobs, 0)
    atomic_swap(board, _RUN + _IS_OPEN, 0)
    spins = 0
    while atomic_add(board, _RUN + _BUSY, 0):
        spins += 1
        if spins > _SPINS:
            acquire(board[_BELL], _NAP)  # nobody rings the leader's
    for desk in range(_ROW, workers * _ROW, _ROW):
        board[_SHORT] |= board[desk + _SHORT]
        board[_FAILED] |= board[desk + _FAILED]
        for job in range(count):
            board[_CYCLES + job] += board[desk + _CYCLES + job]
