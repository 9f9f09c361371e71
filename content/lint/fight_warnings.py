"""Warnings about attacks that can only fail, enemies that do not exist, and misspelt sounds."""

import difflib
from collections.abc import Iterator

from ...components.factions import Faction, factions_of
from ...components.fighting import Armed, Health
from ...components.matches import Match
from ...components.sounds import DOOR, SHOUT, STEPS, Hearing
from ...ecs import World
from ...ecs.schema.nodes import Node, Problem
from ...systems.alarms.steps import Hears, Noise
from ...systems.fighting.steps import Attack
from ...systems.perception.hearing import MakeNoise
from ...systems.steps.conditions import Sees
from ...systems.timeline import Timeline
from .noting import NotingReader, readers_of_entities, readers_of_prototypes

_ALIKE = 0.7


def doubtful_fights(world: World) -> Iterator[Problem]:
    if not any(map(world.has_any, (Faction, Health, Hearing))):
        return
    readers = readers_of_entities(world)
    for name, reader in readers.items():
        for node, _ in reader.noted(Attack) if Armed not in reader.spec.active else ():
            yield Problem(node.place, f"{name} has no weapon, so its attack fails; give it `Armed`")
        yield from _without_enemies(world, reader)
    awaited = [(node, each.kind) for reader in readers.values() for node, each in reader.noted(Hears) if each.kind]
    made = _kinds_of_sound(world, list(readers.values())) if awaited else set()
    for node, kind in awaited:
        for meant in () if kind in made else difflib.get_close_matches(kind, sorted(made), 1, _ALIKE):
            yield Problem(node.place, f"nothing here makes the sound '{kind}'; did you mean {meant}?")


def _without_enemies(world: World, reader: NotingReader) -> Iterator[Problem]:
    factions, sought = factions_of(world), list[tuple[Node, Match]]()
    sought += [(node, each.what) for node, each in reader.noted(Sees)]
    sought += [(node, each.who) for node, each in reader.noted(Attack)]
    for _, faction in reader.noted(Faction):
        if not factions.hostile[factions.names.index(faction.name)].any():
            for node in [node for node, match in sought if match.hostile][:1]:
                yield Problem(node.place, f"nobody is hostile to {faction.name}; list its enemies under `factions`")


def _kinds_of_sound(world: World, readers: list[NotingReader]) -> set[str]:
    made, timeline = {STEPS, DOOR, SHOUT}, world.try_resource(Timeline)
    for reader in (*readers, *readers_of_prototypes(world)):
        made.update(each.kind for _, each in reader.noted(Noise))
        made.update(name for _, each in reader.noted(Armed) for name, weapon in each.weapons.items() if weapon.noise)
    actions = [each for due in timeline.entries.values() for each in due] if timeline else []
    return made | {each.kind for each in actions if isinstance(each, MakeNoise)}
