"""The movement system: carries out MOVE intents, under right of way."""

import numpy as np

from ...components.motion import FAR, Act, Mover, Trouble
from ...components.tilemap import MAX_WAYS, NO_ROOM, NOWHERE, Names, Terrain, TileMap
from ...ecs import Phase, World, kernel, system
from ...ecs.fields import NO_ENTITY, Array, Row
from ...ecs.jit.kernels import helper, inlined
from ...ecs.jit.references import PinnedCache
from ..navigation.descent import JUST_STEPPED, remaining_after, step_dice
from ..navigation.goals import give_up_spot, stay_here
from ..navigation.guides import Navigation
from ..navigation.route_guides import MOST_HELD_UP, current_navigation
from ..reporting.event_text import wording
from ..terrain.geometry import are_neighbours, coordinates, is_open
from .bodies import NOBODY, Bodies, bodies_of, body, is_mid_step
from .right_of_way import AGENT, SQUARE, Crowd, settle

ENTERED = wording("entered", "{who} enters {room}")
MOST_TICKS_CROWDED_OUT = 40
"""An ent that has been pushed out of its room or area for so long in all takes it to be full."""
TICKS_OFF_SPOT, TICKS_OFF_SPOT_FOR_EACH_ENT, MOST_TICKS_OFF_SPOT = 200, 20, 2000
"""The same for one tile, which an ent in a dense crowd can lose and regain many times."""
_INDICES = 1 << 22
_URGENCY_STEPS = 1 << 20

# What Python has to do about an ent after the kernel, as bits:
_CHANGED_ROOM, _HAS_NEW_SPOT, _GIVES_UP_SPOT = 1, 2, 4


class _Scratch:
    def __init__(self, world: World) -> None:
        self.squares = np.zeros(len(world.resource(TileMap).tiles), SQUARE)
        self.squares["agent"] = NOBODY
        self.agents = np.zeros(0, AGENT)
        self.scores, self.dice = np.zeros(MAX_WAYS + 1), np.zeros(1, np.int64)

    def restored(self) -> None:
        """Nothing to do: it is clean between ticks."""


@system(Phase.ACT, needs=(Mover, TileMap))
def movement(world: World) -> None:
    """Carry out the moves, under right of way."""
    tilemap, scratch = world.resource(TileMap), world.cache(_Scratch)
    nav, bodies = current_navigation(world), bodies_of(world)
    count = bodies.rows.shape[1]
    if len(scratch.agents) != count:
        scratch.agents = np.zeros(count, AGENT)
    scratch.dice[0] = step_dice(world)
    crowd = world.cache(PinnedCache).pin(
        Crowd(scratch.agents, scratch.squares, bodies.routes, scratch.scores, scratch.dice)
    )
    order, news = np.empty(count, np.int64), np.zeros(count, np.uint8)
    _urgency_keys(bodies, order)
    order.sort()
    _move(nav, crowd, bodies, order, tilemap.occupant, tilemap.room, news)

    names, concerned = world.resource(Names), news.nonzero()[0]
    rows, positions = bodies.rows[0][concerned], bodies.positions
    rooms = tilemap.room[positions["tile"][rows]].tolist()
    for entity, room, bits in zip(positions["entity"][rows].tolist(), rooms, news[concerned].tolist()):
        if bits & _CHANGED_ROOM:
            world.emit("entered", entity, room=names.room(room))
        if bits & _HAS_NEW_SPOT:
            stay_here(world, entity)
        elif bits & _GIVES_UP_SPOT:
            give_up_spot(world, entity)


@kernel(allocates=False)
def _urgency_keys(bodies: Bodies, keys: Array) -> None:
    """They sort the most urgent first, then in entity order, and end in the index. That beats a stable argsort."""
    for index in range(len(keys)):
        keys[index] = index - int(bodies.routes[bodies.rows[3, index]].urgency * _URGENCY_STEPS) * _INDICES


@kernel(allocates=False)
def _move(
    nav: Navigation, crowd: Crowd, bodies: Bodies, order: Array, occupant: Array, room: Array, news: Array
) -> None:
    _decide(nav, crowd, bodies, order, news)
    _carry_out(nav, crowd.agents, bodies, occupant, room, news)


@helper
def _decide(nav: Navigation, crowd: Crowd, bodies: Bodies, order: Array, news: Array) -> None:
    _line_up(nav, crowd, bodies)
    _find_the_crowded_out(crowd, news)
    for key in order:
        index = key & (_INDICES - 1)
        agent = crowd.agents[index]
        if agent.next == NOWHERE and agent.wish != agent.tile and not news[index]:
            settle(nav, crowd, index)
    for agent in crowd.agents:
        crowd.squares[agent.tile].agent, crowd.squares[agent.next].claimed = NOBODY, False
        crowd.squares[agent.seeks].is_sought = False


@helper
def _carry_out(nav: Navigation, agents: Array, bodies: Bodies, occupant: Array, room: Array, news: Array) -> None:
    for agent in agents:
        occupant[agent.tile] = NO_ENTITY
    for index in range(len(agents)):
        position, mover, intent, route = body(bodies, index)
        start, end = position.tile, agents[index].next or position.tile
        position.previous, occupant[end] = start, position.entity
        was_free, remaining = not is_mid_step(mover), route.remaining
        if intent.action == Act.MOVE:
            intent.succeeded = end == intent.tile
            mover.overruled += was_free and not intent.succeeded
        elif intent.action == Act.WAIT:
            mover.overruled += end != start
        if end != start:
            position.tile = end
            position.x, position.y, position.floor = coordinates(nav.grid, end)
            mover.moves += 1
            mover.debt += nav.grid.tiles[end].cost / mover.speed
            route.remaining, route.surveyed = remaining_after(nav, route, start, end), JUST_STEPPED
            if room[end] != room[start] and room[end] != NO_ROOM and nav.grid.tiles[end].terrain != Terrain.DOOR:
                news[index] |= _CHANGED_ROOM
            if intent.action == Act.MOVE and not (intent.routed or route.walking):
                news[index] |= _HAS_NEW_SPOT
            elif route.adrift:
                news[index] |= _GIVES_UP_SPOT
        mover.debt = max(mover.debt - 1, 0.0)
        could_move = was_free and intent.action <= Act.MOVE
        if route.has_legs and could_move and route.held_up < MOST_HELD_UP:
            route.held_up = max(route.held_up - 1, 0) if route.remaining < remaining else route.held_up + 2
        _note_progress(route, could_move)


@helper
def _line_up(nav: Navigation, crowd: Crowd, bodies: Bodies) -> None:
    """Fill the agents, and decide at once for those that are busy or firm."""
    for index in range(len(crowd.agents)):
        position, mover, intent, route = body(bodies, index)
        agent = crowd.agents[index]
        agent.tile, agent.route, agent.team, agent.yields = (
            position.tile,
            bodies.rows[3, index],
            mover.team,
            mover.yields,
        )
        agent.backs_off = route.backs_off
        possible = are_neighbours(nav.grid, agent.tile, intent.tile) and is_open(nav.grid.tiles[intent.tile])
        if is_mid_step(mover) and Act.MOVE < intent.action <= Act.USE:
            intent.action = Act.WAIT
        busy = is_mid_step(mover) or intent.action > Act.MOVE
        agent.wish = intent.tile if intent.action == Act.MOVE and possible and not busy else agent.tile
        agent.next, agent.seeks = agent.tile if busy or intent.firm else NOWHERE, NOWHERE
        crowd.squares[agent.tile].agent, crowd.squares[agent.tile].claimed = index, agent.next != NOWHERE
    for agent in crowd.agents:
        target = crowd.squares[agent.wish]
        if agent.next != NOWHERE and target.agent == NOBODY and not target.claimed:
            agent.next, target.claimed, crowd.squares[agent.tile].claimed = agent.wish, True, False


@helper
def _find_the_crowded_out(crowd: Crowd, news: Array) -> None:
    """An ent with nothing to do stays where it is if its spot is another's too, or if its room seems full."""
    squares, routes = crowd.squares, crowd.routes
    limit = min(TICKS_OFF_SPOT + TICKS_OFF_SPOT_FOR_EACH_ENT * len(crowd.agents), MOST_TICKS_OFF_SPOT)
    for index, agent in enumerate(crowd.agents):
        route = routes[agent.route]
        if route.walking or route.remaining == 0 or route.spot == agent.tile:
            continue
        if route.spot != NOWHERE:
            square = squares[route.spot]
            holder = routes[crowd.agents[square.agent].route]
            is_held = square.agent != NOBODY and holder.spot == route.spot and not (holder.walking or holder.adrift)
            gives_up, square.is_sought, agent.seeks = is_held or square.is_sought, True, route.spot
        else:
            gives_up = route.crowded_out > MOST_TICKS_CROWDED_OUT and squares[agent.wish].agent != NOBODY
        news[index] = _GIVES_UP_SPOT if gives_up or route.crowded_out > limit else 0


@inlined
def _note_progress(route: Row, could_move: bool) -> None:
    if route.remaining < route.best or route.remaining == 0:
        route.best, route.setback, route.stalled, route.backs_off = route.remaining, 0, 0, False
        if route.trouble == Trouble.BLOCKED:
            route.trouble = Trouble.NONE
    elif could_move and route.remaining < FAR:
        route.setback, route.stalled = max(route.setback, route.remaining - route.best), route.stalled + 1
    route.crowded_out += not route.walking and route.remaining > 0
    route.urgency = route.urgency + 1 if 0 < route.remaining < FAR else route.urgency - int(route.urgency)
