"""Holds the weapons of a scenario's ents to what their tables of damage by range may take."""

from ...components.fighting import Armed, Weapon
from ...ecs.schema.nodes import Node
from ...systems.fighting.armoury import squared_reach
from ..loading.assembly import POPULATE, Assembly, section

MAX_RANGES = 16_000_000


@section("map", POPULATE + 24)  # before a siege's soldiers, which have limits of their own
def check_weapons(assembly: Assembly, node: Node) -> None:
    world, known, ranges = assembly.world, set[tuple[Weapon, ...]](), 0
    for entity, armed in world.query(Armed):
        weapons = tuple(armed.weapons.values())
        ranges += 0 if weapons in known else len(weapons) * squared_reach(world, weapons)
        known.add(weapons)
        if ranges > MAX_RANGES:
            name, listed = world.name_of(entity), assembly.sections.get("entities", node)
            cause = f"with those of {name}, the weapons' squared reaches in tiles add up to more than {MAX_RANGES:,}"
            raise listed.mapping().get(name, listed).key_error(f"{cause}; shorten them, or let more ents share them")
