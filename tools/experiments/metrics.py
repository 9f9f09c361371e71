"""The tables of one run."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...components.battle.plan import Battle
from ...components.battle.state import SIDES
from ...components.minds import Mind
from ...components.motion import Mover, Position
from ...components.tilemap import TileMap
from ...components.units import units_of
from ...ecs import Event, Identity, World
from ...ecs.definitions import is_ours
from ...ecs.schema.nodes import error_at, unknown
from ...systems.reporting.event_text import summary
from ...systems.timeline import Timeline
from ..trace import plain
from .columns import Columns, table_in_memory
from .door_flow import DoorFlow, room_name
from .samples import metric_values, probe_for
from .tables import Row, check_table_path, companion, table_file

COLUMNS = {
    "ents": ("who", "prototype", "start_room", "status", "reason", "finish_tick", "finish_seconds", "moves", "metres"),
    "doors": ("door", "width_metres", "passes", "first_tick", "last_tick", "per_second"),
    "passages": ("tick", "who", "door", "from", "to"),
    "events": ("tick", "kind", "who", "details"),
    "values": ("tick", "who", "measure", "value"),
}
_ON_A_MAP = ("ents", "doors", "passages")
_STATUSES = ("done", "failed", "running")


@dataclass(frozen=True, slots=True)
class Measures:
    """What to record of a run, beside its summary."""

    fields: Sequence[str] = ()
    """For the table `values`: each is `Hunger.level`, all of `Hunger`, or the name of a metric."""
    every: int = 1
    """Ticks between two samples of the fields."""
    tables: Sequence[str] = ("ents", "doors")
    """Any of `ents`, `doors`, `passages` and `events`."""

    def __post_init__(self) -> None:
        for name in ("fields", "tables"):
            given = getattr(self, name)
            object.__setattr__(self, name, (given,) if isinstance(given, str) else tuple(dict.fromkeys(given)))
        if strays := [name for name in self.tables if name not in COLUMNS]:
            raise error_at("--table", unknown("table", strays[0], COLUMNS))
        if self.every < 1:
            raise error_at("--every", "expected at least 1")

    def tables_for(self, world: World) -> list[str]:
        wanted = {*self.tables, *(["values"] if self.fields else [])}
        return [name for name in COLUMNS if name in wanted and (name not in _ON_A_MAP or world.has_any(TileMap))]


class Meter:
    """An observer that hands each row to its table's writer as soon as it is known."""

    def __init__(self, world: World, measures: Measures, writers: Mapping[str, Callable[[Row], object]]) -> None:
        self._every, self._writers = measures.every, writers
        self._probes = [probe_for(world, name) for name in measures.fields]
        self._doors = DoorFlow(world) if {"doors", "passages"} & writers.keys() else None
        self._beginnings: dict[str, Row] = {}
        self._last_entity = 0
        self.tables: dict[str, Columns] = {}
        """By name, those that are kept in memory."""

    def __call__(self, world: World, events: list[Event]) -> None:
        if "ents" in self._writers:
            self._note_newcomers(world)
        if self._doors:
            self._write("passages", self._doors.passages(world))
        if "events" in self._writers:
            rows = [{"tick": e.tick, "kind": e.kind, "who": e.who, "details": plain(e.details)} for e in events]
            self._write("events", rows)
        for probe in self._probes if world.tick % self._every == 0 else ():
            self._write("values", [dict(zip(COLUMNS["values"], (world.tick, *sample))) for sample in probe(world)])

    def _write(self, table: str, rows: list[Row]) -> None:
        for row in rows if table in self._writers else ():
            self._writers[table](row)

    def _note_newcomers(self, world: World) -> None:
        movers = world.table(Mover)["entity"]
        for entity in movers[movers.searchsorted(self._last_entity, side="right") :].tolist():
            identity, position = world.try_get(entity, Identity), world.try_get(entity, Position)
            self._beginnings[world.name_of(entity)] = {
                "prototype": identity and identity.prototype,
                "start_room": room_name(world, position.origin) if position else None,
            }
            self._last_entity = entity

    def finish(self, world: World) -> Row:
        """Write the tables that cover the whole run, and return its summary."""
        result, units = summary(world), units_of(world)
        for who, ent in result.get("ents", {}).items() if "ents" in self._writers else ():
            finish = ent["ended_at"] if ent["status"] == "done" else None
            row = {"who": who, **self._beginnings.get(who, {}), "status": ent["status"], "reason": ent["reason"]}
            row |= {"finish_tick": finish, "finish_seconds": units.seconds(finish), "moves": ent["moves"]}
            self._writers["ents"](row | {"metres": round(ent["moves"] * units.metres_per_tile, 9)})
        if self._doors:
            self._write("doors", self._doors.totals(world))
        return _summary_row(world, result)


def _summary_row(world: World, result: dict[str, Any]) -> Row:
    """A run has a finishing time only if it did not run out of time and nobody gave up."""
    statuses = [ent["status"] for ent in result.get("ents", {}).values()]
    battle = world.try_resource(Battle)
    out_of_time = battle and result["ending"] != "base" and world.tick >= battle.rules.time_limit
    finish = _finish_tick(world, result) if result["finished"] and not (out_of_time or "failed" in statuses) else None
    row = {key: result[key] for key in ("seed", "hash", "ticks", "finished")}
    row |= {"finish_tick": finish, "finish_seconds": units_of(world).seconds(finish)}
    if world.has_any(TileMap):
        row |= {status: statuses.count(status) for status in _STATUSES}
    row |= _flattened({key: value for key, value in result.items() if key not in ("ents", "floors")})
    if battle:
        row |= {f"forces.{side}.won": result["winner"] == side for side in SIDES}
    for function in world.registry["metric"]:
        for name, value in metric_values(world, function).items():
            row[f"metric.{name}" if name in (*row, "run", "error", "arguments") else name] = value
    return row


def _finish_tick(world: World, result: dict[str, Any]) -> int:
    """A timeline that goes on after all ents are done keeps the run going, but adds nothing to their time."""
    ends, timeline = [ent["ended_at"] for ent in result.get("ents", {}).values()], world.try_resource(Timeline)
    only_ents_count = not world.has_any(Battle) and all(map(is_ours, world.registry["keeps_running"]))
    if not (timeline and only_ents_count) or (None in ends and world.has_any(Mind)):
        return world.tick
    last: int = max((end for end in ends if end is not None), default=world.tick)
    return last if last < timeline.last_tick <= world.tick else world.tick


def _flattened(values: Mapping[str, Any], prefix: str = "") -> Row:
    row: Row = {}
    for key, value in values.items():
        row |= _flattened(value, f"{prefix}{key}.") if isinstance(value, Mapping) else {f"{prefix}{key}": plain(value)}
    return row


@contextmanager
def recording_metrics(world: World, path: str | Path | None, measures: Measures | None = None) -> Iterator[Meter]:
    """An observer for `run`. The summary goes to `path`, a .csv or .jsonl file, and the other tables beside it.

    With None for a path, they all go to the observer's `tables`, which are whole once the block has ended.
    """
    measures, kept = measures or Measures(), dict[str, Columns]()
    if path is not None:
        check_table_path(Path(path))
    with ExitStack() as files:

        def writer(name: str, columns: Sequence[str]) -> Callable[[Row], object]:
            if path is None:
                kept[name], write = table_in_memory(columns)
                return write
            file = Path(path) if name == "summary" else companion(Path(path), name)
            return files.enter_context(table_file(file, columns))

        meter = Meter(world, measures, {name: writer(name, COLUMNS[name]) for name in measures.tables_for(world)})
        meter.tables = kept
        yield meter
        row = meter.finish(world)
        files.close()  # the summary comes last, so that its presence means that all are whole
        writer("summary", list(row))(row)
