"""Ents that are steered together."""

import numpy as np

from ..ecs import component, field


@component(columnar=True, internal=True)
class Steered:
    """The ent takes its commands from `steer_many`."""

    place: int = field(default=0, dtype=np.int32, min=0, doc="Which letter of `do` is its own.")
    control: int = field(default=0, dtype=np.uint8, doc="What it does in this tick, as an index of the controls.")
