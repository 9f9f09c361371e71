"""Lists the tiles that each soldier could take up, with the facts that terms score."""

import math

import numpy as np

from ...components.battle.siege import Battleground, Fighter, Land
from ...components.battle.state import Deed, MatchState, Order, Soldier, Squad
from ...components.battle.zones import NO_ZONE
from ...components.tilemap import NOWHERE, Grid, TileMap, is_open
from ...ecs import World, kernel
from ...ecs.fields import NO_ENTITY, Array, Row
from ...ecs.jit.kernels import helper
from ..fighting.ballistics import weigh_fire
from ..perception.enemies import gap
from ..perception.vision import Scenery, scenery_of
from .spotting import best_damage
from .storming import zones_to_storm

RETHINK_EVERY = 4
REMEMBER_FOR = 10
"""Seconds for which an enemy is taken to be where it was last seen."""
FARTHEST = 20.0
"""Distances in tiles level off here, which is also how far away another floor counts."""

OPTION = np.dtype(
    [
        ("soldier", np.int32),  # its row in the table of soldiers
        ("tile", np.int32),
        ("cover", np.float32),  # the share of the known enemies' shots that walls and furniture would stop
        ("damage", np.float32),  # of its best shot from there, as a share of that at its best range
        ("apart", np.float32),  # tiles from those that the rest of its squad have picked, on average
        ("walk", np.float32),  # tiles from where it is
        ("doorway", np.bool_),  # in a door or on stairs, or next to either
        ("storming", np.bool_),  # in the enemy's zone
        ("current", np.bool_),  # the tile that it picked last time
    ],
    align=True,
)


class _Workspace:
    def __init__(self, world: World) -> None:
        self.largest_zone = int(np.diff(world.resource(Battleground).land.first_spot).max())
        self.options = np.zeros(0, OPTION)
        self.enemies = np.zeros(len(world.table(Fighter)) + 1, np.int32)

    def restored(self) -> None:
        """It holds nothing from one tick to the next."""


def list_options(world: World) -> Array:
    """`OPTION` records for the soldiers whose turn it is, each one's together. Valid until the next call."""
    ground, tilemap, space = world.resource(Battleground), world.resource(TileMap), world.cache(_Workspace)
    fighters = world.table(Fighter)
    if len(space.options) < (most := 2 * space.largest_zone * np.count_nonzero(fighters["tile"])):
        space.options = np.zeros(2 * most, OPTION)
    count = _list(
        scenery_of(world),
        tilemap.occupant,
        ground.land,
        fighters,
        world.table(Soldier),
        world.table(Squad),
        world.table(Order),
        zones_to_storm(world),
        int(world.table(MatchState)["clock"][0]),
        space.enemies,
        space.options,
    )
    return space.options[:count]


@kernel(allocates=False)
def _list(
    scenery: Scenery,
    occupant: Array,
    land: Land,
    fighters: Array,
    soldiers: Array,
    squads: Array,
    orders: Array,
    storming: Array,
    clock: int,
    enemies: Array,
    options: Array,
) -> int:
    grid, count = scenery.grid, 0
    for row in range(len(fighters)):
        fighter, number = fighters[row], soldiers[row].squad
        squad, stormed = squads[number], storming[number]
        own = squad.zone if squad.heading == NO_ZONE else squad.heading
        if fighter.tile == NOWHERE or fighter.pursues_until or (own == fighter.zone and (clock + row) % RETHINK_EVERY):
            continue
        fighter.zone = own
        attacked = orders[number].zone if orders[number].deed == Deed.ATTACK else NO_ZONE
        known = _known_enemies(grid, land, fighter, attacked, stormed, fighters, soldiers, squads, clock, enemies)
        damage, best = land.damage[soldiers[row].kind], best_damage(land.damage, soldiers[row].kind)
        for zone in (np.int32(own), stormed):
            for index in range(land.first_spot[zone], land.first_spot[zone + 1] if zone != NO_ZONE else 0):
                tile, option = land.spots[index], options[count]
                free = occupant[tile] == NO_ENTITY or tile == fighter.tile or tile == fighter.station
                if free and is_open(grid.tiles[tile]):
                    option.soldier, option.tile, option.doorway = row, tile, land.doorway[tile]
                    option.storming, option.current = zone != own, tile == fighter.station
                    option.walk = _distance(grid, fighter.tile, tile)
                    option.apart = _distance_from_squad(grid, tile, row, squad, fighters)
                    option.cover, shot = weigh_fire(scenery, land.cover, len(damage), damage, tile, enemies[:known])
                    option.damage = shot / best
                    count += 1
    return count


@helper
def _known_enemies(
    grid: Grid,
    land: Land,
    fighter: Row,
    attacked: int,
    stormed: int,
    fighters: Array,
    soldiers: Array,
    squads: Array,
    clock: int,
    tiles: Array,
) -> int:
    """Those that its squad is up against, and those lately seen nearby. Failing any, where it expects them."""
    count, centre = 0, land.spots[land.first_spot[fighter.zone]]
    for row in range(len(fighters)):
        enemy, zone = fighters[row], squads[soldiers[row].squad].zone
        if enemy.side == fighter.side or enemy.tile == NOWHERE:
            continue
        if zone == attacked or zone == stormed:
            tiles[count] = enemy.tile
            count += 1
        elif clock - enemy.seen_at <= REMEMBER_FOR and gap(grid, centre, enemy.seen_on) < FARTHEST**2:
            tiles[count] = enemy.seen_on
            count += 1
    if count == 0:
        tiles[0] = land.front[fighter.side, fighter.zone]
    return max(count, 1)


@helper
def _distance(grid: Grid, one: int, other: int) -> float:
    return min(math.sqrt(gap(grid, one, other)), FARTHEST)


@helper
def _distance_from_squad(grid: Grid, tile: int, own_row: int, squad: Row, fighters: Array) -> float:
    total, mates = 0.0, 0
    for row in range(squad.first_soldier, squad.end_soldier):
        if row != own_row and fighters[row].station != NOWHERE:
            total += _distance(grid, tile, fighters[row].station)
            mates += 1
    return total / max(mates, 1)
