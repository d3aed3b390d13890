"""What kernels need in order to work together: atomics, locks, a clock, and calls that are made later."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from isoecs.jit import intrinsic
from isoecs.render.lanes import address_of, call

Arguments = tuple[Any, ...]

JOB_WORDS = 384
"""The room for a function's address and its arguments."""
FAILED = -1
"""What a job gives where its function has raised an error."""

_I32, _I64 = ir.IntType(32), ir.IntType(64)
_JOB = ir.FunctionType(_I64, [_I64.as_pointer(), _I64, _I64])


def _atomic(operation: str) -> Any:
    @intrinsic
    def function(typing: Any, array: Any, index: Any, value: Any) -> Any:
        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            address = address_of(context, builder, array, values, 1)
            return builder.atomic_rmw(operation, address, values[2], "seq_cst")

        return types.int64(array, types.intp, types.int64), lower

    return function


atomic_add = _atomic("add")
"""Add to an int64 at a flat index, and return what it was."""
atomic_swap = _atomic("xchg")


@intrinsic
def cycles(typing: Any) -> Any:
    """A clock with no stated unit."""
    return types.int64(), lambda context, builder, *_: call(builder, "llvm.readcyclecounter", _I64)


# Python's own locks, which need no GIL and are the same on every system.
@intrinsic
def new_lock(typing: Any) -> Any:
    return types.intp(), lambda context, builder, *_: call(builder, "PyThread_allocate_lock", _I64)


@intrinsic
def acquire(typing: Any, lock: Any, microseconds: Any) -> Any:
    """With -1 it waits for ever."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        call(builder, "PyThread_acquire_lock_timed", _I32, *values, _I32(0))

    return types.none(types.intp, types.int64), lower


@intrinsic
def release(typing: Any, lock: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        call(builder, "PyThread_release_lock", ir.VoidType(), *values)

    return types.none(types.intp), lower


@intrinsic
def defer(typing: Any, job: Any, function: Any, arguments: Any) -> Any:
    """Write in `job` how to call `function(unit, worker, *arguments)`, which gives an int.

    Whoever runs the job needs none of the types, so a driver compiles once, however its jobs are combined.
    """
    inner = function.get_call_type(typing, (types.int64, types.int64, *arguments), {})

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        compiled, given = function.dispatcher.overloads[inner.args], values[2].type
        assert context.get_abi_sizeof(given) < 8 * JOB_WORDS
        context.add_linking_libs([compiled.library])
        entry = ir.Function(builder.module, _JOB, builder.module.get_unique_name("job"))
        entry.linkage = "internal"
        body = ir.IRBuilder(entry.append_basic_block())
        kept = body.load(body.bitcast(entry.args[0], given.as_pointer()))
        status, result = context.call_internal_no_propagate(
            body, compiled.fndesc, inner, [*entry.args[1:], *cgutils.unpack_tuple(body, kept)]
        )
        body.ret(body.select(status.is_error, _I64(FAILED), result))

        words = context.make_array(job)(context, builder, values[0]).data
        builder.store(builder.ptrtoint(entry, _I64), words)
        builder.store(values[2], builder.bitcast(builder.gep(words, [_I64(1)]), given.as_pointer()))

    return types.none(job, function, arguments), lower


@intrinsic
def perform(typing: Any, jobs: Any, index: Any, unit: Any, worker: Any) -> Any:
    """Run the job that begins at a flat index."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        words = address_of(context, builder, jobs, values, JOB_WORDS)
        entry = builder.inttoptr(builder.load(words), _JOB.as_pointer())
        return builder.call(entry, [builder.gep(words, [_I64(1)]), *values[2:]])

    return types.int64(jobs, types.intp, types.int64, types.int64), lower
