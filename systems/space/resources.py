"""Setting the fields of plugins' resources from outside."""

from dataclasses import replace
from typing import Any

from ...ecs import Action, Refused, World, action, field
from ...ecs.definitions import is_ours
from ...ecs.schema.nodes import Node, Place, error_at, unknown
from ...ecs.schema.reading import Reader


def users_resource(world: World, name: str, place: Place) -> str:
    """Its qualified name."""
    catalogue = world.registry["resource"]
    qualified = catalogue.try_qualify(name, place.pack)
    if qualified is None:
        raise error_at(place, unknown("resource", name, [cls.__name__ for cls in catalogue if not is_ours(cls)]))
    if is_ours(catalogue[qualified]):
        raise error_at(place, f"{name} is kept by the systems, and cannot be set in content")
    return qualified


@action("set_resource")
class SetResource(Action):
    """Set some fields of a plugin's resource. The others keep their values."""

    resource: str
    to: dict[str, Any] = field(doc="The fields, as under `resources`.")
    pack: str = field(default="", internal=True)

    @classmethod
    def read_arguments(cls, node: Node, reader: Reader) -> "SetResource":
        entries = node.mapping("resource", "to")
        if len(entries) < 2:
            raise node.error("set_resource needs 'resource' and 'to'")
        qualified = users_resource(reader.world, entries["resource"].text(), entries["resource"].place)
        trial = Reader(reader.world, reader.coming_names, trial=True)
        trial.given_fields(reader.world.registry["resource"][qualified], entries["to"])
        return cls(qualified, entries["to"].plain() or {}, node.place.pack)

    def perform(self, world: World) -> None:
        cls = world.registry["resource"][self.resource]
        if (held := world.try_resource(cls)) is None:
            raise Refused(f"this world has no {cls.__name__}")
        given = Node.of(self.to, Place("set_resource", pack=self.pack), quoted=False)
        values = Reader(world, coming_names=None).given_fields(cls, given)
        try:
            replace(held, **values)
        except ValueError as error:  # from the class's own __post_init__
            raise Refused(str(error)) from None
        for name, value in values.items():
            setattr(held, name, value)
