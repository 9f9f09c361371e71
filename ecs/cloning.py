"""Clones a world's rules into a second world, in which to try things out."""

from .world import World


def empty_clone(world: World, *, constants: bool = True) -> World:
    """An empty world with the same definitions and systems, and perhaps the same constants.

    With the constants it can restore the first one's snapshots.
    """
    overrides = {stage.name: world.registry.name_of(stage.definition) for stage in world.stages}
    twin = World(world.registry, seed=world.seed, overrides=overrides)
    twin.prototypes = world.prototypes
    for constant in world.constants() if constants else ():
        twin.add_resource(constant, constant=True)
    return twin
