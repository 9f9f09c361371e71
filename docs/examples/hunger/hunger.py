from entworld.ecs import Event, Phase, World, component, field, on_event, system


@component
class Hunger:
    level: float = field(default=0.0, min=0)
    rate: float = field(default=0.01, doc="Its rise in a tick.")


@system(Phase.SENSE, after="perception")
def get_hungry(world: World) -> None:
    for _ent, hunger in world.query(Hunger):
        hunger.level += hunger.rate


@on_event("used")
def digest(world: World, event: Event) -> None:
    if event.verb == "eats" and (hunger := world.try_get(world.named(event.who), Hunger)):
        hunger.level = 0.0
