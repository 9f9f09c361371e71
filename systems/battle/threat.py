"""Each tick, surveys every zone: who is there, how exposed they are, and what could be fired into it."""

from typing import NamedTuple

import numpy as np

from ...components.battle.plan import Battle
from ...components.battle.state import SIDES, Ending, MatchState, Service, Squad
from ...components.battle.zones import NO_ZONE
from ...ecs import Phase, World, kernel, system
from ...ecs.fields import Array
from .combat.weapons import exposure_of


class Survey(NamedTuple):
    """Arrays indexed `[match, side, zone]`."""

    threat: Array
    """The damage a second that the side's enemy could deal to a squad in the open there."""
    strength: Array
    """The health of the side's soldiers there."""
    exposure: Array
    """The share of incoming damage that its least sheltered squad there would take; 0 if it has none."""
    crowd: Array
    """Its soldiers who are there or on their way in."""


def _blank(world: World) -> Survey:
    shape = len(world.table(MatchState)), len(SIDES), len(world.resource(Battle).graph.names)
    return Survey(*(np.zeros(shape, dtype) for dtype in (np.float32, np.float32, np.float32, np.int32)))


class _Latest:
    def __init__(self, world: World) -> None:
        self.survey = _blank(world)

    def restored(self) -> None:
        """It is filled anew before each use, so its arrays can stay."""


def tick_survey(world: World) -> Survey:
    """For systems: the survey that `threat` made at the start of this tick, of the matches still in play."""
    latest = world.cache(_Latest)
    if len(latest.survey.threat) != len(world.table(MatchState)):
        latest.survey = _blank(world)
    return latest.survey


def fresh_survey(world: World) -> Survey:
    """For use between ticks: a new survey of all matches as they stand. It leaves the world alone."""
    graph, survey = world.resource(Battle).graph, _blank(world)
    _survey(world.table(MatchState), world.table(Squad), graph.zones, graph.fire, True, *survey)
    return survey


@system(Phase.SENSE, needs=(Battle,))
def threat(world: World) -> None:
    """Survey each zone: who is there, how exposed they are, and what could be fired into it."""
    graph = world.resource(Battle).graph
    _survey(world.table(MatchState), world.table(Squad), graph.zones, graph.fire, False, *tick_survey(world))


@kernel(allocates=False)
def _survey(
    matches: Array,
    squads: Array,
    zones: Array,
    fire: Array,
    ended_too: bool,
    threat: Array,
    strength: Array,
    exposure: Array,
    crowd: Array,
) -> None:
    for m in range(len(matches)):
        match = matches[m]
        if match.ending != Ending.NONE and not ended_too:
            continue
        for side in range(len(SIDES)):
            for zone in range(len(zones)):
                threat[m, side, zone] = strength[m, side, zone] = exposure[m, side, zone] = 0
                crowd[m, side, zone] = 0
        for row in range(match.first_squad, match.end_squad):
            squad = squads[row]
            if squad.service != Service.ALIVE:
                continue
            side, here = squad.side, squad.zone
            strength[m, side, here] += squad.health
            exposure[m, side, here] = max(exposure[m, side, here], exposure_of(squad, zones))
            crowd[m, side, here] += squad.size
            if squad.heading != NO_ZONE and squad.heading != here:
                crowd[m, side, squad.heading] += squad.size
            threatened = threat[m, 1 - side]
            for kind in range(fire.shape[1]):
                shooters, line = np.float32(squad.arms[kind]), fire[here, kind]
                for zone in range(len(line) if shooters else 0):
                    threatened[zone] += shooters * line[zone]
