"""The world: entities, resources, the pipeline, and everything that enters from outside."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar, overload

import esper
import numpy as np

from . import pipeline, snapshots
from .chance import Streams
from .definitions import Action, component_options, options_of
from .events import Event
from .fields import Array, Entity, fields_of
from .freezing import thaw
from .identity import Identity
from .prototypes import Blueprint, Prototypes
from .reading import Reader
from .registry import Registry, bare
from .snapshots import Snapshot
from .source import ContentError, Node, Obstructed, Problem, Refused, unknown
from .store import Store

A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")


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
    departed: set[str] = field(default_factory=set)  # only names that were chosen, so it stays small


class World:
    """Entities and the systems that advance them. `entworld.content.load` makes one from a scenario."""

    def __init__(
        self,
        plugins: Registry | object = (),
        *,
        seed: int = 0,
        overrides: Mapping[str, str | None] | None = None,
    ) -> None:
        if isinstance(plugins, Registry):
            self.registry = plugins
        else:
            self.registry = Registry()
            self.registry.take_up(plugins)
        self.tick = 0
        self.prototypes = Prototypes(self.registry)
        self.stages = pipeline.arrange(self.registry, overrides or {})
        self.inputs: list[tuple[int, dict[str, Any]]] | None = None
        """Set this to a list to record each `apply` with the tick after which it was made."""
        self._store = Store()
        self._entities = self._store.entities
        self._streams = Streams(seed)
        self._ledger = Ledger()
        self._resources: dict[type, Any] = {Ledger: self._ledger}
        self._constants: dict[type, Any] = {}
        self._caches: dict[object, Any] = {}
        self._by_name: dict[str, Entity] = {}
        self._leaving: set[Entity] = set()
        self._delivered = 0
        self._ticking = False
        self._listeners: list[tuple[str | None, Callable[[Event], object]]] = []
        self._add_hooks = [(options_of(hook), hook) for hook in self.registry["on_add"]]
        self._remove_hooks = [(options_of(hook), hook) for hook in self.registry["on_remove"]]
        self._handlers = [(options_of(handler), handler) for handler in self.registry["on_event"]]
        for cls in self.registry["resource"]:
            if all(each.make_default for each in fields_of(cls)):
                self._resources[cls] = cls()
        pipeline.install(self, self.stages)

    # Entities

    def create(self, *components: object, name: str | None = None) -> Entity:
        """Make an entity from component values."""
        return self._create(None if name is None else Identity(name), components)

    def spawn(self, prototype: str | list[str], /, *, name: str | None = None, **content: Any) -> Entity:
        """Make an entity from a prototype. Keywords are its keys in YAML: `at=(3, 4)`, `Hunger={...}`."""
        entries = {"is": prototype, **{key.rstrip("_"): value for key, value in content.items()}}
        return self.build(self.prototypes.resolve(Node.of(entries, "spawn")), name)

    def build(
        self,
        blueprint: Blueprint,
        name: str | None = None,
        *,
        stem: str | None = None,
        reader: Reader | None = None,
    ) -> Entity:
        """Make an entity from a blueprint. With no name it is `stem-1`, `stem-2` and so on."""
        components = self.prototypes.build(blueprint, reader or Reader(self))
        stem = stem or (bare(blueprint.lineage[0]) if blueprint.lineage else "entity")
        serial = self._ledger.serials.get(stem, 0) + 1
        while name is None and f"{stem}-{serial}" in self._by_name:
            serial += 1
        identity = Identity(f"{stem}-{serial}" if name is None else name, blueprint.lineage)
        try:
            entity = self._create(identity, components)
        except Refused as refusal:
            problem = Problem(blueprint.place, f"{identity.name}: {refusal}")
            raise (Obstructed if refusal.passing else ContentError)(problem) from None
        if name is None:
            self._ledger.serials[stem] = max(serial, self._ledger.serials.get(stem, 0))
        return entity

    def _create(self, identity: Identity | None, components: Any) -> Entity:
        if identity and identity.name in self._by_name:
            raise Refused(f"the name '{identity.name}' is taken")
        entity = self._store.create()
        if identity:
            self._by_name[identity.name] = entity
            components = (identity, *components)
        try:
            self.add(entity, *components)
        except Exception:
            self.remove(entity)
            raise
        return entity

    def remove(self, entity: Entity) -> None:
        """Remove an entity at once. Removing one that is already gone does nothing."""
        if entity not in self._entities or entity in self._leaving:
            return
        self._leaving.add(entity)
        try:
            held = self._entities[entity]
            for cls, hook in self._remove_hooks:
                if cls in held:
                    hook(self, entity)
            if Identity in held:
                name = held[Identity].name
                del self._by_name[name]
                if not self._knows_name(name):
                    self._ledger.departed.add(name)
            self._store.delete(entity)
        finally:
            self._leaving.discard(entity)

    def exists(self, entity: Entity) -> bool:
        return entity in self._entities

    def named(self, name: str) -> Entity:
        if name not in self._by_name:
            raise LookupError(unknown("entity", name, self._by_name))
        return self._by_name[name]

    def try_named(self, name: str) -> Entity | None:
        return self._by_name.get(name)

    def names(self) -> list[str]:
        return list(self._by_name)

    def name_of(self, entity: Entity) -> str:
        identity = self.try_get(entity, Identity)
        return identity.name if identity else f"#{entity}"

    def _knows_name(self, name: str) -> bool:
        """Whether the entity exists or once did, or an action that is queued will make it."""
        stem, _, serial = name.rpartition("-")
        return (
            name in self._by_name
            or name in self._ledger.departed
            or (serial.isdecimal() and int(serial) <= self._ledger.serials.get(stem, -1))
            or any(getattr(each, "name", None) == name for each in self._ledger.actions)
        )

    # Components

    def add(self, entity: Entity, *components: object) -> None:
        """Give an entity components, replacing any of the same type."""
        held = self._held_by(entity)
        added = [type(value) for value in components]
        for cls, value in zip(added, components):
            self.discard(entity, cls)
            self._store.attach(entity, cls, value)
        for cls in added:  # grows as requirements are met
            for required in component_options(cls).requires:
                if required not in held:
                    self._store.attach(entity, required, required())
                    added.append(required)
        for cls, hook in self._add_hooks:
            if cls in added and cls in held:
                hook(self, entity)

    def discard(self, entity: Entity, cls: type) -> None:
        """Take a component from an entity, if it has one."""
        if self.has(entity, cls):
            for hooked, hook in self._remove_hooks:
                if hooked is cls:
                    hook(self, entity)
            self._store.detach(entity, cls)

    def _held_by(self, entity: Entity) -> dict[type, Any]:
        if entity not in self._entities:
            hint = "; look names up with world.named" if isinstance(entity, str) else ""
            raise LookupError(f"there is no entity {entity!r}{hint}")
        return self._entities[entity]

    def get(self, entity: Entity, cls: type[A]) -> A:
        try:
            return self._entities[entity][cls]  # type: ignore[no-any-return]
        except KeyError:
            self._held_by(entity)
            raise LookupError(f"{self.name_of(entity)} has no {cls.__name__}") from None

    def try_get(self, entity: Entity, cls: type[A]) -> A | None:
        held = self._entities.get(entity)
        return held.get(cls) if held else None

    def has(self, entity: Entity, cls: type) -> bool:
        return cls in self._entities.get(entity, ())

    def has_any(self, cls: type) -> bool:
        """Whether the world has a component, a resource or a constant of this type."""
        return cls in self._store.holders or cls in self._resources or cls in self._constants

    def components(self, entity: Entity) -> dict[type, Any]:
        return dict(sorted(self._held_by(entity).items(), key=lambda item: item[0].__name__))

    @overload
    def query(self, a: type[A], /) -> Iterator[tuple[Entity, A]]: ...
    @overload
    def query(self, a: type[A], b: type[B], /) -> Iterator[tuple[Entity, A, B]]: ...
    @overload
    def query(self, a: type[A], b: type[B], c: type[C], /) -> Iterator[tuple[Entity, A, B, C]]: ...
    @overload
    def query(self, *types: type) -> Iterator[tuple[Any, ...]]: ...
    def query(self, *types: type) -> Iterator[tuple[Any, ...]]:
        """Each entity that has all these components, with them, in entity order.

        The loop may change the world: what it removes is skipped, and what it adds waits for the next query.
        """
        for entity in sorted(set.intersection(*(self._store.holders.get(cls, set()) for cls in types))):
            try:
                held = self._entities[entity]
                found = (entity, *[held[cls] for cls in types])
            except KeyError:
                continue
            yield found

    def table(self, cls: type) -> Array:
        """The record array of a columnar component. It is valid until such a component comes or goes."""
        return self._store.table(cls).rows

    def version(self, cls: type) -> int:
        """A number that changes whenever the rows of a columnar component move."""
        return self._store.table(cls).version

    def rows(self, *types: type) -> Array:
        """For the entities with all these columnar components, one array of row numbers for each table."""
        return self._store.aligned_rows(types)

    # What belongs to the whole world

    def resource(self, cls: type[A]) -> A:
        """The resource or constant of this type."""
        found = self.try_resource(cls)
        if found is None:
            raise LookupError(f"this world has no {cls.__name__}")
        return found

    def try_resource(self, cls: type[A]) -> A | None:
        return self._resources.get(cls, self._constants.get(cls))

    def add_resource(self, value: object, *, constant: bool = False) -> None:
        """A `constant` comes from content and never changes, so snapshots and the hash leave it out."""
        (self._constants if constant else self._resources)[type(value)] = value

    def cache(self, make: Callable[["World"], A]) -> A:
        """`make(world)`, made once. It must not hold the world, nor ever change a result.

        A restore drops it, unless it has a method `restored()`, which is then called.
        """
        if make not in self._caches:
            self._caches[make] = make(self)
        return self._caches[make]  # type: ignore[no-any-return]

    def cached(self, make: Callable[["World"], A]) -> A | None:
        """The cache, if it has been made."""
        return self._caches.get(make)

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
            for kind, handler in self._handlers:
                if kind is None or kind == event.kind:
                    handler(self, event)

    def step(self, ticks: int = 1) -> list[Event]:
        """Advance by this many ticks, and return their events."""
        if self._ticking:
            raise RuntimeError("a system cannot step its own world")
        happened: list[Event] = []
        for _ in range(ticks):
            self._store.enter()
            self._settle_deletions()
            self.tick += 1
            self._ticking = True
            try:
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

    def timings(self) -> dict[str, float]:
        """Seconds spent in each system so far, in pipeline order."""
        return {stage.name.removeprefix("base:"): stage.seconds for stage in self.stages if stage.definition}

    # State

    def snapshot(self) -> Snapshot:
        self._ledger.seed, self._ledger.dice = self.seed, self._streams.state()
        return snapshots.take(self._store, self.tick, self._resources)

    def restore(self, snapshot: Snapshot) -> None:
        """Return to a snapshot of this world, or of one loaded from the same content.

        Plain components and resources are replaced by copies, so fetch them again afterwards.
        """
        if not snapshots.put_back(self._store, snapshot):
            self._by_name = {identity.name: entity for entity, identity in sorted(snapshot.identities.items())}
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
