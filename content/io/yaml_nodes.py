"""Parses YAML into nodes that keep their place and the text as typed.

It works on PyYAML's event stream, so no tag is ever constructed and depth and aliases are bounded first.
"""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from ...ecs.schema.nodes import MAX_NESTING, ContentError, Node, Place, Problem, Problems, error_at
from .files import read_text

MAX_NODES = 2_000_000
MAX_ALIASED_NODES = 1_000_000
_NOT_TEXT = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def read_yaml(path: Path, pack: str = "", asked_at: Place | None = None, problems: Problems | None = None) -> Node:
    return parse_yaml(read_text(path, asked_at), str(path), pack, problems)


def parse_yaml(text: str, file: str, pack: str = "", problems: Problems | None = None) -> Node:
    """If `problems` is given, it gets the faults that leave the rest readable, and they are not raised."""
    lines = [line.rstrip(" \t") for line in text.split("\n")]  # to YAML, a tab on an empty line is indentation
    own = Problems()
    try:
        if stray := _NOT_TEXT.search(text):
            place = Place(
                file, text.count("\n", 0, stray.start()) + 1, stray.start() - text.rfind("\n", 0, stray.start())
            )
            raise error_at(place, f"there is a control character here, {stray[0]!a}")
        root = _Composer(lines, file, pack, problems or own).document()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        place = Place(file, mark.line + 1, mark.column + 1) if mark else Place(file)
        opened = error.context_mark
        context = f" {error.context} that begins on line {opened.line + 1}" if opened and error.context else ""
        hint = _hint(*["", *lines, "", ""][max(place.line - 1, 0) :][:2])
        raise error_at(place, f"not valid YAML: {error.problem}{hint or context}") from None
    own.raise_any()
    return root


def in_flow_style(node: Node) -> str:
    """A node as one line of YAML."""
    if node.is_mapping:
        entries = (f"{in_flow_style(Node(key, node.place))}: {in_flow_style(each)}" for key, each in node.value.items())
        return f"{{{', '.join(entries)}}}"
    if node.is_list:
        return f"[{', '.join(map(in_flow_style, node.value))}]"
    if isinstance(node.value, str) and not node.quoted and re.fullmatch(r"[-+]?[\w.]([\w .+-]*[\w.])?", node.value):
        return node.value
    return json.dumps(node.value, ensure_ascii=False, default=str)


def _hint(line_before: str, line: str) -> str:
    if "\t" in line:
        return "; indent with spaces, not tabs"
    if "\xa0" in line_before + line:
        return "; this line or the one before has a no-break space, as text copied from a web page may"
    if line.startswith("```"):
        return "; take out the lines with ```"
    if "${" in line:
        return '; inside [] or {}, quote a parameter as "${name}"'
    if re.search(r"\[[^]]* #", line_before):
        return "; # after a space begins a comment, so quote such a value"
    if _is_row(line.strip()):
        return "; if a drawing's first row is indented more than the others, begin it with |2 instead of |"
    return ""


def _is_row(text: str) -> bool:
    """Whether a line looks like a row of a drawing, rather than a comment or an entry."""
    return bool(re.fullmatch(r"#[^ :][^:]*|# [^:]*[#+]|[#.+<> ]{2,}|[.+<][^:]*", text))


class _Composer:
    def __init__(self, lines: list[str], file: str, pack: str, problems: Problems) -> None:
        self._next_event: Callable[[], Any] = _LOADER("\n".join(lines)).get_event
        self._lines = lines
        self._file, self._pack = file, pack
        self._anchors: dict[str, tuple[Node, int, int]] = {}  # with its size and height
        self._nodes = self._aliased = self._deepest = 0
        self._problems = problems

    def document(self) -> Node:
        root = None
        for event in iter(self._next_event, None):
            if isinstance(event, yaml.DocumentStartEvent):
                node = self._node(self._next_event(), 0)
                if root is not None and not node.is_null:
                    raise error_at(self._place(event), "a second YAML document; keep one to a file")
                root = root or node
        return root or Node(None, Place(self._file, 1, 1, self._pack))

    def _place(self, event: Any) -> Place:
        mark = event.start_mark
        return Place(self._file, mark.line + 1, mark.column + 1, self._pack)

    def _node(self, event: Any, depth: int) -> Node:
        """Nothing else has the node yet, so it can still be given the place of its key."""
        place, kind = self._place(event), type(event)
        if kind is yaml.AliasEvent:
            return self._alias(str(event.anchor), place, depth)
        if event.tag not in (None, "!", "tag:yaml.org,2002:str"):
            raise error_at(place, f"the YAML tag {event.tag} is not supported; content is plain data")
        if anchor := event.anchor:
            nodes_before, deepest_outside, self._deepest = self._nodes, self._deepest, 0
        self._count(1, depth, place)
        if kind is yaml.ScalarEvent:
            node = self._scalar(event, place)
        elif kind is yaml.SequenceStartEvent:
            items = []
            while type(item := self._next_event()) is not yaml.SequenceEndEvent:
                items.append(self._node(item, depth + 1))
            node = Node(items, place)
        else:
            node = Node(self._entries(depth + 1), place)
        if anchor:
            self._anchors[anchor] = replace(node), self._nodes - nodes_before, self._deepest - depth
            self._deepest = max(self._deepest, deepest_outside)
        return node

    def _count(self, nodes: int, depth: int, place: Place) -> None:
        self._nodes += nodes
        if depth > self._deepest:
            self._deepest = depth
        if self._nodes > MAX_NODES:
            raise error_at(place, f"the file has more than {MAX_NODES:,} values")
        if depth > MAX_NESTING:
            raise error_at(place, f"nested more than {MAX_NESTING} deep")

    def _alias(self, anchor: str, place: Place, depth: int) -> Node:
        if anchor not in self._anchors:
            raise error_at(place, f"the alias *{anchor} has no anchor &{anchor} that ends before it")
        node, size, height = self._anchors[anchor]
        self._count(size, depth + height, place)
        self._aliased += size
        if self._aliased > MAX_ALIASED_NODES:
            raise error_at(place, f"aliases expand to more than {MAX_ALIASED_NODES:,} values")
        return replace(node)

    def _scalar(self, event: Any, place: Place) -> Node:
        style, text = event.style, event.value
        if not (style or event.tag) and " " not in text:  # most are, and a folded one has a space
            return Node(text or None, place)
        if style == "|":
            # The place of a block is that of its first character, so that errors can point into a drawing.
            rows = text.split("\n")
            first = next((index for index, row in enumerate(rows) if row.strip()), None)
            if first is not None and (line := self._line(place.line + first)).endswith(rows[first]):
                place = Place(self._file, place.line + 1, len(line) - len(rows[first]) + 1, self._pack)
        quoted = bool(style or event.tag)
        lines = event.end_mark.line - event.start_mark.line
        folded = lines > 2 if style == ">" else lines > 0 and style != "|" and "\n" not in text
        return Node(text if text or quoted else None, place, quoted=quoted, folded=folded)

    def _line(self, index: int) -> str:
        return self._lines[index] if index < len(self._lines) else ""

    def _entries(self, depth: int) -> dict[str, Node]:
        entries: dict[str, Node] = {}
        inherited: dict[str, Node] = {}
        while type(event := self._next_event()) is not yaml.MappingEndEvent:
            key = self._node(event, depth)
            value = self._node(value_event := self._next_event(), depth)
            if not isinstance(name := key.value, str):
                raise key.expected("a name as the key")
            if value.value is None or value.quoted:
                with self._problems.gather():
                    self._check_nothing_was_lost(key, value, value_event)
            if name == "<<" and not key.quoted:
                with self._problems.gather():
                    for merged in value.items():
                        inherited = merged.mapping() | inherited
            elif name in entries:
                first = entries[name].key_place
                assert first is not None
                twice = key.error(f"'{name}' is given twice, on line {first.line} and line {key.place.line}")
                self._problems.found += twice.problems
            else:
                entries[name], value.key_place = value, key.place
        return inherited | entries if inherited else entries

    def _check_nothing_was_lost(self, key: Node, value: Node, event: Any) -> None:
        """YAML takes `#` for a comment in places where people mean a colour or a wall."""
        if value.value is None:
            rest = self._line(key.place.line - 1)[key.place.column - 1 :]
            if lost := re.match(r"[^#]*:\s+(#\S*)(\s*$|(?<=[^#])\s+#)", rest[:1000]):
                raise key.error(f'{lost[1]} is read as a comment; quote it: "{lost[1]}"')
        elif getattr(event, "style", None) == "|":
            line = self._line(event.end_mark.line)
            indent = len(line) - len(line.lstrip(" "))
            if line[indent:].startswith("#") and indent >= key.place.column and _is_row(line[indent:]):
                place = Place(self._file, event.end_mark.line + 1, indent + 1)
                advice = f"write |{indent - key.place.column + 1} to say where rows begin"
                message = f"this row is indented less than the first, so YAML reads it as a comment; {advice}"
                raise ContentError(Problem(place, message))
