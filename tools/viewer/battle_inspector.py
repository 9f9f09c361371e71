"""What the side panel says of a battle and its parts."""

from collections.abc import Iterable

from ...components.battle.plan import Battle
from ...components.battle.state import NOBODY, SIDES, Soldier, Squad
from ...components.fighting import Ammunition
from ...ecs import Entity, World
from ...ecs.registry import bare
from ...systems.nn_command.inspection import MatchView, PlanView, SquadView, view_network
from ...systems.squad_tactics import why
from . import theme
from .art import paint_figure
from .describing import spoken
from .rows import Button, Heading, Meter, Meters, Pair, Row, Strip, Title, Words
from .stage import Pick

_BY_HAND = "by hand"
_PLANS_SHOWN = 6
_DEEDS = {"wait": "wait in", "attack": "attack", "move": "move to"}


def _slider(match: MatchView, side: int, road: int) -> Meter:
    value = float(match.coefficients[side, road])
    return Meter(value, f"{value:.2f}", theme.SIDE_COLOURS[side], ("set_coefficient", side, road))


def _road_row(match: MatchView, road: int, sides: list[int]) -> Meters:
    name = spoken(match.graph.road_names[road])
    sliders = tuple(_slider(match, side, road) for side in sides)
    return Meters(f"road {name}" if name.isdecimal() else name, sliders, Pick("road", road))


def _hand_back(match: MatchView, sides: list[int]) -> list[Row]:
    by_hand = [side for side in sides if match.commanders[side] == _BY_HAND]
    return [Button(f"Hand {SIDES[side]} back to its commander", ("hand_back", side)) for side in by_hand]


def _squad_link(squad: SquadView) -> Meters:
    meter = Meter(squad.health / squad.full_health, f"{len(squad.soldiers)} soldiers", theme.SIDE_COLOURS[squad.side])
    return Meters(squad.name, (meter,), Pick("entity", squad.entity))


def overview_rows(match: MatchView) -> list[Row]:
    rows: list[Row] = [Heading("Commanders")]
    for side, name in enumerate(SIDES):
        rows.append(
            Pair(
                name,
                match.commanders[side],
                link=Pick("side", side),
                icon=(paint_figure, "flag", theme.SIDE_CODES[side]),
            )
        )
    if match.seconds_gained:
        rows.append(Heading("Income"))
        rows += [Pair(name, f"waves come {gained:.0f} s sooner") for name, gained in zip(SIDES, match.seconds_gained)]
    rows.append(Heading("Coefficients: drag to command"))
    rows += [_road_row(match, road, [0, 1]) for road in range(len(match.graph.roads))]
    return [*rows, *_hand_back(match, [0, 1]), Heading("Squads, with their health"), *map(_squad_link, match.squads)]


def _plan_rows(plans: list[PlanView], side: int) -> list[Row]:
    shown = [plan for rank, plan in enumerate(plans) if rank < _PLANS_SHOWN or plan.in_force]
    rows: list[Row] = [
        Meters(
            spoken(plan.name),
            (Meter(plan.odds, f"{plan.odds:.0%}", theme.SIDE_COLOURS[side]),),
            None if plan.road is None else Pick("road", plan.road),
            strong=plan.in_force,
        )
        for plan in shown
    ]
    rest = sum(plan.odds for plan in plans if plan not in shown)
    return [*rows, Meters(f"{len(plans) - len(shown)} others", (Meter(rest, f"{rest:.0%}", theme.MUTED),))][
        : len(plans)
    ]


def _input_rows(inputs: Iterable[tuple[str, float]]) -> list[Row]:
    return [Meters(spoken(name), (Meter(value, f"{value:.2f}", theme.MUTED),)) for name, value in inputs]


def side_rows(world: World, match: MatchView, side: int) -> list[Row]:
    colour, network = theme.SIDE_COLOURS[side], view_network(world, side)
    rows: list[Row] = [Title(SIDES[side], match.commanders[side], (paint_figure, "flag", theme.SIDE_CODES[side]))]
    if network and network.plans:
        rows += [Heading("Plans and their odds; the one in force is bold"), *_plan_rows(network.plans, side)]
    if network:
        rows.append(Heading("Network: " + ", ".join(str(len(layer)) for layer in network.activations) + " units"))
        rows += [Strip(layer, colour) for layer in network.activations]
    rows.append(Heading("Outputs: the coefficients" if network and not network.plans else "Coefficients"))
    rows += [_road_row(match, road, [side]) for road in range(len(match.graph.roads))]
    rows += _hand_back(match, [side])
    if network:
        rows += [Heading("Inputs"), *_input_rows(zip(network.input_names, network.activations[0].tolist()))]
    return [*rows, Heading("Squads"), *(_squad_link(squad) for squad in match.squads if squad.side == side)]


def road_rows(world: World, match: MatchView, road: int) -> list[Row]:
    zones = ", ".join(match.graph.names[zone] for zone in match.graph.roads[road])
    rows = [Title(match.graph.road_names[road], "road"), Pair("zones", zones), *overview_rows(match)]
    for side, name in enumerate(SIDES):
        if (network := view_network(world, side)) and network.road_inputs:
            rows += [Heading(f"What {name}'s network reads of it"), *_input_rows(network.road_inputs[road].items())]
    return rows


def zone_rows(world: World, match: MatchView, zone: int) -> list[Row]:
    graph, owner = match.graph, match.owners[zone]
    rows: list[Row] = [
        Title(graph.names[zone], "base" if zone in graph.bases else "zone"),
        Pair("held by", "nobody" if owner == NOBODY else SIDES[owner]),
        Pair("capacity", f"{graph.zones['capacity'][zone]} soldiers"),
        Pair("cover", f"{graph.zones['cover'][zone]:.0%}"),
        *(Pair(f"threat to {name}", f"{match.threat[side, zone]:.1f} a second") for side, name in enumerate(SIDES)),
    ]
    if squads := [_squad_link(squad) for squad in match.squads if squad.zone == zone]:
        rows += [Heading("Squads"), *squads]
    roads = [_road_row(match, road, [0, 1]) for road in range(len(graph.roads)) if graph.on_road[road, zone]]
    return [*rows, Heading("Roads"), *roads]


def squad_rows(world: World, match: MatchView, entity: Entity) -> list[Row]:
    state, names = world.get(entity, Squad), match.graph.names
    rows: list[Row] = [Title(world.name_of(entity), "squad", (paint_figure, "soldier", theme.SIDE_CODES[state.side]))]
    squad = next((each for each in match.squads if each.entity == entity), None)
    if squad is None:
        return [*rows, Words("It is not in the field.", theme.MUTED)]
    moving = squad.origin != squad.destination
    rows.append(Pair("zone", f"{names[squad.origin]} to {names[squad.destination]}" if moving else names[squad.zone]))
    choice = why(world, entity)
    rows.append(Heading(f"Options, as scored at tick {choice.tick}"))
    best, worst = (choice.options[end].score if choice.options else 0.0 for end in (0, -1))
    for rank, option in enumerate(choice.options):
        share = (option.score - min(worst, 0)) / max(best - min(worst, 0), 1e-9)
        meter = Meter(share, f"{option.score:.2f}", theme.MUTED if rank else theme.GOOD)
        rows.append(Meters(f"{_DEEDS[option.deed]} {spoken(option.zone)}", (meter,), strong=not rank))
        terms = [f"{spoken(name)} {value:+.2f}" for name, value in option.terms.items() if round(value, 2)]
        rows.append(Words(", ".join([*([f"by road {option.road}"] if option.road else []), *terms]), theme.MUTED))
    rows.append(Heading(f"Soldiers: health {squad.health:.0f} of {squad.full_health:.0f}"))
    return [*rows, *(Meters(bare(kind), (Meter(share, f"{share:.0%}", theme.GOOD),)) for kind, share in squad.soldiers)]


def soldier_rows(world: World, entity: Entity) -> list[Row]:
    soldier = world.get(entity, Soldier)
    squad = int(world.table(Squad)["entity"][soldier.squad])
    full = world.resource(Battle).soldier_types[soldier.kind].type.health
    return [
        Meters("health", (Meter(soldier.health / full, f"{soldier.health:.0f} of {full:.0f}", theme.GOOD),)),
        Pair("rounds", str(world.get(entity, Ammunition).rounds) if world.has(entity, Ammunition) else "no limit"),
        Pair("squad", world.name_of(squad), link=Pick("entity", squad)),
    ]


ROWS = {"side": side_rows, "road": road_rows, "zone": zone_rows}
