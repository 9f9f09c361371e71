import pytest
from stories import Story, ent
from trials import crossings

from entworld.components import Mover
from entworld.content import load


def overruled(world):
    return int(world.table(Mover)["overruled"].sum())


def test_foresight_halves_the_overruled_moves_for_little_delay():
    (with_it, ticks_with), (without, ticks_without) = (crossings(range(30), foresight=on) for on in (True, False))
    assert with_it <= without / 2
    assert ticks_with <= 1.05 * ticks_without


def test_the_scene_of_three_ents_crossing():
    seeing = load("crossing")
    blind = load("crossing", set=[f"entities.{name}.Foresight=false" for name in ("west", "east", "north")])
    seeing.step(20), blind.step(20)
    assert seeing.finished
    assert overruled(seeing) == 0 < overruled(blind)


@pytest.mark.parametrize("length", [9, 10])
@pytest.mark.parametrize("seed", range(5))
def test_two_head_on_do_not_dodge_to_the_same_side(length, seed):
    rows = ["." * (length + 2), "A" + "." * length + "B", "." * (length + 2)]
    story = Story(rows, entities={"a": ent("A", {"go_to": "B"}), "b": ent("B", {"go_to": "A"})}, seed=seed).finish()
    assert story.world.tick <= length + 1 + 2
    assert overruled(story.world) == 0
