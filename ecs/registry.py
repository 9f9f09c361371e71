"""Definitions by kind and name. Names belong to packs, so a user's name never collides with ours."""

from collections.abc import Iterable, Iterator
from types import ModuleType
from typing import Any, Generic, TypeVar

import esper

from .definitions import Mark, Phase, SystemOptions, former_names, mark_of, snake_case
from .schema.nodes import Node, Place, error_at, unknown

T = TypeVar("T")
BASE_PACK = "base"
PLUGIN_PACK = "plugins"


def bare(name: str) -> str:
    """A qualified name without its pack."""
    return name.partition(":")[2] or name


class Catalogue(Generic[T]):
    """Things of one kind, under qualified names such as `base:crate`, in the order added."""

    def __init__(self, what: str, packs: list[str]) -> None:
        self.what = what
        self._packs = packs
        self._entries: dict[str, T] = {}
        self._owners: dict[str, list[str]] = {}
        self._aliases: dict[str, str] = {}
        self.giving_way: set[str] = set()
        """The base pack's names that, from any other pack, mean its definition only if there is no other."""

    def add(self, pack: str, name: str, entry: T) -> str:
        if pack not in self._packs:
            self._packs.append(pack)
        self._entries[f"{pack}:{name}"] = entry
        self._owners.setdefault(name, []).append(pack)
        for former in former_names(entry):
            self._aliases[former] = self._aliases[f"{pack}:{former}"] = f"{pack}:{name}"
        return f"{pack}:{name}"

    def __getitem__(self, qualified: str) -> T:
        return self._entries[self._aliases.get(qualified, qualified)]

    def __setitem__(self, qualified: str, entry: T) -> None:
        self._entries[qualified] = entry

    def __contains__(self, qualified: str) -> bool:
        return qualified in self._entries

    def __iter__(self) -> Iterator[T]:
        return iter(self._entries.values())

    def items(self) -> list[tuple[str, T]]:
        return list(self._entries.items())

    def names(self) -> list[str]:
        return list(self._owners)

    def try_qualify(self, name: str, pack: str = "") -> str | None:
        """A bare name means the asking pack's own, else that of the nearest pack before it, else after."""
        owners = self._owners.get(name)
        if not owners:
            return name if name in self._entries else self._aliases.get(name)
        if len(owners) == 1:
            return f"{owners[0]}:{name}"
        if name in self.giving_way and pack != BASE_PACK:
            owners = [owner for owner in owners if owner != BASE_PACK]
        here = self._packs.index(pack) if pack in self._packs else len(self._packs)

        def remoteness(owner: str) -> tuple[bool, int]:
            offset = self._packs.index(owner) - here
            return offset > 0, abs(offset)

        return f"{min(owners, key=remoteness)}:{name}"

    def qualify(self, name: str, place: Place) -> str:
        qualified = self.try_qualify(name, place.pack)
        if qualified is None:
            raise error_at(place, unknown(self.what, name, self._entries if ":" in name else self._owners))
        return qualified

    def find(self, name: str, place: Place) -> T:
        return self._entries[self.qualify(name, place)]


class Registry:
    """Every definition that one world knows. `registry["component"]` is the catalogue of that kind."""

    def __init__(self) -> None:
        self.packs = [BASE_PACK, PLUGIN_PACK]
        self.patches: dict[str, list[Node]] = {}
        """For each prototype, by its qualified name, the changes that packs make to it, in load order."""
        self._catalogues: dict[str, Catalogue[Any]] = {}
        self._names: dict[int, str] = {}

    def __getitem__(self, kind: str) -> Catalogue[Any]:
        if kind not in self._catalogues:
            self._catalogues[kind] = Catalogue(kind, self.packs)
        return self._catalogues[kind]

    def kinds(self) -> list[str]:
        return list(self._catalogues)

    def name_of(self, definition: object) -> str | None:
        """The qualified name under which a definition was taken up."""
        return self._names.get(id(definition))

    def take_up(self, plugin: object, pack: str = PLUGIN_PACK) -> None:
        """Add a definition, all those in a module, or a list of either. Repeats are ignored."""
        if isinstance(plugin, ModuleType):
            values = [value for value in vars(plugin).values() if describe(value)]
            # Of a plain esper processor, the instance counts if there is one, and a base class never does.
            classes = [value if isinstance(value, type) else type(value) for value in values]
            spare = {base for cls in classes for base in cls.__mro__[1:]} | {type(value) for value in values}
            for value in values:
                if mark_of(value) or not (isinstance(value, type) and value in spare):
                    self._add(value, pack)
        elif describe(plugin):
            self._add(plugin, pack)
        elif isinstance(plugin, Iterable) and not isinstance(plugin, str):
            for part in plugin:
                self.take_up(part, pack)
        else:
            raise error_at("plugins", f"{plugin!r} is not a definition; is @component or @system missing?")

    def _add(self, definition: object, pack: str) -> None:
        mark = describe(definition)
        if mark is None or id(definition) in self._names:
            return
        catalogue = self[mark.kind]
        if f"{pack}:{mark.name}" in catalogue:
            raise error_at(pack, f"the {mark.kind} '{mark.name}' is defined twice")
        self._names[id(definition)] = catalogue.add(pack, mark.name, definition)


def is_processor(definition: object) -> bool:
    cls = definition if isinstance(definition, type) else type(definition)
    return issubclass(cls, esper.Processor) and cls.process is not esper.Processor.process


def describe(definition: object) -> Mark | None:
    """The mark of a definition. A plain esper processor counts as a system of the decide phase."""
    if mark := mark_of(definition):
        return mark
    if is_processor(definition):
        cls = definition if isinstance(definition, type) else type(definition)
        return Mark("system", snake_case(cls.__name__), SystemOptions(getattr(cls, "phase", Phase.DECIDE)))
    return None
