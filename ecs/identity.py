"""What an entity is called and what it was made from."""

from collections import deque
from dataclasses import dataclass
from itertools import repeat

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


def identities(names: list[str], lineage: tuple[str, ...]) -> list[Identity]:
    """Three times as quick as a frozen class's own constructor."""
    made = list(map(object.__new__, repeat(Identity, len(names))))
    for slot, values in (("name", names), ("lineage", repeat(lineage))):
        deque(map(vars(Identity)[slot].__set__, made, values), maxlen=0)
    return made
