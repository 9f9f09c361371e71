"""The classes that a world's state may be made of, by the names that they have in saves.

A name in a file is only ever looked up here, so data cannot reach a class that the world was not given.
"""

import dataclasses
import sys
import typing
from collections import defaultdict
from enum import Enum
from functools import cache
from pathlib import Path
from typing import Any

from ..definitions import is_ours, mark_of, module_of
from ..identity import Identity
from ..registry import Registry
from ..world import Ledger


def source_name(definition: object) -> str:
    """The name of the file that defines it, or else of its module."""
    file = getattr(sys.modules.get(module_of(definition)), "__file__", None)
    return Path(file).name if file else module_of(definition)


def state_classes(registry: Registry) -> dict[str, type]:
    """The registered classes, the others in the same plugins, and all that annotations and bases lead to."""
    definitions = [each for kind in registry.kinds() for each in registry[kind] if registry.name_of(each)]
    pending: list[Any] = [Ledger, Identity, *definitions]
    for name in sorted({module_of(each) for each in definitions if not is_ours(each)} & sys.modules.keys()):
        pending += [each for each in vars(sys.modules[name]).values() if _is_data(each) and module_of(each) == name]
    found: dict[type, None] = {}
    while pending:
        candidate = pending.pop()
        pending += typing.get_args(candidate)
        if _is_data(candidate) and candidate not in found:
            found[candidate] = None
            pending += [*_annotations(candidate), *filter(dataclasses.is_dataclass, candidate.__bases__)]

    namesakes: dict[str, list[type]] = defaultdict(list)
    for cls in found:
        mark = mark_of(cls)
        kind, name = (mark.kind, mark.name) if mark else ("type", cls.__name__)
        namesakes[f"{kind} {name}" if is_ours(cls) else f"plugin {kind} {name}"].append(cls)
    return {
        name if len(classes) == 1 else f"{name} ({source_name(cls)}, {cls.__qualname__})": cls
        for name, classes in namesakes.items()
        for cls in classes
    }


def _is_data(candidate: Any) -> bool:
    if not isinstance(candidate, type) or module_of(candidate).partition(".")[0] in sys.stdlib_module_names:
        return False
    if dataclasses.is_dataclass(candidate) or issubclass(candidate, Enum | int) or hasattr(candidate, "_fields"):
        return True
    return candidate.__new__ is object.__new__ and not is_ours(candidate)


@cache
def _annotations(cls: type) -> list[Any]:
    try:
        return list(typing.get_type_hints(cls).values())
    except NameError:  # an annotation that exists only for type checkers
        return []
