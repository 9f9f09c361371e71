"""How a commander learns: solve situations by the genetic algorithm, fit a network to them, improve it by play."""

from .presets import PRESETS, Preset
from .solving import solve
from .trainer import train

__all__ = ["PRESETS", "Preset", "solve", "train"]
