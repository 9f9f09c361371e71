"""Items, and holding them."""

from ..ecs import Entity, PrototypeName, component, field

MAX_COUNT = 1_000_000_000
"""Of things or users, wherever content gives a number of them."""


@component
class Item:
    """A thing that lies on a tile or is held. Set its fields before it is placed."""

    blocks: bool = field(default=False, doc="Whether it keeps ents off its tile.")
    fixed: bool = field(default=False, doc="Whether it is too heavy to pick up.")
    stack: int | None = field(
        default=None, min=1, max=MAX_COUNT, doc="With so many things on a tile, it is put down on the next."
    )


@component(short={"holds": "starts_with"})
class Inventory:
    """What an ent carries, or a container holds."""

    capacity: int = field(default=8, min=0, doc="How many things fit.")
    starts_with: list[PrototypeName] = field(factory=list, doc="Made with the entity.")
    closed: bool = field(default=False, doc="For a container: its contents are hidden until an ent opens it.")
    items: list[Entity] = field(factory=list, internal=True)
    revision: int = field(default=0, derived=True, doc="Rises whenever `items` changes.")


@component(internal=True)
class Held:
    by: Entity
    in_the_way: bool = field(default=False, doc="It was only picked up to clear a path.")
    in_passing: bool = field(default=False, doc="It was only picked up for the wishlist.")
    taken_from: int = field(default=0, doc="The tile where it lay, if it was picked up.")
    taken_out_of: Entity = field(default=0, doc="The container on that tile that it was in.")

    @property
    def incidental(self) -> bool:
        return self.in_the_way or self.in_passing


@component(internal=True)
class Delivered:
    """A thing that a step put where it lies. Wishes leave it alone, and it is not cleared away."""

    tick: int
