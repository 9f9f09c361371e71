"""Events: what happened, in the order in which it happened."""

from dataclasses import dataclass
from typing import Any


@dataclass(slots=True)
class Event:
    """`who` is an entity's name. Details read as attributes: `event.what`."""

    tick: int
    kind: str
    who: str | None
    details: dict[str, Any]

    def __getattr__(self, name: str) -> Any:
        if name == "details" or name not in self.details:
            raise AttributeError(f"this event has no '{name}'")
        return self.details[name]

    def record(self) -> dict[str, Any]:
        """The event as it stands in a trace."""
        return {"tick": self.tick, "kind": self.kind, "who": self.who, **self.details}
