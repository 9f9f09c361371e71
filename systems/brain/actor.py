"""An ent as its behaviours see it."""

from collections.abc import Iterable
from typing import Any, TypeVar

import numpy as np

from ...components.matches import Match, Someone
from ...components.minds import NEVER, Frame, Step, Tasks, Wait
from ...components.motion import FAR, Act, Mover, Position
from ...components.places import Goal, Named, Reach, Tile
from ...components.reservations import Standing
from ...components.things import Inventory
from ...components.tilemap import NOWHERE, TileMap, names_of
from ...ecs import Entity, World
from ...ecs.fields import NO_ENTITY
from ...ecs.schema.nodes import Node
from ...ecs.schema.reading import Reader
from ...ecs.state.freezing import clone
from ..navigation.queries import believed_cost
from ..perception.queries import in_view, outermost
from ..reservations import ents_ahead, key_of_tile, release, reserve, slots_of
from ..terrain.regions import has_reached, room_of
from .behaviours import Method, Outcome, name_of

T = TypeVar("T")


class Actor:
    """The `me` of behaviours, conditions and scores. Goals, matches and steps may be given as in YAML.

    `then` is the method to run once a call or wait has ended; without it the behaviour is done. `otherwise`
    runs if it failed, with the reason in `me.failure`; without it the behaviour fails too.
    """

    __slots__ = ("entity", "failure", "frame", "name", "world")

    def __init__(self, world: World, entity: Entity) -> None:
        self.world, self.entity, self.name = world, entity, world.name_of(entity)
        self.frame: Frame | None = None
        self.failure: str | None = None

    # What it knows

    @property
    def tile(self) -> int:
        return Tile(self.world.get(self.entity, Position).tile)

    @property
    def room(self) -> str | None:
        """The name of its room, or None in a doorway."""
        room = room_of(self.world.resource(TileMap), self.tile)
        return names_of(self.world).room(room) if room >= 0 else None

    @property
    def patience(self) -> int:
        return self.world.get(self.entity, Mover).patience

    @property
    def random(self) -> np.random.Generator:
        return self.world.random("minds")

    def get(self, cls: type[T]) -> T:
        return self.world.get(self.entity, cls)

    def is_at(self, goal: Any) -> bool:
        return has_reached(self.world.resource(TileMap), self.tile, self._goal(goal))

    def distance(self, goal: Any) -> float:
        """Ticks to get there, as it believes. Infinite if it knows no route."""
        cost = believed_cost(self.world, self.entity, self._goal(goal))
        return cost if cost < FAR else float("inf")

    def held(self, what: Any = None) -> list[Entity]:
        """What it carries, or those of them that match."""
        inventory = self.world.try_get(self.entity, Inventory)
        match = Match() if what is None else self._read(Match, what)
        return [item for item in inventory.items if match.fits(self.world, item)] if inventory else []

    def sees(self, what: Any) -> list[Entity]:
        """The ents and things in view that match, nearest first."""
        return in_view(self.world, self.entity, what if isinstance(what, Match) else self._read(Someone, what))

    def emit(self, kind: str, **details: Any) -> None:
        self.world.emit(kind, self.name, **details)

    def claim(self, what: Any) -> bool:
        """Reserve a thing or a tile until this behaviour ends or is interrupted. False if another has or needs it.

        A thing is an entity or its name. A tile is `(x, y)`, a place's name, `me.tile` or a field of the type `Tile`.
        """
        world, key = self.world, self._key(what)
        if key is None or self.frame is None:
            return False
        if key > 0 and (holder := outermost(world, key)) not in (key, self.entity) and world.has(holder, Mover):
            return False
        if ents_ahead(world, self.entity, key, Standing.KEEPING, 0) >= slots_of(world, key):
            return False
        self.reserve(key, Standing.KEEPING)
        return True

    def _key(self, what: Any) -> int | None:
        """None for an entity that is gone."""
        world = self.world
        if isinstance(what, int | np.integer) and not isinstance(what, Tile):
            if not world.has_had(int(what)):
                raise ValueError(f"{what} is no entity; give a tile as (x, y), or its number as Tile({what})")
            return int(what) if world.exists(int(what)) else None
        goal = Goal((what,)) if isinstance(what, Tile) else self._read(Goal | Named, what)
        if isinstance(goal, str):
            return world.try_named(goal)
        if not 0 < (tile := goal.only_tile or NOWHERE) < len(world.resource(TileMap).tiles):
            raise ValueError(f"only a thing or one tile of the map can be claimed, not {what!r}")
        return key_of_tile(tile)

    def reserve(self, key: int, standing: Standing, ticks_away: int = 0) -> int:
        """Returns the serial of its ticket."""
        assert self.frame is not None
        reserve(self.world, self.entity, self.frame, key, standing, ticks_away)
        return self.frame.tickets[key]

    def release(self) -> None:
        """Give up this behaviour's reservations."""
        if self.frame:
            release(self.world, self.frame)

    @property
    def lacking(self) -> str | None:
        """The thing that `failure` is about."""
        tasks = self.get(Tasks)
        return tasks.all[tasks.current].lacking if tasks.current else None

    def note_progress(self) -> None:
        """Part of an errand is behind it, so its headway is measured afresh."""
        tasks = self.get(Tasks)
        if tasks.current:
            tasks.all[tasks.current].headway = None

    # What happens next

    def done(self) -> Outcome:
        return Outcome()

    def fail(self, reason: str) -> Outcome:
        return Outcome(failure=reason)

    def call(self, *steps: Any, then: Method | None = None, otherwise: Method | None = None) -> Outcome:
        """Run steps in order: `me.call({"fetch": "apple"}, {"use": "apple"}, then=self.rest)`."""
        copies = [clone(step) if isinstance(step, Step) else self._read(Step, step) for step in steps]
        callee = copies[0] if len(copies) == 1 else self.world.registry["step"]["base:do"](copies)
        return Outcome(None, callee, self._name(then), self._name(otherwise))

    def delegate(self, step: Step, *, then: Method | None = None, otherwise: Method | None = None) -> Outcome:
        """`call` without the copy, for a step that was just made and shares nothing that can change."""
        return Outcome(None, step, self._name(then), self._name(otherwise))

    def walk(
        self,
        goal: Any,
        *,
        reach: Reach | None = None,
        watching: bool = False,
        then: Method | None = None,
        otherwise: Method | None = None,
    ) -> Outcome:
        """Go to a goal. If `watching`, the walk also ends as soon as what the ent sees changes."""
        target = self._goal(goal) if reach is None else self._goal(goal).within(reach)
        return self.until(Wait(goal=target, on_sight=watching), then=then, otherwise=otherwise)

    def wait(self, ticks: int = 1, *, then: Method | None = None, reason: str | None = None) -> Outcome:
        """Stand for so many ticks, this one included. A `reason` says why it cannot go on."""
        return self.until(Wait(until_tick=self.world.tick + ticks - 1, reason=reason), then=then)

    def sleep(
        self,
        until: str | Iterable[str] = (),
        *,
        ticks: int | None = None,
        anyone: bool = False,
        watching: bool = False,
        then: Method | None = None,
    ) -> Outcome:
        """Let its other behaviours run until it has an event of these kinds (or `anyone` has), or time is up."""
        kinds = (until,) if isinstance(until, str) else tuple(until)
        last_tick = NEVER if ticks is None else self.world.tick + ticks - 1
        return self.until(Wait(None, last_tick, kinds, from_anyone=anyone, on_sight=watching, asleep=True), then=then)

    def act(
        self,
        action: Act,
        *,
        tile: int = NOWHERE,
        thing: Entity = NO_ENTITY,
        then: Method | None = None,
        otherwise: Method | None = None,
    ) -> Outcome:
        """Spend this tick on one intent."""
        return self.until(Wait(action=action, tile=tile, thing=thing), then=then, otherwise=otherwise)

    def until(self, wait: Wait, *, then: Method | None = None, otherwise: Method | None = None) -> Outcome:
        return Outcome(wait, None, self._name(then), self._name(otherwise))

    def _name(self, method: Method | None) -> str | None:
        """A running behaviour is plain data, so it keeps the name of its next method."""
        if method is None:
            return None
        if self.frame is None or getattr(method, "__self__", None) is not self.frame.behaviour:
            raise TypeError("`then` and `otherwise` take a method of the behaviour itself, such as self.arrive")
        return method.__name__

    def _goal(self, goal: Any) -> Goal:
        if isinstance(goal, Goal):
            return goal
        return Goal((int(goal),)) if type(goal) in (int, Tile) else self._read(Goal, goal)

    def _read(self, cls: Any, value: Any) -> Any:
        if isinstance(value, cls):
            return value
        node = Node.of(value, name_of(self.frame.behaviour) if self.frame else "me")
        return Reader(self.world).read(cls, node)
