"""Warnings about the zones and links that a battle's file lists. Those that were derived get none."""

from collections.abc import Iterator

from ...components.battle.plan import Battle
from ...components.battle.state import SIDES, OpenField
from ...ecs import World
from ...ecs.schema.nodes import Node, Place, Problem
from ..loading.scenario import Scenario


def _section(world: World, key: str) -> Node:
    battle = world.resource(Scenario).sections["battle"]
    return battle.mapping().get(key, Node(None, battle.place))


def _listed_zones(world: World) -> Iterator[tuple[int, str, Place]]:
    number = {name: zone for zone, name in enumerate(world.resource(Battle).graph.names)}
    for name, node in _section(world, "zones").mapping().items():
        yield number[name], name, node.key_place or node.place


def unused_zones(world: World) -> Iterator[Problem]:
    battle = world.resource(Battle)
    for zone, name, place in _listed_zones(world):
        capacity = battle.graph.zones["capacity"][zone]
        shut_out = [
            side
            for side, squads in zip(SIDES, battle.squads)
            if squads and all(len(squad.soldiers) > capacity for squad in squads)
        ]
        if not battle.graph.on_road[:, zone].any():
            yield Problem(place, f"zone {name} is on no road, so no squad can go there")
        elif shut_out:
            yield Problem(
                place, f"zone {name} holds {capacity}, too few for any whole squad of {' or '.join(shut_out)}"
            )


def stacked_zones(world: World) -> Iterator[Problem]:
    positions, first_at = world.resource(Battle).graph.zones[["x", "y"]].tolist(), dict[object, str]()
    for zone, name, place in _listed_zones(world) if world.has_any(OpenField) else ():
        if (other := first_at.setdefault(positions[zone], name)) != name:
            yield Problem(place, f"zone {name} is at the same position as zone {other}")


def idle_links(world: World) -> Iterator[Problem]:
    """Without `roads`, links are what roads may take, and need not all be taken."""
    graph = world.resource(Battle).graph
    for link in _section(world, "links").items() if _section(world, "roads").value else ():
        one, other = (end.text() for end in link.mapping()["between"].items())
        if graph.names.index(other) not in graph.neighbours(graph.names.index(one)):
            yield Problem(
                link.place, f"no road goes from zone {one} straight to zone {other}, so this link does nothing"
            )
