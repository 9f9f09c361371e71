"""What a caller gives is checked before a kernel can use it as an index."""

import pytest

from entworld.components import Foresight, Goal, Mover, Position, Sight
from entworld.content import load
from entworld.ecs import Refused


def corridor(length=5):
    return load({"map": {"floors": {"ground": "." * length}}, "entities": {"anna": {"is": "ent", "at": [0, 0]}}})


@pytest.mark.parametrize(
    ("cls", "name", "value"),
    [(Foresight, "horizon", 5), (Sight, "radius", -1), (Mover, "speed", 0), (Mover, "speed", float("nan"))],
)
def test_a_column_keeps_to_its_bounds(cls, name, value):
    world = corridor()
    anna, before = world.named("anna"), world.hash()
    with pytest.raises(ValueError, match=f"{cls.__name__}.{name} must be from"):
        setattr(world.get(anna, cls), name, value)
    assert world.hash() == before
    with pytest.raises(ValueError, match=f"{cls.__name__}.{name} must be from"):
        world.create(cls(**{name: value}))


@pytest.mark.parametrize("tile", [-3, 0, 20, 10**6])
def test_a_position_made_by_hand_must_be_on_the_map(tile):
    world = corridor()
    with pytest.raises(Refused, match="off the map"):
        world.add(world.named("anna"), Position(0, 0, 0, tile, tile, tile))
    assert not world.has(world.named("anna"), Position)


def test_a_goal_made_by_hand_must_be_on_the_map():
    world = corridor()
    world.apply(order={"who": "anna", "do": [{"go_to": Goal((10**6,))}]})
    with pytest.raises(Exception, match="off the map"):
        world.step()


def test_a_snapshot_goes_only_into_a_world_of_its_size():
    corridor().restore(corridor().snapshot())
    with pytest.raises(ValueError, match="another map or battle"):
        corridor().restore(corridor(50).snapshot())
    with pytest.raises(ValueError, match="another map or battle"):
        load("crossroads").restore(load("river").snapshot())
