"""The disk cache of kernels, with a key that covers all that is compiled into them."""

import contextlib
import hashlib
from collections.abc import Callable, Iterator
from enum import EnumType
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core import caching, runtime


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _ingredients(value: object, names: list[str], seen: set[object]) -> Iterator[object]:
    """All that Numba would compile into a kernel that mentions this value."""
    function = getattr(value, "py_func", None)
    if isinstance(function, FunctionType):
        if function not in seen:
            seen.add(function)
            yield from _function_ingredients(function, seen)
    elif isinstance(value, bool | int | float | str | tuple | np.generic | np.dtype):
        yield repr(value)
    elif isinstance(value, np.ndarray):
        yield value.tobytes()
    elif isinstance(value, EnumType):
        yield repr(list(value))
    elif isinstance(value, type):
        yield getattr(value, "_fields", None)
    elif isinstance(value, ModuleType) and value.__name__.partition(".")[0] not in ("numpy", "numba"):
        for name in names:
            if not isinstance(member := vars(value).get(name), ModuleType):
                yield from _ingredients(member, [], seen)


def _function_ingredients(function: FunctionType, seen: set[object]) -> Iterator[object]:
    yield repr(function.__defaults__)
    for code in _codes(function.__code__):
        constants = [each for each in code.co_consts if not isinstance(each, CodeType | frozenset)]
        yield code.co_code, code.co_names, constants
        for name in code.co_names:
            yield from _ingredients(function.__globals__.get(name), list(code.co_names), seen)


@cache
def _own_sources() -> str:
    """This folder's layouts and options reach the machine code without being any kernel's byte code."""
    files = sorted(Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    def _index_key(self, signature: Any, codegen: Any) -> Any:
        """Numba's own key overlooks callees and constants in other files, and the bounds-check switch."""
        # Numba imports the module by name when it loads a kernel, and a plugin's file can have several names.
        function = self._py_func
        settings = function.__module__, numba.config.BOUNDSCHECK, _own_sources()
        ingredients = repr([*_function_ingredients(function, set()), *settings])
        return *super()._index_key(signature, codegen), hashlib.sha256(ingredients.encode()).hexdigest()

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba would first import all that it can compile, which only a compile needs."""
        runtime.rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)

    def save_overload(self, signature: Any, data: Any) -> None:
        with contextlib.suppress(OSError):  # a full disk only costs a compile next time
            super().save_overload(signature, data)


def keep_on_disk(dispatcher: Any, function: Callable[..., Any]) -> None:
    """Without a cache, a kernel is compiled on each start. That beats a Numba that would not ask for our key."""
    if hasattr(caching.FunctionCache, "_index_key"):
        with contextlib.suppress(RuntimeError):  # no writable folder, or no source file
            dispatcher._cache = _Cache(function)
