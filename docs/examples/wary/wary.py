import numpy as np

from entworld.systems.nn_command import Situation, commander
from entworld.systems.squad_tactics import tactical_term


@commander
def wary(situation: Situation) -> np.ndarray:
    """Advance on the roads where we are the stronger, and hold on the rest."""
    stronger = situation.along_roads(situation.strength) > situation.along_roads(situation.enemy_strength)
    return np.where(stronger, 1.0, 0.5)


@tactical_term(weight=-0.5)
def outgunned(world, options):
    """Squads shun what would cost them more than it costs the enemy."""
    return options["taken"] > options["dealt"]
