"""Commanders: every ten seconds, each gives every road a coefficient. One of them is a neural network."""

from .command import Commander, commander
from .network import Network
from .situation import Situation

__all__ = ["Commander", "Network", "Situation", "commander"]
