"""The movement system: carries out MOVE intents, under right of way."""

import numpy as np

from ...components.motion import FAR, Act, Mover, Trouble
from ...components.tilemap import MAX_WAYS, NO_ROOM, NOWHERE, Terrain, TileMap, names_of
from ...ecs import Phase, World, kernel, system
from ...ecs.fields import NO_ENTITY, Array, Row
from ...ecs.jit.kernels import helper, inlined
from ...ecs.jit.references import PinnedCache
from ..navigation.descent import JUST_STEPPED, remaining_after, step_dice
from ..navigation.goals import lose_spot, stay_here
from ..navigation.guides import Navigation
from ..navigation.route_guides import MOST_HELD_UP, navigation_for_walking
from ..reporting.event_text import wording
from ..terrain.geometry import NOT_A_STEP, can_step_now, coordinates, ticks_of_step, way_to
from .bodies import NOBODY, Bodies, bodies_of, body, is_mid_step
from .right_of_way import AGENT, SQUARE, Crowd, settle, would_cross

ENTERED = wording("entered", "{who} enters {room}")
MOST_TICKS_CROWDED_OUT = 40
"""An ent that has been pushed out of its room or area for so long in all takes it to be full."""
TICKS_OFF_SPOT, TICKS_OFF_SPOT_FOR_EACH_ENT, MOST_TICKS_OFF_SPOT = 200, 20, 2000
"""The same for one tile, which an ent in a dense crowd can lose and regain many times."""
TICKS_FOR_A_STEP_NEARER, NEAR = 20, 50
"""In lanes the one nearer to its goal goes first, which clears the traffic soonest, but waiting still counts."""
LONG_STALLED, BEFORE_ALL = 300, 3000
"""Those who have got nowhere for so long go before them all, and so take a narrow passage in a batch."""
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
    nav, bodies = navigation_for_walking(world), bodies_of(world)
    count = bodies.rows.shape[1]
    if len(scratch.agents) != count:
        scratch.agents = np.zeros(count, AGENT)
    scratch.dice[0] = step_dice(world)
    crowd = world.cache(PinnedCache).pin(
        Crowd(scratch.agents, scratch.squares, bodies.routes, bodies.movers, scratch.scores, scratch.dice)
    )
    order, news = np.empty(count, np.int64), np.zeros(count, np.uint8)
    _urgency_keys(bodies, tilemap.unit, order)
    order.sort()
    _move(nav, crowd, bodies, order, tilemap.occupant, tilemap.room, news)

    names, concerned = names_of(world), news.nonzero()[0]
    rows, positions = bodies.rows[0][concerned], bodies.positions
    rooms = tilemap.room[positions["tile"][rows]].tolist()
    for entity, room, bits in zip(positions["entity"][rows].tolist(), rooms, news[concerned].tolist()):
        if bits & _CHANGED_ROOM:
            world.emit("entered", entity, room=names.room(room))
        if bits & _HAS_NEW_SPOT:
            stay_here(world, entity)
        elif bits & _GIVES_UP_SPOT:
            lose_spot(world, entity)


@kernel(allocates=False)
def _urgency_keys(bodies: Bodies, unit: int, keys: Array) -> None:
    """They sort the most urgent first, then in entity order, and end in the index. That beats a stable argsort."""
    for index in range(len(keys)):
        route = bodies.routes[bodies.rows[3, index]]
        rank = route.urgency
        if route.in_lanes and route.walking:
            lead = TICKS_FOR_A_STEP_NEARER * (NEAR - min(route.remaining / unit, 10_000))
            rank += lead if route.stalled < LONG_STALLED else BEFORE_ALL
        keys[index] = index - int(rank * _URGENCY_STEPS) * _INDICES


@kernel(allocates=False)
def _move(
    nav: Navigation, crowd: Crowd, bodies: Bodies, order: Array, occupant: Array, room: Array, news: Array
) -> None:
    _decide(nav, crowd, bodies, order, news)
    _carry_out(nav, crowd.agents, bodies, occupant, room, news)


@helper
def _decide(nav: Navigation, crowd: Crowd, bodies: Bodies, order: Array, news: Array) -> None:
    any_lag = _line_up(nav, crowd, bodies)
    _find_the_crowded_out(crowd, news)
    for key in order:
        index = key & (_INDICES - 1)
        agent = crowd.agents[index]
        if agent.next == NOWHERE and agent.wish != agent.tile and not news[index]:
            settle(nav, crowd, index)
    if any_lag:
        _pass_on_lags(crowd)
    for agent in crowd.agents:
        crowd.squares[agent.tile].agent, crowd.squares[agent.next].claimed = NOBODY, False
        crowd.squares[agent.seeks].is_sought = False


@helper
def _pass_on_lags(crowd: Crowd) -> None:
    """An ent that steps where another is leaving can start no earlier in the tick than that one does.

    Without this, a queue would gain the rest of a tick at every place, and flows would depend on the tick's length.
    """
    agents = crowd.agents
    for agent in agents:
        agent.tried = 0
    for first in range(len(agents)):
        index, behind = first, NOBODY
        while (
            index != NOBODY
            and not agents[index].tried
            and (agents[index].next or agents[index].tile) != agents[index].tile
        ):
            agents[index].tried, agents[index].pusher = 1, behind
            index, behind = crowd.squares[agents[index].next].agent, index
        lag = agents[index].lag if index != NOBODY and behind != NOBODY else 0.0
        while behind != NOBODY:
            lag = agents[behind].lag = max(lag, agents[behind].lag)
            behind = agents[behind].pusher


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
            way = route.heading = way_to(nav.grid, start, end)
            mover.debt = agents[index].lag + ticks_of_step(nav.grid, start, way, mover.costs) / mover.speed
            route.remaining, route.surveyed = remaining_after(nav, route, start, end), JUST_STEPPED
            if room[end] != room[start] and room[end] != NO_ROOM and nav.grid.tiles[end].terrain != Terrain.DOOR:
                news[index] |= _CHANGED_ROOM
            if intent.action == Act.MOVE and not (intent.routed or route.walking):
                news[index] |= _HAS_NEW_SPOT
            elif route.adrift:
                news[index] |= _GIVES_UP_SPOT
        mover.debt = max(mover.debt - 1, 0.0)
        if not route.walking and route.remaining >= max(remaining, 1):
            root = agents[index].root
            route.restless = 0 if root != NOBODY and bodies.routes[agents[root].route].walking else route.restless + 1
        could_move = was_free and intent.action <= Act.MOVE
        if route.has_legs and could_move and route.held_up < MOST_HELD_UP:
            route.held_up = max(route.held_up - 1, 0) if route.remaining < remaining else route.held_up + 2
        _note_progress(route, could_move, nav.grid.unit)


@helper
def _line_up(nav: Navigation, crowd: Crowd, bodies: Bodies) -> bool:
    """Fill the agents, and decide at once for those that are busy or firm. Returns whether any has a lag."""
    any_lag = any_firm = False
    for index in range(len(crowd.agents)):
        position, mover, intent, route = body(bodies, index)
        agent = crowd.agents[index]
        agent.tile, agent.route, agent.team, agent.yields = (
            position.tile,
            bodies.rows[3, index],
            mover.team,
            mover.yields,
        )
        agent.backs_off, agent.mover, agent.lag = route.backs_off, bodies.rows[1, index], mover.debt
        agent.root, any_lag = NOBODY, any_lag or mover.debt > 0
        way = way_to(nav.grid, agent.tile, intent.tile)
        possible = way != NOT_A_STEP and can_step_now(nav.grid, agent.tile, way, mover.costs)
        if is_mid_step(mover) and Act.MOVE < intent.action <= Act.USE:
            intent.action = Act.WAIT
        busy = is_mid_step(mover) or intent.action > Act.MOVE
        agent.wish = intent.tile if intent.action == Act.MOVE and possible and not busy else agent.tile
        agent.next, agent.seeks = agent.tile if busy or intent.firm else NOWHERE, NOWHERE
        crowd.squares[agent.tile].agent, crowd.squares[agent.tile].claimed = index, agent.next != NOWHERE
        any_firm |= intent.firm
    while any_firm:  # they push nobody, but follow each other
        any_firm = False
        for agent in crowd.agents:
            target = crowd.squares[agent.wish]
            if agent.next != agent.tile or target.claimed or would_cross(nav.grid, crowd, agent.tile, agent.wish):
                continue
            if target.agent == NOBODY or crowd.agents[target.agent].next != NOWHERE:
                agent.next, target.claimed, crowd.squares[agent.tile].claimed, any_firm = agent.wish, True, False, True
    return any_lag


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
def _note_progress(route: Row, could_move: bool, unit: int) -> None:
    if route.remaining < route.best or route.remaining == 0:
        route.best, route.setback, route.stalled = route.remaining, 0, 0
        route.backs_off = False
        if route.trouble == Trouble.BLOCKED:
            route.trouble = Trouble.NONE
    elif could_move and route.remaining < FAR:
        route.setback, route.stalled = max(route.setback, (route.remaining - route.best) // unit), route.stalled + 1
    route.crowded_out += not route.walking and route.remaining > 0
    route.urgency = route.urgency + 1 if 0 < route.remaining < FAR else route.urgency - int(route.urgency)
