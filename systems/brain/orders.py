"""An ent's `do` list, and giving it a new one."""

from ...components.minds import ORDERS, Frame, Orders, Step, Task, Tasks
from ...components.motion import Mover
from ...ecs import Action, Entity, EntityName, Refused, World, action, field, on_add, on_remove
from ..timeline import entity_called
from .actor import Actor
from .behaviours import Behaviour, Outcome, part
from .running import drop_task, wake


@part
class FollowOrders(Behaviour):
    """Takes steps from the ent's Orders, so that more can be queued while it runs."""

    def achieved(self, me: Actor) -> bool:
        return me.failure is None and all(
            isinstance(step, Behaviour) and step.achieved(me) for step in me.get(Orders).steps
        )

    def start(self, me: Actor) -> Outcome:
        return Outcome(callee=me.get(Orders).steps.pop(0), then="start")


@on_add(Orders)
def begin_orders(world: World, entity: Entity) -> None:
    orders, tasks = world.get(entity, Orders), world.get(entity, Tasks)
    if orders.steps and ORDERS not in tasks.all:
        if not world.has(entity, Mover):
            raise Refused("only an ent can be given steps to do")
        tasks.all[ORDERS] = Task([Frame(FollowOrders())])
        orders.status, orders.reason, orders.ended_at = "running", None, None
    wake(world, entity)


@on_remove(Orders)
def drop_orders(world: World, entity: Entity) -> None:
    drop_task(world, entity, ORDERS)


@action("order")
class Order(Action):
    """Replace an ent's list of steps, or add to it. An empty list cancels what it was told."""

    who: EntityName
    do: list[Step] = field(factory=list)
    queue: bool = field(default=False, doc="Do these after the steps that it already has.")
    priority: float | None = field(default=None, doc="For this list. By default that of the ent's `Orders`, 10.")

    def perform(self, world: World) -> None:
        entity = entity_called(world, self.who)
        if not world.has(entity, Mover):
            raise Refused(f"{self.who} is not an ent")
        if not world.has(entity, Orders):
            world.add(entity, Orders())
        orders = world.get(entity, Orders)
        if not self.queue:
            drop_task(world, entity, ORDERS)
            if not world.exists(entity):  # by a `stopped` hook
                return
            orders.steps.clear()
            if orders.status == "running":
                orders.status, orders.ended_at = "done", world.tick
        orders.steps += self.do
        begin_orders(world, entity)
        if self.priority is not None and (task := world.get(entity, Tasks).all.get(ORDERS)):
            task.priority = self.priority
