"""Reading, merging and checking YAML and foreign maps, and the bundled packs."""

from ..ecs import ContentError
from .saves import save
from .scenario import load

__all__ = ["ContentError", "load", "save"]
