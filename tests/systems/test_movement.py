import random

import pytest
from buildings import building, open_ground
from referee import Plan, Referee
from stories import Story, ent, walker

from entworld.components import Act, Intent, Position
from entworld.components.motion import Route
from entworld.ecs import Phase, system
from entworld.systems.movement.stalls import MOST_TILES
from entworld.systems.navigation import navigator


def trading_places(drawing, kind=walker, seed=0, **keys):
    entities = {"a": kind("A", {"go_to": "B"}, **keys), "b": kind("B", {"go_to": "A"}, **keys)}
    return Story(drawing, entities=entities, seed=seed)


def assert_all_home(story, goals):
    assert {name: story.at(name) for name in goals} == {name: list(goal) for name, goal in goals.items()}
    assert not story.happened("failed")


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("kind", [ent, walker])
def test_two_trade_places_through_a_doorway(kind, seed):
    story = trading_places(["..#..", "A.+.B", "..#.."], kind, seed).finish(20)
    assert_all_home(story, {"a": story.places["B"], "b": story.places["A"]})


def test_two_that_cannot_pass_are_both_blocked():
    story = trading_places("A.+.B").finish()
    assert [(story.ent(name)["status"], story.ent(name)["reason"]) for name in "ab"] == [("failed", "blocked")] * 2


@pytest.mark.parametrize("seed", range(20))
def test_an_exchange_in_a_dead_end(seed):
    length = 2 + seed % 7
    story = trading_places(["." + "#" * length, "." * (length - 1) + "AB", "." + "#" * length], seed=seed).finish(80)
    assert_all_home(story, {"a": story.places["B"], "b": story.places["A"]})


@pytest.mark.parametrize("seed", range(5))
def test_three_reverse_their_order_in_a_dead_end(seed):
    goals = {"a": (6, 2, 0), "b": (5, 2, 0), "c": (4, 2, 0)}
    entities = {name: walker(name.upper(), {"go_to": goal}) for name, goal in goals.items()}
    story = Story([".######", ".######", "....ABC", ".######", ".######"], entities=entities, seed=seed).finish(200)
    assert_all_home(story, goals)


def test_a_single_niche_is_enough_to_pass():
    story = trading_places(["A.........B", "##.########"]).finish(100)
    assert_all_home(story, {"a": story.places["B"], "b": story.places["A"]})


def test_one_may_step_where_another_is_leaving():
    entities = {name: walker([x, 0], {"go_to": [x + 4, 0]}) for x, name in enumerate("abc")}
    assert Story("." * 7, entities=entities).finish().world.tick == 4


def test_an_idle_ent_makes_way_and_returns_to_its_spot():
    story = Story(["A.I..G", "###.##"], entities={"a": walker("A", {"go_to": "G"}), "idle": walker("I")}).finish(40)
    assert_all_home(story, {"a": story.places["G"], "idle": story.places["I"]})
    assert story.ent("idle")["moves"] > 0


def test_two_with_one_goal_both_arrive_and_the_run_ends():
    story = Story(["A.G..B", "......"], entities={name: walker(name.upper(), {"go_to": "G"}) for name in "ab"}).finish(
        30
    )
    assert [story.ent(name)["status"] for name in "ab"] == ["done", "done"]


def test_more_ents_than_an_area_holds_all_visit_it_and_the_run_ends():
    guests = {"is": "walker", "count": 12, "in": "hall", "do": [{"go_to": "corner"}]}
    names = {"rooms": {"hall": [0, 0]}, "areas": {"corner": [[0, 0], [1, 1]]}}
    story = Story(["." * 8] * 6, map=names, entities={"guest": guests}).finish()
    assert len(story.happened("done")) == 12


def test_patience_does_not_run_in_a_queue():
    hall = ["." * 12 + ("+" if y == 5 else "#") + "." * 12 for y in range(11)]
    guests = {"is": "walker", "count": 100, "in": "west", "Mover": {"patience": 3}, "do": [{"go_to": [24, 5]}, "leave"]}
    story = Story(hall, map={"rooms": {"west": [0, 0]}}, entities={"guest": guests}).finish()
    assert len(story.happened("left")) == 100


@pytest.mark.parametrize("blocker", [{"yields": False}, {"team": 2}])
def test_an_ent_that_will_not_make_way_is_walked_round(blocker):
    entities = {"a": walker("A", {"go_to": "G"}, Mover={"team": 1}), "b": walker("B", Mover=blocker)}
    story = Story(["A.B.G", ".###.", "....."], entities=entities).finish()
    assert (story.ent("a")["status"], story.ent("b")["moves"]) == ("done", 0)
    shut = Story("A.B.G", entities=entities).finish()
    assert (shut.ent("a")["reason"], shut.ent("b")["moves"]) == ("blocked", 0)


@pytest.mark.parametrize("kind", [ent, walker])
@pytest.mark.parametrize("leaves", [True, False])
def test_a_way_that_was_given_up_is_tried_again_when_no_other_is_left(kind, leaves):
    entities = {"a": kind("A", {"go_to": "B"}), "post": walker("P", Mover={"yields": False})}
    story = Story(["A.P.B", *[".###."] * MOST_TILES, "..D.."], entities=entities)  # too far round for a joint search
    while story.at("a")[1] == 0:
        story.step()
    story.world.apply(set_tile={"at": "D", "to": "#"})
    if leaves:
        story.world.apply(remove="post")
    story.finish()
    assert (story.ent("a")["status"], story.ent("a")["reason"]) == (("done", None) if leaves else ("failed", "blocked"))


def test_a_slow_ent_takes_longer():
    assert Story("A.....G", entities={"a": walker("A", {"go_to": "G"}, Mover={"speed": 0.5})}).finish().world.tick == 12


def test_a_users_intent_moves_an_ent_but_never_through_a_wall_or_far():
    def steering(offset):
        @system(Phase.DECIDE)
        def steer(world):
            for _, position, intent in world.query(Position, Intent):
                intent.action, intent.tile = Act.MOVE, position.tile + offset

        return Story("A..#.", entities={"a": walker("A")}, plugins=[steer]).step(6).at("a")

    assert [steering(offset) for offset in (1, 2, 10**6, -(10**6))] == [[2, 0, 0], *[[0, 0, 0]] * 3]


def crowd_with_goals(make, count, seed):
    rng = random.Random(seed)
    floors, stairs = make(rng)
    plan = Plan(floors, stairs, solid="t")
    tiles = sorted(max((plan.distances(tile) for tile in rng.sample(plan.open_tiles(), 4)), key=len))
    goals = dict(zip(map(str, range(count)), rng.sample(tiles, count)))
    entities = {name: walker(at, {"go_to": goal}) for (name, goal), at in zip(goals.items(), rng.sample(tiles, count))}
    return Story(*floors, map={"stairs": stairs}, entities=entities, seed=seed), goals


@pytest.mark.parametrize(("make", "count"), [(building, 40), (open_ground, 400)])
@pytest.mark.parametrize("seed", range(3))
def test_a_crowd_gets_home(make, count, seed):
    story, goals = crowd_with_goals(make, count, seed)
    assert_all_home(story.finish(1500), goals)


@pytest.mark.parametrize(
    ("after", "fault"),
    [
        ({"a": [1, 0, 0], "b": [1, 0, 0]}, "two ents on"),
        ({"a": [1, 0, 0], "b": [0, 0, 0]}, "pass through"),
        ({"a": [2, 0, 0], "b": [1, 0, 0]}, "no step leads"),
        ({"a": [0, 1, 0], "b": [1, 0, 0]}, "no step leads"),
    ],
)
def test_the_referee_catches_fouls(after, fault):
    referee = Referee(Plan([["...", "###"]]))
    referee.check({"tick": 0, "ents": {"a": [0, 0, 0], "b": [1, 0, 0]}})
    with pytest.raises(AssertionError, match=fault):
        referee.check({"tick": 1, "ents": after})


@pytest.mark.parametrize("seed", range(2))
def test_a_crowd_that_borrows_its_labels_gets_home(seed, monkeypatch):
    monkeypatch.setattr(navigator, "MOST_OWN_LABELS", 0)
    story, goals = crowd_with_goals(open_ground, 400, seed)
    world = story.step().world
    routes = world.table(Route)[~world.table(Route)["in_lanes"]]  # on so small a map, lanes need no labels
    assert len(routes) > 100 and (navigator.navigator_of(world).atlas.guides["lender"][routes["guide"]] >= 0).all()
    assert_all_home(story.finish(1500), goals)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("goal", [[3, 3], [0, 0]])
def test_many_with_one_goal_all_arrive_and_come_to_rest(goal, seed):
    guests = {"is": "walker", "count": 12, "in": "hall", "do": [{"go_to": goal}]}
    story = Story(["." * 6] * 6, map={"rooms": {"hall": [0, 0]}}, entities={"guest": guests}, seed=seed).finish(60)
    assert len(story.happened("done")) == 12


def test_two_with_one_goal_in_a_corner_do_not_back_away():
    entities = {name: walker([0, y], {"go_to": [3, 0]}) for y, name in enumerate("ab")}
    assert Story(["....", "...."], entities=entities).finish().world.tick <= 6


@pytest.mark.parametrize("count", [5, 6, 10])
@pytest.mark.parametrize("kind", ["ent", "walker"])
def test_those_sent_to_a_room_that_is_too_small_arrive_or_say_that_they_are_blocked(kind, count):
    guests = {"is": kind, "count": count, "in": "hall", "do": [{"go_to": "closet"}]}
    names = {"rooms": {"hall": [0, 0], "closet": [5, 0]}}
    story = Story(["....#.", "....+.", "....##"], map=names, entities={"guest": guests}).finish(1000)
    assert {event.reason for event in story.happened("failed")} <= {"blocked"}
    assert len(story.happened("done")) >= 2


@pytest.mark.parametrize(
    ("rows", "after", "fault"),
    [
        (["..", "#."], {"a": [1, 1, 0], "b": [1, 0, 0]}, "no step leads"),
        (["..", ".."], {"a": [1, 1, 0], "b": [0, 1, 0]}, "diagonals cross"),
    ],
)
def test_the_referee_knows_the_diagonal_rules(rows, after, fault):
    referee = Referee(Plan([rows], moves=8))
    referee.check({"tick": 0, "ents": {"a": [0, 0, 0], "b": [1, 0, 0]}})
    with pytest.raises(AssertionError, match=fault):
        referee.check({"tick": 1, "ents": after})
