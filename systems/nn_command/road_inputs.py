"""What the shared network reads: the same measures of every road, and some of the whole battle.

All are from 0 to 1, and none names a zone or a side, so they mean the same on any field. Strength is in fresh squads,
and time in crossings from base to base. An amount with no upper bound is given as x / (x + half).
"""

from typing import NamedTuple

import numpy as np

from ...components.battle.plan import Battle
from ...components.battle.state import SIDES, Board, Force, MatchState, Service, Soldier, Squad
from ...components.battle.zones import NO_ZONE, ZoneGraph
from ...ecs import World, kernel
from ...ecs.fields import Array, Row
from ...ecs.jit.kernels import helper
from .forecasts import ON_ROAD, OVERALL, forecast
from .measures import FEW, MANY, NEVER, VOLLEY, Scale, bounded, fresh_health, measures, seconds_until_due, share, signed
from .road_survey import RoadSurvey
from .situation import Situation

STRETCHES = 5
"""Overlapping parts of a road, from our base to theirs. The garrisons count in none."""

ROAD = np.dtype(
    [
        ("strength", np.float32, STRETCHES),
        ("enemy", np.float32, STRETCHES),
        *measures("share_of_ours", "share_of_theirs", "odds", "enemy_ahead", "enemy_advancing", "advancing"),
        *measures("held", "enemy_held", "to_gain", "threat", "threat_ahead", "our_threat"),
        *measures("distance", "enemy_distance", "coefficient"),
        *measures("length", "slowest_link", "capacity", "cover", "overlap", "from_our_base", "to_their_base"),
        ("our_forecast", ON_ROAD),
        ("their_forecast", ON_ROAD),
    ]
)
_SIDE = np.dtype(
    measures("strength", "garrison", "waiting", "next_wave", "coming", "held", "distance", "to_home", "base_threat")
)
WHOLE = np.dtype(
    [
        ("ours", _SIDE),
        ("theirs", _SIDE),
        *measures("clock", "time_left", "odds", "lead", "race"),
        *measures("decide_every", "income", "firepower", "base_capacity", "base_cover", "enemy_base_cover"),
        ("our_forecast", OVERALL),
        ("their_forecast", OVERALL),
    ]
)
_OWN_WORDS = {"ours": "", "theirs": "enemy_", "our_forecast": "", "their_forecast": "enemy_"}


def _names_in(dtype: np.dtype, prefix: str = "") -> list[str]:
    names = []
    for name in dtype.names or ():
        if dtype[name].names:
            names += _names_in(dtype[name], _OWN_WORDS[name])
        else:
            parts = [f"_{number + 1}" for number in range(dtype[name].shape[0])] if dtype[name].shape else [""]
            names += [f"{prefix}{name}{part}" for part in parts]
    return names


ROAD_NAMES, WHOLE_NAMES = _names_in(ROAD), _names_in(WHOLE)


class RoadInputs(NamedTuple):
    roads: Array
    """`[match, road, input]`, in the order of `ROAD_NAMES`."""
    whole: Array
    """`[match, input]`, in the order of `WHOLE_NAMES`."""

    def flat(self) -> Array:
        """`[match, input]`, in the order of `flat_names`."""
        return np.hstack([self.whole, self.roads.reshape(len(self.roads), self.roads.shape[1] * len(ROAD_NAMES))])

    @classmethod
    def of(cls, flat: Array) -> "RoadInputs":
        whole, roads = np.hsplit(flat, [len(WHOLE_NAMES)])
        return cls(roads.reshape(len(flat), roads.shape[1] // len(ROAD_NAMES), len(ROAD_NAMES)), whole)


def flat_names(graph: ZoneGraph) -> list[str]:
    return [*WHOLE_NAMES, *(f"{name}_on_{road}" for road in graph.road_names for name in ROAD_NAMES)]


class _Constants:
    """A cache: by side, the records of a match with what never changes filled in."""

    def __init__(self, world: World) -> None:
        battle, survey = world.resource(Battle), world.cache(RoadSurvey)
        self.roads = [_road_constants(battle, survey, side) for side in range(len(SIDES))]
        self.whole = [_whole_constants(battle, survey, side) for side in range(len(SIDES))]

    def restored(self) -> None:
        """It comes from constants alone."""


def _road_constants(battle: Battle, survey: RoadSurvey, side: int) -> Array:
    graph, road_map = battle.graph, survey.maps[side]
    roads, between = np.zeros(len(graph.roads), ROAD), graph.on_road.copy()
    between[:, list(graph.bases)] = False
    zones, others = np.maximum(between.sum(axis=1), 1), between.sum(axis=0) - 1
    capacity = np.where(graph.on_road, graph.zones["capacity"], np.inf).min(axis=1) / survey.squad_size
    roads["length"] = 1 - 1 / np.maximum(road_map.length, 1) ** 2
    roads["slowest_link"] = road_map.slowest_link / (road_map.slowest_link + survey.crossing / 4)
    roads["capacity"] = np.floor(capacity) / (np.floor(capacity) + FEW)
    roads["cover"] = (between * graph.zones["cover"]).sum(axis=1) / zones
    roads["overlap"] = (between * others).sum(axis=1) / zones / max(len(graph.roads) - 1, 1)
    roads["from_our_base"], roads["to_their_base"] = (graph.on_road[:, graph.bases[each]] for each in (side, 1 - side))
    return roads


def _whole_constants(battle: Battle, survey: RoadSurvey, side: int) -> Array:
    graph, rules, whole = battle.graph, battle.rules, np.zeros(1, WHOLE)
    ours, theirs = (graph.zones[graph.bases[each]] for each in (side, 1 - side))
    best_shots = graph.fire.max(axis=(0, 2), initial=0)
    volleys = [float(best_shots[list(squad.soldiers)].sum()) for squads in battle.squads for squad in squads]
    kills = np.mean(volleys or [0]) * survey.crossing / battle.squad_health
    whole["decide_every"] = rules.decide_every / (rules.decide_every + survey.crossing / 3)
    whole["income"] = rules.income / (rules.income + 1)
    whole["firepower"] = kills / (kills + 4)
    whole["base_capacity"] = ours["capacity"] / (ours["capacity"] + MANY * survey.squad_size)
    whole["base_cover"], whole["enemy_base_cover"] = ours["cover"], theirs["cover"]
    return whole


def road_inputs(situation: Situation) -> RoadInputs:
    world, side, battle, count = situation.world, situation.side, situation.battle, len(situation)
    survey, constants = world.cache(RoadSurvey), world.cache(_Constants)
    # As plain numbers, since NumPy copies records field by field.
    whole = np.tile(constants.whole[side].view(np.float32), (count, 1))
    roads = np.tile(constants.roads[side].view(np.float32), (count, 1))
    rules = battle.rules
    scale = Scale(float(battle.squad_health), survey.crossing, float(rules.time_limit), float(rules.decide_every))
    _measure(
        np.ascontiguousarray(situation.matches, np.int64),
        side,
        world.table(MatchState),
        world.table(Force),
        world.table(Squad),
        world.table(Soldier),
        world.resource(Board).owners,
        situation.survey.strength,
        situation.survey.threat,
        survey.to_base,
        survey.maps[side].stops,
        survey.maps[side].first_stop,
        scale,
        np.zeros((len(SIDES), len(battle.graph.names))),
        whole.reshape(-1).view(WHOLE),
        roads.view(ROAD),
    )
    for each, name in ((side, "our_forecast"), (1 - side, "their_forecast")):
        forecast(situation, each, scale, whole.reshape(-1).view(WHOLE)[name], roads.view(ROAD)[name])
    roads.view(ROAD)["coefficient"] = situation.coefficients
    return RoadInputs(roads.reshape(count, len(battle.graph.roads), len(ROAD_NAMES)), whole)


@kernel(allocates=False)
def _measure(
    rows: Array,
    side: int,
    matches: Array,
    forces: Array,
    squads: Array,
    soldiers: Array,
    owners: Array,
    strength: Array,
    threat: Array,
    to_base: Array,
    stops: Array,
    first_stop: Array,
    scale: Scale,
    advancing: Array,
    wholes: Array,
    roads: Array,
) -> None:
    for index in range(len(rows)):
        m, whole = rows[index], wholes[index]
        match, ours, theirs = matches[m], forces[len(SIDES) * m + side], forces[len(SIDES) * m + 1 - side]
        total, distance = _measure_army(whole.ours, ours, match, squads, to_base, scale, advancing[side])
        enemy, enemy_distance = _measure_army(whole.theirs, theirs, match, squads, to_base, scale, advancing[1 - side])
        _measure_reserves(whole.ours, ours, match, squads, soldiers, scale)
        _measure_reserves(whole.theirs, theirs, match, squads, soldiers, scale)
        lead = _measure_ground(whole.ours, ours, owners[m], threat[m], scale)
        lead -= _measure_ground(whole.theirs, theirs, owners[m], threat[m], scale)
        whole.clock = min(match.clock / scale.time_limit, 1.0)
        whole.time_left = bounded(scale.time_limit - match.clock, 2 * scale.crossing)
        whole.odds = share(total, enemy)
        whole.lead = signed(lead, 2.0)  # one zone decides the match
        whole.race = signed(enemy_distance - distance, scale.crossing / 4)
        for number in range(roads.shape[1]):
            road, way = roads[index, number], stops[first_stop[number] : first_stop[number + 1]]
            front = _measure_forces_on(road, way, side, strength[m], advancing, total, enemy, scale)
            _measure_ground_on(road, way, side, front, owners[m], strength[m], threat[m], scale)


@helper
def _measure_army(
    out: Row, force: Row, match: Row, squads: Array, to_base: Array, scale: Scale, advancing: Array
) -> tuple[float, float]:
    """Returns its strength, and its seconds to the other base. `advancing` gets its strength on the march, by zone."""
    home, goal = to_base[force.side], to_base[1 - force.side]
    total, garrison, distance, to_home = 0.0, 0.0, 2 * scale.crossing, 2 * scale.crossing
    for zone in range(len(advancing)):
        advancing[zone] = 0
    for row in range(match.first_squad, match.end_squad):
        squad = squads[row]
        if squad.side == force.side and squad.service == Service.ALIVE:
            strength = squad.health / scale.squad_health
            onward = squad.zone if squad.heading == NO_ZONE else squad.heading
            total += strength
            garrison += strength * (squad.zone == force.base)
            advancing[squad.zone] += strength * (squad.heading != NO_ZONE and goal[onward] <= goal[squad.zone])
            distance = min(distance, (goal[squad.zone] + goal[onward]) / 2)
            to_home = min(to_home, (home[squad.zone] + home[onward]) / 2)
    out.strength, out.garrison = bounded(total, MANY), bounded(garrison, FEW)
    out.distance, out.to_home = bounded(distance, scale.crossing / 2), bounded(to_home, scale.crossing / 2)
    return total, distance


@helper
def _measure_reserves(out: Row, force: Row, match: Row, squads: Array, soldiers: Array, scale: Scale) -> None:
    """`waiting` are due, but their base is full. `coming` are due within two crossings."""
    waiting, coming, next_wave = 0.0, 0.0, NEVER
    for row in range(force.next_squad, force.end_squad):
        wait = seconds_until_due(squads[row], force, match)
        if wait > 0:
            next_wave = min(next_wave, wait)
        if wait > 2 * scale.crossing:
            break
        health = fresh_health(squads[row], soldiers)
        waiting += health * (wait <= 0)
        coming += health * (wait > 0)
    out.waiting, out.coming = bounded(waiting / scale.squad_health, FEW), bounded(coming / scale.squad_health, FEW)
    out.next_wave = bounded(next_wave, scale.crossing / 2)


@helper
def _measure_ground(out: Row, force: Row, owners: Array, threat: Array, scale: Scale) -> int:
    """Returns how many zones it holds."""
    held = 0
    for zone in range(len(owners)):
        held += owners[zone] == force.side
    out.held = held / len(owners)
    out.base_threat = bounded(VOLLEY * threat[force.side, force.base], scale.squad_health)
    return held


@helper
def _measure_forces_on(
    road: Row, way: Array, side: int, strength: Array, advancing: Array, total: float, enemy: float, scale: Scale
) -> int:
    """Returns the stop of our foremost squad, or -1."""
    ours = theirs = ahead = our_march = their_march = 0.0
    front, distance, enemy_distance = -1, 4 * scale.crossing, 4 * scale.crossing
    for number in range(len(way)):
        stop = way[number]
        here = strength[side, stop.zone] / scale.squad_health
        against = strength[1 - side, stop.zone] / scale.squad_health
        if here > 0:
            front, distance, ahead = number, stop.ahead, 0.0
        if against > 0:
            enemy_distance = min(enemy_distance, stop.behind)
        ours, theirs, ahead = ours + here, theirs + against, ahead + against
        our_march, their_march = our_march + advancing[side, stop.zone], their_march + advancing[1 - side, stop.zone]
        if stop.behind > 0 and stop.ahead > 0:
            place = (STRETCHES - 1) * stop.behind / (stop.behind + stop.ahead)
            for stretch in range(STRETCHES):
                road.strength[stretch] += here * max(1 - abs(place - stretch), 0.0)
                road.enemy[stretch] += against * max(1 - abs(place - stretch), 0.0)
    for stretch in range(STRETCHES):
        road.strength[stretch] = bounded(road.strength[stretch], 1.0)
        road.enemy[stretch] = bounded(road.enemy[stretch], 1.0)
    road.share_of_ours, road.share_of_theirs = (
        bounded(ours, max(total - ours, 0) + 0.1),
        bounded(theirs, max(enemy - theirs, 0) + 0.1),
    )
    road.odds, road.enemy_ahead = share(ours, ahead), bounded(ahead, 1.0)
    road.advancing, road.enemy_advancing = bounded(our_march, FEW), bounded(their_march, FEW)
    road.distance = bounded(distance, scale.crossing / 2)
    road.enemy_distance = bounded(enemy_distance, scale.crossing / 2)
    return front


@helper
def _measure_ground_on(
    road: Row, way: Array, side: int, front: int, owners: Array, strength: Array, threat: Array, scale: Scale
) -> None:
    """`threat_ahead` is the worst in the two zones before our front, and `our_threat` that to their squads."""
    held = enemy_held = 0
    faced = ahead = dealt = 0.0
    for number in range(len(way)):
        zone = way[number].zone
        held += owners[zone] == side
        enemy_held += owners[zone] == 1 - side
        faced += threat[side, zone] / len(way)
        if front < number <= front + 2:
            ahead = max(ahead, threat[side, zone])
        if strength[1 - side, zone] > 0:
            dealt = max(dealt, threat[1 - side, zone])
    road.held, road.enemy_held = held / len(way), enemy_held / len(way)
    road.to_gain = bounded(len(way) - held + enemy_held, len(owners) / 3)  # a zone taken from them counts twice
    road.threat = bounded(VOLLEY * faced, scale.squad_health)
    road.threat_ahead = bounded(VOLLEY * ahead, scale.squad_health)
    road.our_threat = bounded(VOLLEY * dealt, scale.squad_health)
