"""Hands kernels a named tuple of arrays as one pointer.

Numba works out a tuple's type anew on each call from Python, and passes it on as all of its words, seven for each
array. For a kernel made of small helpers that share a dozen arrays, both take longer than the work.
"""

from functools import cache
from operator import is_
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba import types
from numba.core import cgutils, datamodel
from numba.core.typing.templates import AttributeTemplate
from numba.extending import NativeValue, infer_getattr, lower_getattr_generic, models, register_model, unbox

T = TypeVar("T", bound=tuple[Any, ...])
_ARRAY_FIELDS = ("meminfo", "parent", "nitems", "itemsize", "data", "shape", "strides")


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
    def load(address: Any) -> Any:
        kind = address.type.pointee
        if not hasattr(kind, "elements"):
            word = builder.load(address)
            word.set_metadata("invariant.load", builder.module.add_metadata([]))  # so it can leave a loop
            return word
        value = kind(None)
        for index in range(len(kind.elements)):
            value = builder.insert_value(value, load(cgutils.gep_inbounds(builder, address, 0, index)), index)
        return value

    member = cgutils.gep_inbounds(builder, pointer, 0, reference.target.fields.index(name))
    return member if isinstance(reference.member(name), _Reference) else load(member)


def _unbox(reference: _Reference, value: Any, boxing: Any) -> Any:
    address = boxing.pyapi.object_getattr_string(value, "_address")
    pointer = boxing.pyapi.long_as_voidptr(address)
    boxing.pyapi.decref(address)
    return NativeValue(boxing.builder.bitcast(pointer, boxing.context.get_value_type(reference)))


register_model(_Reference)(_ReferenceModel)
infer_getattr(_Members)
lower_getattr_generic(_Reference)(_load_member)
unbox(_Reference)(_unbox)

_types: dict[tuple[object, ...], _Reference] = {}


@cache
def _is_layout_known() -> bool:
    """Whether Numba's arrays are the 64-bit words that `_Pinned` writes. Any others would be read as wild pointers."""
    fields = getattr(datamodel.default_manager[types.int64[::1]], "_fields", None)
    return fields == _ARRAY_FIELDS and np.intp().itemsize == 8


class _Pinned:
    """Has the tuple's members as attributes, which also keeps its arrays alive."""

    def __init__(self, members: Any) -> None:
        self._words: list[int] = []
        key: list[object] = [type(members)]
        for name, member in zip(members._fields, members):
            if isinstance(member, np.ndarray):
                if not member.flags.c_contiguous:
                    raise ValueError(f"{name} cannot be pinned, as it is not contiguous")
                # _ARRAY_FIELDS, with no owner and no parent.
                self._words += [0, 0, member.size, member.itemsize, member.ctypes.data, *member.shape, *member.strides]
                key += member.dtype, member.ndim
            elif type(member) is int:
                self._words.append(member)
            else:
                member = member if isinstance(member, _Pinned) else _Pinned(member)
                self._words += member._words
                key.append(member._numba_type_)
            setattr(self, name, member)
        self._memory = np.array(self._words, np.int64)
        self._address = self._memory.ctypes.data
        if tuple(key) not in _types:
            kinds = [numba.typeof(getattr(self, name)) for name in members._fields]
            kinds = [getattr(kind, "target", kind) for kind in kinds]
            _types[tuple(key)] = _Reference(types.NamedTuple(kinds, type(members)))
        self._numba_type_: _Reference = _types[tuple(key)]


def pinned(members: T) -> T:
    """A stand-in for a named tuple of contiguous arrays, integers and such tuples, with the same attributes.

    Making one takes some microseconds, so keep it while its arrays last. A kernel must not return its arrays.
    Where Numba lays arrays out in another way, this is the tuple itself, which is only slower.
    """
    return cast(T, _Pinned(members)) if _is_layout_known() else members


class PinnedCache:
    """A cache for `world.cache` that pins a tuple of each type anew only when one of its members is another object."""

    def __init__(self, _: object = None) -> None:
        self._kept: dict[type, tuple[Any, Any]] = {}

    def pin(self, members: T) -> T:
        kept = self._kept.get(type(members))
        if kept is None or not all(map(is_, members, kept[0])):
            kept = self._kept[type(members)] = members, pinned(members)
        return kept[1]
