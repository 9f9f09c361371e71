"""The shared network's inputs that look ahead: what a push would meet, and who would win a race for a base.

Each forecast marches one side's squads along the roads while the other side stands still. A network could work these
out from where the squads are, but would not learn to do so exactly enough for a field that it has never seen.
"""

from typing import NamedTuple

import numpy as np

from ...components.battle.state import Board, Force, MatchState, Service, Soldier, Squad
from ...components.battle.zones import NO_ZONE
from ...ecs import kernel
from ...ecs.fields import Array, Row
from ...ecs.jit.kernels import helper, inlined
from ..battle.combat.weapons import firepower
from .measures import FEW, NEVER, VOLLEY, Scale, bounded, fresh_health, measures, seconds_until_due, share, signed
from .road_survey import RoadSurvey
from .situation import Situation

ON_ROAD = np.dtype(
    measures("stack", "unopposed", "free_run", "fire", "under_fire", "push_fire", "push_under_fire", "push_gain")
)
"""Of one side. `stack` is its most strength in one zone, and `unopposed` that with no enemy before the other base."""
OVERALL = np.dtype(
    measures("spread", "to_gate", "free_run", "open_ground", "reserves")
    + measures("return_margin", "wave_margin", "defence", "relief")
)
"""Of one side. A squad is at the gate of a base when it can set out into it."""
_HOARD = 10.0  # squads


class _Ground(NamedTuple):
    """From one side's point of view."""

    zones: Array
    fire: Array
    stops: Array
    first_stop: Array
    to_gate: Array
    home: int
    goal: int


class _Seen(NamedTuple):
    """By zone, but for `targets`, which lists those that the enemy is in."""

    enemy: Array
    exposure: Array
    targets: Array
    threat: Array
    owners: Array


def forecast(situation: Situation, side: int, scale: Scale, overall: Array, on_roads: Array) -> None:
    """Fills in `overall[match]` and `on_roads[match, road]` for one side, which may be the enemy."""
    world, graph, now = situation.world, situation.graph, situation.survey
    survey = world.cache(RoadSurvey)
    road_map, home, goal = survey.maps[side], graph.bases[side], graph.bases[1 - side]
    _forecast(
        np.ascontiguousarray(situation.matches, np.int64),
        side,
        world.table(MatchState),
        world.table(Force),
        world.table(Squad),
        world.table(Soldier),
        world.resource(Board).owners,
        now.strength,
        now.exposure,
        now.threat,
        _Ground(graph.zones, graph.fire, road_map.stops, road_map.first_stop, survey.to_gate, home, goal),
        scale,
        np.zeros(len(graph.names), bool),
        np.zeros(len(graph.names), np.int32),
        overall,
        on_roads,
    )


@kernel(allocates=False)
def _forecast(
    rows: Array,
    side: int,
    matches: Array,
    forces: Array,
    squads: Array,
    soldiers: Array,
    owners: Array,
    strength: Array,
    exposure: Array,
    threat: Array,
    ground: _Ground,
    scale: Scale,
    marks: Array,
    targets: Array,
    overall: Array,
    on_roads: Array,
) -> None:
    """`marks` and `targets` are room for each zone."""
    for index in range(len(rows)):
        m, out = rows[index], overall[index]
        match, force, ours, theirs = matches[m], forces[2 * m + side], strength[m, side], strength[m, 1 - side]
        found = 0
        for zone in range(len(marks)):
            marks[zone], targets[found] = False, zone
            found += theirs[zone] > 0
        free_run, time_left = NEVER, scale.time_limit - match.clock
        for number in range(on_roads.shape[1]):
            road, way = on_roads[index, number], ground.stops[ground.first_stop[number] : ground.first_stop[number + 1]]
            free_run = min(free_run, _forecast_run(road, way, ours, theirs, ground, scale))
            _mark_reach(marks, way, ours, theirs, time_left)
            seen = _Seen(theirs, exposure[m, 1 - side], targets[:found], threat[m, side], owners[m])
            _forecast_push(road, way, force, squads[match.first_squad : match.end_squad], ours, seen, ground, scale)
        gain = 0
        for zone in range(len(marks)):
            gain += marks[zone] * _worth(owners[m, zone], side)
        out.open_ground, out.free_run = bounded(gain, len(marks) / 4), bounded(free_run, 2 * scale.decide_every)
        _forecast_race(out, force, match, squads, soldiers, ground, scale)


@inlined
def _worth(owner: int, side: int) -> int:
    """What taking a zone adds to the lead."""
    return int(owner != side) + int(owner == 1 - side)


@helper
def _forecast_run(road: Row, way: Array, ours: Array, theirs: Array, ground: _Ground, scale: Scale) -> float:
    """Returns the seconds in which a squad that nothing opposes would be at the other base's gate."""
    stack, unopposed, free_run = 0.0, 0.0, NEVER
    for number in range(len(way)):
        stop = way[number]
        if stop.zone != ground.goal and theirs[stop.zone] > 0:
            unopposed, free_run = 0.0, NEVER
        if ours[stop.zone] > 0 and way[len(way) - 1].zone == ground.goal:
            unopposed, free_run = unopposed + ours[stop.zone], stop.ahead - way[len(way) - 2].ahead
        if stop.zone != ground.home:
            stack = max(stack, ours[stop.zone])
    road.stack, road.unopposed = bounded(stack / scale.squad_health, FEW), bounded(unopposed / scale.squad_health, FEW)
    road.free_run = bounded(free_run, 2 * scale.decide_every)
    return free_run


@helper
def _mark_reach(marks: Array, way: Array, ours: Array, theirs: Array, seconds: float) -> None:
    """Marks the zones that a squad could reach in that time without a fight."""
    start = -NEVER
    for number in range(len(way)):
        stop = way[number]
        if theirs[stop.zone] > 0:
            start = -NEVER
        elif ours[stop.zone] > 0:
            start = stop.behind
        marks[stop.zone] |= stop.behind - start <= seconds


@helper
def _forecast_push(
    road: Row, way: Array, force: Row, squads: Array, ours: Array, seen: _Seen, ground: _Ground, scale: Scale
) -> None:
    """The fire that the road's squads deal and face now, and where a push would have them at the next decision."""
    fire = faced = push_fire = push_faced = 0.0
    gain = passed = 0
    for start in range(len(way)):
        here = way[start].zone
        if ours[here] <= 0:
            continue
        end = start
        while (
            end + 1 < len(way)
            and way[end].behind - way[start].behind < scale.decide_every
            and seen.enemy[way[end + 1].zone] <= 0
        ):
            end += 1
            if end > passed:
                gain, passed = gain + _worth(seen.owners[way[end].zone], force.side), end
        there = way[end].zone
        faced = max(faced, seen.threat[here] * (1 - ground.zones[here].cover))
        push_faced = max(push_faced, seen.threat[there] * (1 - ground.zones[there].cover))
        for row in range(len(squads)):
            squad = squads[row]
            if squad.zone == here and squad.side == force.side and squad.service == Service.ALIVE:
                fire += _best_fire(squad, here, seen, ground)
                push_fire += _best_fire(squad, there, seen, ground)
    half = scale.squad_health / VOLLEY
    road.fire, road.under_fire = bounded(fire, half), bounded(faced, half)
    road.push_fire, road.push_under_fire = bounded(push_fire, half), bounded(push_faced, half)
    road.push_gain = bounded(gain, FEW)


@inlined
def _best_fire(squad: Row, origin: int, seen: _Seen, ground: _Ground) -> float:
    most = 0.0
    for index in range(len(seen.targets)):
        target = seen.targets[index]
        most = max(most, firepower(squad, origin, target, ground.fire) * seen.exposure[target])
    return most


@helper
def _forecast_race(
    out: Row, force: Row, match: Row, squads: Array, soldiers: Array, ground: _Ground, scale: Scale
) -> None:
    """The margins are the seconds by which its first squad, and its next wave, would be at home before the enemy.

    Against the enemy's vanguard, `defence` is the odds of all who could be there by then, and `relief` of waves alone.
    """
    side, to_our_gate, to_their_gate = force.side, ground.to_gate[force.side], ground.to_gate[1 - force.side]
    attack = back = danger = 2 * scale.crossing
    total = away = 0.0
    for row in range(match.first_squad, match.end_squad):
        squad = squads[row]
        if squad.service == Service.ALIVE and squad.side == side:
            attack, back = min(attack, _seconds(squad, to_their_gate)), min(back, _seconds(squad, to_our_gate))
            total, away = total + squad.health, away + squad.health * _seconds(squad, to_our_gate)
        elif squad.service == Service.ALIVE:
            danger = min(danger, _seconds(squad, to_our_gate))
    defenders = attackers = 0.0
    for row in range(match.first_squad, match.end_squad):
        squad = squads[row]
        if squad.service == Service.ALIVE and _seconds(squad, to_our_gate) <= danger + scale.decide_every / 2:
            defenders += squad.health * (squad.side == side) / scale.squad_health
            attackers += squad.health * (squad.side != side) / scale.squad_health
    wave, waiting, relief = NEVER, 0, 0.0
    for row in range(force.next_squad, force.end_squad):
        wait = seconds_until_due(squads[row], force, match)
        wave, waiting = min(wave, max(wait, 0.0)), waiting + (wait <= 0)
        if wait > danger:
            break
        relief += fresh_health(squads[row], soldiers) / scale.squad_health
    out.spread, out.to_gate = bounded(away / (total + 1), scale.crossing / 3), bounded(attack, scale.decide_every)
    out.return_margin = signed(danger - back, scale.decide_every)
    out.wave_margin = signed(danger - wave, scale.decide_every)
    out.defence, out.relief = share(defenders + relief, attackers), share(relief, attackers)
    out.reserves = bounded(total / scale.squad_health + waiting, _HOARD)


@inlined
def _seconds(squad: Row, by_zone: Array) -> float:
    onward = squad.zone if squad.heading == NO_ZONE else squad.heading
    return (by_zone[squad.zone] + by_zone[onward]) / 2  # type: ignore[no-any-return]
