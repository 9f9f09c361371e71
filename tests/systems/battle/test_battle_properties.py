"""What must hold in any battle, judged from outside by a referee that knows only the field's roads."""

from collections import Counter
from itertools import pairwise

import pytest
from battlefield import commanded, generated, kill, play
from hypothesis import given, settings
from hypothesis import strategies as st

from entworld.components.battle.plan import Battle
from entworld.components.battle.state import MatchState, Service, Soldier, Squad, Volley
from entworld.ecs import Phase, component, on_event, system
from entworld.systems.nn_command import commander
from entworld.systems.reporting.event_text import summary
from entworld.tools.matches import play_matches
from entworld.tools.parallel.executor import Workers
from entworld.tools.parallel.recipe import Recipe

FIELDS = st.sampled_from(["thirteen_roads", "crossroads", "river"]) | st.builds(
    generated, st.integers(2, 40), st.integers(0, 99), st.booleans()
)
COMMANDERS = st.sampled_from(["rush", "random", "scripted", "hold"])
BATTLES = st.builds(commanded, FIELDS, COMMANDERS, COMMANDERS, seed=st.integers(0, 999))


@settings(max_examples=12)
@given(BATTLES)
def test_capacity_holds_squads_stay_on_roads_and_the_dead_never_act(world):
    graph = world.resource(Battle).graph
    steps = {frozenset(pair) for road in graph.roads for pair in pairwise(road)}
    while not world.finished and world.tick < 150:
        squads, soldiers = world.table(Squad).copy(), world.table(Soldier).copy()
        world.step()
        now, fired = world.table(Squad), world.table(Volley)["second"] == world.table(MatchState)["clock"][0]
        living = world.table(Soldier)[world.table(Soldier)["health"] > 0]
        crowds = Counter(now["zone"][living["squad"][living["service"] == Service.ALIVE]].tolist())
        assert all(crowd <= graph.zones["capacity"][zone] for zone, crowd in crowds.items())
        for before, after, has_fired in zip(squads, now, fired):
            if before["service"] == Service.ALIVE:
                assert before["zone"] == after["zone"] or {before["zone"], after["zone"]} in steps
            elif before["service"] == Service.DEAD:
                assert (after["service"], after["zone"], has_fired) == (Service.DEAD, before["zone"], False)
            else:
                assert not has_fired
                assert after["zone"] in (-1, graph.bases[after["side"]])
        for row in fired.nonzero()[0]:
            shooters = soldiers["kind"][(soldiers["squad"] == row) & (soldiers["health"] > 0)]
            volley = world.table(Volley)[row]
            most = graph.fire[squads["zone"][row], shooters, squads["zone"][volley["target"]]].sum()
            assert volley["damage"] <= most + 1e-3


@settings(max_examples=10)
@given(BATTLES, st.integers(0, 60))
def test_restore_then_replay_gives_the_same_events_and_hash(world, ticks):
    world.step(ticks)
    snapshot = world.snapshot()
    first = world.step(40), world.hash()
    world.restore(snapshot)
    assert (world.step(40), world.hash()) == first


def duel(scenario, blue, red, **options):
    recipe = Recipe(scenario, **options)
    return recipe.setting("battle.forces.blue.commander", blue).setting("battle.forces.red.commander", red)


@pytest.mark.parametrize("blue", ["random", "trained"])
def test_a_result_depends_only_on_its_seed(blue):
    recipe = duel("thirteen_roads", blue, "scripted")
    rows = play_matches(recipe, 12, swap=True).rows()
    assert len({(row["seconds"], row["red_soldiers"]) for row in rows}) > 3
    assert play_matches(recipe, 12, swap=True, batch=1).rows() == rows
    assert play_matches(recipe, 12, swap=True, batch=4, workers=Workers(2)).rows() == rows
    for row in rows[:4]:
        alone = commanded("thirteen_roads", row["blue"], row["red"], seed=row["seed"])
        play(alone)
        result = summary(alone)
        assert (result["winner"], result["ticks"]) == (row["winner"], row["seconds"])
        assert result["forces"]["red"] == {"zones": row["red_zones"], "soldiers": row["red_soldiers"]}


@on_event("reinforced")
def ambush_at_the_gate(world, event):
    if event.who.startswith("red"):
        kill(world, event.who)


@commander
def gambler(situation):
    return situation.world.random().random((len(situation), len(situation.graph.roads)))


@pytest.mark.parametrize(
    "options",
    [
        {"plugins": (ambush_at_the_gate,)},
        {"plugins": (gambler,), "settings": ("battle.forces.red.commander=gambler",)},
        {"settings": ("timeline=[{tick: 1, post: {who: blue-1, to: 1}}]",)},
        {"settings": ("prototypes.assault={SoldierType: {health: {uniform: [10, 300]}}}",)},
    ],
)
def test_content_that_expects_a_world_to_itself_gets_one(options):
    recipe = Recipe("thirteen_roads", **options).setting("battle.rules.time_limit", 50)
    assert play_matches(recipe, 4).rows() == play_matches(recipe, 4, batch=1).rows()


@component
class Poisoned:
    ticks_left: int = 3


@system(Phase.SENSE)
def poison(world):
    for _, poisoned, soldier in world.query(Poisoned, Soldier):
        poisoned.ticks_left -= 1
        soldier.health *= poisoned.ticks_left > 0


def test_each_match_in_a_batch_has_its_own_copy_of_a_users_components():
    settings = ("prototypes.rifleman={Poisoned: {}}", "battle.rules.time_limit=3")
    recipe = duel("thirteen_roads", "hold", "hold", plugins=(Poisoned, poison), settings=settings)
    assert [row["blue_soldiers"] for row in play_matches(recipe, 5, batch=3).rows()] == [15 - 7] * 5
    early = play_matches(recipe.setting("battle.rules.time_limit", 2), 5, batch=3)
    assert [row["blue_soldiers"] for row in early.rows()] == [15] * 5


@pytest.mark.parametrize("field", ["thirteen_roads", "crossroads", "river"])
@pytest.mark.parametrize("baseline", ["rush", "hold", "random"])
def test_the_game_is_worth_learning(field, baseline):
    assert play_matches(duel(field, "scripted", baseline), 80, swap=True, batch=20).wins(0) >= 0.6 * 80


@pytest.mark.parametrize("kind", ["assault", "rifleman", "gunner", "sniper"])
def test_a_mixed_force_beats_one_of_any_single_type(kind):
    recipe = duel("crossroads", "scripted", "scripted").setting("battle.forces.red.squads", [[kind] * 5] * 3)
    series = play_matches(recipe.setting("battle.forces.red.reinforcements.sequence", [[kind] * 5]), 200, batch=100)
    assert series.summary()["blue"]["interval"][0] > 0.5


@pytest.mark.parametrize("both", ["random", "rush"])
def test_neither_side_is_favoured_on_the_mirrored_field(both):
    series = play_matches(duel("crossroads", both, both), 2000)
    decided = series.wins(0) + series.wins(1)
    assert decided > 0.9 * 2000
    assert 0.46 <= series.wins(0) / decided <= 0.54


@pytest.mark.parametrize("field", ["thirteen_roads", "crossroads", "river"])
def test_no_bundled_link_takes_longer_than_a_decision(field):
    exits = commanded(field, "hold", "hold").resource(Battle).graph.exits
    assert max((exits["distance"] / 4).max(), (5 / exits["throughput"]).max()) <= 10
