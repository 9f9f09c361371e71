"""For a game that owns the loop, the player and the drawing: reading the world, and compiling ahead of play."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..components.motion import Mover, Position
from ..components.places import Where, read_position
from ..components.senses import DIRECTION_NAMES
from ..components.things import Inventory
from ..components.tilemap import NO_ROOM, Terrain, TileMap, names_of
from ..content import load
from ..content.loading.documents import PACKS
from ..ecs import Entity, Identity, World
from ..ecs.cloning import empty_clone
from ..ecs.fields import Array
from ..systems.pathfinding.single_paths import METHODS, find_path, route_of, search_path
from ..systems.terrain.geometry import IMPASSABLE, plain_costs
from ..systems.terrain.regions import room_of
from .posing import ACTIVITIES, stances

__all__ = ["Pose", "Tiles", "pose", "poses", "room_at", "tiles", "warm_up"]

_REHEARSAL: Path = PACKS / "rehearsal.yaml"
_CROWD = {
    "map": {"size": [12, 12], "areas": {"start": [[0, 0], [7, 11]], "end": [[11, 0], [11, 11]]}},
    "prototypes": {"leaver": {"is": "walker", "in": "start", "do": [{"go_to": {"quickest": ["end"]}}]}},
    "entities": {"leaver": {"is": "leaver", "count": 40, "Pace": {"metres_per_second": 1, "crowding": "weidmann"}}},
}
_CROWD_TICKS = 3
_REHEARSAL_TICKS = 80
_OWN_TICKS = 30


class _Ground(NamedTuple):
    terrain: Array
    """Values of `Terrain`."""
    cost: Array
    """Ticks to cross."""
    locked: Array
    walkable: Array
    """Whether an ent could step there with nothing to clear or unlock. Other ents do not count."""
    room: Array
    """A number for each room, and -1 for walls and doors."""


class Tiles(_Ground):
    """Copies of the map, each as `[floor, y, x]`. As a tuple it lacks `closed`, for the same reason as a `Pose`."""

    closed: Array = np.zeros((0, 0, 0), np.bool_)


class _Whereabouts(NamedTuple):
    name: str
    prototype: str
    is_ent: bool
    at: tuple[int, int, int]
    previous: tuple[int, int, int]
    """Where it was before the last tick."""
    heading: tuple[int, int]
    """Its step in the last tick, as dx and dy. (0, 0) if it stood still or took the stairs."""


class Pose(_Whereabouts):
    """Where an ent stands or a thing lies. To draw smoothly, move it from `previous` to `at` during a tick.

    As a tuple it has only its first six fields, so that programs which unpack it go on working.
    """

    facing: str = "south"
    """The way of its last step, or towards what it is using."""
    activity: str = "idle"
    """Or `walk`, or `use`."""
    progress: float = 0.0
    """The share of its step or its use that is done."""
    holds: tuple[str, ...] = ()
    """The names of the things, the latest last."""


def tiles(world: World) -> Tiles:
    tilemap = world.resource(TileMap)
    records = tilemap.tiles
    room = np.where(np.isin(records["terrain"], (Terrain.WALL, Terrain.DOOR)), NO_ROOM, tilemap.room)
    layers = records["terrain"], records["cost"], records["locked"], plain_costs(records) != IMPASSABLE, room
    found = Tiles(*(tilemap.by_floor(layer).copy() for layer in layers))
    found.closed = tilemap.by_floor(tilemap.closed).astype(np.bool_)
    return found


def room_at(world: World, where: Where) -> str | None:
    """The name of the room at a position, or None for a wall or a door. One without a name is `room 3` or the like."""
    room = room_of(world.resource(TileMap), read_position(world, where, "room_at"))
    return None if room == NO_ROOM else names_of(world).room(room)


def pose(world: World, who: str | Entity) -> Pose | None:
    """None for a thing while it is held."""
    entity = world.named(who) if isinstance(who, str) else who
    return next(iter(_poses(world, np.flatnonzero(world.table(Position)["entity"] == entity))), None)


def poses(world: World) -> list[Pose]:
    """All that is on the map, in the order in which it was made."""
    return _poses(world, np.arange(len(world.table(Position))))


def _poses(world: World, rows: Array) -> list[Pose]:
    if not len(rows):
        return []
    places, found = world.table(Position)[["entity", "tile", "previous"]][rows].tolist(), []
    for (entity, *tiles), way, activity, progress in zip(places, *(each.tolist() for each in stances(world, rows)[:3])):
        found.append(pose := _pose(world, entity, *tiles))
        inventory = world.try_get(entity, Inventory)
        pose.facing, pose.activity, pose.progress = DIRECTION_NAMES[way], ACTIVITIES[activity], progress
        pose.holds = tuple(map(world.name_of, inventory.items)) if inventory else ()
    return found


def _pose(world: World, entity: Entity, tile: int, previous: int) -> Pose:
    tilemap, identity = world.resource(TileMap), world.try_get(entity, Identity) or Identity(world.name_of(entity))
    at, before = tilemap.position_of(tile), tilemap.position_of(previous)
    dx, dy, climb = (now - then for now, then in zip(at, before))
    heading = (dx, dy) if not climb and max(abs(dx), abs(dy)) == 1 else (0, 0)
    return Pose(identity.name, identity.prototype, world.has(entity, Mover), at, before, heading)


def warm_up(world: World | None = None) -> None:
    """Compile the kernels of the tile world, or load them from the cache, so that no tick has to.

    Given a world, also play some ticks of a copy of it, for the kernels of its plugins and its battle.
    """
    rehearsal = load(_REHEARSAL)
    rehearsal.step(_REHEARSAL_TICKS)
    for method in METHODS:
        search_path(rehearsal, "start", "attic", method)  # type: ignore[arg-type]
    find_path(rehearsal, "start", "attic", exact=True)
    route_of(rehearsal, rehearsal.named("walker"))
    tiles(rehearsal)
    poses(rehearsal)
    load(_CROWD).step(_CROWD_TICKS)
    if world is not None:
        copy = empty_clone(world)
        copy.restore(world.snapshot())
        copy.step(_OWN_TICKS)
