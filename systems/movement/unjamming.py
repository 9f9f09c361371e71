"""Plans the way out of a stall of any size, or tells whether there is none."""

import heapq
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from ...components.motion import FAR, Act, Destination, Intent, Mover, Position, Route
from ...components.tilemap import NEVER_ENTERS, TileMap
from ...ecs import Entity, World
from ..navigation.guides import remaining_from
from ..navigation.route_guides import current_navigation
from ..perception.vision import scenery_of
from ..terrain.geometry import steps_from
from .bodies import gives_way_to
from .manoeuvres import Manoeuvre, Manoeuvres
from .passing import Board, Budget, RanOut, way_back, without_round_trips

MOST_STEPS = 2000
"""Once a plan is so long, no more ents are led by it."""
FAR_ENOUGH = 30
"""An ent is led home, or to a free tile that is so many ticks nearer than it has ever been."""


def can_take_part(world: World, entity: Entity, leader: Entity) -> bool:
    is_willing = gives_way_to(world, entity, leader) or world.get(entity, Route).backs_off
    return entity == leader or (is_willing and world.get(entity, Intent).action <= Act.MOVE)


class Site:
    """The tiles on which a leader and those who make way for it can go to and fro."""

    def __init__(self, world: World, leader: Entity) -> None:
        self._world, self._leader, self._costs = world, leader, world.get(leader, Mover).costs
        self._grid, self.occupant = scenery_of(world).grid, world.resource(TileMap).occupant.item
        self._in_use = {tile for each in world.resource(Manoeuvres).running for tile in each.tiles()}
        self._busy = {entity for each in world.resource(Manoeuvres).running for entity in each.goals}
        self._beside: dict[int, list[int]] = {}

    def beside(self, tile: int) -> list[int]:
        if tile not in self._beside:
            self._beside[tile] = [each for each in steps_from(self._grid, tile, self._costs) if self._is_usable(each)]
        return self._beside[tile]

    def _is_usable(self, tile: int) -> bool:
        return tile not in self._in_use and (not self.occupant(tile) or self.admits(self.occupant(tile)))

    def admits(self, entity: Entity) -> bool:
        shuns = self._world.get(entity, Mover).costs == NEVER_ENTERS
        is_as_able = not (shuns.any() and (shuns & (self._costs != NEVER_ENTERS)).any())
        return is_as_able and entity not in self._busy and can_take_part(self._world, entity, self._leader)


def lead_through(world: World, ents: list[Entity], budget: Budget) -> Manoeuvre | None:
    """A plan that gets as many of these ents on as the budget allows. None unless it gets the first on."""
    site, nav = Site(world, ents[0]), current_navigation(world)
    board = Board(site.beside, site.occupant, lambda entity: _is_at_home(world, entity), budget)
    with suppress(RanOut):
        for entity in filter(site.admits, ents):
            route, start = world.get(entity, Route), board.tile_of(entity, world.get(entity, Position).tile)
            enough = route.best - FAR_ENOUGH * nav.grid.unit
            if path := _way_on(site, board, partial(remaining_from, nav, route.guide), start, enough, budget):
                board.lead(path)
            if not 0 < len(board.steps) < MOST_STEPS:
                break
    steps = without_round_trips(board.steps)
    goals: dict[Entity, object] = {entity: world.get(entity, Destination).goal for entity, _, _ in steps}
    return Manoeuvre(steps, goals, is_cordoned=True) if steps else None


def _is_at_home(world: World, entity: Entity) -> bool:
    route = world.get(entity, Route)
    return route.remaining == 0 and not route.adrift


def _way_on(
    site: Site, board: Board, remaining: Callable[[int], int], start: int, enough: int, budget: Budget
) -> list[int]:
    """Downhill, and round those who cannot move."""
    came_from, frontier = {start: start}, [(remaining(start), start)]
    while frontier:
        budget.spend()
        left, tile = heapq.heappop(frontier)
        if (left == 0 and (tile == start or not board.stays(board.on(tile)))) or (
            left <= enough and not board.on(tile)
        ):
            return way_back(came_from, tile)[::-1]
        for beside in site.beside(tile):
            if beside not in came_from and (cost := remaining(beside)) < FAR:
                came_from[beside] = tile
                heapq.heappush(frontier, (cost, beside))
    return []


def is_plainly_hopeless(world: World, leader: Entity, budget: Budget) -> bool:
    """Whether those who cannot move shut it off from its goal, or it would have to pass someone in a bare corridor."""
    site, start = Site(world, leader), world.get(leader, Position).tile
    remaining = partial(remaining_from, current_navigation(world), world.get(leader, Route).guide)
    tiles, seen = [start], {start}
    for tile in tiles:
        budget.spend()
        tiles += [each for each in site.beside(tile) if each not in seen]
        seen.update(site.beside(tile))
    ways = Counter(len(site.beside(tile)) for tile in tiles)
    return all(map(remaining, tiles)) or (ways[1] == 2 and max(ways) <= 2)
