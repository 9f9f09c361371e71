"""Reads the two forces of a `battle` section: their squads, and the types of soldier in them."""

import math
from dataclasses import dataclass, replace
from itertools import cycle

from ...components.battle.plan import Rules, SoldierPlan, SquadPlan
from ...components.battle.state import MAX_SOLDIER_TYPES, SoldierType, SquadType
from ...ecs.fields import Options
from ...ecs.registry import bare
from ...ecs.schema.nodes import Node, Problems
from ...ecs.schema.prototypes import EntitySpec
from ...ecs.schema.reading import Reader

MAX_SQUAD_SIZE = 255
MAX_SQUADS = 5000
MAX_SOLDIERS = 50_000
_EVERY = 20  # seconds between reinforcements


@dataclass(frozen=True, slots=True)
class ListedSquad:
    """A squad with where it was written, for the checks that need the field too."""

    plan: SquadPlan
    node: Node


class ForceReader:
    """Collects the soldier types of all the forces that it reads."""

    def __init__(self, reader: Reader, rules: Rules) -> None:
        self._reader, self._rules = reader, rules
        self._kinds: dict[str, int] = {}
        self.soldier_types: list[SoldierPlan] = []

    def squads(self, force: Node) -> list[ListedSquad]:
        """All that may join a match, in order."""
        entries, problems = force.mapping("base", "commander", "squads", "reinforcements"), Problems()
        squads = []
        with problems.gather():
            squads += self._each(entries["squads"]) if "squads" in entries else []
        with problems.gather():
            squads += self._reinforcements(entries["reinforcements"]) if "reinforcements" in entries else []
        problems.raise_any()
        if len(squads) > MAX_SQUADS:
            raise force.key_error(f"this makes {len(squads)} squads, and a force has at most {MAX_SQUADS}")
        if (soldiers := sum(len(squad.plan.soldiers) for squad in squads)) > MAX_SOLDIERS:
            raise force.key_error(f"this makes {soldiers:,} soldiers, and a force has at most {MAX_SOLDIERS:,}")
        return squads

    def _reinforcements(self, node: Node) -> list[ListedSquad]:
        entries = node.mapping("every", "sequence", "waves")
        every = self._reader.read(int, entries["every"], Options(min=1)) if "every" in entries else _EVERY
        # With income, a side that leads throughout also gets waves that are due after the time limit.
        times = range(every, math.ceil(self._rules.time_limit * (1 + self._rules.income)), every)
        if "waves" in entries:
            times = times[: self._reader.read(int, entries["waves"], Options(min=0))]
        if entries and "sequence" not in entries:
            raise node.key_error("reinforcements need a 'sequence' of squads")
        sequence = self._each(entries["sequence"]) if entries else []
        return [ListedSquad(replace(each.plan, due=due), each.node) for due, each in zip(times, cycle(sequence))]

    def _each(self, node: Node) -> list[ListedSquad]:
        squads, problems = [], Problems()
        for item in node.items():
            with problems.gather():
                squads.append(ListedSquad(self._squad(item), item))
        problems.raise_any()
        return squads

    def _squad(self, node: Node) -> SquadPlan:
        if node.is_list:
            members, spec = node.items(), EntitySpec((), {}, node.place)
        elif node.is_mapping:
            raise node.expected("a list of soldiers, or the name of a squad prototype")
        else:
            hint = f"a squad of soldiers is a list, such as [{node.text()}, {node.text()}]"
            listed, spec = self._split(node, SquadType, f"'{node.text()}' is not a squad prototype; {hint}")
            members = listed.mapping()["soldiers"].items() if "soldiers" in listed.mapping() else []
        if not 0 < len(members) <= MAX_SQUAD_SIZE:
            raise node.error(f"a squad has from 1 to {MAX_SQUAD_SIZE} soldiers, but this has {len(members)}")
        kinds, problems = [], Problems()
        for member in members:
            with problems.gather():
                kinds.append(self._kind(member))
        problems.raise_any()
        return SquadPlan(0, tuple(kinds), spec)

    def _kind(self, node: Node) -> int:
        name = self._reader.world.registry["prototype"].qualify(node.text(), node.place)
        if name not in self._kinds:
            if len(self._kinds) == MAX_SOLDIER_TYPES:
                raise node.error(f"a battle has at most {MAX_SOLDIER_TYPES} types of soldier")
            given, spec = self._split(node, SoldierType, f"'{node.text()}' is not a soldier: it has no SoldierType")
            self.soldier_types.append(SoldierPlan(bare(name), self._reader.record(SoldierType, given), spec))
            self._kinds[name] = len(self._kinds)
        return self._kinds[name]

    def _split(self, node: Node, cls: type, complaint: str) -> tuple[Node, EntitySpec]:
        """The named prototype's component of this type, and the rest of it."""
        world = self._reader.world
        spec = world.prototypes.get(world.registry["prototype"].qualify(node.text(), node.place))
        rest = spec.active
        if cls not in rest:
            raise node.error(complaint)
        return rest.pop(cls), EntitySpec(spec.lineage, rest, node.place)
