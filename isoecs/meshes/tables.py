"""A model as kernels read it. They find it by address, so that one call can draw many different models."""

import weakref
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.np.arrayobj import populate_array

from isoecs.arrays import Array
from isoecs.jit import inline, intrinsic
from isoecs.meshes.material import MATERIAL_ROW, material_tables
from isoecs.meshes.model import Model


class Tables(NamedTuple):
    """All are flat."""

    points: Array
    attributes: Array
    """Eight to a vertex: red, green, blue, alpha, the normal's x, y and z, and glow."""
    uvs: Array
    triangles: Array
    material_ids: Array
    materials: Array
    texels: Array


POINTS, MATERIAL_IDS = map(Tables._fields.index, ("points", "material_ids"))
_MIXERS = np.cumprod(np.full(13, 0x9E3779B97F4A7C15, np.uint64))  # a hash of a vertex's numbers
_kept: weakref.WeakKeyDictionary[Model, tuple[Tables, Array]] = weakref.WeakKeyDictionary()


def addresses_of(model: Model) -> Array:
    """The address and length of each of its tables, which hold for as long as the model lives."""
    if (kept := _kept.get(model)) is None:
        attributes = np.column_stack([model.colors, model.normals, model.emissive * 255])
        firsts, numbers = _distinct(np.hstack([model.points, attributes, model.uvs]))
        vertices = (values.take(firsts, axis=0) for values in (model.points, attributes, model.uvs))
        own = *vertices, numbers.take(model.triangles), model.material_ids
        tables = Tables(*(table.ravel() for table in (*own, *material_tables(model.materials))))
        addresses = np.array([(table.ctypes.data, len(table)) for table in tables], np.uint64)
        kept = _kept.setdefault(model, (tables, addresses))  # another thread may have come first
    return kept[1]


def _distinct(rows: Array) -> tuple[Array, Array]:
    """The first of each set of equal rows, in their order, and each row's number among those.

    A smooth surface often has each vertex six times over, and reading them is much of the cost of drawing it.
    """
    bits, own = rows.view(np.uint32), np.arange(len(rows))
    _, firsts, sets = np.unique(np.einsum("vn,n", bits, _MIXERS), return_index=True, return_inverse=True)
    firsts = np.where((bits == bits.take(firsts[sets], axis=0)).all(axis=1), firsts[sets], own)
    return np.flatnonzero(firsts == own), (np.cumsum(firsts == own, dtype=np.int32) - 1)[firsts]


@intrinsic
def _array_at(typing: Any, address: Any, length: Any, dtype: Any) -> Any:
    kind = types.Array(dtype.dtype, 1, "C")

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        item, array = context.get_data_type(kind.dtype), context.make_array(kind)(context, builder)
        size = context.get_constant(types.intp, context.get_abi_sizeof(item))
        data = builder.inttoptr(values[0], item.as_pointer())
        populate_array(array, data=data, shape=[values[1]], strides=[size], itemsize=size, meminfo=None)
        return array._getvalue()

    return kind(types.intp, types.intp, dtype), lower


@inline
def tables_at(addresses: Array) -> Tables:
    return Tables(
        _array_at(addresses[0, 0], addresses[0, 1], np.float32),
        _array_at(addresses[1, 0], addresses[1, 1], np.float32),
        _array_at(addresses[2, 0], addresses[2, 1], np.float32),
        _array_at(addresses[3, 0], addresses[3, 1], np.int32),
        _array_at(addresses[4, 0], addresses[4, 1], np.int32),
        _array_at(addresses[5, 0], addresses[5, 1], MATERIAL_ROW),
        _array_at(addresses[6, 0], addresses[6, 1], np.uint8),
    )
