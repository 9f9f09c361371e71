"""Warnings about ents that cannot do as they are told, above all because they cannot get there."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from ...components.motion import Mover, Position
from ...components.places import Goal
from ...components.tilemap import NEVER_ENTERS, NO_ROOM, Terrain, TileMap, names_of
from ...ecs import Entity, Identity, Refused, World
from ...ecs.fields import Array
from ...ecs.schema.nodes import Node, Problem
from ...systems.needs import need_of
from ...systems.reporting.event_text import likely_misspelling
from ...systems.steps.flow import WaitFor
from ...systems.steps.going import GoTo
from ...systems.steps.roaming import Patrol
from ...systems.terrain.actions import NameRoom, SetTile
from ...systems.terrain.actions import Place as PlaceAction
from ...systems.terrain.doors import Unlock
from ...systems.terrain.geometry import PLAIN_COSTS
from ...systems.terrain.pieces import pieces_of
from ...systems.terrain.placing import costs_of
from ...systems.terrain.regions import goal_tiles
from ...systems.timeline import Spawn
from ...systems.work.obtaining import Satisfy
from ..loading.documents import SCENARIO_PACK
from ..loading.scenario import Scenario
from .map_warnings import ever_not_wall, timeline_actions
from .noting import readers_of_entities


def _ever_passable(world: World, costs: bytes) -> Array:
    """At best: every key that exists is found, and everything that can be carried is cleared."""
    tilemap = world.resource(TileMap)
    things = {name for _, each in world.query(Identity) for name in (each.name, *each.lineage)}
    may_appear = bool(timeline_actions(world, Spawn))
    opens = np.array([bool(key) and (may_appear or key in things) for key in tilemap.keys])
    shut = tilemap.tiles["locked"] & ~opens[tilemap.tiles["key"]]
    shut |= np.frombuffer(costs, np.uint8)[tilemap.tiles["ground"]] == NEVER_ENTERS
    shut[[each.door for each in timeline_actions(world, Unlock)]] = False
    shut[[each.at for each in timeline_actions(world, SetTile)]] = False
    passable: Array = ever_not_wall(world) & ~shut & (tilemap.tiles["fixed"] == 0)
    return passable


def ents_that_cannot_act(world: World) -> Iterator[Problem]:
    tilemap = world.resource(TileMap)
    pieces_for = cache(lambda costs: pieces_of(tilemap, _ever_passable(world, costs), by_links=False))
    moved = {each.who for each in timeline_actions(world, PlaceAction)}
    for name, reader in readers_of_entities(world).items():
        node = world.resource(Scenario).sections["entities"].value[name]
        count = node.mapping().get("count")
        members = [f"{name}-{n + 1}" for n in range(count.value)] if count else [name]
        ents = [ent for each in members if (ent := world.try_named(each)) and world.has(ent, Mover)]
        if not ents:
            continue
        costs = reader.spec.active[Mover].value.get("costs") if Mover in reader.spec.active else None
        for ground, entry in costs.mapping().items() if costs else ():
            if ground not in tilemap.grounds and entry.place.pack == SCENARIO_PACK:
                yield Problem(entry.key_place or entry.place, f"this map has no ground called '{ground}'")
        for step, waiting in reader.noted(WaitFor):
            if meant := likely_misspelling(world, waiting.event):
                yield Problem(step.place, f"no built-in event is called '{waiting.event}'; did you mean {meant}?")
        for step, satisfying in reader.noted(Satisfy):
            try:
                need_of(world, ents[0], satisfying.need)
            except Refused as refusal:
                yield Problem(step.place, f"{name} cannot satisfy this: {refusal}")
        if not world.has(ents[0], Position) and name not in moved:
            yield Problem(node.key_place or node.place, f"{name} is nowhere, and so does nothing; give it `at`")
        placed = [ent for ent in reversed(ents) if world.has(ent, Position) and world.name_of(ent) not in moved]
        pieces = pieces_for(costs_of(world, ents[0]))
        starts = {int(pieces[world.get(ent, Position).tile]): ent for ent in placed}
        yield from _unreachable(world, reader.goals, starts, pieces)


def _unreachable(
    world: World, goals: list[tuple[Node, Goal, type]], starts: dict[int, Entity], pieces: Array
) -> Iterator[Problem]:
    """`starts` has an ent for each piece of the map in which some begin."""
    neighbours = world.resource(TileMap).neighbours
    reached = {
        ent: _downstream(world.resource(TileMap), pieces, piece) for piece, ent in starts.items() if piece != NO_ROOM
    }
    named_later = set(world.resource(TileMap).later_rooms.values()) | {
        names_of(world).rooms.get(each.name) for each in timeline_actions(world, NameRoom)
    }
    for node, goal, step in goals:
        if not named_later.isdisjoint(goal.rooms):
            continue
        tiles = goal_tiles(world, goal)
        if step not in (GoTo, Patrol):  # any other is content to stand beside it
            tiles = np.array([each for tile in tiles.tolist() for each in (tile, *neighbours(tile))])
        for ent in [ent for ent, own in reached.items() if not np.isin(pieces[tiles], own).any()][:1]:
            yield Problem(node.place, f"{world.name_of(ent)} can never get here: {_cause(world, tiles, pieces, ent)}")


def _downstream(tilemap: TileMap, pieces: Array, first: int) -> list[int]:
    """The pieces that links lead to from one, with itself."""
    ends = np.flatnonzero(tilemap.stair).tolist()
    links = {(int(pieces[tile]), int(pieces[end])) for tile in ends for end, span in tilemap.ends(tile) if span > 0}
    reached = [first]
    for piece in reached:
        reached += {end for start, end in links if start == piece and end != NO_ROOM} - set(reached)
    return reached


def _cause(world: World, tiles: Array, pieces: Array, ent: Entity) -> str:
    tilemap = world.resource(TileMap)
    if (tilemap.tiles["terrain"][tiles] == Terrain.WALL).all():
        return "it is a wall"
    if (pieces[tiles] == NO_ROOM).all() and tilemap.tiles["fixed"][tiles].any():
        return "something fixed stands on it; go_near goes beside it"
    here = world.get(ent, Position).tile
    start = list(tilemap.position_of(here))
    on_any_ground = pieces_of(tilemap, _ever_passable(world, PLAIN_COSTS), by_links=False)
    if np.isin(on_any_ground[tiles], _downstream(tilemap, on_any_ground, int(on_any_ground[here]))).any():
        never = [name for name, cost in zip(tilemap.grounds, costs_of(world, ent)) if cost == NEVER_ENTERS]
        return f"every way from {start} leads over {' or '.join(never)}, which it never enters"
    by_links = pieces_of(tilemap, _ever_passable(world, PLAIN_COSTS), by_links=True)
    if by_links[here] in by_links[tiles]:
        return f"every way from {start} takes a link in the wrong direction"
    return f"walls, fixed things or doors without a key close every way from {start}"
