"""Read-only pictures of a match, for whoever draws or inspects it. None of them changes the world."""

from dataclasses import dataclass, field

from ...components.battle.plan import Battle
from ...components.battle.state import (
    SIDES,
    Board,
    Deed,
    Ending,
    Force,
    March,
    MatchState,
    Order,
    Service,
    Soldier,
    Squad,
    Volley,
)
from ...components.battle.zones import NO_ZONE, ZoneGraph
from ...ecs import Entity, World
from ...ecs.fields import Array
from ..battle.outcome import side_name
from ..battle.threat import fresh_survey
from .command import Commanders, last_inputs
from .network import Network
from .plans import FOR_ALL_ROADS, PUSHES, plan_names, whole_plans
from .road_inputs import ROAD_NAMES, WHOLE_NAMES, RoadInputs
from .shared_network import SharedNetwork, activations, softmax
from .situation import Situation, input_names


@dataclass(frozen=True, slots=True)
class SquadView:
    entity: Entity
    name: str
    side: int
    zone: int
    origin: int
    destination: int
    """Both are its `zone` while it is at rest."""
    progress: float
    """From 0 at the origin to 1 at the destination."""
    pace: float
    """The progress that it makes in a tick."""
    at: tuple[float, float]
    """In metres."""
    deed: str
    health: float
    full_health: float
    soldiers: list[tuple[str, float]]
    """For each living soldier, its type and the share of its health that is left."""


@dataclass(frozen=True, slots=True)
class Shot:
    shooter: Entity
    target: Entity
    """Both are squads. Either may have died in the same tick."""
    side: int
    from_zone: int
    to_zone: int
    damage: float


@dataclass(frozen=True, slots=True)
class MatchView:
    graph: ZoneGraph
    clock: int
    time_limit: int
    winner: str | None
    ending: str | None
    """`base`, `territory`, `health` or `draw`; None while it goes on."""
    commanders: tuple[str, ...]
    owners: Array
    """For each zone a side, or -1."""
    coefficients: Array
    """`[side, road]`"""
    threat: Array
    """`[side, zone]`: the damage a second that the side would face there."""
    squads: list[SquadView]
    """The living ones."""
    shots: list[Shot]
    """Those of the last tick."""
    seconds_gained: list[float] | None
    """By side, under the rule `income`."""


@dataclass(frozen=True, slots=True)
class PlanView:
    name: str
    road: int | None
    """The one that it singles out."""
    odds: float
    in_force: bool


@dataclass(frozen=True, slots=True)
class NetworkView:
    input_names: list[str]
    activations: list[Array]
    """Of each layer, from 0 to 1: the inputs first, and last the coefficient of each road or the odds of each plan."""
    plans: list[PlanView] = field(default_factory=list)
    """Of the shared network, the likeliest first."""
    road_inputs: list[dict[str, float]] = field(default_factory=list)
    """What the shared network also reads of each road."""


def view_match(world: World, match: int = 0) -> MatchView:
    battle, board, state = world.resource(Battle), world.resource(Board), world.table(MatchState)[match]
    squads, volleys = world.table(Squad), world.table(Volley)
    rows, ending = range(state["first_squad"], state["end_squad"]), Ending(state["ending"])
    names = world.resource(Commanders).names
    return MatchView(
        battle.graph,
        int(state["clock"]),
        battle.rules.time_limit,
        side_name(state["winner"]),
        ending.name.lower() if ending else None,
        tuple("by hand" if place < 0 else names[place] for place in _places_in_command(world, match)),
        board.owners[match].copy(),
        board.coefficients[match].copy(),
        fresh_survey(world).threat[match],
        [_view_squad(world, battle, row) for row in rows if squads["service"][row] == Service.ALIVE],
        [_shot(squads, volleys, row) for row in rows if volleys["second"][row] == state["clock"]],
        world.table(Force)["seconds_gained"].reshape(-1, len(SIDES))[match].tolist() if battle.rules.income else None,
    )


def _shot(squads: Array, volleys: Array, row: int) -> Shot:
    shooter, target = squads[row], squads[volleys["target"][row]]
    numbers = shooter["entity"], target["entity"], shooter["side"], shooter["zone"], target["zone"]
    return Shot(*(number.item() for number in (*numbers, volleys["damage"][row])))


def _places_in_command(world: World, match: int) -> list[int]:
    places: list[int] = world.table(Force)["commander"].reshape(-1, len(SIDES))[match].tolist()
    return places


def _view_squad(world: World, battle: Battle, row: int) -> SquadView:
    squad, march, zones = world.table(Squad)[row], world.table(March)[row], battle.graph.zones
    origin = destination = zone = int(squad["zone"])
    progress = pace = 0.0
    if squad["heading"] != NO_ZONE and march["seconds"]:
        origin, destination, pace = int(march["origin"]), int(squad["heading"]), 1 / int(march["seconds"])
        progress = pace * int(march["elapsed"])
    x, y = (float(zones[axis][origin] * (1 - progress) + zones[axis][destination] * progress) for axis in "xy")
    members = world.table(Soldier)[squad["first_soldier"] : squad["end_soldier"]]
    plans = [battle.soldier_types[kind] for kind in members["kind"]]
    return SquadView(
        int(squad["entity"]),
        world.name_of(int(squad["entity"])),
        int(squad["side"]),
        zone,
        origin,
        destination,
        progress,
        pace,
        (x, y),
        Deed(world.table(Order)["deed"][row]).name.lower(),
        float(squad["health"]),
        sum(plan.type.health for plan in plans),
        [(plan.name, health / plan.type.health) for plan, health in zip(plans, members["health"].tolist()) if health],
    )


def view_network(world: World, side: int) -> NetworkView | None:
    """What a side's network read and answered at its last decision, or would now. None if it has no network."""
    place = _places_in_command(world, 0)[side]
    mind = world.resource(Commanders).minds[place] if place >= 0 else None
    if not isinstance(mind, Network | SharedNetwork):
        return None
    inputs, graph = world.cache(last_inputs).get(side), world.resource(Battle).graph
    if inputs is None:
        inputs = mind.read(Situation(world, side))
    if isinstance(mind, Network):
        return NetworkView(input_names(graph, mind.input_set), [layer[0] for layer in mind.activations(inputs[:1])])
    values = activations(mind.layers, read := RoadInputs.of(inputs[:1]))
    odds = softmax(values.scores)[0]
    hidden = values.first[0].mean(axis=0), values.summary[0], values.second[0].mean(axis=0)
    return NetworkView(
        WHOLE_NAMES,
        [read.whole[0], *(layer / (1 + layer) for layer in hidden), odds],
        _view_plans(graph, odds, world.resource(Board).coefficients[0, side]),
        [dict(zip(ROAD_NAMES, road)) for road in read.roads[0].tolist()],
    )


def _view_plans(graph: ZoneGraph, odds: Array, coefficients: Array) -> list[PlanView]:
    roads = len(graph.roads)
    singled_out = [None] * len(FOR_ALL_ROADS) + [*range(roads)] * len(PUSHES)
    in_force = (whole_plans(roads) == coefficients).all(axis=1).tolist()
    plans = map(PlanView, plan_names(graph), singled_out, odds.tolist(), in_force)
    return sorted(plans, key=lambda plan: -plan.odds)
