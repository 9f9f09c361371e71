"""Keeps the levels of needs unbroken when their rates change, and lets the timeline set them."""

from ..components.minds import Attention
from ..components.needs import HIGHEST_NEED, Need, Needs
from ..ecs import Action, Entity, EntityName, Phase, Refused, World, action, field, on_add, system
from ..ecs.schema.nodes import unknown
from .timeline import entity_called


class _Seen:
    def __init__(self, _: World) -> None:
        self.rates_changed = -1


@system(Phase.SENSE, before="timeline", needs=(Needs,))
def needs(world: World) -> None:
    """Have each need whose rate was changed go on from the level that it had reached."""
    seen = world.cache(_Seen)
    if seen.rates_changed != Need.rates_changed:
        seen.rates_changed = Need.rates_changed
        for entity, own in world.query(Needs):
            _settle(world, entity, own)


def _settle(world: World, entity: Entity, own: Needs) -> None:
    for need in own.entries.values():
        if need.former_rate is not None:
            tick = max(world.tick - 1, need.since)
            need.go_on_from(need.level(tick), tick)
            _think_again(world, entity)


def _think_again(world: World, entity: Entity) -> None:
    """It may be asleep until the tick at which the need would have reached some level."""
    if attention := world.try_get(entity, Attention):
        attention.wake_at = 0


def need_of(world: World, entity: Entity, name: str) -> Need:
    entries = (world.try_get(entity, Needs) or Needs()).entries
    if name not in entries:
        raise Refused(unknown("need", name, entries) if entries else f"it has no `needs`, so no '{name}'")
    return entries[name]


@action("set_need")
class SetNeed(Action):
    """Set the level of one of an ent's needs, its rate, or both."""

    who: EntityName
    need: str
    level: float | None = field(default=None, min=0, max=HIGHEST_NEED, doc="By default it goes on from where it is.")
    rate: float | None = field(default=None, doc="By default, as it was.")

    def __post_init__(self) -> None:
        if self.level is None and self.rate is None:
            raise ValueError("set_need needs a `level` or a `rate`")

    def perform(self, world: World) -> None:
        entity = entity_called(world, self.who)
        need = need_of(world, entity, self.need)
        if self.rate is not None:
            need.rate = self.rate
            _settle(world, entity, world.get(entity, Needs))
        if self.level is not None:
            need.go_on_from(self.level, world.tick)
            _think_again(world, entity)


@on_add(Needs)
def start_needs(world: World, entity: Entity) -> None:
    for need in world.get(entity, Needs).entries.values():
        need.go_on_from(need.start, world.tick)
    _think_again(world, entity)
