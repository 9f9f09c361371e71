"""How a commander learns: solve situations by the genetic algorithm, fit a network to them, improve it by play."""

from ...systems.nn_command.fitness import Fitness
from ...systems.nn_command.genetic import Genetics
from .presets import PRESETS, Preset
from .solving import solve
from .trainer import train

__all__ = ["PRESETS", "Fitness", "Genetics", "Preset", "solve", "train"]
