"""An ent's allies in earshot take over what it has seen more lately than they."""

from typing import NamedTuple

from ...components.factions import Allegiance, side_of
from ...components.matches import Match
from ...components.motion import Position, revise
from ...components.senses import LONG_AGO, Memory, Sight
from ...components.sounds import SHOUT, Hearing, Telling
from ...components.tilemap import Glimpse, TileMap
from ...ecs import Entity, Phase, World, system
from ...ecs.fields import NO_ENTITY
from ...ecs.tables import records_at
from ..reporting.event_text import wording
from .earshot import ROUNDING, earshot
from .hearing import make_sound
from .queries import believed_glimpse, in_view, sees_rooms, sees_tile

TOLD = wording("told", "{who} hears news, shouted by {by}", told=False)


class Sighting(NamedTuple):
    tick: int
    ent: Entity
    tile: int


class Report(NamedTuple):
    """What a teller knew before anyone spoke, so that no news is passed on twice in a tick."""

    sightings: list[Sighting]
    suspect: Sighting | None
    tiles: dict[int, tuple[int, Glimpse]]
    unknown_rooms: frozenset[int] | None


@system(Phase.PLAN, before="route_planning", needs=(Telling, Hearing))
def telling(world: World) -> None:
    """Pass on what each ent that tells has seen, to its allies in earshot."""
    tellers = [(ent, call.range, at.tile, _report(world, ent)) for ent, call, at in world.query(Telling, Position)]
    for teller, reach, tile, report in tellers:
        make_sound(world, SHOUT, tile, reach, teller)
        for listener in _allies_in_earshot(world, teller, tile, reach):
            is_news_of_ents = _take_over_ents(world, listener, report)
            if is_news_of_ents:
                world.get(listener, Hearing).told_at = world.tick + 1  # when it hears the shout
            if _take_over_map(world, listener, report) or is_news_of_ents:
                world.get(listener, Sight).missed = True
                world.emit("told", listener, by=world.name_of(teller))


def sightings_of(world: World, entity: Entity) -> list[Sighting]:
    """Where an ent last saw others, or was told that they were."""
    if (sight := world.try_get(entity, Sight)) is None:
        return []
    noted = zip(sight.seen_ticks.tolist(), sight.seen_ents.tolist(), sight.seen_tiles.tolist())
    found = {each[1]: Sighting(*each) for each in noted if each[1] != NO_ENTITY}
    if sees_rooms(world, entity):  # it notes only comings and goings
        for other in in_view(world, entity, Match(hostile=False)) + in_view(world, entity, Match(hostile=True)):
            found[other] = Sighting(world.tick, other, world.get(other, Position).tile)
    return list(found.values())


def suspect_of(world: World, entity: Entity) -> Sighting | None:
    own = world.try_get(entity, Allegiance)
    return Sighting(own.suspect_tick, own.suspect, own.suspect_tile) if own and own.suspect else None


def _report(world: World, teller: Entity) -> Report:
    memory = world.try_get(teller, Memory)
    learnt = memory.learnt_at.items() if memory else ()
    tiles = {tile: (tick, believed_glimpse(world, memory, tile)) for tile, tick in learnt}
    unknown = frozenset(memory.unknown_rooms) if memory else None
    return Report(sightings_of(world, teller), suspect_of(world, teller), tiles, unknown)


def _allies_in_earshot(world: World, teller: Entity, tile: int, reach: int) -> list[Entity]:
    """An ent of no faction tells those of none."""
    tiles, ways = earshot(world, tile, reach * world.table(Hearing)["keenness"].max())
    present, side = world.resource(TileMap).occupant[tiles], side_of(world, teller)
    return [
        ent
        for ent, way in sorted(zip(present[present != NO_ENTITY].tolist(), ways[present != NO_ENTITY].tolist()))
        if ent != teller and side_of(world, ent) == side and world.has(ent, Sight)
        if (ear := world.try_get(ent, Hearing)) and way <= reach * ear.keenness + ROUNDING
    ]


def _take_over_ents(world: World, listener: Entity, report: Report) -> bool:
    known = {each.ent: each for each in sightings_of(world, listener)}
    news = [
        each
        for each in report.sightings
        if each.ent != listener and (each.ent not in known or each.tick > known[each.ent].tick)
    ]
    sights, row = records_at(world.get(listener, Sight))
    sight, is_news = sights[row], False
    for tick, ent, tile in news:
        ents = sight["seen_ents"].tolist()
        slot = ents.index(ent) if ent in ents else sight["seen_ticks"].argmin()
        if tick > sight["seen_ticks"][slot]:
            sight["seen_ents"][slot], sight["seen_tiles"][slot], sight["seen_ticks"][slot] = ent, tile, tick
            is_news = True
    own = world.try_get(listener, Allegiance)
    if own is None:
        return is_news
    if report.suspect and report.suspect.tick > own.suspect_tick:
        own.suspect_tick, own.suspect, own.suspect_tile = report.suspect
    return is_news or (report.suspect is not None and suspect_of(world, listener) == report.suspect)


def _take_over_map(world: World, listener: Entity, report: Report) -> bool:
    if (memory := world.try_get(listener, Memory)) is None:
        return False
    at_first, is_news = world.resource(TileMap).at_first or {}, False
    for tile, (tick, seen) in report.tiles.items():
        if tick > memory.learnt_at.get(tile, LONG_AGO) and not sees_tile(world, listener, tile):
            is_news |= seen != believed_glimpse(world, memory, tile)
            memory.learnt_at[tile] = tick
            if seen == at_first[tile]:
                memory.tiles.pop(tile, None)
            else:
                memory.tiles[tile] = seen
    if report.unknown_rooms is not None and not memory.unknown_rooms <= report.unknown_rooms:
        memory.unknown_rooms &= report.unknown_rooms
        is_news = True
    if is_news:
        revise(world, listener)
    return is_news
