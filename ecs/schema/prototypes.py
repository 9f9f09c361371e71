"""Prototypes: inheritance, short forms, and turning the result into components."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import repeat
from typing import TYPE_CHECKING, Any

from ..definitions import component_options
from ..fields import Options
from ..registry import Registry, bare
from ..state.freezing import copier, freeze
from ..tables import Packed
from .nodes import ContentError, Node, Place, Problem, Problems, unknown
from .patches import OPERATIONS, edited, edits
from .reading import Reader, read_bool

if TYPE_CHECKING:
    from ..world import World

MAX_INHERITANCE = 64
Maker = Callable[[], Any]


@dataclass(slots=True)
class EntitySpec:
    """A prototype or an entity with its inheritance resolved: a node for each component."""

    lineage: tuple[str, ...]
    components: dict[type, Node]
    place: Place
    fixed_values: dict[type, tuple[Node, Maker | None]] = field(default_factory=dict)
    """Components that draw nothing: the node, and from its second use on what makes its value."""

    @property
    def stem(self) -> str:
        """Of the names of entities that are given none."""
        return bare(self.lineage[0]) if self.lineage else "entity"

    @property
    def active(self) -> dict[type, Node]:
        """The components, less those switched off with `Name: false`."""
        return {cls: node for cls, node in self.components.items() if node.is_mapping}


@dataclass(slots=True)
class Prototypes:
    """Resolves the nodes in `registry["prototype"]` on demand."""

    registry: Registry
    _resolved: dict[str, EntitySpec] = field(default_factory=dict)
    _faulty: dict[str, ContentError] = field(default_factory=dict)
    _short_forms: dict[str, tuple[type, str]] = field(default_factory=dict)

    def short_forms(self) -> dict[str, tuple[type, str]]:
        """Each lower-case key of an entity, with the component and the field that it sets."""
        if not self._short_forms:
            for cls in self.registry["component"]:
                self._short_forms |= {key: (cls, name) for key, name in component_options(cls).short.items()}
        return self._short_forms

    def get(self, qualified: str, heirs: tuple[str, ...] = ()) -> EntitySpec:
        if qualified in self._faulty:  # or each heir would look for the fault again, by every way that it inherits
            raise self._faulty[qualified].with_traceback(None)
        if qualified not in self._resolved:
            try:
                resolved = self._patched(qualified, (*heirs, qualified))
            except ContentError as error:
                self._faulty[qualified] = error
                raise
            resolved.lineage = (qualified, *resolved.lineage)
            self._resolved[qualified] = resolved
        return self._resolved[qualified]

    def _patched(self, qualified: str, heirs: tuple[str, ...]) -> EntitySpec:
        """A patch's `is` adds parents, and its other keys are laid over the rest. Then its operations apply."""
        node, patches = self.registry["prototype"][qualified], self.registry.patches.get(qualified, [])
        parents = [each for part in (node, *patches) if "is" in part.mapping() for each in part.value["is"].items()]
        own = node.mapping() | {"is": Node(parents, node.place)}
        spec, problems = self.resolve(Node(own, node.place, node.key_place), heirs), Problems()
        for patch in patches:
            entries = patch.mapping()
            with problems.gather():
                plain = {key: entry for key, entry in entries.items() if key not in (*OPERATIONS, "is")}
                for cls, value in self.resolve(Node(plain, patch.place)).components.items():
                    _overlay(spec, cls, value)
            for operation in (key for key in entries if key in OPERATIONS):
                with problems.gather():
                    self._operate(spec, operation, entries[operation])
        if problems.found:
            raise IncompleteSpec(spec, problems)
        return spec

    def _operate(self, spec: EntitySpec, operation: str, node: Node) -> None:
        for path, edit in edits(operation, node):
            first, *keys = path.text().split(".")
            cls, long_form = self._long_form(first, Node({}, path.place))
            value = edited(spec.active.get(cls), [*long_form.value, *keys], path, edit)
            if value is None:
                del spec.components[cls]
            else:
                spec.components[cls] = self._long_form(self.registry.name_of(cls) or first, value)[1]

    def resolve(self, node: Node, heirs: tuple[str, ...] = ()) -> EntitySpec:
        """A later parent beats an earlier one, and the child beats all."""
        entries = node.mapping()
        spec, problems = EntitySpec((), {}, node.key_place or node.place), Problems()
        for parent_node in entries["is"].items() if "is" in entries else ():
            with problems.gather():
                _inherit(spec, self._parent(parent_node, heirs), parent_node)
        given: dict[tuple[type, str], str] = {}
        for key, entry in entries.items():
            if key != "is":
                try:
                    cls, value = self._long_form(key, entry)
                    for name in value.value or ():
                        if (other := given.setdefault((cls, name), key)) != key:
                            raise entry.key_error(f"'{key}' and '{other}' set the same thing; keep one")
                    _overlay(spec, cls, value)
                except ContentError as error:
                    problems.found += error.problems
        if problems.found:
            raise IncompleteSpec(spec, problems)
        return spec

    def _parent(self, node: Node, heirs: tuple[str, ...]) -> EntitySpec:
        catalogue = self.registry["prototype"]
        name = catalogue.qualify(node.text(), node.place)
        if heirs and name == heirs[-1]:
            # `crate: {is: crate}` builds on the crate of an earlier pack.
            packs = self.registry.packs
            earlier = packs[: packs.index(name.partition(":")[0])]
            name = next((q for pack in reversed(earlier) if (q := f"{pack}:{node.text()}") in catalogue), name)
        if name in heirs:
            cycle = " -> ".join(map(bare, (*heirs[heirs.index(name) :], name)))
            raise node.error(f"prototypes inherit from each other: {cycle}")
        if len(heirs) > MAX_INHERITANCE:
            raise node.error(f"this inherits from more than {MAX_INHERITANCE} prototypes")
        return self.get(name, heirs)

    def _long_form(self, key: str, entry: Node) -> tuple[type, Node]:
        if short := self.short_forms().get(key):
            return short[0], Node({short[1]: entry}, entry.place, entry.key_place)
        components, key_place = self.registry["component"], entry.key_place or entry.place
        qualified = components.try_qualify(key, key_place.pack)
        if qualified is None:
            public = [each.__name__ for each in components if not component_options(each).internal]
            what = "component" if bare(key)[:1].isupper() else "key"
            raise entry.key_error(unknown(what, key, [*public, *self.short_forms(), "is", "count"]))
        cls = components[qualified]
        if component_options(cls).internal:
            raise entry.key_error(f"{key} is kept by the systems, and cannot be set in content")
        if entry.is_mapping:
            return cls, entry
        try:
            wanted = entry.is_null or read_bool(entry)
        except ContentError:
            raise entry.expected(f"the fields of {key} as a mapping, or false") from None
        return cls, Node({} if wanted else False, entry.place, entry.key_place)

    def build(self, spec: EntitySpec, reader: Reader) -> list[Any]:
        """New components for one entity."""
        return [each.value if type(each) is Packed else each for each in self.parts(spec, reader).values()]

    def parts(self, spec: EntitySpec, reader: Reader) -> dict[type, Any]:
        """The same by their types, and `Packed` where they can be."""
        built = {}
        problems: list[Problem] = []
        parent = self._resolved[spec.lineage[0]] if spec.lineage else spec
        for cls, node in spec.components.items():
            known = (parent if parent.components.get(cls) is node else spec).fixed_values
            read_before, make = known.get(cls, (None, None))
            if make and read_before is node:
                built[cls] = make()
            elif node.is_mapping:
                try:
                    draws, built[cls] = reader.draws, reader.read(cls, node)
                except ContentError as error:
                    problems += error.problems
                    continue
                if reader.draws == draws:
                    known[cls] = node, maker_of(built[cls]) if read_before is node else None
        if problems:
            raise ContentError(*problems)
        return built

    def makers(self, spec: EntitySpec) -> list[tuple[type, Maker]] | None:
        """What makes each component, once `parts` has found that none of them varies."""
        parent, found = self._resolved[spec.lineage[0]] if spec.lineage else spec, []
        for cls, node in spec.active.items():
            _, make = (parent if parent.components.get(cls) is node else spec).fixed_values.get(cls, (None, None))
            if make is None:
                return None
            found.append((cls, make))
        return found


def maker_of(value: object) -> Maker | None:
    """What gives each of many entities this component."""
    cls: type = type(value)
    with suppress(TypeError):  # a Python object that only a snapshot would mind
        return repeat(Packed(value)).__next__ if component_options(cls).columnar else copier(freeze(value))
    return None


class SharingReader(Reader):
    """For many entities in a row. It copies what they inherit inside a component that each of them adds to."""

    def __init__(self, world: "World", coming_names: Collection[str]) -> None:
        super().__init__(world, coming_names)
        self._names = coming_names
        self._known: dict[int, tuple[Node, object, Maker | None]] = {}

    def entry(self, kind: Any, node: Node, options: Options) -> Any:
        _, read_as, make = self._known.get(id(node), (None, None, None))
        is_again = read_as is kind and self.coming_names is self._names
        if make and is_again:
            return make()
        draws, value = self.draws, self.read(kind, node, options)
        if self.draws == draws and node.is_mapping and self.coming_names is self._names:
            with suppress(TypeError):
                self._known[id(node)] = node, kind, copier(freeze(value)) if is_again else None
        return value


class IncompleteSpec(ContentError):
    """Carries the part that did resolve, so that its fields can be checked in the same run."""

    def __init__(self, spec: EntitySpec, problems: Problems) -> None:
        super().__init__(*problems.found)
        self.spec = spec

    def __reduce__(self) -> tuple[Any, ...]:
        return ContentError, self.problems


def _inherit(spec: EntitySpec, parent: EntitySpec, named_by: Node) -> None:
    is_first = not spec.lineage
    spec.lineage = parent.lineage if is_first else (*dict.fromkeys(parent.lineage + spec.lineage),)
    if len(spec.lineage) > MAX_INHERITANCE:
        raise named_by.error(f"this inherits from more than {MAX_INHERITANCE} prototypes")
    if is_first:
        spec.components = parent.components.copy()
    for cls, value in () if is_first else parent.components.items():
        _overlay(spec, cls, value)


def _overlay(spec: EntitySpec, cls: type, node: Node) -> None:
    earlier = spec.components.get(cls)
    spec.components[cls] = node if earlier is None else earlier.merged_with(node)
