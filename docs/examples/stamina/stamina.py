from entworld.components import Mover, Position
from entworld.ecs import Phase, World, component, field, kernel, system

TIRED_SPEED = 0.5


@component(columnar=True)
class Stamina:
    """Steps that an ent can still take at full speed."""

    left: float = field(default=10.0, min=0)
    most: float = field(default=10.0, min=0)
    recovery: float = field(default=0.25, min=0, doc="Regained in each tick without a step.")


@system(Phase.SETTLE, needs=[Stamina])
def tire(world: World) -> None:
    rows = world.rows(Stamina, Position, Mover)  # for each table, the rows of the ents that have all three
    spend(world.table(Stamina), world.table(Position), world.table(Mover), rows)


@kernel
def spend(staminas, positions, movers, rows):
    for index in range(rows.shape[1]):
        stamina, position, mover = staminas[rows[0, index]], positions[rows[1, index]], movers[rows[2, index]]
        change = stamina.recovery if position.tile == position.previous else -1.0
        stamina.left = min(max(stamina.left + change, 0.0), stamina.most)
        mover.speed = 1.0 if stamina.left >= 1 else TIRED_SPEED
