"""Turns what changed in a battle into events. A world of many matches is for statistics, and tells nothing."""

import numpy as np

from ...components.battle.plan import Battle
from ...components.battle.state import SIDES, Board, Ending, MatchState, Service, Soldier, Squad
from ...ecs import Phase, World, system
from ..reporting.event_text import wording
from .outcome import side_name

REINFORCED = wording("reinforced", "{who} joins the battle")
FELL = wording("fell", "the soldier {who} falls", told=False)
WIPED_OUT = wording("wiped_out", "{who} is wiped out in zone {zone}")
CAPTURED = wording("captured", "{who} takes zone {zone}")
DECIDED = wording("decided", "{result}")

_RESULTS = {
    Ending.BASE: "{} reaches the enemy's base",
    Ending.TERRITORY: "{} holds more zones",
    Ending.HEALTH: "the sides hold equally many zones, and {} has more health",
    Ending.DRAW: "the battle is drawn",
}


def is_told(world: World) -> bool:
    return len(world.table(MatchState)) == 1


class _Before:
    """The battle at the start of the tick."""

    def __init__(self, world: World) -> None:
        self.note(world)

    def note(self, world: World) -> None:
        self.squads = world.table(Squad)["service"].copy()
        self.soldiers = world.table(Soldier)["service"].copy()
        self.owners = world.resource(Board).owners[0].copy()
        self.ending = int(world.table(MatchState)["ending"][0])


@system(Phase.SENSE, after="threat", needs=(Battle,))
def battle_watch(world: World) -> None:
    """Note how the battle stands at the start of the tick, for `battle_news`."""
    if is_told(world):
        world.cache(_Before).note(world)


@system(Phase.SETTLE, after="outcome", needs=(Battle,))
def battle_news(world: World) -> None:
    """Emit an event for each arrival, death and capture of this tick, and for the result."""
    if not is_told(world):
        return
    before, names = world.cache(_Before), world.resource(Battle).graph.names
    squads, soldiers, match = world.table(Squad), world.table(Soldier), world.table(MatchState)[0]
    for entity in soldiers["entity"][
        (soldiers["service"] == Service.DEAD.value) > (before.soldiers == Service.DEAD.value)
    ]:
        world.emit("fell", int(entity))
    for row in np.flatnonzero(squads["service"] != before.squads):
        kind = "reinforced" if squads["service"][row] == Service.ALIVE else "wiped_out"
        world.emit(kind, int(squads["entity"][row]), zone=names[squads["zone"][row]])
    owners = world.resource(Board).owners[0]
    for zone in np.flatnonzero(owners != before.owners):
        world.emit("captured", SIDES[owners[zone]], zone=names[zone])
    if match["ending"] != before.ending:
        ending, winner = Ending(match["ending"]), side_name(match["winner"])
        world.emit("decided", winner, ending=ending.name.lower(), result=_RESULTS[ending].format(winner))
