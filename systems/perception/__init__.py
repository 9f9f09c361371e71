"""Perception and memory: an ent sees its room and remembers the rest, perhaps wrongly."""
