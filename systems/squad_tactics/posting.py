"""The action that overrules one squad's tactics."""

from ...components.battle.plan import Battle
from ...components.battle.state import Service, Squad
from ...components.battle.zones import NO_ZONE
from ...ecs import Action, EntityName, Refused, World, action, field
from ...ecs.schema.nodes import Node, unknown
from ...ecs.schema.reading import Reader
from ..timeline import entity_called
from .options import row_of


class ZoneName(str):
    """A field of this type holds the name of one of the battle's zones."""

    @classmethod
    def read(cls, node: Node, reader: Reader) -> str:
        battle = reader.world.try_resource(Battle)
        names = battle.graph.names if battle else ()
        if node.text() not in names:
            raise node.error(unknown("zone", node.text(), names))
        return node.text()


@action("post")
class Post(Action):
    """Send a squad to a zone next to its own, or keep it in its own. It stays there until it is released."""

    who: EntityName = field(doc="The squad.")
    to: ZoneName | None = field(default=None, doc="The zone. Without one, the squad follows its commander again.")

    def perform(self, world: World) -> None:
        entity = entity_called(world, self.who)
        squad = world.try_get(entity, Squad)
        if squad is None or squad.service != Service.ALIVE:
            raise Refused(f"{self.who} is not a squad in the field")
        graph = world.resource(Battle).graph
        zone = NO_ZONE if self.to is None else graph.names.index(self.to)
        origin = squad.zone if squad.heading == NO_ZONE else squad.heading
        if zone not in (NO_ZONE, origin, *graph.neighbours(origin)):
            raise Refused(f"no road leads from zone {graph.names[origin]} straight to zone {self.to}")
        world.table(Squad)["post"][row_of(world, entity)] = zone
