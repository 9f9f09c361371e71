"""Commanders: every ten seconds, each gives every road a coefficient. One of them is a neural network."""

from .command import commander
from .situation import Situation

__all__ = ["Situation", "commander"]
