"""The `@kernel` decorator, and helpers that only kernels call.

tests/test_assumptions.py holds Numba to each private name that is used here.
"""

from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar, cast, overload

import numba
from numba.core import codegen, compiler, event, registry, types

from ..definitions import is_ours
from ..gc_pause import gc_paused
from .disk_cache import keep_on_disk

F = TypeVar("F", bound=Callable[..., Any])
_SCALARS = {int: types.int64, bool: types.boolean}


class _Kernel(registry.CPUDispatcher):  # type: ignore[misc]
    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """Left alone, Numba compiles a callee again for each width of integer and each literal that it is given."""
        hints = self.py_func.__annotations__
        declared = [hints.get(name) for name in self.py_func.__code__.co_varnames[: len(arguments)]]
        widened = tuple(
            _SCALARS.get(hint, given) if isinstance(given, types.Integer | types.Boolean) else given
            for hint, given in zip(declared, arguments)
        )
        return super().get_call_template(widened, keywords)


class _Helper(_Kernel):
    def __call__(self, *arguments: object) -> None:
        # It has no wrapper, so going on would crash the interpreter.
        raise TypeError(f"{self.__name__} is a helper, which only kernels can call")

    def add_overload(self, result: Any) -> None:
        """As Numba's, but for the table of calls from Python."""
        self.overloads[tuple(result.signature.args)] = result


class _KernelLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        """Numba would optimise each function alone, only to do so again for the whole module."""
        module.data_layout = self._codegen._data_layout


class _LeanLibrary(_KernelLibrary):
    def _optimize_final_module(self) -> None:
        """With no reference counts to prune, one run of the optimiser does."""
        manager, builder = self._codegen._module_pass_manager(opt=2)
        manager.run(self._final_module, builder)


class _HelperLibrary(_KernelLibrary):
    """A helper only ever runs as part of a kernel. So it needs no optimising, and no machine code, of its own."""

    def _optimize_final_module(self) -> None:
        """The kernel that links it in does that."""

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


class _Compiler(compiler.Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        if self.state.flags.nrt or not is_ours(self.state.func_id.func):
            return super().define_pipelines()
        from .passes import trimmed_pipeline  # its imports would slow a start that compiles nothing

        return [trimmed_pipeline(self.state)]


class _KernelCompiler(_Compiler):
    def compile_extra(self, function: FunctionType) -> Any:
        library = _KernelLibrary if self.state.flags.nrt else _LeanLibrary
        self.state.library = library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        with gc_paused():
            return super().compile_extra(function)


class _HelperCompiler(_Compiler):
    def compile_extra(self, function: FunctionType) -> Any:
        self.state.library = _HelperLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.flags.no_compile = True
        result = super().compile_extra(function)
        # Callers look a function up by its entry point, for which any unique value will do.
        result = result._replace(entry_point=result.fndesc.mangled_name)
        result.target_context.insert_user_function(result.entry_point, result.fndesc, [result.library])
        return result


def _compiled(function: F, dispatcher: type, **options: object) -> F:
    if numba.config.DISABLE_JIT:
        return function
    pipeline = _HelperCompiler if dispatcher is _Helper else _KernelCompiler
    compiled = numba.njit(no_cfunc_wrapper=True, pipeline_class=pipeline, **options)(function)
    compiled.__class__ = dispatcher
    if dispatcher is _Kernel:
        keep_on_disk(compiled, function)
    return cast(F, compiled)


@overload
def kernel(function: F, /) -> F: ...
@overload
def kernel(*, allocates: bool = True, inline: bool = False) -> Callable[[F], F]: ...
def kernel(function: F | None = None, /, *, allocates: bool = True, inline: bool = False) -> Any:
    """Compile a function with Numba on its first call, and keep the result on disk.

    One that neither creates nor returns arrays can say `allocates=False`, which drops the reference
    counting of its array arguments. `inline` asks for a small one to be merged into its callers.
    """

    def declare(target: F) -> F:
        return _compiled(target, _Kernel, _nrt=allocates, forceinline=inline)

    return declare if function is None else declare(function)


def helper(function: F, /) -> F:
    """A kernel that only other kernels call. It creates no arrays, and compiles faster for both reasons."""
    return _compiled(function, _Helper, _nrt=False, no_cpython_wrapper=True)


def inlined(function: F, /) -> F:
    """A small helper that is merged into its callers."""
    return _compiled(function, _Helper, _nrt=False, no_cpython_wrapper=True, forceinline=True)


def expanded(function: F, /) -> F:
    """A helper that is pasted into its callers before they are compiled, which lets it return several records."""
    return _compiled(function, _Helper, inline="always")


class CompileWatch(event.Listener):  # type: ignore[misc]
    """While entered, adds up the seconds spent compiling or loading kernels."""

    def __init__(self, on_first_compile: Callable[[], None] = lambda: None, *, within: str = "") -> None:
        """`within` is the package whose first kernel calls `on_first_compile`."""
        self._within = within
        self._notify: Callable[[], None] | None = on_first_compile
        self._timer = event.TimingListener()

    @property
    def seconds(self) -> float:
        return float(self._timer.duration) if self._timer.done else 0.0

    def on_start(self, compiling: Any) -> None:
        if self._notify and (compiling.data["dispatcher"].py_func.__module__ or "").startswith(self._within):
            self._notify()
            self._notify = None

    def on_end(self, _: object) -> None:
        """Only the start of a compile is of interest."""

    def __enter__(self) -> "CompileWatch":
        event.register("numba:compile", self)
        event.register("numba:compiler_lock", self._timer)
        return self

    def __exit__(self, *_: object) -> None:
        event.unregister("numba:compile", self)
        event.unregister("numba:compiler_lock", self._timer)
