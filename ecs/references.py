"""Lets kernels pass a named tuple of arrays as one pointer.

Numba passes a tuple as all of its words, seven for each array. In a kernel made of small helpers that share a
dozen arrays, the copying takes longer than the work.
"""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, intrinsic, lower_getattr_generic, models, register_model


class _Reference(types.Type):  # type: ignore[misc]
    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"reference to {target}")

    def member(self, name: str) -> Any:
        kind = self.target.types[self.target.fields.index(name)]
        return _Reference(kind) if isinstance(kind, types.BaseNamedTuple) else kind


class _ReferenceModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, reference: _Reference) -> None:
        super().__init__(manager, reference, manager.lookup(reference.target).get_value_type().as_pointer())


class _Members(AttributeTemplate):  # type: ignore[misc]
    key = _Reference

    def generic_resolve(self, reference: _Reference, name: str) -> Any:
        return reference.member(name) if name in reference.target.fields else None


def _load_member(context: Any, builder: Any, reference: _Reference, pointer: Any, name: str) -> Any:
    member = cgutils.gep_inbounds(builder, pointer, 0, reference.target.fields.index(name))
    if isinstance(reference.member(name), _Reference):
        return member
    value = builder.load(member)
    if context.enable_nrt:
        context.nrt.incref(builder, reference.member(name), value)
    return value


def _put_on_stack(_: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return cgutils.alloca_once_value(builder, arguments[0])

    return _Reference(value)(value), emit


register_model(_Reference)(_ReferenceModel)
infer_getattr(_Members)
lower_getattr_generic(_Reference)(_load_member)

by_reference: Any = intrinsic(_put_on_stack)
"""In a kernel, a stand-in for a named tuple argument, with the same attributes. It must not be returned."""
