"""Compiling kernels with numba."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numba.extending
import numpy as np

from isoecs.jit.cache import keep_on_disk
from isoecs.jit.compiler import Helper, HelperCompiler, KernelCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

# Without the runtime a kernel cannot allocate, but passing arrays to helpers costs no reference counting.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}

intrinsic: Callable[[Callable[..., Any]], Any] = numba.extending.intrinsic
int64: Callable[[Any], int] = np.int64  # type: ignore[assignment]
float32: Callable[[Any], float] = np.float32  # type: ignore[assignment]
"""Casts inside kernels, where `int` and `float` would leave a number as wide as it was."""
unsigned: Callable[[Any], int] = np.uint64  # type: ignore[assignment]
"""As an index, it spares an array the test for one that counts from the end."""


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It checks no bounds, allocates nothing and frees the GIL."""
    compiled = numba.njit(pipeline_class=KernelCompiler, **_OPTIONS)(function)
    keep_on_disk(compiled)
    return cast(Function, compiled)


def fixed_kernel(function: Function) -> Function:
    """A kernel whose arguments always have the same types, which takes no one else's arrays.

    numba spends ten times as long on finding the types of named tuples as on passing them, so that is done
    only once. With bounds checks on it is done every time, and other types are an error.
    """
    compiled: Any = kernel(function)
    call: Callable[..., Any]

    def first_call(*arguments: Any) -> Any:
        nonlocal call
        result = compiled(*arguments)
        (only,) = compiled.overloads.values()
        call = first_call if numba.config.BOUNDSCHECK else only.entry_point
        return result

    call = first_call
    return cast(Function, functools.wraps(compiled, updated=())(lambda *arguments: call(*arguments)))


def inline(function: Function) -> Function:
    """Compile a helper that only kernels call, into each of its callers."""
    options = {"nopython": True, "forceinline": True, "no_cpython_wrapper": True, **_OPTIONS}
    return cast(Function, Helper(function, targetoptions=options, pipeline_class=HelperCompiler))
