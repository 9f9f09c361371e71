"""The entity-component core. It knows nothing of tiles or battles."""

from .definitions import (
    Action,
    Phase,
    Postponed,
    action,
    component,
    keeps_running,
    on_add,
    on_event,
    on_remove,
    resource,
    system,
)
from .events import Event
from .fields import Entity, field
from .identity import Identity
from .jit.kernels import kernel
from .schema.nodes import ContentError, Refused
from .schema.reading import EntityName, PrototypeName
from .state.snapshots import Snapshot
from .world import World

__all__ = [
    "Action",
    "ContentError",
    "Entity",
    "EntityName",
    "Event",
    "Identity",
    "Phase",
    "Postponed",
    "PrototypeName",
    "Refused",
    "Snapshot",
    "World",
    "action",
    "component",
    "field",
    "keeps_running",
    "kernel",
    "on_add",
    "on_event",
    "on_remove",
    "resource",
    "system",
]
