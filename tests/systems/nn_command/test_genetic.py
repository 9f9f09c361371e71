from dataclasses import asdict

import numpy as np
import pytest
from battlefield import commanded, fork, lane, play, soldier, squad

from entworld.components.battle.state import Soldier, Squad
from entworld.content import load
from entworld.ecs import Phase, system
from entworld.systems.nn_command import Situation
from entworld.systems.nn_command.fitness import Fitness
from entworld.systems.nn_command.genetic import Genetics, evolve, solve
from entworld.systems.nn_command.network import Network
from entworld.systems.nn_command.plans import whole_plans
from entworld.systems.nn_command.trials import Trials
from entworld.systems.reporting.event_text import summary
from entworld.tools.arena import Arena


def search(population, matches=300, genes=13):
    dice = np.random.default_rng(0)
    return evolve(lambda each: each.sum(axis=1), lambda count: dice.random((matches, count)), genes, population, 50)


def test_evolution_keeps_its_budget_and_beats_random_search_where_genes_add_up():
    (tried, evolved), (_, searched) = search(10), search(50)
    assert tried.shape == (300, 50, 13)
    assert evolved.max(axis=1).mean() > searched.max(axis=1).mean() + 0.2


def test_a_child_is_two_parents_cut_at_one_point_with_one_new_gene():
    for chromosomes in search(10, matches=5)[0]:
        parents = chromosomes[:10]
        for child in chromosomes[10:20]:
            crosses = [np.concatenate([a[:cut], b[cut:]]) for a in parents for b in parents for cut in range(1, 13)]
            assert min((child != cross).sum() for cross in crosses) == 1


def test_breeding_joins_two_founders_into_what_neither_is_alone():
    dice, founders = np.random.default_rng(0), [np.tile(plan, (300, 1)) for plan in whole_plans(6)]

    def pincer(genes):
        return genes[:, 0] + genes[:, 5] - np.abs(genes[:, 1:5] - 0.5).sum(axis=1)

    tried, fitness = evolve(pincer, lambda count: dice.random((300, count)), 6, 5, 50, founders)
    assert tried.shape == (300, 50, 6) and (tried[:, :15] == whole_plans(6)).all()
    assert fitness[:, :15].max() == 1.5 and (fitness.max(axis=1) == 2).mean() > 0.7


@pytest.mark.parametrize(("every_plan", "trials", "scores"), [(False, 12, 0), (True, 29, 29)])
def test_a_search_keeps_to_a_small_budget_unless_every_plan_must_be_scored(every_plan, trials, scores):
    ticks = []

    @system(Phase.SENSE)
    def count_ticks(world):
        ticks.append(world.tick)

    situation = Situation(load("thirteen_roads", plugins=[count_ticks]), 0)
    assert solve(situation, Genetics(evaluations=12, seconds=1), every_plan=every_plan).scores.shape == (1, scores)
    assert len(ticks) == trials


def test_fitness_is_the_change_in_the_five_measures():
    world = load(lane(blue=[["shooter"]], red=[["shooter"]], commanders=("hold", "hold")))
    weights = {"held": 0, "health": 0, "can_deal": 0, "can_take": 0, "enemy_distance": 0}

    def change(measure):  # 12 s take blue to d, in range from second 10; red fires twice
        return Trials(Situation(world, 0), Fitness(**weights | {measure: 1}), 12)(np.ones((1, 1)))[0]

    assert [change(measure) for measure in weights] == pytest.approx([3 / 5, -0.2, 0.1, 0.1, 0])


def only(measure):
    return Fitness(**dict.fromkeys(asdict(Fitness()), 0) | {measure: 1})


def test_fitness_tells_fire_dealt_from_fire_taken():
    situation = Situation(load(lane("ab", [["shooter"]], [["pacifist"]])), 0)
    assert [only(measure).of(situation)[0] for measure in ("can_deal", "can_take")] == pytest.approx([0.1, 0])


def test_a_defeat_counts_against_a_side_as_a_victory_counts_for_it():
    world = load(lane())
    play(world)
    assert [only("victory").of(Situation(world, side))[0] for side in (0, 1)] == [1, -1]


def test_a_trial_cannot_foresee_the_matchs_own_dice():
    foreseen = []
    for seed in range(30):  # luck picks the road, and only the north is mined
        world = load(fork(commander="rush"), seed=seed, plugins=[mines_in_the_north])
        lost = Trials(Situation(world, 0), only("health"), 5)(np.ones((1, 2)))[0] < 0
        world.step(5)
        foreseen.append(lost == (squad(world, "blue-1").size == 0))
    assert 5 < sum(foreseen) < 25


@system(Phase.SENSE)
def red_heals(world):
    soldiers = world.table(Soldier)
    soldiers["health"][world.table(Squad)["side"][soldiers["squad"]] == 1] += 5


@pytest.mark.parametrize("fitness", [Fitness(), Genetics().fitness])
def test_fitness_does_not_rise_when_the_enemy_heals(fitness):
    world = load(lane(red=[["pacifist"]], commanders=("hold", "hold")), plugins=[red_heals])
    assert Trials(Situation(world, 0), fitness, 10)(np.full((1, 1), 0.5))[0] <= 0
    assert Trials(Situation(world, 1), fitness, 10)(np.full((1, 1), 0.5))[0] == pytest.approx(0.5)


@system(Phase.SENSE)
def mines_in_the_north(world):
    soldiers = world.table(Soldier)
    soldiers["health"][world.table(Squad)["zone"][soldiers["squad"]] == 1] = 0


def test_the_algorithm_reckons_with_a_users_system():
    for seed in range(3):
        world = load(fork(commander="genetic"), seed=seed, plugins=[mines_in_the_north])
        captured = [event.zone for event in play(world) if event.kind == "captured"]
        assert (captured, summary(world)["winner"]) == (["south", "east"], "blue")


def test_solving_leaves_the_world_alone_and_does_not_depend_on_the_batch():
    genetics, found = Genetics(evaluations=14, seconds=5), []
    for seeds in ([7], [3, 7, 5]):
        arena = Arena(commanded("crossroads", "random", "rush"), 3)
        arena.reset(seeds)
        arena.world.step(20)
        before = arena.world.hash()
        solution = solve(Situation(arena.world, 0, np.arange(len(seeds))), genetics)
        found.append([part[seeds.index(7)].tolist() for part in solution])
        assert arena.world.hash() == before
    assert found[0] == found[1]


def test_a_road_that_no_squad_can_reach_in_time_has_little_relevance():
    scenario = lane("abcdefgh")
    scenario["battle"]["roads"].append(list("gh"))
    world = load({**scenario, "prototypes": {"pacifist": soldier()}})
    near, far = solve(
        Situation(world, 0), Genetics(population=200, evaluations=200, seconds=10, whole_plans=False)
    ).relevance[0]
    assert near > 0.5 > 0.05 > far


def test_inference_is_the_textbook_formula_and_the_same_in_any_batch():
    dice = np.random.default_rng(1)
    layers = tuple(dice.normal(size=shape).astype(np.float32) for shape in [(29, 26), (27, 26), (27, 13)])
    inputs = expected = dice.random((70, 28)).astype(np.float32)
    for weights in layers:
        expected = 1 / (1 + np.exp(-(expected @ weights[:-1] + weights[-1])))
    outputs = Network(layers).activations(inputs)[-1]
    assert np.allclose(outputs, expected, atol=1e-5)
    assert (Network(layers).activations(inputs[33:34])[-1] == outputs[33]).all()
