"""Reading, merging and checking YAML and foreign maps, and the bundled packs."""

from ..ecs import ContentError
from .opening import load
from .saves.saving import save

__all__ = ["ContentError", "load", "save"]
