"""Finds ways through a graph of zones, and derives a small varied set of roads from its links."""

import heapq
from collections.abc import Collection, Mapping

Links = Mapping[int, Mapping[int, float]]
"""For each zone, its neighbours and the distance to each."""
Road = tuple[int, ...]

_DETOUR_FOR_NEW_GROUND = 2.5
"""A derived road goes this many times as far to pass through a zone that no road has yet."""


def shortest_ways(
    links: Links, start: int, *, closed: Collection[int] = (), used: Collection[int] = ()
) -> dict[int, tuple[float, Road]]:
    """The length and the zones of the shortest way to each zone in reach. Entering a `used` one costs extra."""
    ways: dict[int, tuple[float, Road]] = {}
    frontier: list[tuple[float, Road]] = [(0.0, (start,))]
    while frontier:
        length, way = heapq.heappop(frontier)
        if way[-1] not in ways:
            ways[way[-1]] = length, way
            for zone, distance in links[way[-1]].items():
                if zone not in ways and zone not in closed:
                    cost = distance * (_DETOUR_FOR_NEW_GROUND if zone in used else 1)
                    heapq.heappush(frontier, (length + cost, (*way, zone)))
    return ways


def derive_roads(links: Links, blue: int, red: int, most: int) -> list[Road]:
    """The shortest road, then each time one through the zone that is farthest from all roads so far.

    A zone that no road between the bases can pass through gets a road from each side that ends there.
    Without any way between the bases there are no roads.
    """
    ways = shortest_ways(links, blue)
    if red not in ways:
        return []
    roads = [ways[red][1]]
    given_up: set[int] = set()
    while len(roads) < most:
        used = {zone for road in roads for zone in road}
        outside = -1  # stands for all the roads at once
        remoteness = shortest_ways({**links, outside: dict.fromkeys(used, 0.0)}, outside)
        waiting = sorted(remoteness.keys() - used - given_up - {outside})
        if not waiting:
            break
        zone = max(waiting, key=lambda each: remoteness[each][0])
        found = _roads_through(links, blue, zone, red, used)
        if len(roads) + len(found) <= most:
            roads += found
        given_up.add(zone)
    return roads


def _roads_through(links: Links, blue: int, zone: int, red: int, used: set[int]) -> list[Road]:
    def way_to(base: int, closed: Collection[int]) -> Road:
        return shortest_ways(links, zone, closed=closed, used=used).get(base, (0, ()))[1]

    to_blue, to_red = way_to(blue, {red}), way_to(red, {blue})
    if to_blue and (onward := way_to(red, to_blue)):
        return [to_blue[::-1] + onward[1:]]
    if to_red and (back := way_to(blue, to_red)):
        return [back[::-1] + to_red[1:]]
    return [road for road in (to_blue[::-1], to_red) if road]
