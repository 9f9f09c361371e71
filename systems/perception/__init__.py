"""Perception and memory: an ent sees and hears what is near, and remembers the rest, perhaps wrongly."""

from .field_of_view import can_see, field_of_view

__all__ = ["can_see", "field_of_view"]
