"""Simulate game characters, crowds and squads. Begin with `entworld.content.load`."""

from importlib import metadata

__version__ = metadata.version("entworld")
