"""What the state in a save must satisfy, since kernels check no index."""

from typing import Any, NewType

import numpy as np

from ...components.abilities import Pursuer, Pursuit, Unloading
from ...components.battle.plan import Battle
from ...components.battle.siege import Fighter
from ...components.battle.state import SIDES, Board, Force, March, MatchState, Order, Service, Soldier, Squad, Volley
from ...components.factions import NO_FACTION, Allegiance, factions_of
from ...components.fighting import Arms, Assault, Health
from ...components.layers import Layers, LayerSpecs
from ...components.minds import ORDERS, Frame, Orders, Seated, Sitting, Sleepers, Step, Task, Tasks, Wait
from ...components.motion import Destination, Intent, Mover, Planner, Position, Route
from ...components.places import Goal, Tile
from ...components.reservations import Reservations, Ticket
from ...components.senses import MANY_ROOMS, Direction, Facing, Ghosts, Memory, Sight
from ...components.sounds import STEPS, Hearing, Sound, Sounds
from ...components.things import Held, Inventory
from ...components.tilemap import (
    DIAGONAL,
    MAX_COST,
    MAX_GROUNDS,
    MAX_LINK_TICKS,
    NO_ROOM,
    NO_WAY,
    NOWHERE,
    TILE,
    Glimpse,
    Terrain,
    Thing,
    TileMap,
)
from ...components.work import Assignment, JobBoard, Posting
from ...ecs import Identity, Snapshot, World
from ...ecs.definitions import component_options
from ...ecs.fields import Array
from ...ecs.world import Ledger
from ...systems.alarms.combing import Comb
from ...systems.alarms.investigating import FollowUp, Investigate
from ...systems.fighting.steps import Attack, Hunt, TakeCover
from ...systems.movement.manoeuvres import Manoeuvre
from ...systems.nn_command.command import Commanders
from ...systems.pursuit.steps import Flee
from ...systems.steps.labour import Labour
from ...systems.terrain.building import is_room_floor, sizes_of
from ...systems.terrain.doors import Door
from ...systems.work.planning import Leg
from ...systems.work.working import Work
from .state_checker import StateChecker, Test, between, require

OnMap = NewType("OnMap", int)  # a tile, and not of the border
OnMapOrNowhere = NewType("OnMapOrNowhere", int)
AnyTile = NewType("AnyTile", int)
TileState = NewType("TileState", int)
Room = NewType("Room", int)
Enclosure = NewType("Enclosure", int)
RoomInView = NewType("RoomInView", int)
Id = NewType("Id", int)  # of an entity that is or was, or of none
Present = NewType("Present", int)  # an entity that is
ThingOrTile = NewType("ThingOrTile", int)  # a key of reservations
Count = NewType("Count", int)
ChangedTile = NewType("ChangedTile", int)
Way = NewType("Way", int)
WayOrNone = NewType("WayOrNone", int)
SoundKind = NewType("SoundKind", int)
FactionNumber = NewType("FactionNumber", int)  # or NO_FACTION
Zone = NewType("Zone", int)  # this and the next three may be -1, for none
Road = NewType("Road", int)
SquadRow = NewType("SquadRow", int)
SoldierRow = NewType("SoldierRow", int)
Side = NewType("Side", int)
Commander = NewType("Commander", int)

MEANINGS: dict[type, dict[str, Any]] = {
    Ledger: {"seed": Any},
    TileMap: {
        "before": dict[OnMap, Glimpse],
        "at_first": dict[OnMap, Glimpse],
        "later_rooms": dict[str, Room],
        "closes_after": dict[OnMap, Count],
        "closes_at": dict[OnMap, Any],
        "swung": set[OnMap],
        "regrouped": dict[Enclosure, bool],
    },
    Glimpse: {"state": TileState},
    Thing: {"entity": Id, "inside": Id},
    Reservations: {"lines": dict[ThingOrTile, list[Ticket]]},
    Goal: {
        "tiles": tuple[AnyTile, ...],
        "rooms": tuple[Room, ...],
        "areas": tuple[tuple[OnMap, OnMap], ...],
        "exact_within": Count,
    },
    Position: {"tile": OnMap, "previous": OnMap, "origin": OnMap},
    Intent: {"tile": AnyTile},
    Route: {"spot": AnyTile, "next": AnyTile, "urgency": Count},
    Destination: {"legs": list[OnMap], "leg_start": tuple[OnMap, int] | None, "avoided": list[OnMap]},
    Mover: {"noticed_at": OnMapOrNowhere},
    Planner: {"crossings": dict[tuple[OnMap, OnMap], Count]},
    Manoeuvre: {"steps": list[tuple[Id, OnMap, OnMap]]},
    Sight: {"rooms": RoomInView, "seen_ents": Id, "seen_tiles": OnMapOrNowhere, "facing": Way},
    Facing: {"direction": Way, "looks_at": AnyTile, "turns_to": WayOrNone},
    Allegiance: {"side": FactionNumber, "enemy": Id, "suspect": Id, "suspect_tile": OnMapOrNowhere},
    Hearing: {"kinds": SoundKind, "tiles": OnMapOrNowhere},
    Sound: {"kind": SoundKind, "tile": OnMap, "range": Count, "maker": Id, "familiar_to": FactionNumber},
    Health: {"struck_from": OnMapOrNowhere, "struck_by": Id},
    Arms: {"target": Id, "target_tile": OnMapOrNowhere, "struck_from": OnMapOrNowhere, "weapon": Count},
    Assault: {"target": Id, "last_seen": OnMap, "aim": OnMapOrNowhere},
    Attack: {"last_seen": OnMapOrNowhere},
    TakeCover: {"threats": list[OnMap]},
    Investigate: {"post": OnMapOrNowhere, "lead": OnMapOrNowhere},
    **{
        cls: {"place": OnMapOrNowhere, "stop": OnMapOrNowhere, "unseen": list[OnMap] | None}
        for cls in (Comb, FollowUp, Hunt)
    },
    Memory: {"unknown_rooms": set[Room], "tiles": dict[OnMap, Glimpse], "learnt_at": dict[ChangedTile, Any]},
    Ghosts: {"ents": dict[Id, tuple[Identity, OnMapOrNowhere]], "sides": dict[Id, FactionNumber]},
    Inventory: {"items": list[Present]},
    Held: {"by": Present, "taken_from": OnMapOrNowhere},
    Unloading: {"obstacle": OnMap, "onward": list[OnMap]},
    Pursuer: {"habits": dict[Id, dict[OnMap, Count]]},
    Pursuit: {"target": Id, "aim": AnyTile, "last_seen": OnMapOrNowhere},
    Flee: {"refuge": AnyTile | None, "threat": OnMapOrNowhere},
    Wait: {"tile": AnyTile, "thing": Id, "receiver": Id},
    Frame: {"behaviour": Step},
    Labour: {"spell": tuple[int, OnMapOrNowhere] | None},
    Sitting: {"thing": Id},
    Seated: {"seat": OnMap, "came_from": OnMap},
    Posting: {"tile": OnMapOrNowhere},
    JobBoard: {"crossed_off": dict[tuple[str, Id], OnMapOrNowhere]},
    Assignment: {"tile": OnMapOrNowhere},
    Leg: {"door": OnMapOrNowhere},
    Sleepers: {"by_kind": dict[str, list[Id]]},
    MatchState: {"clock": Count, "winner": Side},
    Force: {"commander": Commander},
    Squad: {"zone": Zone, "heading": Zone, "post": Zone, "size": Count},
    Order: {"zone": Zone, "road": Road},
    March: {"origin": Zone},
    Volley: {"target": SquadRow},
    Fighter: {
        **dict.fromkeys(("tile", "station", "seen_on"), OnMapOrNowhere),
        **{"zone": Zone, "quarry": SoldierRow},
    },
}


def check_state(world: World, snapshot: Snapshot) -> None:
    """Raises `Unfit`. The snapshot is of the world as it is, whose outline is taken to be right."""
    checker = StateChecker(MEANINGS, _ranges(world, snapshot), _rules(world))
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


def _ranges(world: World, snapshot: Snapshot) -> dict[Any, Test]:
    tilemap, battle, commanders = (
        world.try_resource(TileMap),
        world.try_resource(Battle),
        world.try_resource(Commanders),
    )
    inside = _inside(tilemap) if tilemap else np.zeros(1, bool)
    rooms, enclosures = (len(tilemap.room_sizes), len(tilemap.enclosure_sizes)) if tilemap else (0, 0)

    def on_map(tiles: Any) -> Any:
        if type(tiles) is int:
            return 0 < tiles < len(inside) and inside.item(tiles)
        return inside.take(tiles, mode="clip")  # the first and the last are of the border

    return {
        **dict.fromkeys((OnMap, Tile, Door), on_map),
        OnMapOrNowhere: lambda tiles: on_map(tiles) | (tiles == NOWHERE),
        AnyTile: between(0, len(inside)),
        TileState: lambda state: tilemap and _are_sound(np.array([state], np.int64).view(TILE), tilemap),
        Room: between(0, rooms),
        Enclosure: between(0, enclosures),
        RoomInView: between(MANY_ROOMS, enclosures),
        Id: between(0, snapshot.next_entity),
        ThingOrTile: between(1 - len(inside), snapshot.next_entity),
        Present: world.exists,
        Count: between(0, np.iinfo(np.int32).max // 2),
        ChangedTile: lambda tile: tilemap and tile in (tilemap.at_first or ()),
        Way: between(0, len(Direction)),
        WayOrNone: between(-1, len(Direction)),
        SoundKind: between(0, len(world.resource(Sounds).kinds)),
        FactionNumber: between(NO_FACTION, len(factions_of(world).names)),
        Zone: between(-1, len(battle.graph.names) if battle else 0),
        Road: between(-1, len(battle.graph.roads) if battle else 0),
        SquadRow: between(-1, len(world.table(Squad))),
        SoldierRow: between(-1, len(world.table(Soldier))),
        Side: between(-1, len(SIDES)),
        Commander: between(-1, len(commanders.names) if commanders else 0),
    }


def _rules(world: World) -> dict[type, Test]:
    def has_corners_in_order(goal: Goal) -> bool:
        if not goal.areas:
            return True
        corners = [map(world.resource(TileMap).position_of, area) for area in goal.areas]
        return all(a[0] <= b[0] and a[1] <= b[1] and a[2] == b[2] for a, b in corners)

    def has_its_methods(frame: Frame) -> bool:
        names = filter(None, (frame.then, frame.otherwise))
        return all(not name.startswith("__") and callable(getattr(frame.behaviour, name, None)) for name in names)

    return {
        Goal: has_corners_in_order,
        Frame: has_its_methods,
        Sounds: lambda sounds: STEPS in sounds.kinds,
        Task: lambda task: task.frames,
        Tasks: lambda tasks: tasks.current is None or tasks.current in tasks.all,
    }


def _inside(tilemap: TileMap) -> Array:
    inside = np.zeros(len(tilemap.tiles), bool)
    tilemap.by_floor(inside)[:] = True
    return inside


def _are_sound(tiles: Array, tilemap: TileMap) -> bool:
    costs = np.where(tiles["terrain"] == Terrain.WALL, 1, tiles["cost"])
    known = (tiles["terrain"] <= max(Terrain)) & (tiles["key"] < len(tilemap.keys))
    known &= (tiles["ground"] < len(tilemap.grounds)) & (len(tilemap.grounds) <= MAX_GROUNDS)
    return bool((known & between(1, MAX_COST + 1)(costs)).all())


def _check_map(tilemap: TileMap) -> None:
    inside, terrain = _inside(tilemap), tilemap.tiles["terrain"]
    ever_open = tilemap.drawn | tilemap.varied
    require(_are_sound(tilemap.tiles, tilemap), "a tile is of no known kind")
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
    floors, rest = np.divmod(tiles, tilemap.floor_size)
    rows, columns = np.divmod(rest, tilemap.stride)
    agree = (positions["x"] == columns - 1) & (positions["y"] == rows - 1) & (positions["floor"] == floors)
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
