"""A world's state as plain data, so that an environment can be copied or sent to another process."""

from typing import Any

from ...ecs import World
from ...ecs.state.classes import state_classes
from ...ecs.state.codec import decode, encode


def portable_state(world: World) -> tuple[Any, Any]:
    """As in a save, classes go by name: those of a plugin's file cannot be imported."""
    return encode(world.snapshot(), state_classes(world.registry))


def take_up_state(world: World, state: tuple[Any, Any]) -> None:
    world.restore(decode(*state, state_classes(world.registry)))
