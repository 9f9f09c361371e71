"""The ill breathe germs into the air, which carries them through the doors. Whoever breathes them in may fall ill."""

import numpy as np

from entworld.components import Look
from entworld.ecs import Phase, World, component, field, resource, system
from entworld.systems.space import layer, positions
from entworld.tools.experiments import metric

HEALTHY, ILL, RECOVERED = range(3)
COLOURS = "#2f86e8", "#e8503f", "#1fa971"


@component(columnar=True)
class Lungs:
    state: int = field(default=HEALTHY, min=HEALTHY, max=RECOVERED)
    ill_for: int = 0
    dose: float = 0.0


@resource
class Illness:
    ventilation: float = field(default=0.1, min=0, max=1, doc="The share of the air that is replaced in a tick.")
    infectivity: float = field(default=0.02, min=0, doc="The chance in a tick, for each unit of germs on the tile.")
    lasts: int = field(default=150, min=1, doc="Ticks.")


@system(Phase.SETTLE, before="layers")
def breathing(world: World) -> None:
    illness, germs, lungs = world.resource(Illness), layer(world, "germs"), world.table(Lungs)
    x, y, floor = positions(world, lungs["entity"]).T
    before, breathed = lungs["state"].copy(), germs[floor, y, x]
    caught = world.random("illness").random(len(lungs)) < -np.expm1(-illness.infectivity * breathed)
    lungs["dose"] += breathed
    lungs["ill_for"] += before == ILL
    lungs["state"][(before == HEALTHY) & caught] = ILL
    lungs["state"][lungs["ill_for"] >= illness.lasts] = RECOVERED
    germs[floor, y, x] += before == ILL
    germs *= 1 - illness.ventilation
    for person, state in lungs[["entity", "state"]][lungs["state"] != before].tolist():
        world.get(person, Look).colour = COLOURS[state]
        world.emit("fell_ill" if state == ILL else "recovered", person)


@metric
def people(world: World) -> dict[str, int]:
    healthy, ill, recovered = np.bincount(world.table(Lungs)["state"], minlength=3).tolist()
    return {"healthy": healthy, "ill": ill, "recovered": recovered}
