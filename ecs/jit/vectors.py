"""Vector (SIMD) operations for kernels, on tables whose rows are 32 unsigned 16-bit numbers.

They are LLVM intrinsics, since Numba compiles the same loops to scalar instructions. They check no index.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from ..fields import Array

LANES = 32  # a row fills one cache line
_TABLE, _ROW = types.uint16[:, ::1], types.uint16[::1]


def new_table(rows: int) -> Array:
    """Zeros, with each row within one cache line."""
    spare = np.zeros((rows + 1) * LANES, np.uint16)
    skip = -spare.ctypes.data % (2 * LANES) // 2
    return spare[skip : skip + rows * LANES].reshape(rows, LANES)


def _rows(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    """An array's data, as a pointer to vectors of one row each."""
    row = ir.VectorType(ir.IntType(16), LANES)
    return builder.bitcast(context.make_array(kind)(context, builder, array).data, row.as_pointer())


def _largest(builder: Any, row: Any) -> Any:
    name, kind = f"llvm.vector.reduce.umax.v{LANES}i16", ir.FunctionType(row.type.element, [row.type])
    return builder.zext(builder.call(builder.module.declare_intrinsic(name, (), kind), [row]), ir.IntType(64))


def _largest_difference(_: Any, table: Any, one: Any, other: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        rows = _rows(context, builder, _TABLE, arguments[0])
        first, second = (builder.load(builder.gep(rows, [row]), align=2) for row in arguments[1:])
        gaps = builder.select(
            builder.icmp_unsigned(">", first, second), builder.sub(first, second), builder.sub(second, first)
        )
        return _largest(builder, gaps)

    return types.int64(_TABLE, types.int64, types.int64), emit


def _cap_row(_: Any, table: Any, row: Any, most: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.gep(_rows(context, builder, _TABLE, arguments[0]), [arguments[1]])
        old, cap = builder.load(address, align=2), builder.load(_rows(context, builder, _ROW, arguments[2]), align=2)
        new = builder.select(builder.icmp_unsigned("<", cap, old), cap, old)
        builder.store(new, address, align=2)
        return _largest(builder, builder.sub(old, new))

    return types.int64(_TABLE, types.int64, _ROW), emit


largest_difference: Any = intrinsic(_largest_difference)
"""`largest_difference(table, one, other)` is `abs(table[one] - table[other]).max()`."""
cap_row: Any = intrinsic(_cap_row)
"""`cap_row(table, row, most)` caps `table[row]` at the row `most`, and returns the largest drop."""
