"""Warnings about steps and conditions that can never come to anything, and about timeline entries that never come."""

import difflib
from collections.abc import Iterator
from functools import cache

from ...components.fighting import Armed, Health
from ...components.matches import Match
from ...components.minds import Usable
from ...components.units import units_of
from ...ecs import Entity, Identity, World
from ...ecs.registry import bare
from ...ecs.schema.nodes import Problem
from ...ecs.schema.reading import read_int
from ...systems.contents import can_be_carried
from ...systems.fighting.steps import Attack
from ...systems.online_search.fetching import Deliver, Fetch
from ...systems.steps.conditions import During, FieldBetween, FieldValue
from ...systems.steps.things import PickUp
from ..loading.scenario import Scenario
from ..measures import needs_in
from .noting import NotingReader, readers_of_entities, readers_of_prototypes

_ALIKE = 0.8


def late_entries(world: World) -> Iterator[Problem]:
    scenario = world.resource(Scenario)
    for entry in scenario.sections["timeline"].items() if "timeline" in scenario.sections else ():
        tick = entry.mapping()["tick"]
        if scenario.ticks is not None and not tick.is_mapping and read_int(tick) > scenario.ticks:
            effect = "so this never happens, and a run that waits for it has no finishing time"
            yield Problem(tick.place, f"the scenario stops after {scenario.ticks} ticks, {effect}")


def futile_steps(world: World) -> Iterator[Problem]:
    check = _StepCheck(world)
    for name, reader in readers_of_entities(world).items():
        yield from check.of(name, reader)
        yield from check.misspelt_needs(reader)
    for reader in readers_of_prototypes(world):
        yield from check.misspelt_needs(reader)


class _StepCheck:
    def __init__(self, world: World) -> None:
        self._world, self._needs = world, needs_in(world)
        self._matching = cache(self._find)

    def _find(self, match: Match) -> list[Entity]:
        """Those that are there at the start. Any that come later are likely to be like them."""
        if not match.is_plain or match.hostile is not None:
            return []
        if match.name:
            return [entity] if (entity := self._world.try_named(match.name)) else []
        return [entity for entity, own in self._world.query(Identity) if match.fits(self._world, entity, own)]

    def of(self, name: str, reader: NotingReader) -> Iterator[Problem]:
        world = self._world
        for node, during in reader.noted(During):
            if during.cycle and during.cycle <= during.first <= (during.first if during.last is None else during.last):
                yield Problem(node.place, f"this never holds: the cycle counts from 0 to {during.cycle - 1}")
        first = world.try_named(name) or world.try_named(f"{name}-1")
        for node, rule in reader.noted(FieldBetween, FieldValue):
            component = rule.name.rpartition(".")[0]
            if first and not world.has(first, world.registry["component"][component]):
                yield Problem(node.place, f"{name} has no {bare(component)}, and reading that stops the run")
        for node, attack in reader.noted(Attack):
            if (targets := self._matching(attack.who)) and not any(world.has(each, Health) for each in targets):
                yield Problem(node.place, f"{attack.who} has no `Health`, and so cannot be attacked")
        for node, step in reader.noted(Fetch, PickUp, Deliver):
            if (things := self._matching(step.what)) and not any(can_be_carried(world, each) for each in things):
                yield Problem(node.place, f"{step.what} cannot be carried; that takes an `Item` that is not `fixed`")
        for node, armed in reader.noted(Armed):
            metres = units_of(world).metres_per_tile
            for weapon in [called for called, each in armed.weapons.items() if each.best[1] < metres >= each.reach]:
                yield Problem(node.place, f"the {weapon} does not reach the next tile, which is {metres:g} m away")

    def misspelt_needs(self, reader: NotingReader) -> Iterator[Problem]:
        for node, usable in reader.noted(Usable):
            for need in [each for each in usable.satisfies if each not in self._needs]:
                for meant in difflib.get_close_matches(need, sorted(self._needs), 1, _ALIKE):
                    place = node.value["satisfies"].value[need].place
                    yield Problem(place, f"nobody has the need '{need}'; did you mean {meant}?")
