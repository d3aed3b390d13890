"""Keeping compiled kernels on disk between runs."""

import functools
import hashlib
import os
import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import llvmlite.binding as llvm
import numba
import numpy as np
import platformdirs
from numba.core import caching

_IMPORT = re.compile(rb"^from (isoecs[\w.]*) import", re.MULTILINE)


def keep_on_disk(compiled: Any) -> None:
    if cache_root() is not None and _source(compiled.py_func.__module__):
        compiled._cache = _Cache(compiled.py_func)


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
def _imports(module: str) -> frozenset[str]:
    return frozenset(found.decode() for found in _IMPORT.findall(_source(module)))


@functools.cache
def _fingerprint(module: str) -> str:
    """Hash a module and all of ours that it imports: numba alone misses edits to helpers in other files."""
    modules = [module]
    for name in modules:
        modules += sorted(_imports(name).difference(modules))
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
    """numba parses all of a kernel's IR to learn its symbols' names. It gets just those, unless it must link it."""

    _locator_classes = (_Locator,)

    def reduce(self, result: Any) -> Any:
        (name, kind, (machine_code, ir)), *rest = super().reduce(result)
        module = result.library._get_module_for_linking()
        symbols = [
            each.name for each in (*module.functions, *module.global_variables) if not each.is_declaration
        ]
        names = llvm.parse_assembly("".join(f'@"{symbol}" = global i8 0\n' for symbol in symbols if symbol))
        return ir, ((name, kind, (machine_code, names.as_bitcode())), *rest)

    def rebuild(self, context: Any, payload: Any) -> Any:
        result = super().rebuild(context, payload[1])
        result.library._get_module_for_linking = lambda: llvm.parse_bitcode(payload[0])
        return result


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    _impl_class = _Storage

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Load without first importing all of numba's compiler, which would be a quarter of a warm start."""
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)
