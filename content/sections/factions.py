"""`factions`: the sides that ents can be on, and which are enemies. Hostility is mutual."""

from dataclasses import dataclass

import numpy as np

from ...components.battle.state import SIDES
from ...components.factions import MAX_FACTIONS, Factions, factions_of
from ...ecs import field
from ...ecs.schema.nodes import Node, Problems, unknown
from ..loading.assembly import POPULATE, Assembly, section
from .battle import is_on_tiles


@dataclass(frozen=True, slots=True)
class FactionSpec:
    hostile: list[str] = field(factory=list, doc="Its enemies, which may include itself.")


def _declare(assembly: Assembly, names: list[str], enemies: list[tuple[str, str]]) -> None:
    earlier = factions_of(assembly.world)
    numbers = {name: number for number, name in enumerate(dict.fromkeys([*earlier.names, *names]))}
    hostile, known = np.zeros((len(numbers) + 1, len(numbers) + 1), np.bool_), len(earlier.names)
    hostile[:known, :known] = earlier.hostile[:known, :known]
    for one, other in enemies:
        hostile[numbers[one], numbers[other]] = hostile[numbers[other], numbers[one]] = True
    assembly.world.add_resource(Factions(tuple(numbers), hostile), constant=True)


@section("battle", POPULATE - 4)
def declare_sides(assembly: Assembly, _: Node) -> None:
    if is_on_tiles(assembly):
        _declare(assembly, list(SIDES), [(SIDES[0], SIDES[1])])


@section("factions", POPULATE - 3)
def read_factions(assembly: Assembly, node: Node) -> None:
    entries, problems, enemies = node.mapping(), Problems(), []
    if len(entries) > MAX_FACTIONS:
        raise node.key_error(f"this makes more than {MAX_FACTIONS:,} factions")
    names = dict.fromkeys([*factions_of(assembly.world).names, *entries])
    for name, entry in entries.items():
        with problems.gather():
            assembly.reader.record(FactionSpec, entry)
            for enemy in entry.mapping()["hostile"].items() if "hostile" in entry.mapping() else ():
                if enemy.text() not in names:
                    raise enemy.error(unknown("faction", enemy.text(), names))
                enemies.append((name, enemy.text()))
    problems.raise_any()
    _declare(assembly, list(entries), enemies)
