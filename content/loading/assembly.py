"""What the sections of a scenario share while they fill a new world."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ...ecs import World
from ...ecs.definitions import define
from ...ecs.schema.nodes import Node, Place, Problem, Problems, error_at
from ...ecs.schema.reading import Reader
from ...systems.timeline import MAX_ENTITIES
from ..maps.drawings import Floor
from ..maps.levels.model import MapEntity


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
    warnings: list[Problem] = field(default_factory=list)
    """What is allowed but doubtful."""
    omissions: list[Problem] = field(default_factory=list)
    """What a foreign map has that is left out. Only `check` shows these."""
    map_entities: list[MapEntity] = field(default_factory=list)
    is_populated: bool = True
    _serials: dict[str, int] = field(default_factory=dict)

    @property
    def reader(self) -> Reader:
        return Reader(self.world, self.names)

    def serials_to_come(self, stem: str, count: int, asked_by: Node | None = None) -> None:
        """Announce so many more of `stem-1`, `stem-2` and so on."""
        check_entity_count(len(self.names) + count, asked_by.place if asked_by else stem)
        made = self._serials.get(stem, 0)
        self.names.update(f"{stem}-{made + serial + 1}" for serial in range(count))
        self._serials[stem] = made + count


def check_entity_count(count: int, place: Place | str) -> None:
    if count > MAX_ENTITIES:
        raise error_at(place, f"this makes more than {MAX_ENTITIES:,} entities")


Builder = Callable[[Assembly, Node], None]


def section(key: str, order: int) -> Callable[[Builder], Builder]:
    """Declare `build(assembly, node)` for a top-level key. Builders run by `order`, if their key is given.

    Those with an order below `POPULATE` lay the ground: if one fails, the later ones would only repeat it.
    """
    return lambda build: define(build, "section", key, order)


POPULATE = 100
