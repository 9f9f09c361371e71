import esper

from entworld.components import Position
from entworld.ecs import component, field


@component
class Footprints:
    tiles: list[tuple[int, int]] = field(factory=list, internal=True)


class LeaveFootprints(esper.Processor):
    def process(self) -> None:
        for _ent, (position, footprints) in esper.get_components(Position, Footprints):
            footprints.tiles.append((position.x, position.y))
