"""All whom a soldier might fire at: the soldiers by their rows, and after them other ents of factions."""

import numpy as np

from ...components.battle.siege import Fighter
from ...components.battle.state import Soldier
from ...components.factions import Allegiance
from ...components.fighting import Health
from ...components.motion import Position
from ...ecs import World
from ...ecs.fields import Array

MARK = np.dtype([("entity", np.int32), ("tile", np.int32), ("side", np.int32), ("profile", np.float32)])


def marks_of(world: World) -> Array:
    fighters = world.table(Fighter)
    marks = np.empty(len(fighters), MARK)
    marks["entity"], marks["tile"], marks["side"] = fighters["entity"], fighters["tile"], fighters["side"]
    marks["profile"] = world.table(Soldier)["profile"]
    if world.count(Health) <= len(fighters):
        return marks
    placed, own, _ = world.rows(Position, Allegiance, Health)
    positions, others = world.table(Position)[placed], np.ones(len(own), MARK)
    others["entity"], others["tile"], others["side"] = (
        positions["entity"],
        positions["tile"],
        world.table(Allegiance)["side"][own],
    )
    return np.concatenate([marks, others[~np.isin(others["entity"], marks["entity"])]])
