"""Numbers on the tiles: smoke, scent, grass, whatever a user's rules need."""

from dataclasses import dataclass

from ..ecs import field, resource
from ..ecs.fields import Array


@dataclass(frozen=True, slots=True)
class LayerSpec:
    """A number on each tile."""

    initial: float = field(default=0.0, doc="On every tile but the walls.")
    diffuse: float = field(
        default=0.0,
        min=0,
        max=1,
        doc="The share that a tile gives to its sides in a tick. Walls and shut doors stop it.",
    )
    decay: float = field(default=0.0, min=0, max=1, doc="The share that is lost in a tick.")


@dataclass(frozen=True, slots=True)
class LayerSpecs:
    """A constant of the world, if its scenario has `layers`."""

    by_name: dict[str, LayerSpec]


@resource
class Layers:
    """The values of the scenario's `layers`."""

    values: dict[str, Array] = field(doc="By name, a number for each tile.")
