"""Numba's passes, as trimmed for those of our own kernels that create no arrays."""

from typing import Any

from numba.core import compiler, compiler_machinery, ir, ir_utils, typed_passes, untyped_passes
from numba.cpython import builtins

# They serve closures, `with` blocks and array expressions, none of which such a kernel has.
_NEEDLESS = untyped_passes.InlineClosureLikes, untyped_passes.WithLifting, typed_passes.NopythonRewrites
_INTRINSICS = {"int": builtins.cast_int, "min": builtins.min_vararg, "max": builtins.max_vararg}


class _CallIntrinsics(compiler_machinery.FunctionPass):  # type: ignore[misc]
    """Numba's `int`, `min` and `max` only call an intrinsic, but are compiled in full for each mix of types."""

    _name = "entworld_call_intrinsics"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            block.body = [each for statement in block.body for each in _direct(state.func_ir, block.scope, statement)]
        state.func_ir._definitions = ir_utils.build_definitions(state.func_ir.blocks)
        return True


def _direct(function: Any, scope: Any, statement: Any) -> list[Any]:
    call = getattr(statement, "value", None)
    if not (isinstance(call, ir.Expr) and call.op == "call"):
        return [statement]
    callee = ir_utils.guard(ir_utils.get_definition, function, call.func)
    if not (isinstance(callee, ir.Global) and callee.name in _INTRINSICS):
        return [statement]
    at = statement.loc
    call.func = scope.make_temp(at)
    before = [ir.Assign(ir.Global("intrinsic", _INTRINSICS[callee.name], at), call.func, at)]
    if len(call.args) > 1:
        before.append(ir.Assign(ir.Expr.build_tuple(list(call.args), at), scope.make_temp(at), at))
        call.args = [before[-1].target]
    return [*before, statement]


compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)(_CallIntrinsics)


def trimmed_pipeline(state: Any) -> Any:
    manager = compiler.DefaultPassBuilder.define_nopython_pipeline(state)
    manager.passes = [each for each in manager.passes if each[0] not in _NEEDLESS]
    manager.add_pass_after(_CallIntrinsics, untyped_passes.InlineInlinables)
    manager.finalize()
    return manager
