"""Performs actions at the start of a tick: first the timeline's, then those from `world.apply`."""

from dataclasses import dataclass
from typing import Any

from ..ecs import (
    Action,
    ContentError,
    EntityName,
    Phase,
    Postponed,
    Refused,
    World,
    action,
    field,
    keeps_running,
    system,
)
from ..ecs.definitions import mark_of
from ..ecs.fields import Options
from ..ecs.schema.nodes import Node, Obstructed, Place
from ..ecs.schema.reading import Reader
from ..ecs.state.freezing import clone
from .reporting.event_text import wording

MAX_ENTITIES = 1_000_000
SPAWNED = wording("spawned", "{who} appears")
REMOVED = wording("removed", "{who} is removed")
WAITING = wording("waiting", "{action} is still waiting for its tile, and nobody is going to move")
REFUSED = wording("refused", "cannot {action}: {reason}")


@dataclass(frozen=True, slots=True)
class Timeline:
    """A constant of the world: the actions of each tick."""

    entries: dict[int, list[Action]]
    last_tick: int


@system(Phase.SENSE)
def timeline(world: World) -> None:
    """Perform the actions that are due."""
    queue, already_hopeless = world.queued_actions, world.hopeless_actions
    if (scheduled := world.try_resource(Timeline)) and world.tick in scheduled.entries:
        queue[:0] = clone(scheduled.entries[world.tick])
    due, queue[:] = queue[:], []
    postponed = []
    for done, each in enumerate(due, 1):
        try:
            each.perform(world)
        except Postponed:
            postponed.append(each)
        except Refused as refusal:
            world.emit("refused", action=_name_of(each), reason=str(refusal))
        except BaseException:  # the caller may step on, and only this action is at fault
            world.put_off(postponed + due[done:], hopeless=False)
            raise
    # An action that waits in a world where nothing else is going on would keep the run from ever finishing.
    hopeless = bool(postponed) and len(postponed) == len(due) and world.finished
    for each in postponed[already_hopeless:] if hopeless else ():
        world.emit("waiting", action=_name_of(each))
    world.put_off(postponed, hopeless=hopeless)


def _name_of(performed: Action) -> str:
    mark = mark_of(type(performed))
    return mark.name if mark else type(performed).__name__


@keeps_running
def timeline_not_spent(world: World) -> bool:
    scheduled = world.try_resource(Timeline)
    return scheduled is not None and world.tick < scheduled.last_tick


def entity_called(world: World, name: str) -> int:
    entity = world.try_named(name)
    if entity is None:
        raise Refused(f"{name} is not in the world")
    return entity


@action("spawn")
class Spawn(Action):
    """Make an entity, written as in `entities`, with an optional `name`. It waits until its tile is free."""

    content: dict[str, Any] = field(doc="The entity's keys.")
    name: str | None = field(default=None, doc="Its name, or with `count` the stem of their names.")
    count: int | None = field(default=None, doc="How many to make.")
    pack: str = field(default="", internal=True)

    @classmethod
    def read_arguments(cls, node: Node, reader: Reader) -> "Spawn":
        entries = dict(node.mapping())
        name = entries.pop("name").text() if "name" in entries else None
        count = read_count(entries.pop("count"), reader) if "count" in entries else None
        content = Node(entries, node.place)
        prototypes = reader.world.prototypes
        prototypes.build(prototypes.resolve(content), Reader(reader.world, reader.coming_names, trial=True))
        return cls(content.plain(), name, count, node.place.pack)

    def perform(self, world: World) -> None:
        spec = world.prototypes.resolve(Node.of(self.content, Place("spawn", pack=self.pack), quoted=False))
        # The names were checked when the action was read; their owners may have left since.
        reader = Reader(world, coming_names=None)
        while self.count != 0:
            try:
                if self.count is None:
                    made = world.build(spec, self.name, reader=reader)
                else:
                    made = world.build(spec, stem=self.name, reader=reader)
            except Obstructed:
                raise Postponed from None
            except ContentError as error:
                raise Refused(error.problems[0].message) from None
            world.emit("spawned", made)
            self.count = (self.count or 1) - 1


def read_count(node: Node, reader: Reader) -> int:
    count: int = reader.read(int, node, Options(min=0, max=MAX_ENTITIES))
    return count


@action("remove")
class Remove(Action):
    """Take an entity out of the world. Removing one that is already gone does nothing."""

    who: EntityName

    def perform(self, world: World) -> None:
        if (entity := world.try_named(self.who)) is not None:
            world.remove(entity)
            world.emit("removed", self.who)
