"""Reads content once more, to learn where each step, condition and goal was written."""

from typing import Any, TypeVar

from ...components.factions import Faction
from ...components.fighting import Armed
from ...components.minds import Mind, Orders, Usable
from ...components.places import Goal
from ...ecs import World
from ...ecs.schema.nodes import Node, Problems
from ...ecs.schema.prototypes import EntitySpec
from ...ecs.schema.reading import Reader
from ..loading.scenario import Scenario

T = TypeVar("T")


class NotingReader(Reader):
    def __init__(self, world: World, spec: EntitySpec) -> None:
        super().__init__(world, None, trial=True)
        self.spec, self._noted = spec, list[tuple[Node, Any]]()
        self.goals: list[tuple[Node, Goal, type]] = []
        """Those that are not drawn at random, each with the class that has it as a field."""
        self._within: list[type] = []
        for cls in [each for each in (Orders, Mind, Armed, Faction, Usable) if each in spec.active]:
            with Problems().gather():  # a prototype may leave a field to its heirs
                self.read(cls, spec.active[cls])

    def record(self, cls: type[T], node: Node) -> T:
        self._within.append(cls)
        try:
            value = super().record(cls, node)
        finally:
            self._within.pop()
        self._noted.append((node, value))
        return value

    def read(self, kind: Any, node: Node, *options: Any) -> Any:
        noted, draws = len(self.goals), self.draws
        value = super().read(kind, node, *options)
        if kind is Goal:  # of {nearest: [...]}, only the whole counts
            self.goals[noted:] = [(node, value, self._within[-1])] if draws == self.draws else []
        return value

    def noted(self, *classes: type) -> list[tuple[Node, Any]]:
        return [each for each in self._noted if type(each[1]) in classes]


def readers_of_entities(world: World) -> dict[str, NotingReader]:
    """For each entry of `entities`."""
    entities, readers = world.resource(Scenario).sections.get("entities"), {}
    for name, node in entities.mapping().items() if entities else ():
        entries = {key: entry for key, entry in node.mapping().items() if key != "count"}
        readers[name] = NotingReader(world, world.prototypes.resolve(Node(entries, node.place)))
    return readers


def readers_of_prototypes(world: World) -> list[NotingReader]:
    return [NotingReader(world, world.prototypes.get(name)) for name, _ in world.registry["prototype"].items()]
