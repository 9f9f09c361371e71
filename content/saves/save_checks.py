"""What the state in a save must satisfy, since kernels check no index."""

import numpy as np

from ...components.battle.plan import Battle
from ...components.battle.state import SIDES, Board, Force, Service, Squad
from ...components.layers import Layers, LayerSpecs
from ...components.minds import ORDERS, Orders, Tasks
from ...components.motion import Mover, Position
from ...components.reservations import Reservations
from ...components.senses import Memory
from ...components.things import Held, Inventory
from ...components.tilemap import (
    DIAGONAL,
    MAX_LINK_TICKS,
    NO_ROOM,
    NO_WAY,
    NOWHERE,
    Terrain,
    TileMap,
)
from ...components.work import Assignment, JobBoard
from ...ecs import Identity, Snapshot, World
from ...ecs.definitions import component_options
from ...systems.terrain.building import is_room_floor, sizes_of
from ...systems.terrain.geometry import positions_of
from ...systems.work.working import Work
from .field_ranges import MEANINGS, are_sound, ranges_of, rules_of, tiles_inside
from .state_checker import StateChecker, between, require


def check_state(world: World, snapshot: Snapshot) -> None:
    """Raises `Unfit`. The snapshot is of the world as it is, whose outline is taken to be right."""
    checker = StateChecker(MEANINGS, ranges_of(world, snapshot), rules_of(world))
    for cls, rows in snapshot.tables.items():
        checker.check_table(cls, rows)
    for cls, holders in {Identity: snapshot.identities, **snapshot.plain}.items():
        checker.check([world.get(entity, cls) for entity in holders])
    for cls in snapshot.resources:
        checker.check([world.resource(cls)])
    _check_requirements(world, snapshot)
    _check_holdings(world)
    _check_minds(world)
    _check_jobs(world)
    if world.has_any(TileMap):
        _check_map(world.resource(TileMap))
        _check_positions(world)
    _check_layers(world)
    if world.has_any(Battle):
        _check_battle(world)


def _check_map(tilemap: TileMap) -> None:
    inside, terrain = tiles_inside(tilemap), tilemap.tiles["terrain"]
    ever_open = tilemap.drawn | tilemap.varied
    require(are_sound(tilemap.tiles, tilemap), "a tile is of no known kind")
    require(inside[ever_open].all() and ever_open[terrain != Terrain.WALL].all(), "the map's walls do not agree")
    in_rooms = tilemap.room != NO_ROOM
    require(between(NO_ROOM, len(inside))(tilemap.room).all() and ever_open[in_rooms].all(), "a room is off the map")
    require(in_rooms[~np.isin(terrain, (Terrain.WALL, Terrain.DOOR))].all(), "a floor tile is in no room")
    is_floor, numbers = is_room_floor(terrain), tilemap.enclosure
    require(
        between(NO_ROOM, len(inside))(numbers).all() and np.array_equal(numbers != NO_ROOM, is_floor),
        "an enclosure is off its floor",
    )
    for sizes, numbered in ((tilemap.room_sizes, tilemap.room), (tilemap.enclosure_sizes, numbers)):
        counted = sizes_of(numbered)
        require(sizes == counted + [0] * (len(sizes) - len(counted)), "the sizes of rooms do not agree")
    closed = terrain[tilemap.closed]
    require((closed == Terrain.DOOR).all() and len(closed) == tilemap.closed_doors, "what is closed is no door")
    require(tilemap.closes_at.keys() <= tilemap.closes_after.keys(), "a door closes at no set time")
    require((terrain[list(tilemap.closes_after)] == Terrain.DOOR).all(), "what is closed is no door")
    spans_fit = tilemap.spans.shape == tilemap.links.shape and between(NO_WAY, MAX_LINK_TICKS + 1)(tilemap.spans).all()
    require(spans_fit and DIAGONAL not in tilemap.spans, "a link is of no known kind")
    require(len(tilemap.links) and between(0, len(tilemap.links))(tilemap.stair).all(), "stairs lead off the map")
    ends = np.flatnonzero(tilemap.stair)
    rows = zip(ends.tolist(), tilemap.links[tilemap.stair[ends]].tolist())
    ways = {(here, there) for here, row in rows for there in row if there != NOWHERE}
    both_ways = all((there, here) in ways for here, there in ways)
    require(both_ways and ever_open[ends].all() and not tilemap.links[0].any(), "stairs lead off the map")
    require(tilemap.before.keys() <= (tilemap.at_first or {}).keys(), "the map's changes do not agree")


def _check_positions(world: World) -> None:
    tilemap, positions = world.resource(TileMap), world.table(Position)
    tiles, is_ent = positions["tile"], np.isin(positions["entity"], world.table(Mover)["entity"])
    agree = positions_of(tilemap, tiles) == np.column_stack([positions[each] for each in ("x", "y", "floor")])
    require(
        agree.all() and (tilemap.tiles["terrain"][tiles[is_ent]] != Terrain.WALL).all(), "a position is off its tile"
    )
    standing = np.array_equal(tilemap.occupant[tiles[is_ent]], positions["entity"][is_ent])
    require(standing and np.count_nonzero(tilemap.occupant) == is_ent.sum(), "the map and its ents do not agree")
    require(np.isin(np.flatnonzero(tilemap.tiles["clutter"]), tiles[~is_ent]).all(), "a tile is cluttered with nothing")
    changed = (tilemap.at_first or {}).keys()
    require(all(each.tiles.keys() <= changed for _, each in world.query(Memory)), "a memory is of no change")


def _check_requirements(world: World, snapshot: Snapshot) -> None:
    holders = {cls: rows["entity"].tolist() for cls, rows in snapshot.tables.items()} | snapshot.plain
    for cls, entities in holders.items():
        for required in component_options(cls).requires:
            met = not component_options(required).internal or world.holders(required).issuperset(entities)
            require(met, f"an entity has {cls.__name__} without {required.__name__}")


def _check_holdings(world: World) -> None:
    listed = sorted((thing, holder) for holder, inventory in world.query(Inventory) for thing in inventory.items)
    held = [(thing, each.by) for thing, each in world.query(Held)]
    require(listed == held and not any(world.query(Held, Position)), "things and their holders do not agree")
    holder_of = dict(held)
    for thing in holder_of:
        chain = {thing}
        while (thing := holder_of.get(thing, 0)) in holder_of:
            require(thing not in chain, "a thing is inside itself")
            chain.add(thing)


def _check_layers(world: World) -> None:
    values = world.resource(Layers).values if world.has_any(Layers) else {}
    names = world.resource(LayerSpecs).by_name if world.has_any(LayerSpecs) else {}
    require(values.keys() == names.keys(), "its layers are not those of its scenario")
    for each in values.values():
        require(
            each.dtype == float and each.shape == world.resource(TileMap).tiles.shape, "a layer does not fit the map"
        )


def _check_minds(world: World) -> None:
    tasks = [(ent, task) for ent, each in world.query(Tasks) for task in each.all.values()]
    held = [(*ticket, ent) for ent, task in tasks for frame in task.frames for ticket in frame.tickets.items()]
    lines = world.resource(Reservations).lines
    issued = [(key, each.serial, each.ent) for key, line in lines.items() for each in line]
    require(sorted(held) == sorted(issued) and len(set(held)) == len(held), "the reservations do not agree")
    require(all(world.has(ent, Mover) for *_, ent in held), "what is no ent has a reservation")
    ordered = (ent for ent, each in world.query(Tasks) if ORDERS in each.all)
    require(all(world.has(ent, Orders) for ent in ordered), "an ent follows orders that it does not have")


def _check_jobs(world: World) -> None:
    assigned = {ent: each.job for ent, each in world.query(Assignment)}
    steps = [
        (ent, frame.behaviour)
        for ent, each in world.query(Tasks)
        for task in each.all.values()
        for frame in task.frames
    ]
    working = [ent for ent, step in steps if isinstance(step, Work) and step.is_on_a_job]
    require(working == list(assigned) and len(set(assigned.values())) == len(assigned), "jobs and workers do not agree")
    posted = world.resource(JobBoard).posted
    require(all(thing or name in posted for name, thing in assigned.values()), "an ent is on a job that is not posted")


def _check_battle(world: World) -> None:
    board, forces, squads = world.resource(Board), world.table(Force), world.table(Squad)
    require(
        between(-1, len(SIDES))(board.owners).all() and np.isfinite(board.coefficients).all(), "the board is unsound"
    )
    require(between(0, forces["end_squad"] + 1)(forces["next_squad"]).all(), "Force.next_squad is out of range")
    require((squads["zone"][squads["service"] == Service.ALIVE] >= 0).all(), "a living squad is in no zone")
