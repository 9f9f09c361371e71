"""What an entity is called and what it was made from."""

from dataclasses import dataclass

from .definitions import component
from .registry import bare


@component(internal=True)
@dataclass(frozen=True, slots=True)
class Identity:
    """The name of an entity, and the qualified names of its prototype and all that one inherits from."""

    name: str
    lineage: tuple[str, ...] = ()

    @property
    def prototype(self) -> str:
        return bare(self.lineage[0]) if self.lineage else ""
