"""The reference of components, prototypes, steps and the rest, as Markdown made from their declarations."""

import re
import typing
from typing import Any

import numpy as np

from ...ecs.definitions import component_options
from ...ecs.fields import Field
from ...ecs.pipeline import arrange
from ...ecs.registry import Registry, bare
from ...ecs.schema.hints import unaliased
from ...ecs.schema.nodes import Node
from ...ecs.schema.reading import content_fields
from ..io.yaml_nodes import in_flow_style
from .declarations import WRITTEN_BY_NAME, choices_of, default_of, doc_of, is_record, is_union, visible

COMMAND = "entworld schema --markdown --out docs/reference.md"
_PLAIN_TYPES = {int: "whole number", float: "number", bool: "true or false", str: "text", Any: "anything"}
_INTRODUCTION = f"""# Reference

Made from the declarations by `{COMMAND}`. With `--plugin FILE` it covers a plugin too.
`entworld explain NAME` prints one entry. [content.md](content.md) describes the files that these go into.

Steps, conditions, scores and actions are written `name: {{field: value}}`. The value of the first field can stand
alone, so `wait: 3` is `wait: {{ticks: 3}}`. Any number can be a distribution, and one value can be a list of one."""
_USES = {
    "component": "The capitalised keys of a prototype or an entity. `Name: false` takes an inherited one away.",
    "step": "The entries of `do`. Any that walks can also fail with `hands_full` or `no_progress`."
    " [ents.md](ents.md#steps) explains the reasons.",
    "condition": "For `when` and `until`.",
    "score": "For `priority` and `score`.",
    "action": "The entries of `timeline`, and the keywords of `world.apply`.",
}


class Reference:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._types: list[type] = []

    def whole(self) -> str:
        parts = [_INTRODUCTION, "## Prototypes", self._prototypes()]
        for kind in ("component", *WRITTEN_BY_NAME):
            parts += [f"## {kind.capitalize()}s", _USES[kind]]
            parts += [self.entry(name, cls) for name, cls in visible(self._registry, kind).items()]
        parts += ["## Types", "What the fields above hold.", *self._type_entries()]
        parts += [
            "## Events",
            "Each has `tick`, `kind` and `who`, and the details that its sentence shows. `who` and `what` are names.\n"
            "`entered` also comes when an ent steps back from a doorway into the room that it was in.",
            self._events(),
        ]
        parts += ["## Systems", "In the order in which they run.", self._systems()]
        for kind in ("commander", "tactical term"):
            rows = [(f"`{name}`", doc_of(each)) for name, each in visible(self._registry, kind).items()]
            parts += [f"## {kind.capitalize()}s", _table(("Name", "Meaning"), rows)]
        return "\n\n".join(parts) + "\n"

    def entry(self, name: str, cls: type) -> str:
        fields = content_fields(cls).values() if is_record(cls) or self._registry.name_of(cls) else []
        short = component_options(cls).short
        forms = ", ".join(f"`{key}`" + ("" if key == field else f" for `{field}`") for key, field in short.items())
        rows = [(f"`{each.key}`", self._field_type(each), default_of(each), each.options.doc) for each in fields]
        parts = [f"### {name}", _plainly(doc_of(cls, "\n\n")), forms and f"Short form: {forms}."]
        return "\n\n".join(filter(None, [*parts, _table(("Field", "Type", "Default", "Meaning"), rows)]))

    def _type_entries(self) -> list[str]:
        entries = {}
        for cls in self._types:  # grows as their own fields are described
            entries[cls.__name__] = self.entry(cls.__name__, cls)
        return [entries[name] for name in sorted(entries)]

    def _field_type(self, declared: Field) -> str:
        low, high = declared.options.min, declared.options.max
        high = None if high is not None and high >= 1e9 else high  # only there to prevent overflow
        bounds = "".join(f" {word} {bound:g}" for word, bound in (("from", low), ("to", high)) if bound is not None)
        return self._in_words(declared.type) + (bounds if low is not None else bounds.replace(" to", " up to"))

    def _in_words(self, kind: Any) -> str:
        kind = unaliased(kind)
        origin, arguments = typing.get_origin(kind), typing.get_args(kind)
        if kind in _PLAIN_TYPES:
            return _PLAIN_TYPES[kind]
        if choices := choices_of(kind):
            return "one of " + ", ".join(f"`{choice}`" for choice in choices if choice)
        if is_union(kind):
            return " or ".join(self._in_words(each) for each in arguments if each is not type(None))
        if origin is dict:
            return f"mapping to {self._in_words(arguments[1])}"
        if origin is np.ndarray:
            return "list of number"
        if origin is tuple and arguments[-1] is not Ellipsis:
            return f"[{', '.join(map(self._in_words, arguments))}]"
        if origin:
            return f"list of {self._in_words(arguments[0])}"
        if kind.__name__.lower() in WRITTEN_BY_NAME:
            return f"[{kind.__name__.lower()}](#{kind.__name__.lower()}s)"
        if kind not in self._types:
            self._types.append(kind)
        return f"[{kind.__name__}](#types)"

    def _prototypes(self) -> str:
        rows = []
        for name, node in visible(self._registry, "prototype").items():
            own = dict(node.mapping())
            parents = ", ".join(f"`{each.text()}`" for each in own.pop("is").items()) if "is" in own else ""
            rows.append((f"`{name}`", parents, f"`{in_flow_style(Node(own, node.place))[1:-1]}`" if own else ""))
        return _table(("Name", "Is", "Adds"), rows)

    def _events(self) -> str:
        events = visible(self._registry, "wording").items()
        rows = [(f"`{kind}`", each.template, "" if each.is_told else "no") for kind, each in events]
        return _table(("Kind", "Sentence", "In the log"), rows)

    def _systems(self) -> str:
        stages = arrange(self._registry, {})
        rows = [(each.phase.name.lower(), f"`{bare(each.name)}`", doc_of(each.definition)) for each in stages]
        return _table(("Phase", "Name", "Job"), rows)


def _plainly(doc: str) -> str:
    return re.sub(r"^A field of this type holds (.)", lambda match: match[1].upper(), doc)


def _table(header: tuple[str, ...], rows: list[Any]) -> str:
    lines = [header, ("---",) * len(header), *rows] if rows else []
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)
