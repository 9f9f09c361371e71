"""Pathfinding: each ent's next step along its route, and single paths for whoever asks."""

from .single_paths import Search, find_path, route_of, search_path

__all__ = ["Search", "find_path", "route_of", "search_path"]
