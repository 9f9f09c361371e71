"""The end of a battle's second: the clock moves on, zones change hands, and a match may be decided."""

from typing import Any

from ...components.battle.plan import Battle
from ...components.battle.state import BLUE, NOBODY, RED, SIDES, Board, Ending, MatchState, Service, Squad
from ...components.battle.zones import NO_ZONE
from ...ecs import Phase, World, keeps_running, kernel, system
from ...ecs.fields import Array, Row
from ...ecs.jit.kernels import helper
from ..reporting.event_text import reports
from .occupancy import is_held


@system(Phase.SETTLE, before="reinforcements", needs=(Battle,))
def battle_clock(world: World) -> None:
    """Add a second to the clock of each match that goes on."""
    _count_a_second(world.table(MatchState))


@kernel(allocates=False)
def _count_a_second(matches: Array) -> None:
    for match in matches:
        match.clock += match.ending == Ending.NONE


@system(Phase.SETTLE, needs=(Battle,))
def outcome(world: World) -> None:
    """Let zones change hands, and decide a match at a base or at its time limit."""
    battle, owners = world.resource(Battle), world.resource(Board).owners
    if not _settle(world.table(MatchState), world.table(Squad), owners, battle.graph.bases, battle.rules.time_limit):
        world.stop()


@keeps_running
def battle_undecided(world: World) -> bool:
    return world.has_any(Battle) and bool((world.table(MatchState)["ending"] == Ending.NONE.value).any())


@kernel(allocates=False)
def _settle(matches: Array, squads: Array, owners: Array, bases: tuple[int, int], time_limit: int) -> int:
    """Returns how many matches go on."""
    going_on = 0
    for m in range(len(matches)):
        match = matches[m]
        if match.ending != Ending.NONE:
            continue
        blue_arrived = red_arrived = False
        for row in range(match.first_squad, match.end_squad):
            squad = squads[row]
            if squad.service == Service.ALIVE and squad.heading == NO_ZONE:
                if owners[m, squad.zone] != squad.side and not is_held(squad.zone, 1 - squad.side, match, squads):
                    owners[m, squad.zone] = squad.side
                blue_arrived |= squad.side == BLUE and squad.zone == bases[RED]
                red_arrived |= squad.side == RED and squad.zone == bases[BLUE]
        if blue_arrived != red_arrived:
            match.ending, match.winner = Ending.BASE, BLUE if blue_arrived else RED
        elif blue_arrived or match.clock >= time_limit:
            _decide_on_points(match, squads, owners[m])
        else:
            going_on += 1
    return going_on


@helper
def _decide_on_points(match: Row, squads: Array, owners: Array) -> None:
    """More zones win, and if those are equal, more health."""
    zone_lead, blue_health, red_health = 0, 0.0, 0.0
    for zone in range(len(owners)):
        zone_lead += int(owners[zone] == BLUE) - int(owners[zone] == RED)
    for row in range(match.first_squad, match.end_squad):
        if squads[row].side == BLUE:
            blue_health += squads[row].health
        else:
            red_health += squads[row].health
    if zone_lead != 0:
        match.ending, match.winner = Ending.TERRITORY, BLUE if zone_lead > 0 else RED
    elif abs(blue_health - red_health) > 1e-5 * (blue_health + red_health):  # more than rounding
        match.ending, match.winner = Ending.HEALTH, BLUE if blue_health > red_health else RED
    else:
        match.ending = Ending.DRAW


def side_name(side: int) -> str | None:
    return None if side == NOBODY else SIDES[side]


@reports
def battle_report(world: World) -> dict[str, Any]:
    if not world.has_any(Battle):
        return {}
    match, owners, squads = world.table(MatchState)[0], world.resource(Board).owners[0], world.table(Squad)
    forces = {
        name: {
            "zones": int((owners == side).sum()),
            "soldiers": int(squads["size"][(squads["match"] == 0) & (squads["side"] == side)].sum()),
        }
        for side, name in enumerate(SIDES)
    }
    ending = Ending(match["ending"])
    return {"winner": side_name(match["winner"]), "ending": ending.name.lower() if ending else None, "forces": forces}
