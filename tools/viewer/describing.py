"""Puts the values of components into words."""

import dataclasses
from collections.abc import Mapping
from enum import Enum
from itertools import islice
from typing import Any

import numpy as np

from ...components.fighting import Weapon
from ...components.grounds import GroundCosts
from ...components.matches import Match
from ...components.places import Goal, Reach, Tile
from ...components.tilemap import NEVER_ENTERS, TILE, Glimpse, Terrain, TileMap, names_of
from ...ecs import Entity, Identity, PrototypeName, World
from ...ecs.definitions import component_options, mark_of
from ...ecs.fields import fields_of
from ...ecs.registry import bare
from ...systems.brain.behaviours import name_of
from ...systems.steps.conditions import AllOf, AnyOf
from .rows import Heading, Pair, Row, Words

_MOST_PARTS, _DEEPEST = 8, 3


def spoken(name: str) -> str:
    return name.replace("_", " ")


def tile_words(world: World, tile: int) -> str:
    """Its name if it has one, and else its position as a scenario would write it."""
    tilemap, names = world.resource(TileMap), names_of(world)
    x, y, floor = tilemap.position_of(tile)
    position = f"[{x}, {y}, {tilemap.floors[floor]}]" if len(tilemap.floors) > 1 else f"[{x}, {y}]"
    return next((name for name, at in (names.places | names.doors).items() if at == tile), position)


def goal_words(world: World, goal: Goal) -> str:
    names = names_of(world)
    areas = {area: name for name, area in names.areas.items()}
    parts = [tile_words(world, tile) for tile in goal.tiles[:3]] + [names.room(room) for room in goal.rooms[:3]]
    parts += [areas.get(area, "an area") for area in goal.areas[:3]]
    others = len(goal.tiles) + len(goal.rooms) + len(goal.areas) - len(parts)
    words = " or ".join([*parts, *([f"{others} more"] if others else [])]) or "nowhere"
    return words if goal.reach == Reach.ON else f"near {words}"


def glimpse_words(glimpse: Glimpse) -> str:
    state = np.array([glimpse.state]).view(TILE)[0]
    terrain = Terrain(state["terrain"])
    ground = ("locked door" if state["locked"] else "open door") if terrain == Terrain.DOOR else spoken(terrain.name)
    things = [f"{'closed ' * thing.closed}{thing.identity.name}" for thing in glimpse.things]
    return ", ".join(things if things and terrain == Terrain.FLOOR else [ground.lower(), *things])


def words(world: World, value: Any, depth: int = 0) -> str:
    if isinstance(value, np.ndarray | np.generic):
        value = value.ravel()[: _MOST_PARTS + 1].tolist() if value.ndim else value.item()
    if isinstance(value, Enum):
        return value.name.lower()
    if isinstance(value, bool) or value is None:
        return {True: "yes", False: "no", None: "none"}[value]
    if isinstance(value, float):
        return f"{value:.4g}" if abs(value) < 1000 else f"{value:.0f}"
    if isinstance(value, Tile):
        return tile_words(world, value)
    if isinstance(value, Goal):
        return goal_words(world, value)
    if isinstance(value, Mapping):
        return _listed(
            [f"{key}: {words(world, each, depth + 1)}" for key, each in islice(value.items(), _MOST_PARTS + 1)]
        )
    if isinstance(value, AllOf | AnyOf) and depth < _DEEPEST:
        parts = [words(world, each, depth + 1) for each in value.conditions[: _MOST_PARTS + 1]]
        joined = _listed(parts, " and " if isinstance(value, AllOf) else " or ")
        return f"({joined})" if depth and len(parts) > 1 else joined
    if isinstance(value, Weapon):
        near, far = value.best
        return f"{value.damage:g} a second at {near:g} to {far:g} m, reach {value.reach:g} m{', melee' * value.melee}"
    if isinstance(value, list | tuple | set | frozenset):
        return _listed([words(world, each, depth + 1) for each in islice(value, _MOST_PARTS + 1)])
    if dataclasses.is_dataclass(value) and not isinstance(value, Match | type):
        return _record_words(world, value, depth) if depth < _DEEPEST else "…"
    return str(value)


def _listed(parts: list[str], between: str = ", ") -> str:
    return between.join([*parts[:_MOST_PARTS], *["…"] * (len(parts) > _MOST_PARTS)]) or "none"


def _field_words(world: World, record: object, name: str, kind: object, depth: int) -> str:
    value = getattr(record, name)
    if kind is GroundCosts:
        grounds = world.resource(TileMap).grounds if world.has_any(TileMap) else []
        return words(world, {name: "never" if own == NEVER_ENTERS else own for name, own in zip(grounds, value) if own})
    if kind is Tile and value:
        return tile_words(world, value)
    if kind == list[PrototypeName]:
        value = list(map(bare, value))
    return bare(value) if getattr(kind, "__name__", "") == "PrototypeName" else words(world, value, depth)


def _record_words(world: World, record: Any, depth: int) -> str:
    """As a step is written: its name, its first argument, and the others that are not at their defaults."""
    parts = [spoken(name_of(record))] if mark_of(type(record)) else []
    for number, each in enumerate(each for each in fields_of(type(record)) if each.in_content):
        text = _field_words(world, record, each.name, each.type, depth + 1)
        usual = each.make_default and text == words(world, each.make_default(), depth + 1)
        if not usual:
            parts.append(text if number == 0 else f"{each.key} {text}")
    return " ".join(parts) or spoken(name_of(record))


def component_rows(world: World, entity: Entity) -> list[Row]:
    """Every field of every component. Users' own come first, and the engine's bookkeeping last."""
    own = __package__.partition(".")[0] + ".components"

    def rank(cls: type) -> tuple[bool, bool]:
        return cls.__module__.startswith(own), component_options(cls).internal

    rows: list[Row] = []
    tags = []
    for cls, value in sorted(world.components(entity).items(), key=lambda each: rank(each[0])):
        if dataclasses.is_dataclass(cls):
            fields = [each for each in fields_of(cls) if not each.options.derived]
            pairs = [Pair(each.name, _field_words(world, value, each.name, each.type, 0)) for each in fields]
        else:  # a plain esper component
            pairs = [Pair(name, words(world, each)) for name, each in getattr(value, "__dict__", {}).items()]
        if not pairs:
            tags.append(cls.__name__)
        elif cls is not Identity:
            rows += [Heading(cls.__name__), *pairs]
    return [*rows, Heading("Components without fields"), Words(", ".join(tags))] if tags else rows


def number_words(value: float) -> str:
    """To three figures, but a count in full."""
    return f"{value:,.0f}" if 100 <= abs(value) < 1e9 else f"{value:.3g}"
