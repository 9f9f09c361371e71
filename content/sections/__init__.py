"""A module for each top-level key of a scenario that puts something into the world."""
