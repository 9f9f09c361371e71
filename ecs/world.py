"""The world: entities, resources, the pipeline, and everything that enters from outside."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

import esper
import numpy as np

from . import pipeline
from .batches import IndexedMaker, Naming
from .definitions import Action, options_of
from .events import Event
from .fields import NO_ENTITY, Array, Entity, fields_of
from .gc_pause import gc_paused
from .identity import Identity, identity
from .population import Population
from .randomness import Streams
from .registry import Registry
from .schema.moulds import Moulds, spawn_node
from .schema.nodes import ContentError, Node, Obstructed, Problem, Refused
from .schema.prototypes import EntitySpec, Prototypes
from .schema.reading import Reader
from .state import snapshots
from .state.freezing import thaw
from .state.snapshots import Snapshot

A = TypeVar("A")
MOST_DEPARTED = 1000


@dataclass(slots=True)
class Ledger:
    """The world's own share of the state."""

    seed: int = 0
    dice: dict[str, Any] = field(default_factory=dict)
    stopped: bool = False
    actions: list[Action] = field(default_factory=list)
    hopeless: int = 0
    events: list[Event] = field(default_factory=list)
    serials: dict[str, int] = field(default_factory=dict)
    departed: set[str] = field(default_factory=set)  # the chosen names of founders
    departed_lately: dict[str, Entity] = field(default_factory=dict)  # and of the others
    first_newcomer: Entity = 0


def remember_the_latest(known: dict[str, A], name: str, value: A) -> A | None:
    """Keeps what is known of the departed from growing for ever. Returns what it forgot."""
    known.pop(name, None)
    known[name] = value
    return known.pop(next(iter(known))) if len(known) > MOST_DEPARTED else None


class World(Population):
    """Entities and the systems that advance them. `entworld.content.load` makes one from a scenario."""

    def __init__(
        self,
        plugins: Registry | object = (),
        *,
        seed: int = 0,
        overrides: Mapping[str, str | None] | None = None,
    ) -> None:
        if isinstance(plugins, Registry):
            super().__init__(plugins)
        else:
            super().__init__(Registry())
            self.registry.take_up(plugins)
        self.tick = 0
        self.prototypes = Prototypes(self.registry)
        self.moulds = Moulds()
        self.stages = pipeline.arrange(self.registry, overrides or {})
        self.inputs: list[tuple[int, dict[str, Any]]] | None = None
        """Set this to a list to record each `apply` with the tick after which it was made."""
        self.ground: object = None
        """The sizes of its map and battle, for which its caches are made, and which a snapshot must share."""
        self._streams = Streams(seed)
        self._ledger = Ledger()
        self._resources: dict[type, Any] = {Ledger: self._ledger}
        self._constants: dict[type, Any] = {}
        self._caches: dict[object, Any] = {}
        self._delivered = 0
        self._ticking = False
        self._listeners: list[tuple[str | None, Callable[[Event], object]]] = []
        self._handlers: dict[str, list[Callable[[World, Event], None]]] = {}
        for cls in self.registry["resource"]:
            if all(each.make_default for each in fields_of(cls)):
                self._resources[cls] = cls()
        pipeline.install(self, self.stages)

    # Entities

    def spawn(self, prototype: str | list[str], /, *, name: str | None = None, **content: Any) -> Entity:
        """Make an entity from a prototype. Keywords are its keys in YAML: `at=(3, 4)`, `Hunger={...}`."""
        if (mould := self.moulds.mould(self, prototype, content)) and (held := mould.cast(self, content)) is not None:
            return self._assemble(mould.fixed, held, name, mould.stem)
        return self.build(self.prototypes.resolve(spawn_node(prototype, content)), name)

    def build(
        self,
        spec: EntitySpec,
        name: str | None = None,
        *,
        stem: str | None = None,
        reader: Reader | None = None,
    ) -> Entity:
        """Make an entity. With no name it is `stem-1`, `stem-2` and so on."""
        held = self.prototypes.parts(spec, reader or Reader(self))
        return self._assemble(spec, held, name, stem or spec.stem)

    def _assemble(self, spec: EntitySpec, held: dict[type, Any], name: str | None, stem: str) -> Entity:
        serials = self._ledger.serials
        serial, called = serials.get(stem, 0), name
        while called is None or (name is None and called in self._by_name()):
            serial += 1
            called = f"{stem}-{serial}"
        held[Identity] = identity(called, spec.lineage)
        try:
            entity = self._create(held, called, name is not None)
        except Refused as refusal:
            problem = Problem(spec.place, f"{called}: {refusal}")
            raise (Obstructed if refusal.passing else ContentError)(problem) from None
        if name is None and serial > serials.get(stem, 0):  # its hooks may have made more
            serials[stem] = serial
        return entity

    def build_many(
        self, spec: EntitySpec, count: int, components: dict[type, Array | IndexedMaker]
    ) -> list[Entity] | None:
        """As `create_many`, with the names that `build` would give. None also if one of those is taken."""
        stem, first = spec.stem, self._ledger.serials.get(spec.stem, 0) + 1
        naming, chosen = Naming(stem, first, spec.lineage), self._chosen_names
        may_clash = len(chosen) > count or any(name.startswith(stem) for name in chosen)
        if may_clash and not chosen.isdisjoint(map(naming.name, range(count))):
            return None
        made = self.create_many(count, naming, components)
        if made:
            self._ledger.serials[stem] = first + count - 1
        return made

    def is_founder(self, entity: Entity) -> bool:
        """Whether it was made before the first tick."""
        return not self._ledger.first_newcomer or entity < self._ledger.first_newcomer

    def _note_departure(self, entity: Entity, name: str) -> None:
        if self._knows_name(name):
            return
        if self.is_founder(entity):
            self._ledger.departed.add(name)
        else:
            remember_the_latest(self._ledger.departed_lately, name, entity)

    def _knows_name(self, name: str) -> bool:
        """Whether the entity exists or once did, or an action that is queued will make it."""
        stem, _, serial = name.rpartition("-")
        return (
            self.try_named(name) is not None
            or name in self._ledger.departed
            or name in self._ledger.departed_lately
            or (serial.isdecimal() and int(serial) <= self._ledger.serials.get(stem, -1))
            or any(getattr(each, "name", None) == name for each in self._ledger.actions)
        )

    # What belongs to the whole world

    def has_any(self, cls: type) -> bool:
        """Whether the world has a component, a resource or a constant of this type."""
        return cls in self._store.holders or cls in self._resources or cls in self._constants

    def resource(self, cls: type[A]) -> A:
        """The resource or constant of this type."""
        try:
            return self._resources[cls] if cls in self._resources else self._constants[cls]  # type: ignore[no-any-return]
        except KeyError:
            raise LookupError(f"this world has no {cls.__name__}") from None

    def try_resource(self, cls: type[A]) -> A | None:
        return self._resources.get(cls, self._constants.get(cls))

    def add_resource(self, value: object, *, constant: bool = False) -> None:
        """A `constant` comes from content and never changes, so snapshots and the hash leave it out."""
        (self._constants if constant else self._resources)[type(value)] = value

    def constants(self) -> list[object]:
        return list(self._constants.values())

    def cache(self, make: Callable[["World"], A]) -> A:
        """`make(world)`, made once. It must not hold the world, nor ever change a result.

        A restore drops it, unless it has a method `restored()`, which is then called.
        """
        if (known := self._caches.get(make)) is None and make not in self._caches:
            known = self._caches[make] = make(self)
        return known  # type: ignore[return-value]

    def cached(self, make: Callable[["World"], A]) -> A | None:
        """The cache, if it has been made."""
        return self._caches.get(make)

    def forget(self, make: Callable[["World"], object]) -> None:
        """Drop a cache."""
        self._caches.pop(make, None)

    @property
    def seed(self) -> int:
        return self._streams.seed

    def random(self, name: str = "default") -> np.random.Generator:
        """The seeded generator of this name. Its state is part of the world's."""
        return self._streams.get(name)

    @contextmanager
    def sparing_the_dice(self) -> Iterator[None]:
        """Whatever is drawn inside the block is put back."""
        state = self._streams.state()
        try:
            yield
        finally:
            self._streams.restore(self.seed, state)

    # Time

    def apply(self, **actions: Any) -> None:
        """Check timeline actions now, and perform them at the start of the next tick."""
        nodes = [Node.of({name: value}, "apply") for name, value in actions.items()]
        for node in nodes:  # a refused call must not have drawn from the world's dice
            Reader(self, trial=True).definition("action", node)
        self._ledger.actions.extend(Reader(self).definition("action", node) for node in nodes)
        if self.inputs is not None and not self._ticking:
            self.inputs.extend((self.tick, node.plain()) for node in nodes)

    @property
    def queued_actions(self) -> list[Action]:
        return self._ledger.actions

    @property
    def hopeless_actions(self) -> int:
        return self._ledger.hopeless

    def put_off(self, actions: list[Action], *, hopeless: bool) -> None:
        """Return actions to the head of the queue. `hopeless` ones are still tried, but keep no run going."""
        self._ledger.actions[:0] = actions
        self._ledger.hopeless = len(actions) if hopeless else 0

    def emit(self, kind: str, who: Entity | str | None = None, **details: Any) -> None:
        """Report an event. Details should be plain data, as they go into traces."""
        name = who if who is None or isinstance(who, str) else self.name_of(who)
        self._ledger.events.append(Event(self.tick, kind, name, details))

    def on(self, kind: str | None, listener: Callable[[Event], object]) -> None:
        """Call `listener(event)` after each tick, for its events of this kind, or of any kind for None."""
        self._listeners.append((kind, listener))

    def _deliver_events(self) -> None:
        events = self._ledger.events
        while self._delivered < len(events):
            event = events[self._delivered]
            self._delivered += 1
            kind = event.kind
            if kind not in self._handlers:
                self._handlers[kind] = [each for each in self.registry["on_event"] if options_of(each) in (None, kind)]
            for handler in self._handlers[kind]:
                try:
                    handler(self, event)
                except Exception as error:
                    error.add_note(f"in a handler of the event {kind}")
                    raise

    def step(self, ticks: int = 1) -> list[Event]:
        """Advance by this many ticks, and return their events."""
        if self._ticking:
            raise RuntimeError("a system cannot step its own world")
        happened: list[Event] = []
        for _ in range(ticks):
            self._store.enter()
            self._settle_deletions()
            self._ledger.first_newcomer = self._ledger.first_newcomer or self._store.counter.upcoming
            self.tick += 1
            self._ticking = True
            try:
                with gc_paused():
                    esper.process()
            finally:
                self._ticking = False
            events, self._ledger.events, self._delivered = self._ledger.events, [], 0
            happened += events
            for event in events if self._listeners else ():
                for kind, listener in self._listeners:
                    if kind is None or kind == event.kind:
                        listener(event)
        return happened

    def _run_processor(self, processor: esper.Processor) -> None:
        """Run a plain esper processor, and let tables and hooks catch up with what it deleted."""
        self._store.enter()
        before = dict(self._entities)
        processor.process()
        self._store.layout = None
        for entity in sorted(before.keys() - self._entities.keys()):
            self._store.reinstate(entity, before[entity].items())
            self.remove(entity)
        self._settle_deletions()

    def _settle_deletions(self) -> None:
        if self._store.doomed:
            for entity in sorted(self._store.doomed):
                self.remove(entity)
            self._store.doomed.clear()

    def stop(self) -> None:
        """Declare the run finished, whatever is still going on."""
        self._ledger.stopped = True

    @property
    def finished(self) -> bool:
        if self._ledger.stopped:
            return True
        pending = len(self._ledger.actions) > self._ledger.hopeless
        return not (pending or any(test(self) for test in self.registry["keeps_running"]))

    @property
    def in_tick(self) -> bool:
        """Whether its systems are running just now."""
        return self._ticking

    def timings(self) -> dict[str, float]:
        """Seconds spent in each system so far, in pipeline order."""
        return {stage.name.removeprefix("base:"): stage.seconds for stage in self.stages if stage.definition}

    # State

    def snapshot(self) -> Snapshot:
        self._ledger.seed, self._ledger.dice = self.seed, self._streams.state()
        return snapshots.take(self._store, self.tick, self._resources, self.ground)

    def restore(self, snapshot: Snapshot) -> None:
        """Return to a snapshot of this world, or of one loaded from the same content.

        Plain components and resources are replaced by copies, so fetch them again afterwards.
        """
        if snapshot.ground and self.ground and snapshot.ground != self.ground:
            raise ValueError("this snapshot is of a world with another map or battle")
        if not snapshots.put_back(self._store, snapshot):
            self._listed = {each.name: entity for entity, each in sorted(snapshot.identities.items())}
            self._chosen_names, self._first_unlisted = set(self._listed), NO_ENTITY
        self.tick = snapshot.tick
        self._resources = {cls: thaw(frozen) for cls, frozen in snapshot.resources.items()}
        self._ledger, self._delivered = self._resources[Ledger], 0
        self._streams.restore(self._ledger.seed, self._ledger.dice)
        self._caches = {make: cache for make, cache in self._caches.items() if hasattr(cache, "restored")}
        for cache in self._caches.values():
            cache.restored()

    def hash(self) -> str:
        """A digest of all that affects the future. It compares within one release and platform."""
        return self.snapshot().hash()
