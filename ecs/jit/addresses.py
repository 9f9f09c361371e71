"""Lets kernels call another by its address. Numba would copy a callee into each caller, and compile it there again."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numba
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def address_of(kernel: Callable[..., None], *arguments: object) -> int:
    """Of its machine code for arguments like these."""
    return _address(kernel, tuple(map(numba.typeof, arguments)))


@cache
def _address(dispatcher: Any, signature: tuple[Any, ...]) -> int:
    dispatcher.compile(signature)
    compiled = dispatcher.overloads[signature]
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


def _widened(kind: Any) -> Any:
    kind = types.unliteral(kind)
    return types.int64 if isinstance(kind, types.Integer) else kind


def _call_at(_: Any, address: Any, arguments: Any) -> Any:
    kinds = [_widened(each) for each in arguments]

    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        convention, given = context.call_conv, cgutils.unpack_tuple(builder, values[1])
        callee = builder.inttoptr(values[0], convention.get_function_type(types.none, kinds).as_pointer())
        widened = [context.cast(builder, *each) for each in zip(given, signature.args[1], kinds)]
        status, _ = convention.call_function(builder, callee, types.none, kinds, widened)
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return context.get_dummy_value()

    return types.none(types.int64, arguments), call


call_at: Callable[[int, tuple[Any, ...]], None] = intrinsic(_call_at)
"""In a kernel: call one that returns nothing. The arguments must be like those that `address_of` was given."""
