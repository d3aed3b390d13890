"""Compiling kernels with numba, and keeping them on disk between runs."""

import functools
import hashlib
import os
import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar, cast

import numba
import numba.extending
import numpy as np
import platformdirs
from numba.core import caching, codegen, compiler, event

Function = TypeVar("Function", bound=Callable[..., Any])

# Without the runtime a kernel cannot allocate, but passing arrays to helpers costs no reference counting.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_IMPORT = re.compile(rb"^from (isoecs[\w.]*) import", re.MULTILINE)


intrinsic: Callable[[Callable[..., Any]], Any] = numba.extending.intrinsic
int64: Callable[[Any], int] = np.int64  # type: ignore[assignment]
float32: Callable[[Any], float] = np.float32  # type: ignore[assignment]
"""Casts inside kernels, where `int` and `float` would leave a number as wide as it was."""
unsigned: Callable[[Any], int] = np.uint64  # type: ignore[assignment]
"""As an index, it spares an array the test for one that counts from the end."""


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It checks no bounds, allocates nothing and frees the GIL."""
    compiled = numba.njit(**_OPTIONS)(function)
    if cache_root() is not None and _source(function.__module__):
        compiled._cache = _Cache(function)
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
    options = {"forceinline": True, "no_cpython_wrapper": True, "pipeline_class": _HelperCompiler}
    return cast(Function, numba.njit(**options, **_OPTIONS)(function))


class _HelperCode(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Left as LLVM's IR, for kernels to link. numba would also optimise and assemble each helper by itself."""

    # There is no machine code to give an environment to.
    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _HelperCompiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _HelperCode(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


@functools.cache
def cache_root() -> Path | None:
    """Where compiled kernels are kept, or None on a machine where that cannot be written."""
    root = Path(os.environ.get("ISOECS_CACHE") or platformdirs.user_cache_dir("isoecs")).absolute()
    try:
        root.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=root).close()
    except OSError:
        return None
    return root


@functools.cache
def _source(module: str) -> bytes:
    """Empty for a notebook's cells, and in a program that was frozen without its sources."""
    path = Path(getattr(sys.modules.get(module), "__file__", None) or "")
    return path.read_bytes() if path.is_file() else b""


@functools.cache
def _fingerprint(module: str) -> str:
    """Hash a module and all of ours that it imports: numba alone misses edits to helpers in other files."""
    modules = [module]
    for name in modules:
        modules += sorted({found.decode() for found in _IMPORT.findall(_source(name))} - set(modules))
    settings = f"{numba.__version__} {np.__version__} {numba.config.BOUNDSCHECK}".encode()
    return hashlib.sha256(b"".join([settings, *map(_source, modules)])).hexdigest()[:16]


class _Locator(caching.UserProvidedCacheLocator):  # type: ignore[misc]
    """Finds a kernel by its sources alone. numba's own would compile it again for each folder it is run from."""

    def __init__(self, function: Callable[..., Any], file: str) -> None:
        super().__init__(function, file)
        self._stamp = _fingerprint(function.__module__)

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> "_Locator":
        return cls(function, file)

    def get_cache_path(self) -> str:
        return str(cast(Path, cache_root()) / self._stamp)

    def get_source_stamp(self) -> str:
        return self._stamp


class _Storage(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    _impl_class = _Storage

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Load without first importing all of numba's compiler, which would be a quarter of a warm start."""
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


class _Announcer(event.Listener):  # type: ignore[misc]
    """Explains the wait, the first time that a kernel is not on disk."""

    announced = False

    def on_start(self, started: Any) -> None:
        function = started.data["dispatcher"].py_func
        if not self.announced and function.__module__.startswith("isoecs."):
            self.announced = True
            later = (
                "later runs start at once" if cache_root() else "set ISOECS_CACHE to a folder to keep them"
            )
            print(
                f"isoecs: compiling kernels for this machine, about half a minute; {later}", file=sys.stderr
            )

    def on_end(self, ended: Any) -> None:
        pass


announcer = _Announcer()
event.register("numba:compile", announcer)
