"""Warnings about a scenario: sealed rooms, unpaired stairs, unreachable goals and the like."""

from collections.abc import Iterator
from functools import cache
from typing import Any, TypeVar

import numpy as np

from ...components.battle.plan import Battle
from ...components.look import Look
from ...components.minds import Mind, Orders
from ...components.motion import Mover, Position
from ...components.places import Goal
from ...components.tilemap import NEVER_ENTERS, NO_ROOM, Names, Terrain, TileMap, TileSpec, names_of
from ...components.work import Blueprint
from ...ecs import Entity, Identity, Refused, World
from ...ecs.fields import Array
from ...ecs.schema.nodes import Node, Place, Problem
from ...ecs.schema.reading import Reader
from ...systems.needs import need_of
from ...systems.reporting.event_text import likely_misspelling
from ...systems.steps.flow import WaitFor
from ...systems.steps.going import GoTo
from ...systems.steps.roaming import Patrol
from ...systems.terrain.actions import NameRoom, SetTile
from ...systems.terrain.actions import Place as PlaceAction
from ...systems.terrain.building import GOING_DOWN, GOING_UP
from ...systems.terrain.doors import Unlock
from ...systems.terrain.geometry import PLAIN_COSTS
from ...systems.terrain.pieces import pieces_of
from ...systems.terrain.placing import costs_of
from ...systems.terrain.regions import goal_tiles
from ...systems.timeline import Spawn, Timeline
from ...systems.work.obtaining import Satisfy
from ..io.images import Images
from ..loading.documents import SCENARIO_PACK
from ..loading.scenario import Scenario
from ..sections.looks import image_called
from .battle_warnings import idle_links, stacked_zones, unused_zones
from .fight_warnings import doubtful_fights
from .step_warnings import futile_steps, late_entries

T = TypeVar("T")
_MOST_OF_A_KIND = 10


def warnings_about(world: World) -> list[Problem]:
    """The warnings for a world that has just been loaded."""
    scenario = world.resource(Scenario)
    found = [*scenario.warnings, *world.resource(Images).damaged(), *scenario.omissions]
    kinds = [
        _unpaired_stairs,
        _half_locked_doors,
        _sealed_rooms,
        _ents_that_cannot_act,
        _frames_off_their_sheets,
        doubtful_fights,
        futile_steps,
        late_entries,
    ] * world.has_any(TileMap)
    for kind in kinds + [unused_zones, stacked_zones, idle_links] * world.has_any(Battle):
        warnings = list(dict.fromkeys(kind(world)))
        if len(warnings) > _MOST_OF_A_KIND + 1:
            more = f"and {len(warnings) - _MOST_OF_A_KIND} more like those, from here on"
            warnings[_MOST_OF_A_KIND:] = [Problem(warnings[_MOST_OF_A_KIND].place, more)]
        found += warnings
    return list(dict.fromkeys(found))


def _frames_off_their_sheets(world: World) -> Iterator[Problem]:
    told = set()
    for entity, look in world.query(Look):
        if look.frame and (image := image_called(world, look.image) if look.image else None) and image not in told:
            columns, rows = image.size[0] // look.frame[0], image.size[1] // look.frame[1]
            last, facings = max([0, *(n for each in look.frames.values() for n in each)]), max(len(look.facings), 1)
            if not columns or last // columns + facings > rows:
                told.add(image)
                needs = f"{world.name_of(entity)} needs frame {last} for {facings} facing{'s' * (facings > 1)}"
                yield Problem(image.asked_at, f"{needs}, but {look.image} has only {columns} by {rows} frames")


def _place_of(world: World, tile: int) -> Place:
    x, y, floor = world.resource(TileMap).position_of(tile)
    return list(world.resource(Scenario).floors.values())[floor].place_of(x, y)


def _actions(world: World, kind: type[T]) -> list[T]:
    timeline = world.try_resource(Timeline)
    return [each for due in timeline.entries.values() for each in due if isinstance(each, kind)] if timeline else []


def _ever_not_wall(world: World) -> Array:
    passable: Array = world.resource(TileMap).tiles["terrain"] != Terrain.WALL
    passable[[edit.at for edit in _actions(world, SetTile) if edit.to.tile != Terrain.WALL]] = True
    for _, blueprint, position in world.query(Blueprint, Position):
        passable[position.tile] |= isinstance(blueprint.becomes, TileSpec) and blueprint.becomes.tile != Terrain.WALL
    return passable


def _unpaired_stairs(world: World) -> Iterator[Problem]:
    tilemap = world.resource(TileMap)
    terrain = tilemap.tiles["terrain"]
    for tile in np.flatnonzero(np.isin(terrain, GOING_UP + GOING_DOWN) & (tilemap.stair == 0)).tolist():
        partner = "> on the floor above" if terrain[tile] in GOING_UP else "< on the floor below"
        advice = f"draw {partner} at the same x and y, or join them under `stairs`"
        yield Problem(_place_of(world, tile), f"the stairs at {list(tilemap.position_of(tile))} lead nowhere; {advice}")


def _half_locked_doors(world: World) -> Iterator[Problem]:
    """Two door tiles are side by side, and not one behind the other, if they lead into the same rooms."""
    tilemap = world.resource(TileMap)

    def rooms_beside(door: int) -> set[int]:
        return set(tilemap.room[tilemap.touching(door)].tolist()) - {NO_ROOM}

    unlocked = (tilemap.tiles["terrain"] == Terrain.DOOR) & ~tilemap.tiles["locked"]
    for tile in np.flatnonzero(tilemap.tiles["locked"]).tolist():
        if any(unlocked[each] and rooms_beside(each) == rooms_beside(tile) for each in tilemap.touching(tile)):
            door = f"the door at {list(tilemap.position_of(tile))}"
            message = f"{door} is locked, but the one beside it is not; each tile of a wide door has its own lock"
            yield Problem(_place_of(world, tile), message)


def _sealed_rooms(world: World) -> Iterator[Problem]:
    """All but the largest piece of the map. Open ground from a benchmark has pockets by the hundred, and no rooms."""
    tilemap, names = world.resource(TileMap), world.resource(Names)
    given = world.resource(Scenario).sections["map"].value
    if "file" in given and given["file"].text().lower().endswith(".map"):
        return
    tiles = np.flatnonzero(tilemap.room != NO_ROOM)
    _, firsts, sizes = np.unique(
        pieces_of(tilemap, _ever_not_wall(world), by_links=True)[tiles], return_index=True, return_counts=True
    )
    for tile in sorted(tiles[np.delete(firsts, sizes.argmax())].tolist()) if len(tiles) else ():
        room = names.of_room.get(int(tilemap.room[tile]), f"the room at {list(tilemap.position_of(tile))}")
        yield Problem(_place_of(world, tile), f"{room} is sealed: no door or stairs join it to the rest of the map")


class _GoalReader(Reader):
    """Notes each goal that steps name, whether the ent has to stand on it, and the events that they wait for."""

    def __init__(self, world: World) -> None:
        super().__init__(world, None, trial=True)
        self.goals: list[tuple[Node, Goal, bool]] = []
        self.awaited: list[tuple[Node, str]] = []
        self.to_satisfy: list[tuple[Node, str]] = []
        self._within: list[type] = []

    def record(self, cls: type[T], node: Node) -> T:
        self._within.append(cls)
        try:
            value = super().record(cls, node)
        finally:
            self._within.pop()
        if isinstance(value, WaitFor):
            self.awaited.append((node, value.event))
        elif isinstance(value, Satisfy):
            self.to_satisfy.append((node, value.need))
        return value

    def read(self, kind: Any, node: Node, *options: Any) -> Any:
        noted, draws = len(self.goals), self.draws
        value = super().read(kind, node, *options)
        if kind is Goal:  # of {nearest: [...]}, only the whole counts
            self.goals[noted:] = [(node, value, self._within[-1] in (GoTo, Patrol))] if draws == self.draws else []
        return value


def _ever_passable(world: World, costs: bytes) -> Array:
    """At best: every key that exists is found, and everything that can be carried is cleared."""
    tilemap = world.resource(TileMap)
    things = {name for _, each in world.query(Identity) for name in (each.name, *each.lineage)}
    may_appear = bool(_actions(world, Spawn))
    opens = np.array([bool(key) and (may_appear or key in things) for key in tilemap.keys])
    shut = tilemap.tiles["locked"] & ~opens[tilemap.tiles["key"]]
    shut |= np.frombuffer(costs, np.uint8)[tilemap.tiles["ground"]] == NEVER_ENTERS
    shut[[each.door for each in _actions(world, Unlock)] + [each.at for each in _actions(world, SetTile)]] = False
    passable: Array = _ever_not_wall(world) & ~shut & (tilemap.tiles["fixed"] == 0)
    return passable


def _ents_that_cannot_act(world: World) -> Iterator[Problem]:
    entities = world.resource(Scenario).sections.get("entities")
    tilemap = world.resource(TileMap)
    pieces_for = cache(lambda costs: pieces_of(tilemap, _ever_passable(world, costs), by_links=False))
    moved = {each.who for each in _actions(world, PlaceAction)}
    for name, node in entities.mapping().items() if entities else ():
        entries = dict(node.mapping())
        members = [f"{name}-{n + 1}" for n in range(entries.pop("count").value)] if "count" in entries else [name]
        ents = [ent for each in members if (ent := world.try_named(each)) and world.has(ent, Mover)]
        if not ents:
            continue
        reader = _GoalReader(world)
        for cls, given in world.prototypes.resolve(Node(entries, node.place)).active.items():
            if cls in (Orders, Mind):
                reader.read(cls, given)
            elif cls is Mover and given.is_mapping and "costs" in given.value:
                for ground, entry in given.value["costs"].mapping().items():
                    if ground not in tilemap.grounds and entry.place.pack == SCENARIO_PACK:
                        yield Problem(entry.key_place or entry.place, f"this map has no ground called '{ground}'")
        for step, kind in reader.awaited:
            if meant := likely_misspelling(world, kind):
                yield Problem(step.place, f"no built-in event is called '{kind}'; did you mean {meant}?")
        for step, need in reader.to_satisfy:
            try:
                need_of(world, ents[0], need)
            except Refused as refusal:
                yield Problem(step.place, f"{name} cannot satisfy this: {refusal}")
        if not world.has(ents[0], Position) and name not in moved:
            yield Problem(node.key_place or node.place, f"{name} is nowhere, and so does nothing; give it `at`")
        placed = [ent for ent in reversed(ents) if world.has(ent, Position) and world.name_of(ent) not in moved]
        pieces = pieces_for(costs_of(world, ents[0]))
        starts = {int(pieces[world.get(ent, Position).tile]): ent for ent in placed}
        yield from _unreachable(world, reader.goals, starts, pieces)


def _unreachable(
    world: World, goals: list[tuple[Node, Goal, bool]], starts: dict[int, Entity], pieces: Array
) -> Iterator[Problem]:
    """`starts` has an ent for each piece of the map in which some begin."""
    neighbours = world.resource(TileMap).neighbours
    reached = {
        ent: _downstream(world.resource(TileMap), pieces, piece) for piece, ent in starts.items() if piece != NO_ROOM
    }
    named_later = set(world.resource(TileMap).later_rooms.values()) | {
        names_of(world).rooms.get(each.name) for each in _actions(world, NameRoom)
    }
    for node, goal, stands_on_it in goals:
        if not named_later.isdisjoint(goal.rooms):
            continue
        tiles = goal_tiles(world, goal)
        if not stands_on_it:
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
