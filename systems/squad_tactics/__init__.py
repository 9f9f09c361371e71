"""Each squad at rest scores what it could do, as a weighted sum of named terms, and does the best."""

from ...components.battle.state import Deed
from .choice import why
from .terms import tactical_term

__all__ = ["Deed", "tactical_term", "why"]
