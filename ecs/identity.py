"""What an entity is called and what it was made from."""

from collections.abc import Iterable
from dataclasses import dataclass

from .definitions import component
from .registry import bare
from .state.bulk import instances


@component(internal=True)
@dataclass(frozen=True, slots=True)
class Identity:
    """The name of an entity, and the qualified names of its prototype and all that one inherits from."""

    name: str
    lineage: tuple[str, ...] = ()

    @property
    def prototype(self) -> str:
        return bare(self.lineage[0]) if self.lineage else ""


def identities(names: list[str], lineages: Iterable[tuple[str, ...]]) -> list[Identity]:
    """Far quicker than a frozen class's own constructor."""
    return instances(Identity, len(names), {"name": names, "lineage": lineages})
