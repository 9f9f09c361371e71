"""What the sections of a scenario share while they fill a new world."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ..ecs import World
from ..ecs.definitions import define
from ..ecs.reading import Reader
from ..ecs.source import Node, Problems
from .drawings import Floor


@dataclass(slots=True)
class Assembly:
    world: World
    sections: dict[str, Node]
    """The merged top-level entries of all files."""
    names: set[str] = field(default_factory=set)
    """Entities that the scenario will make, so that content can name them before they exist."""
    problems: Problems = field(default_factory=Problems)
    floors: dict[str, Floor] = field(default_factory=dict)
    """The map as drawn, if there is one."""
    _serials: dict[str, int] = field(default_factory=dict)

    @property
    def reader(self) -> Reader:
        return Reader(self.world, self.names)

    def serials_to_come(self, stem: str, count: int) -> None:
        """Announce so many more of `stem-1`, `stem-2` and so on."""
        made = self._serials.get(stem, 0)
        self.names.update(f"{stem}-{made + serial + 1}" for serial in range(count))
        self._serials[stem] = made + count


Builder = Callable[[Assembly, Node], None]


def section(key: str, order: int) -> Callable[[Builder], Builder]:
    """Declare `build(assembly, node)` for a top-level key. Builders run by `order`, if their key is given.

    Those with an order below `POPULATE` lay the ground: if one fails, the later ones would only repeat it.
    """
    return lambda build: define(build, "section", key, order)


POPULATE = 100
