"""Each squad at rest scores what it could do, as a weighted sum of named terms, and does the best."""

from ...components.battle import Deed
from .choice import Choice, ScoredOption, why
from .terms import tactical_term

__all__ = ["Choice", "Deed", "ScoredOption", "tactical_term", "why"]
