"""Running one kernel on all cores. Its threads share the work by drawing tickets."""

import functools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numba import types

from isoecs.jit import intrinsic

MAX_THREADS = 64


def available_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MAX_THREADS)


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(MAX_THREADS, "isoecs")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # a child inherits none of the threads


@intrinsic
def take(typing: Any, tickets: Any) -> Any:
    """The next of 0, 1, 2..., each of which goes to one thread alone."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        counter = context.make_array(tickets)(context, builder, values[0]).data
        return builder.atomic_rmw("add", counter, context.get_constant(types.int64, 1), "monotonic")

    return types.int64(tickets), lower


def share(threads: int, kernel: Callable[..., None], *arguments: object) -> None:
    """Call `kernel(tickets, worker, *arguments)` on so many threads, this one among them."""
    tickets = np.zeros(1, np.int64)
    helpers = [_pool().submit(kernel, tickets, worker, *arguments) for worker in range(1, threads)]
    try:
        kernel(tickets, 0, *arguments)
    finally:
        for helper in helpers:
            if not helper.cancel():  # one that never woke has no work to finish
                helper.result()
