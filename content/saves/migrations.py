"""The changes of the save format, in order. A save of any earlier version passes through all that follow it.

Add a step here whenever a class or a field of ours is renamed or retired, or its meaning changes. A new field with a
default needs none, nor does a new resource, a newly required component, or another layout of the tile record.
"""

import numpy as np

from ...components.tilemap import TILE
from ...ecs.fields import Array
from ...ecs.state.migrations import Migration, StoredState, migrate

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


MIGRATIONS: list[Migration] = [_drop_cached_columns, _replace_claims_by_reservations]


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
        records[name] = tiles[name]
    return records
