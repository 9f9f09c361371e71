"""Annotations as their readers need them."""

import typing
from typing import Any


def unaliased(hint: Any) -> Any:
    """What an alias that was made by `type` stands for. NumPy's `NDArray` is one from 2.5 on."""
    origin = typing.get_origin(hint)
    if type(origin or hint).__name__ != "TypeAliasType":  # which Python 3.11 lacks
        return hint
    return unaliased(origin.__value__[typing.get_args(hint)] if origin else hint.__value__)
