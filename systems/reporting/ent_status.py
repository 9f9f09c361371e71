"""The status of each ent, for the summary of a run and for traces."""

from typing import Any

from ...components.fighting import Health
from ...components.minds import Attention, Orders, Tasks
from ...components.motion import Mover, Position, Route, Trouble
from ...components.things import Inventory
from ...components.tilemap import TileMap
from ...ecs import Entity, Identity, World, field, on_remove, resource
from ...ecs.world import remember_the_latest
from .event_text import reports


@resource
class Departed:
    """The last standing of the ents that have left the world."""

    ents: dict[str, dict[str, Any]] = field(factory=dict, doc="All that were made before the first tick.")
    newcomers: dict[str, dict[str, Any]] = field(factory=dict, doc="Of the others, the latest.")
    forgotten: dict[str, int] = field(factory=dict, doc="And of the rest, how many had each status.")


def why_waiting(world: World, entity: Entity) -> str | None:
    """Why an ent cannot go on just now, or None if it can or has nothing to do."""
    trouble, tasks = world.get(entity, Route).trouble, world.try_get(entity, Tasks)
    if trouble != Trouble.NONE:
        return trouble.name.lower()
    return tasks.all[tasks.current].reason if tasks and tasks.current else None


def standing(world: World, entity: Entity) -> dict[str, Any]:
    orders, position = world.try_get(entity, Orders) or Orders(), world.try_get(entity, Position)
    attention, inventory = world.try_get(entity, Attention), world.try_get(entity, Inventory)
    running = orders.ended_at is None and attention is not None and attention.busy
    held = [world.try_get(item, Identity) for item in inventory.items] if inventory else []
    return {
        "at": [position.x, position.y, position.floor] if position else None,
        "status": "running" if running else orders.status,
        "reason": why_waiting(world, entity) if running else orders.reason,
        "ended_at": orders.ended_at,
        "moves": world.get(entity, Mover).moves,
        "holds": [identity.prototype if identity else "" for identity in held],
    }


@on_remove(Mover)
def note_departure(world: World, entity: Entity) -> None:
    record = standing(world, entity) | {"at": None}
    if (health := world.try_get(entity, Health)) and health.points <= 0:
        record |= {"status": "failed", "reason": "died", "ended_at": world.tick}
    elif record["status"] == "running":
        record |= {"status": "failed", "reason": "removed", "ended_at": world.tick}
    departed, name = world.resource(Departed), world.name_of(entity)
    if world.is_founder(entity):
        departed.ents[name] = record
    elif oldest := remember_the_latest(departed.newcomers, name, record):
        departed.forgotten[oldest["status"]] = departed.forgotten.get(oldest["status"], 0) + 1


@reports
def report_ents(world: World) -> dict[str, Any]:
    tilemap = world.try_resource(TileMap)
    present = {world.name_of(entity): standing(world, entity) for entity, _ in world.query(Mover)}
    departed = world.resource(Departed)
    report = {"floors": list(tilemap.floors) if tilemap else [], "ents": departed.ents | departed.newcomers | present}
    return report | {"forgotten": dict(departed.forgotten)} if departed.forgotten else report


def whereabouts(world: World) -> tuple[dict[str, list[int]], dict[str, list[int]]]:
    """By name, the x, y, floor of each ent, and of each thing that lies on the ground."""
    ents: dict[str, list[int]] = {}
    things: dict[str, list[int]] = {}
    for entity, *position in world.table(Position)[["entity", "x", "y", "floor"]].tolist():
        (ents if world.has(entity, Mover) else things)[world.name_of(entity)] = position
    return ents, things
