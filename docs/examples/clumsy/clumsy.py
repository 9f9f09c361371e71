from entworld.components import Act, Intent
from entworld.ecs import Phase, World, system

CHANCE = 0.2


@system(Phase.PLAN, replaces="avoidance")
def trip(world: World) -> None:
    for ent, intent in world.query(Intent):
        if intent.action == Act.MOVE and world.random("tripping").random() < CHANCE:
            intent.action, intent.firm = Act.WAIT, True
            world.emit("tripped", ent)
