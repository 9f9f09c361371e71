"""`params`, and putting their values in place of `${name}`."""

import re
from dataclasses import replace

from ...ecs.schema.nodes import MAX_NESTING, Node, Problems, unknown
from ..io.yaml_nodes import MAX_ALIASED_NODES
from .documents import Document

_PARAMETER = re.compile(r"\$\$\{|\$\{([^{}]*)\}")


def parameters(documents: list[Document]) -> dict[str, Node]:
    """A later value replaces an earlier one. One from `--set` can also change a part of it."""
    found: dict[str, Node] = {}
    for document in documents:
        for name, value in document.entry("params").mapping().items():
            found[name] = found[name].merged_with(value) if document.is_settings and name in found else value
    return found


def _has_parameters(node: Node) -> bool:
    """Depth first, which is the order in which the nodes lie in memory."""
    waiting = [node]
    while waiting:
        value = waiting.pop().value
        if type(value) is dict:
            waiting += value.values()
        elif type(value) is list:
            waiting += value
        elif isinstance(value, str) and "${" in value:
            return True
    return False


class Substitution:
    """Standing alone, `${name}` takes the parameter's value, whatever its shape. `$${` is a plain `${`."""

    def __init__(self, params: dict[str, Node], problems: Problems) -> None:
        self._params, self._problems = params, problems
        self._expanded = 0

    def apply(self, node: Node, within: tuple[str, ...] = (), depth: int = 0) -> Node:
        """`within` are the parameters whose values are being expanded."""
        value = node.value
        if not depth and not _has_parameters(node):
            return node
        if within:
            self._expanded += 1 + (len(value) // 16 if isinstance(value, str) else 0)
            if self._expanded > MAX_ALIASED_NODES or depth > MAX_NESTING:
                raise node.error(f"parameters expand to more than {MAX_ALIASED_NODES:,} values or {MAX_NESTING} levels")
        if isinstance(value, dict):
            value = {key: self.apply(entry, within, depth + 1) for key, entry in value.items()}
        elif isinstance(value, list):
            value = [self.apply(entry, within, depth + 1) for entry in value]
        elif isinstance(value, str) and "${" in value:
            if (whole := _PARAMETER.fullmatch(value)) and whole[1] is not None:
                return replace(self._value(whole[1], node, within, depth), key_place=node.key_place)
            value = _PARAMETER.sub(
                lambda match: "${" if match[1] is None else self._value(match[1], node, within, depth).text(), value
            )
        return node if value is node.value else Node(value, node.place, node.key_place, node.quoted, node.folded)

    def _value(self, name: str, user: Node, within: tuple[str, ...], depth: int) -> Node:
        if name in within:
            cycle = " -> ".join((*within[within.index(name) :], name))
            raise user.error(f"parameters use each other: {cycle}")
        if name in self._params:
            return self.apply(self._params[name], (*within, name), depth + 1)
        self._problems.found += user.error(unknown("parameter", name, self._params)).problems
        return Node(f"${{{name}}}", user.place)
