"""The action that overrules a side's commander."""

from typing import Literal

from ...components.battle.plan import Battle
from ...components.battle.state import BY_HAND, SIDES, Board, Force
from ...ecs import Action, Refused, World, action, field
from ...ecs.schema.nodes import Node
from ...ecs.schema.reading import Reader


def count_mismatch(given: int, roads: int) -> str:
    return f"expected {roads} coefficient{'s' * (roads != 1)}, one for each road, found {given}"


@action("command")
class Command(Action):
    """Set a side's coefficients by hand. They stand until the side is handed back to its commander."""

    side: Literal["blue", "red"]
    coefficients: list[float] | None = field(
        default=None, min=0, max=1, doc="One for each road. Without any, the commander takes over again."
    )

    @classmethod
    def read_arguments(cls, node: Node, reader: Reader) -> "Command":
        command, battle = reader.record(cls, node), reader.world.try_resource(Battle)
        if battle is None:
            raise node.error("this scenario has no battle to command")
        if command.coefficients is not None and len(command.coefficients) != len(battle.graph.roads):
            raise node.error(count_mismatch(len(command.coefficients), len(battle.graph.roads)))
        return command

    def perform(self, world: World) -> None:
        if not world.has_any(Battle):
            raise Refused("there is no battle")
        side = SIDES.index(self.side)
        world.table(Force)["commander"][side :: len(SIDES)] = side if self.coefficients is None else BY_HAND
        if self.coefficients is not None:
            world.resource(Board).coefficients[:, side] = self.coefficients
