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
_kept: weakref.WeakKeyDictionary[Model, tuple[Tables, Array]] = weakref.WeakKeyDictionary()


def addresses_of(model: Model) -> Array:
    """The address and length of each of its tables, which hold for as long as the model lives."""
    if (kept := _kept.get(model)) is None:
        attributes = np.column_stack([model.colors, model.normals, model.emissive * 255]).astype(np.float32)
        own = model.points, attributes, model.uvs, model.triangles, model.material_ids
        tables = Tables(*(table.ravel() for table in (*own, *material_tables(model.materials))))
        addresses = np.array([(table.ctypes.data, len(table)) for table in tables], np.uint64)
        kept = _kept.setdefault(model, (tables, addresses))  # another thread may have come first
    return kept[1]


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
