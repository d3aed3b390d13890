"""numba's compiler, less the work that our kernels have no use for."""

import sys
from types import SimpleNamespace
from typing import Any

from numba import types
from numba.core import codegen, compiler, registry

from isoecs.garbage import uncollected
from isoecs.jit.cache import cache_root

# Kernels have no closures, comprehensions, `with` blocks or arithmetic on whole arrays.
_NEEDLESS_PASSES = {"InlineClosureLikes", "InlineOverloads", "NopythonRewrites", "WithLifting"}


class KernelCompiler(compiler.Compiler):  # type: ignore[misc]
    has_explained_the_wait = False

    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [each for each in pipeline.passes if each[0].__name__ not in _NEEDLESS_PASSES]
        return [pipeline]

    def compile_extra(self, function: Any) -> Any:
        if not KernelCompiler.has_explained_the_wait and function.__module__.startswith("isoecs."):
            KernelCompiler.has_explained_the_wait = True
            later = (
                "later runs start at once" if cache_root() else "set ISOECS_CACHE to a folder to keep them"
            )
            print(
                f"isoecs: compiling kernels for this machine, about half a minute; {later}", file=sys.stderr
            )
        with uncollected():
            return super().compile_extra(function)


class HelperCompiler(KernelCompiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _HelperCode(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class _HelperCode(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Left as LLVM's IR, for kernels to link. numba would also optimise and assemble each helper by itself."""

    # There is no machine code to give an environment to.
    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class Helper(registry.CPUDispatcher):  # type: ignore[misc]
    def get_call_template(self, args: Any, kws: Any) -> Any:
        """numba would compile it again for each constant that it is given, which LLVM folds in any case."""
        return super().get_call_template(tuple(map(types.unliteral, args)), kws)
