"""The map for users' own rules: who is near, moving, births and deaths, and layers, one at a time or as arrays."""

from .births import remove_many, spawn_many
from .layers import layer
from .moving import move
from .nearness import near, pairs_near
from .surveys import count_near, free_tiles, occupants, positions

__all__ = [
    "count_near",
    "free_tiles",
    "layer",
    "move",
    "near",
    "occupants",
    "pairs_near",
    "positions",
    "remove_many",
    "spawn_many",
]
