"""What the schema and the reference both need to know of declarations."""

import dataclasses
import inspect
import types
import typing
from enum import Enum
from typing import Any, Literal

from ...ecs.definitions import component_options
from ...ecs.fields import Field
from ...ecs.registry import Registry, bare

WRITTEN_BY_NAME = ("step", "condition", "score", "action")
"""The kinds of definition that content gives as `name: arguments`."""
_REQUIRED = "required"


def doc_of(definition: object, between_paragraphs: str = " ") -> str:
    """Its own docstring without line breaks, and not the signature that a dataclass gets for lack of one."""
    text = getattr(definition, "__doc__", None) or ""
    is_signature = text.startswith(f"{getattr(definition, '__name__', '')}(")
    paragraphs = [] if is_signature else inspect.cleandoc(text).split("\n\n")
    return between_paragraphs.join(" ".join(each.split()) for each in paragraphs)


def visible(registry: Registry, kind: str) -> dict[str, Any]:
    """The definitions that content can name, each under its bare name if that leads to it."""
    catalogue = registry[kind]
    return {
        bare(name) if catalogue.try_qualify(bare(name)) == name else name: definition
        for name, definition in sorted(catalogue.items(), key=lambda item: bare(item[0]))
        if kind != "component" or not component_options(definition).internal
    }


def choices_of(kind: Any) -> list[str] | None:
    if typing.get_origin(kind) is Literal:
        return list(map(str, typing.get_args(kind)))
    return [member.name.lower() for member in kind] if isinstance(kind, type) and issubclass(kind, Enum) else None


def is_union(kind: Any) -> bool:
    return typing.get_origin(kind) in (typing.Union, types.UnionType)


def is_record(kind: Any) -> bool:
    """Whether it is read as a mapping of its fields."""
    return isinstance(kind, type) and dataclasses.is_dataclass(kind) and not hasattr(kind, "read")


def default_of(declared: Field) -> str:
    """In YAML, or empty where the default is nothing at all."""
    if declared.make_default is None:
        return _REQUIRED
    value = None if declared.options.shape and hasattr(declared.type, "read") else declared.make_default()
    if isinstance(value, bool | Enum):
        return f"`{(value.name if isinstance(value, Enum) else str(value)).lower()}`"
    if isinstance(value, int | float):
        return f"`{value:g}`"
    if isinstance(value, tuple | list) and value and all(isinstance(each, int | float | str) for each in value):
        return f"`[{', '.join(map(str, value))}]`"
    return f"`{value}`" if isinstance(value, str) and value else ""
