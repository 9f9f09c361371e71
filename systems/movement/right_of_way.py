"""Priority inheritance with backtracking (Okumura et al., 2022), with the swap rule of Okumura (2023).

Ents choose in order of urgency. One that wants an occupied tile lends its turn to the occupant, who must get
out of the way or else stay, in which case the first tries its next choice.
"""

from typing import NamedTuple

import numpy as np

from ...components.motion import FAR
from ...components.tilemap import DIRECTIONS, MAX_WAYS, NOWHERE, Grid
from ...ecs.fields import Array, Row
from ...ecs.jit.kernels import helper, inlined
from ...ecs.randomness import mix
from ..navigation.descent import OCCUPIED, remaining_after, survey, tie_break
from ..navigation.guides import Navigation, remaining_from
from ..terrain.geometry import (
    NOT_A_STEP,
    can_step,
    can_step_now,
    corners,
    heading_of,
    is_one_way,
    neighbour,
    way_to,
    ways_from,
)
from .bodies import NOBODY, makes_way

# In steps. A pushed ent that moves along its pusher's way will only be pushed again.
IN_PUSHERS_WAY = 0.6
OWN_CHOICE = -1e9

AGENT = np.dtype(
    [
        *[(name, np.int32) for name in ("tile", "wish", "next", "route", "pusher", "partner", "tried", "count")],
        ("mover", np.int32),
        ("root", np.int32),  # the ent whose turn it has had
        ("lag", np.float64),  # the part of this tick that passes before it can start a step
        ("seeks", np.int32),  # the spot that it was pushed off, or NOWHERE
        ("team", np.int16),
        ("yields", np.bool_),
        ("backs_off", np.bool_),
        ("options", np.int32, (MAX_WAYS + 1,)),
    ],
    align=True,
)
SQUARE = np.dtype([("agent", np.int32), ("claimed", np.bool_), ("is_sought", np.bool_)], align=True)


class Crowd(NamedTuple):
    """An AGENT for each ent on the map, and a SQUARE for each tile. `next` is NOWHERE until it is decided."""

    agents: Array
    squares: Array
    routes: Array
    movers: Array
    scores: Array
    dice: Array  # one number: the key of this tick's tie-breaks


@helper
def settle(nav: Navigation, crowd: Crowd, first: int) -> None:
    """Decide the move of one ent, and of all that it has to push. The `pusher` fields are the stack."""
    agents, squares = crowd.agents, crowd.squares
    own, square = agents[first], squares[agents[first].wish]
    is_free = square.agent == NOBODY and not square.claimed and not would_cross(nav.grid, crowd, own.tile, own.wish)
    if is_free and _ways_on(nav.grid, crowd, own, own.tile, own.wish)[0] >= 2:
        own.next, square.claimed = own.wish, True  # the usual case: a free tile, in the open
        return
    current, pusher, is_new, is_outranked = first, NOBODY, True, False
    while current != NOBODY:
        agent = agents[current]
        if is_new:
            _list_options(nav, crowd, current, pusher)
            agent.root = first
        is_new = False
        if agent.tried == agent.count:  # it stays, and its pusher must think again
            agent.next, squares[agent.tile].claimed = agent.tile, True
            current = agent.pusher
            if current == first and own.tried == 1 and not is_outranked:
                # It is pushing into a full pocket. Nobody could ever come out while it keeps its rank.
                crowd.routes[own.route].urgency %= 1
            continue
        tile = agent.options[agent.tried]
        agent.tried += 1
        other = squares[tile].agent
        is_outranked |= squares[tile].claimed and (other == NOBODY or agents[other].root != first)
        if squares[tile].claimed or (other != NOBODY and other != current and _bars(agents[other], agent)):
            continue
        if would_cross(nav.grid, crowd, agent.tile, tile):
            continue
        agent.next, squares[tile].claimed = tile, True
        if other != NOBODY and agents[other].next == NOWHERE:
            current, pusher, is_new = other, current, True
            continue
        while current != NOBODY:
            _draw_partner(nav.grid, crowd, agents[current])
            current = agents[current].pusher


@inlined
def _bars(other: Row, agent: Row) -> bool:
    """Whether the ent on a tile keeps this one out: they would pass through each other, or it will not move."""
    return bool(
        other.next == agent.tile or (other.next == NOWHERE and not (other.backs_off or makes_way(other, agent)))
    )


@inlined
def would_cross(grid: Grid, crowd: Crowd, tile: int, onward: int) -> bool:
    """Whether this is a diagonal step, and another ent has been given the other diagonal of its square."""
    way = heading_of(grid, onward - tile) if grid.moves > DIRECTIONS else 0
    if way < DIRECTIONS:
        return False
    one, other = corners(grid, tile, way)
    first, second = crowd.squares[one].agent, crowd.squares[other].agent
    return bool(
        (first != NOBODY and crowd.agents[first].next == other)
        or (second != NOBODY and crowd.agents[second].next == one)
    )


@helper
def _draw_partner(grid: Grid, crowd: Crowd, agent: Row) -> None:
    """An ent that backs out for a swap draws the other after it."""
    if agent.partner == NOBODY or agent.tried != 1 or crowd.squares[agent.tile].claimed:
        return
    partner = crowd.agents[agent.partner]
    way = way_to(grid, partner.tile, agent.tile)
    can_follow = way != NOT_A_STEP and can_step_now(grid, partner.tile, way, crowd.movers[partner.mover].costs)
    if can_follow and partner.next == NOWHERE and not would_cross(grid, crowd, partner.tile, agent.tile):
        partner.next, crowd.squares[agent.tile].claimed = agent.tile, True


@helper
def _list_options(nav: Navigation, crowd: Crowd, index: int, pusher: int) -> None:
    agent = crowd.agents[index]
    route = crowd.routes[agent.route]
    agent.pusher, agent.partner, agent.tried = pusher, NOBODY, 0
    if route.next == NOWHERE:  # it had no step of its own in mind, so nobody has looked round for it
        survey(nav, route, agent.tile)
    _rank(nav, crowd, agent, False)
    if agent.yields:
        agent.partner = _swap_partner(nav, crowd, agent)
    if agent.partner != NOBODY:
        _rank(nav, crowd, agent, True)


@helper
def _rank(nav: Navigation, crowd: Crowd, agent: Row, backing_out: bool) -> None:
    """Sort staying and each possible step into `options`: best first, or worst first when backing out."""
    grid, route, scores = nav.grid, crowd.routes[agent.route], crowd.scores
    dice, ways, agent.count = mix(crowd.dice[0], route.entity), ways_from(grid, agent.tile), 0
    pusher, per_unit = crowd.agents[agent.pusher], 1.0 / grid.unit
    pushers_route = crowd.routes[pusher.route]
    is_pushed = agent.pusher != NOBODY and not backing_out
    pusher_from_here = remaining_after(nav, pushers_route, pusher.tile, agent.tile) if is_pushed else 0
    for way in range(ways + 1):
        tile = agent.tile if way == ways else neighbour(grid, agent.tile, way)
        if way < ways and not can_step_now(grid, agent.tile, way, crowd.movers[agent.mover].costs):
            continue
        if way < ways and is_one_way(grid, agent.tile, way) and tile != agent.wish:  # nobody is pushed past return
            continue
        score = (route.remaining + grid.unit if way == ways else route.ways[way]) * per_unit + tie_break(dice, way)
        if backing_out:
            score = -score
        elif tile == agent.wish and agent.pusher == NOBODY:
            score = OWN_CHOICE
        elif way < ways:
            score += OCCUPIED if crowd.squares[tile].agent != NOBODY else 0.0
            if (
                pusher_from_here
                and tile != pusher.tile
                and remaining_from(nav, pushers_route.guide, tile) < pusher_from_here
            ):
                score += IN_PUSHERS_WAY
        slot = agent.count
        while slot and scores[slot - 1] > score:
            scores[slot], agent.options[slot] = scores[slot - 1], agent.options[slot - 1]
            slot -= 1
        scores[slot], agent.options[slot] = score, tile
        agent.count += 1


@helper
def _swap_partner(nav: Navigation, crowd: Crowd, agent: Row) -> int:
    """The ent that this one must let past by backing out of a corridor, or NOBODY."""
    grid, here, ahead = nav.grid, agent.tile, agent.options[0]
    if ahead == here or _ways_on(grid, crowd, agent, here, ahead)[0] >= 2:
        return NOBODY
    own_guide, partner = crowd.routes[agent.route].guide, NOBODY
    for way in range(ways_from(grid, here)):
        beside = neighbour(grid, here, way)
        index = crowd.squares[beside].agent
        if index == NOBODY or not _is_two_way(grid, crowd, agent, here, way):
            continue
        other = crowd.agents[index]
        if not (makes_way(other, agent) or other.backs_off or (agent.backs_off and other.yields)):
            continue
        guide = crowd.routes[other.route].guide
        if beside == ahead:
            if other.next == NOWHERE and _must_swap(nav, crowd, agent, own_guide, guide, here, ahead):
                partner = index
                break
        elif partner == NOBODY and _must_swap(nav, crowd, agent, guide, own_guide, here, ahead):
            partner = index  # it would follow this ent in, and then need to get past
    return partner if partner != NOBODY and _junction_behind(grid, crowd, agent, here, ahead) else NOBODY


@helper
def _must_swap(nav: Navigation, crowd: Crowd, agent: Row, pusher: int, pushed: int, back: int, front: int) -> bool:
    """Play the push forward: does it end, short of any junction, with the pushed ent wanting to come back?"""
    behind, before = remaining_from(nav, pusher, back), remaining_from(nav, pusher, front)
    while before < behind:
        count, onward = _ways_on(nav.grid, crowd, agent, back, front)
        if count >= 2:
            return False
        if count == 0:
            break
        back, front, behind, before = front, onward, before, remaining_from(nav, pusher, onward)
    pushed_from_back = remaining_from(nav, pushed, back)
    if behind == 0 and pushed_from_back == 0:  # they share the goal, so their order does not matter
        return False
    return pushed_from_back < min(remaining_from(nav, pushed, front), FAR) and (behind == 0 or before < behind)


@helper
def _junction_behind(grid: Grid, crowd: Crowd, agent: Row, here: int, ahead: int) -> bool:
    previous, tile = ahead, here
    while tile != ahead:
        count, onward = _ways_on(grid, crowd, agent, previous, tile)
        if count != 1:
            return count >= 2
        previous, tile = tile, onward
        if tile == here:  # a ring
            break
    return False


@inlined
def _is_two_way(grid: Grid, crowd: Crowd, agent: Row, tile: int, way: int) -> bool:
    return can_step(grid, tile, way, crowd.movers[agent.mover].costs) and not is_one_way(grid, tile, way)


@inlined
def _ways_on(grid: Grid, crowd: Crowd, agent: Row, previous: int, tile: int) -> tuple[int, int]:
    """How many tiles one can go on to, up to 2, and one of them. A niche whose occupant is at home does not count."""
    count, onward = 0, NOWHERE
    for way in range(ways_from(grid, tile)):
        beside = neighbour(grid, tile, way)
        if beside == previous or beside == onward or not _is_two_way(grid, crowd, agent, tile, way):
            continue
        index = crowd.squares[beside].agent
        if index != NOBODY and crowd.routes[crowd.agents[index].route].remaining == 0:
            exits = 0
            for other_way in range(ways_from(grid, beside)):
                exits += _is_two_way(grid, crowd, agent, beside, other_way)
            if exits == 1:
                continue
        count, onward = count + 1, beside
        if count == 2:
            break
    return count, onward
