"""Battles on tiles. Commanders and squad tactics work as ever, and soldiers carry out the orders as ents."""

from .fire import Shot, shots
from .terms import tile_term

__all__ = ["Shot", "shots", "tile_term"]
