"""The changes of the save format, in order. A save of any earlier version passes through all that follow it.

Add a step here whenever a class or a field of ours is renamed or retired, or its meaning changes. A new field with a
default needs none, nor does a new resource, a newly required component, or another layout of the tile record.
"""

import numpy as np

from ...components.tilemap import MAX_CLUTTER, NO_ROOM, TILE
from ...ecs.fields import Array
from ...ecs.state.codec import Unfit
from ...ecs.state.migrations import Migration, StoredState, migrate
from ...systems.terrain.building import enclosures_of, sizes_of

_USING = 4


def _drop_cached_columns(stored: StoredState) -> None:
    stored.drop_fields("component Route", "ways", "surveyed", "view_row", "guide", "stale")


def _replace_claims_by_reservations(stored: StoredState) -> None:
    """A step reserves what it needs whenever it looks up. One that is in mid-use gets its ticket here."""
    stored.take_resource("resource Claims")
    stored.drop_fields("type Frame", "claims")
    tasks, issued = stored.take_component("component Tasks"), 0
    lines: dict[int, list[object]] = {}
    for ent, own in tasks.items():
        for _, (_, task) in own["all"][1:]:
            frame = task["frames"][-1][1]
            if frame["behaviour"][0] == "step use" and frame["then"] == "finish" and not task["interrupted"]:
                thing, issued = frame["behaviour"][1]["thing"], issued + 1
                ticket = {"serial": issued, "ent": ent, "standing": ["type Standing", _USING]}
                frame["tickets"], lines[thing] = (
                    ["dict", [thing, issued]],
                    [*lines.get(thing, ()), ["type Ticket", ticket]],
                )
    stored.put_component("component Tasks", tasks)
    stored_lines = ["dict", *([thing, ["list", *line]] for thing, line in lines.items())]
    stored.put_resource("resource Reservations", {"lines": stored_lines, "issued": issued})


def _add_enclosures_doors_and_links(stored: StoredState) -> None:
    """Sight went by the rooms as drawn, so everyone looks round again."""
    for tilemap in stored.instances("resource TileMap"):
        tiles, room, links = (stored.read_array(tilemap[name]) for name in ("tiles", "room", "links"))
        if len(tiles) != len(room) or not _has_its_border(tiles["terrain"], tilemap["width"] + 2):
            raise Unfit("the map's walls do not agree")
        enclosure = enclosures_of(tiles["terrain"], tilemap["width"] + 2)
        added = {"enclosure": enclosure, "closed": np.zeros(len(tiles), bool), "spans": np.zeros_like(links)}
        tilemap |= {name: stored.stored_array(array) for name, array in added.items()}
        tilemap["room_sizes"] = ["list", *sizes_of(room.clip(NO_ROOM, len(room)))]
        tilemap["enclosure_sizes"] = ["list", *sizes_of(enclosure)]
    if sights := stored.take_table("component Sight"):
        sights |= {"missed": np.ones_like(sights["missed"]), "rooms": np.full_like(sights["rooms"], NO_ROOM)}
        stored.put_table("component Sight", sights)


def _has_its_border(terrain: Array, stride: int) -> bool:
    """Enough for a flood to stay within the array."""
    return 2 < stride < len(terrain) and not (terrain[:stride].any() or terrain[-stride:].any())


def _drop_the_index_of_things(stored: StoredState) -> None:
    stored.drop_fields("resource TileMap", "things")


def _give_soldiers_the_arms_of_any_ent(stored: StoredState) -> None:
    """Their weapons and full health are content, so they get those once the save has been read."""
    if not (fighters := stored.take_table("component Fighter")):
        return
    entities, targets = fighters["entity"], fighters.pop("target")
    names = {"fired_at": "struck_at", "fired_from": "struck_from", "target_tile": "target_tile", "dealt": "dealt"}
    arms = {new: fighters.pop(old) for old, new in names.items()}
    arms["target"] = np.where(targets >= 0, entities.take(targets, mode="clip"), 0)
    stored.put_table("component Arms", {"entity": entities, **arms})
    stored.put_table("component Ammunition", {"entity": entities, "rounds": fighters.pop("rounds")})
    stored.put_table("component Fighter", fighters)


MIGRATIONS: list[Migration] = [
    _drop_cached_columns,
    _replace_claims_by_reservations,
    _add_enclosures_doors_and_links,
    _drop_the_index_of_things,
    _give_soldiers_the_arms_of_any_ent,
]


def current_format() -> int:
    return 1 + len(MIGRATIONS)


def bring_up_to_date(stored: StoredState, version: int) -> None:
    migrate(stored, version, MIGRATIONS)
    _repack_tiles(stored)


def _repack_tiles(stored: StoredState) -> None:
    """Tiles go over by the names of their columns, and so do remembered ones, which are whole records as numbers."""
    for tilemap in stored.instances("resource TileMap"):
        tiles = stored.read_array(tilemap["tiles"])
        if tiles.dtype != TILE:
            tilemap["tiles"] = stored.stored_array(_repacked(tiles))
            glimpses = stored.instances("type Glimpse")
            seen = np.array([each["state"] for each in glimpses], np.int64).view(tiles.dtype)
            for glimpse, state in zip(glimpses, _repacked(seen).view(np.int64).tolist()):
                glimpse["state"] = state


def _repacked(tiles: Array) -> Array:
    records = np.zeros(len(tiles), TILE)
    for name in set(tiles.dtype.names or ()) & set(TILE.names or ()):
        records[name] = tiles[name].clip(0, MAX_CLUTTER) if name == "clutter" else tiles[name]
    return records
