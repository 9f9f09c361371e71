"""Hierarchical pathfinding: floors bound the search over doors, and door fields give the tiles."""

from .queries import Search, find_path, route_of, search_path

__all__ = ["Search", "find_path", "route_of", "search_path"]
