"""Battles on tiles. Commanders and squad tactics work as ever, and soldiers carry out the orders as ents."""

from .fire import shots
from .terms import tile_term

__all__ = ["shots", "tile_term"]
