"""Which stored numbers are indices, and of what, and the range that each kind has in a world."""

from typing import Any, NewType

import numpy as np

from ...components.abilities import Pursuer, Pursuit, Unloading
from ...components.battle.plan import Battle
from ...components.battle.siege import Fighter
from ...components.battle.state import SIDES, Force, March, MatchState, Order, Soldier, Squad, Volley
from ...components.factions import NO_FACTION, Allegiance, factions_of
from ...components.fighting import Arms, Assault, Health
from ...components.minds import Frame, Seated, Sitting, Sleepers, Step, Task, Tasks, Wait
from ...components.motion import Destination, Intent, Mover, Planner, Position, Route
from ...components.places import Goal, Tile
from ...components.reservations import Reservations, Ticket
from ...components.senses import MANY_ROOMS, Direction, Facing, Ghosts, Memory, Sight
from ...components.sounds import STEPS, Hearing, Sound, Sounds
from ...components.things import Held, Inventory
from ...components.tilemap import (
    MAX_COST,
    MAX_GROUNDS,
    NOWHERE,
    TILE,
    Glimpse,
    Terrain,
    Thing,
    TileMap,
)
from ...components.work import Assignment, JobBoard, Posting
from ...ecs import Identity, Snapshot, World
from ...ecs.fields import Array
from ...ecs.world import Ledger
from ...systems.alarms.combing import Comb
from ...systems.alarms.investigating import FollowUp, Investigate
from ...systems.fighting.steps import Attack, Hunt, TakeCover
from ...systems.movement.manoeuvres import Manoeuvre
from ...systems.nn_command.command import Commanders
from ...systems.pursuit.steps import Flee
from ...systems.steps.labour import Labour
from ...systems.terrain.doors import Door
from ...systems.work.planning import Leg
from .state_checker import Test, between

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
        "exact_over": tuple[AnyTile, AnyTile],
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


def ranges_of(world: World, snapshot: Snapshot) -> dict[Any, Test]:
    tilemap, battle, commanders = (
        world.try_resource(TileMap),
        world.try_resource(Battle),
        world.try_resource(Commanders),
    )
    inside = tiles_inside(tilemap) if tilemap else np.zeros(1, bool)
    rooms, enclosures = (len(tilemap.room_sizes), len(tilemap.enclosure_sizes)) if tilemap else (0, 0)

    def on_map(tiles: Any) -> Any:
        if type(tiles) is int:
            return 0 < tiles < len(inside) and inside.item(tiles)
        return inside.take(tiles, mode="clip")  # the first and the last are of the border

    return {
        **dict.fromkeys((OnMap, Tile, Door), on_map),
        OnMapOrNowhere: lambda tiles: on_map(tiles) | (tiles == NOWHERE),
        AnyTile: between(0, len(inside)),
        TileState: lambda state: tilemap and are_sound(np.array([state], np.int64).view(TILE), tilemap),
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


def rules_of(world: World) -> dict[type, Test]:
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


def tiles_inside(tilemap: TileMap) -> Array:
    inside = np.zeros(len(tilemap.tiles), bool)
    tilemap.by_floor(inside)[:] = True
    return inside


def are_sound(tiles: Array, tilemap: TileMap) -> bool:
    costs = np.where(tiles["terrain"] == Terrain.WALL, 1, tiles["cost"])
    known = (tiles["terrain"] <= max(Terrain)) & (tiles["key"] < len(tilemap.keys))
    known &= (tiles["ground"] < len(tilemap.grounds)) & (len(tilemap.grounds) <= MAX_GROUNDS)
    return bool((known & between(1, MAX_COST + 1)(costs)).all())
