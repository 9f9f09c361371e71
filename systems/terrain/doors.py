"""Doors: locking, opening and closing them, and those that close by themselves."""

from itertools import chain

from ...components.places import Tile, read_tile
from ...components.tilemap import Names, Terrain, TileMap
from ...ecs import Action, Phase, Postponed, Refused, World, action, system
from ...ecs.schema.nodes import Node
from ...ecs.schema.reading import Reader
from ..reporting.event_text import wording
from ..timeline import Timeline
from .actions import SetTile, doors_being_read
from .editing import edit_tile, swing

LOCKED = wording("locked", "{what} is locked")
UNLOCKED = wording("unlocked", "{what} is unlocked")
CLOSED = wording("closed", "{what} closes")


def door_name(world: World, tile: int) -> str:
    named = (name for name, door in world.resource(Names).doors.items() if door == tile)
    return next(named, f"the door at {list(world.resource(TileMap).position_of(tile))}")


def _checked(world: World, tile: int) -> int:
    tilemap = world.resource(TileMap)
    if tilemap.tiles["terrain"][tile] != Terrain.DOOR:
        raise Refused(f"{list(tilemap.position_of(tile))} is not a door")
    return tile


def set_closed(world: World, door: int, closed: bool, who: int | None = None) -> None:
    if swing(world, _checked(world, door), closed=closed):
        world.emit("closed" if closed else "opened", who, what=door_name(world, door))


def set_locked(world: World, tile: int, locked: bool, who: int | None = None) -> None:
    edit_tile(world, _checked(world, tile), locked=locked)
    world.emit("locked" if locked else "unlocked", who, what=door_name(world, tile))


class Door(Tile):
    """A field of this type holds a tile that is a door, or that an earlier `set_tile` may make one."""

    @classmethod
    def read(cls, node: Node, reader: Reader) -> int:
        tile, tilemap = read_tile(node, reader), reader.world.resource(TileMap)
        if tilemap.tiles["terrain"][tile] != Terrain.DOOR and not _will_be_a_door(reader.world, tile):
            raise node.error(f"{list(tilemap.position_of(tile))} is not a door")
        return tile


def _will_be_a_door(world: World, tile: int) -> bool:
    timeline = world.try_resource(Timeline)
    coming = chain(world.queued_actions, *(timeline.entries.values() if timeline else ()))
    edits = (each for each in coming if isinstance(each, SetTile) and each.to.tile == Terrain.DOOR)
    return tile in world.cache(doors_being_read) or any(each.at == tile for each in edits)


@action("lock")
class Lock(Action):
    """Lock a door. An ent that stands in it can still walk out."""

    door: Door

    def perform(self, world: World) -> None:
        set_locked(world, self.door, True)


@action("unlock")
class Unlock(Action):
    """Unlock a door."""

    door: Door

    def perform(self, world: World) -> None:
        set_locked(world, self.door, False)


@action("open")
class OpenDoor(Action):
    """Open a door that is not locked."""

    door: Door

    def perform(self, world: World) -> None:
        if world.resource(TileMap).tiles["locked"][self.door]:
            raise Refused(f"{door_name(world, self.door)} is locked")
        set_closed(world, self.door, False)


@action("close")
class CloseDoor(Action):
    """Close a door. It waits until no ent stands in it, and nothing that blocks lies there."""

    door: Door

    def perform(self, world: World) -> None:
        if _is_held_open(world.resource(TileMap), _checked(world, self.door)):
            raise Postponed
        set_closed(world, self.door, True)


def _is_held_open(tilemap: TileMap, door: int) -> bool:
    record = tilemap.tiles[door]
    return not tilemap.closed[door] and bool(tilemap.occupant[door] or record["clutter"] or record["fixed"])


def hold_open(world: World, doors: list[int]) -> None:
    """Keep any of these that is about to close by itself from doing so for another tick."""
    closes_at = world.resource(TileMap).closes_at
    for door in closes_at.keys() & doors:
        closes_at[door] = max(closes_at[door], world.tick + 1)


@system(Phase.SETTLE, before="catching", needs=(TileMap,))
def closing_doors(world: World) -> None:
    """Close the doors that close by themselves, once nobody has been in them for long enough."""
    tilemap = world.resource(TileMap)
    for door, tick in list(tilemap.closes_at.items()):
        if _is_held_open(tilemap, door):
            swing(world, door, closed=False)
        elif tick <= world.tick:
            set_closed(world, door, True)
