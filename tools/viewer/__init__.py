"""Shows a world: in a window, as a picture, or as a film. Only the window needs a display."""

from .films import picture, recording
from .watching import view

__all__ = ["picture", "recording", "view"]
