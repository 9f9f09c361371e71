"""What an entity is called and what it was made from."""

from collections.abc import Iterable
from dataclasses import dataclass

from .definitions import component
from .registry import bare
from .state.bulk import instances
from .state.freezing import without_guards


@component(internal=True)
@dataclass(frozen=True, slots=True)
class Identity:
    """The name of an entity, and the qualified names of its prototype and all that one inherits from."""

    name: str
    lineage: tuple[str, ...] = ()

    @property
    def prototype(self) -> str:
        return bare(self.lineage[0]) if self.lineage else ""


_Unguarded = without_guards(Identity)


def identity(name: str, lineage: tuple[str, ...]) -> Identity:
    """This and the next are far quicker than a frozen class's own constructor."""
    made = object.__new__(_Unguarded)
    made.name, made.lineage, made.__class__ = name, lineage, Identity
    return made  # type: ignore[no-any-return]


def identities(names: list[str], lineages: Iterable[tuple[str, ...]]) -> list[Identity]:
    return instances(Identity, len(names), {"name": names, "lineage": lineages})
