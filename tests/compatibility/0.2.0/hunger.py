from entworld.ecs import Phase, component, system


@component
class Hunger:
    level: float = 0.0


@system(Phase.SENSE)
def get_hungry(world):
    for _, hunger in world.query(Hunger):
        hunger.level += 1
