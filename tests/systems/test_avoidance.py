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


@pytest.mark.parametrize("moves", ["map.moves=4", "map.moves=8"])
def test_the_scene_of_three_ents_crossing(moves):
    seeing = load("crossing", set=[moves])
    blind = load("crossing", set=[moves, *(f"entities.{name}.Foresight=false" for name in ("west", "east", "north"))])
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


def meeting(rows, **keys):
    return Story(rows, entities={"a": ent("A", {"go_to": "B"}, **keys), "b": ent("B", {"go_to": "A"}, **keys)}).finish()


def test_each_dodges_to_its_own_right():
    story = meeting(["." * 11, "A.........B", "." * 11])
    assert ({y for _, y, _ in story.track("a")}, {y for _, y, _ in story.track("b")}) == ({1, 2}, {0, 1})


@pytest.mark.parametrize("radius", [1, 2])
def test_others_count_only_within_the_radius(radius):
    story = meeting(["." * 11, "A.........B", "." * 11], Foresight={"radius": radius})
    assert bool(overruled(story.world)) == (radius < 2)  # they are two apart when both would step between them


def test_it_does_not_foresee_who_is_behind_a_door():
    story = meeting(["......#......", "A.....+.....B", "......#......"], Foresight={"penalty": 20})
    assert story.track("a")[:6] == [[x, 1, 0] for x in range(6)]
    assert [6, 1, 0] in (story.track("a")[6], story.track("b")[6])  # neither held back
