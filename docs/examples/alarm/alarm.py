from entworld.components import Goal, Mover
from entworld.ecs import Action, World, action


@action("alarm")
class Alarm(Action):
    """Send every ent to a meeting point."""

    meet: Goal

    def perform(self, world: World) -> None:
        world.emit("alarm")
        for ent, _mover in world.query(Mover):
            world.apply(order={"who": world.name_of(ent), "do": [{"go_to": self.meet}]})
