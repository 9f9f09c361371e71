import json
from dataclasses import replace

import numpy as np
import pytest
from battlefield import PROTOTYPES, fork, lane

from entworld.components.battle.plan import Battle
from entworld.content import ContentError, load
from entworld.content.battle.network_files import read_networks
from entworld.systems.nn_command.genetic import Genetics
from entworld.systems.nn_command.inspection import view_match, view_network
from entworld.systems.nn_command.scripts import GENES
from entworld.systems.nn_command.situation import input_names
from entworld.tools.arena import Venue
from entworld.tools.matches import play_matches
from entworld.tools.parallel.recipe import Recipe
from entworld.tools.training import PRESETS, Preset, improving, solve, train
from entworld.tools.training.checkpoints import read_checkpoint
from entworld.tools.training.exploration import NoisyOutputs
from entworld.tools.training.fitting import fit, squared_error
from entworld.tools.training.learner import Learner, sigmoid
from entworld.tools.training.opponents import POOL
from entworld.tools.training.policy_gradient import Bout, advantages, play_bout, policy_loss
from entworld.tools.training.solution_files import read_solutions, write_solutions
from entworld.tools.training.solutions import Solutions

QUICK = Preset(genetics=Genetics(population=4, evaluations=8, seconds=5), examples=12, own_play=1, rounds=0)
FOR_ONE_FIELD = replace(QUICK, inputs="full")
BOTH_KINDS = pytest.mark.parametrize("quick", [QUICK, FOR_ONE_FIELD], ids=["shared", "for one field"])


def race():
    """The high road is short, so whoever takes it wins; by the low road a squad arrives too late."""
    scenario = fork(rules={"time_limit": 30}, links=[{"between": ["west", "south"], "distance": 500}])
    scenario["battle"]["links"].append({"between": ["south", "east"], "distance": 500})
    scenario["battle"]["forces"]["red"]["squads"] = [["pacifist"]]
    return Recipe({**scenario, "prototypes": PROTOTYPES})


def graph_of(recipe):
    return recipe.load().resource(Battle).graph


@pytest.fixture(scope="module")
def solutions():
    return solve(race(), preset=QUICK)


@pytest.fixture(scope="module")
def networks(tmp_path_factory):
    path = tmp_path_factory.mktemp("networks") / "race.npz"
    train(race(), path, FOR_ONE_FIELD)
    return path


@pytest.mark.parametrize("stage", ["fit", "improve"])
def test_gradients_agree_with_finite_differences(stage):
    dice = np.random.default_rng(0)
    inputs, targets, relevance, played = dice.random((7, 5)), *dice.random((3, 7, 3))
    learner = Learner.at_random(inputs, [4, 4, 3], dice)
    learner.weights += dice.normal(0, 0.3, len(learner.weights))
    noisy = NoisyOutputs(learner.network("full"))
    before = noisy.log_likelihood(learner.forward(inputs)[-1], played, 0.8)[0] + dice.normal(0, 0.3, 7)  # some clip
    credit = dice.normal(size=7)

    def loss(nudge=0):
        sums = replace(learner, weights=learner.weights + nudge).forward(inputs)[-1]
        return (
            squared_error(sums, targets, relevance)
            if stage == "fit"
            else policy_loss(noisy, sums, played, before, credit, 0.8)
        )

    differences = [(loss(step)[0] - loss(-step)[0]) / 2e-6 for step in 1e-6 * np.eye(len(learner.weights))]
    assert learner.backward(learner.forward(inputs), loss()[1]) == pytest.approx(differences, abs=1e-7)


def test_a_learner_and_its_sigmoid_network_are_one_function():
    dice = np.random.default_rng(0)
    inputs = dice.random((20, 6), np.float32)
    learner = Learner.at_random(inputs, [5, 5, 2], dice)
    learner.weights += dice.normal(0, 0.5, len(learner.weights)).astype(np.float32)
    network, outputs = learner.network("full"), sigmoid(learner.forward(inputs)[-1])
    assert np.allclose(network.activations(inputs)[-1], outputs, atol=1e-5)
    assert np.allclose(sigmoid(Learner.of(network, inputs[:3] / 2).forward(inputs)[-1]), outputs, atol=1e-5)


def test_credit_does_not_leak_from_one_match_into_another():
    credit = advantages(np.full(4, 0.5), np.array([0, 1, 0, 0]), np.array([False, True, False, True]))
    assert credit[[1, 3]].tolist() == [0.5, -0.5]
    assert credit[0] == -credit[2] > 0


def examples_of(inputs, coefficients):
    return Solutions(
        *np.zeros((4, len(inputs)), int),
        inputs,
        coefficients,
        np.ones_like(coefficients),
        *np.zeros((2, len(inputs), 0)),
    )


@pytest.mark.parametrize(("examples", "multiplier"), [(12, 1), (14, 1), (14, 2)])
def test_the_cells_that_the_thesis_failed_are_fitted_even_to_pure_noise(examples, multiplier):
    dice = np.random.default_rng(examples)
    inputs, targets = dice.random((examples, 28), np.float32), dice.random((examples, 13), np.float32)
    preset = replace(PRESETS["thesis"], multiplier=multiplier, most_iterations=300_000)
    network = fit(examples_of(inputs, targets), graph_of(Recipe("thirteen_roads")), preset, seed=0).network
    assert [layer.shape[1] for layer in network.layers] == [13 * multiplier, 13 * multiplier, 13]
    assert ((network.activations(inputs)[-1] - targets) ** 2).sum() < 0.0301


def test_a_situation_like_an_earlier_one_is_dropped():
    inputs = np.array([[0, 0, 0], [0.04, 0.04, 1], [0.08, 0, 0], [0.1, 0.02, 0], [0, 0.3, 0]], np.float32)
    kept = examples_of(inputs, np.arange(5.0)[:, None]).distinct(2, 0.05)
    assert kept.coefficients.ravel().tolist() == [0, 2, 4]


@pytest.mark.parametrize("name", ["solutions.npz", "solutions.csv", "solutions"])
@pytest.mark.parametrize("plans", [7, 0])
def test_solutions_come_back_from_their_file_and_only_on_their_field(tmp_path, solutions, name, plans):
    if not plans:
        solutions = replace(solutions, road_inputs=solutions.road_inputs[:, :0], scores=solutions.scores[:, :0])
    assert solutions.scores.shape[1] == plans
    write_solutions(tmp_path / name, graph_of(race()), solutions)
    again = read_solutions(tmp_path / name, graph_of(race()))
    assert all((again.arrays()[key] == array).all() for key, array in solutions.arrays().items())
    with pytest.raises(ContentError, match=r"made for (another|a) field"):
        read_solutions(tmp_path / name, graph_of(Recipe(lane())))


def test_a_table_of_solutions_survives_a_spreadsheet_with_decimal_commas(tmp_path, solutions):
    path = tmp_path / "solutions.csv"
    write_solutions(path, graph_of(race()), solutions)
    path.write_text(path.read_text().replace(",", ";").replace(".", ",") + ";;\n", encoding="utf-8-sig")
    assert (read_solutions(path, graph_of(race())).coefficients == solutions.coefficients).all()


def test_a_network_is_refused_on_another_field_with_the_reason(networks):
    with pytest.raises(ContentError, match="another field: it had 4 zones, and this one has 5"):
        load(lane(commanders=(f"net:{networks}", "hold")))
    scenario = fork(commander=f"net:{networks}")
    scenario["battle"]["zones"] = dict(sorted(scenario["battle"]["zones"].items()))
    with pytest.raises(ContentError, match="order matters, and was west, north, south, east"):
        load(scenario)
    scenario = fork(commander=f"net:{networks}")
    scenario["battle"]["roads"]["low"] = ["west", "south", "north", "east"]
    with pytest.raises(ContentError, match=r"its road number 2 was .*'south', 'east'"):
        load(scenario)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda arrays: arrays.pop("header"), "not a file of networks"),
        (lambda arrays: arrays.pop("red_1"), "damaged"),
        (lambda arrays: arrays["blue_0"].fill(np.nan), "damaged"),
        (lambda arrays: arrays.update(blue_0=np.array([print], object)), "not a file of networks"),
        (lambda arrays: arrays.update(header=json.dumps({"kind": "networks", "format": 3})), "has format 3"),
        (lambda arrays: arrays.update(header=json.dumps({"kind": "solutions"})), "holds solutions, not networks"),
    ],
)
def test_a_damaged_network_is_refused(tmp_path, networks, change, complaint):
    with np.load(networks) as archive:
        arrays = dict(archive)
    change(arrays)
    np.savez(tmp_path / "changed.npz", **arrays)
    with pytest.raises(ContentError, match=complaint):
        read_networks(tmp_path / "changed.npz", graph_of(race()))


def test_the_view_of_a_network_shows_the_decision_in_force(networks):
    world = race().setting("battle.forces.blue.commander", f"net:{networks}").load()
    world.step(7)
    view = view_network(world, 0)
    assert dict(zip(view.input_names, view.activations[0]))["clock"] == 0
    assert view.activations[-1].tolist() == view_match(world).coefficients[0].tolist()
    assert view_network(world, 1) is None


def wins_against_hold(path):
    recipe = (
        race().setting("battle.forces.blue.commander", f"net:{path}").setting("battle.forces.red.commander", "hold")
    )
    return play_matches(recipe, 20, swap=True).wins(0)


def test_solving_and_fitting_alone_teach_the_shared_network_to_take_ground(tmp_path):
    train(race(), tmp_path / "before.npz", replace(QUICK, examples=0))
    train(race(), tmp_path / "after.npz", QUICK)
    assert wins_against_hold(tmp_path / "before.npz") < wins_against_hold(tmp_path / "after.npz") == 20


def test_play_alone_teaches_the_shared_network_to_take_ground(tmp_path):
    tests = train(race(), tmp_path / "net.npz", replace(QUICK, examples=0, rounds=60)).origin["tests"]
    assert tests[0]["hold"] < 0.9 < tests[-1]["hold"]


def test_play_alone_teaches_a_network_to_take_ground(tmp_path):
    untaught = replace(FOR_ONE_FIELD, examples=0)
    train(race(), tmp_path / "before.npz", untaught)
    train(race(), tmp_path / "after.npz", replace(untaught, rounds=10))
    assert (wins_against_hold(tmp_path / "before.npz"), wins_against_hold(tmp_path / "after.npz")) == (0, 20)


def test_in_some_matches_a_learner_takes_over_late_and_learns_only_from_its_own_decisions(networks):
    recipe = race().setting("battle.rules.time_limit", 100)
    blue, red = read_networks(networks, graph_of(recipe)).networks
    odds = np.array([name == "hold" for name in POOL], float)
    seen = play_bout(Bout(Venue(recipe, 200), 0, blue, (red,), np.zeros((1, GENES)), odds, 0.0, 0)).experience
    names, firsts = input_names(graph_of(recipe), "full"), seen.inputs[np.roll(seen.last, 1)]
    starts = firsts[:, names.index("clock")]
    assert len(starts) == 200 and 0.3 < (starts > 0).mean() < 0.5 and starts.max() == 0.5
    assert (firsts[:, names.index("strength_zone_west")] > 0).all()  # until then its squad stayed at home


@BOTH_KINDS
def test_an_interrupted_training_resumes_to_the_same_networks_on_any_workers(tmp_path, quick):
    preset = replace(quick, rounds=13)
    whole = train(race(), tmp_path / "whole.npz", preset).networks
    rounds = iter(range(99))

    def press_ctrl_c(stage, done, remark):
        if stage == "Improve" and next(rounds) == 12:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(race(), tmp_path / "broken.npz", preset, progress=press_ctrl_c)
    assert read_networks(tmp_path / "broken.npz", graph_of(race())).origin["matches"] == 10 * 512
    resumed = train(race(), tmp_path / "broken.npz", resume=True, workers=2).networks
    assert all((a == b).all() for one, other in zip(whole, resumed) for a, b in zip(one.layers, other.layers))


@BOTH_KINDS
def test_with_no_time_at_all_training_still_leaves_networks(tmp_path, quick):
    training = train(race(), tmp_path / "hasty.npz", replace(quick, rounds=10**6), minutes=1e-9)
    assert training.origin["matches"] == 0
    assert len(read_networks(tmp_path / "hasty.npz", graph_of(race())).networks) == 2


def test_candidates_take_turns_and_survive_a_checkpoint(tmp_path, monkeypatch):
    monkeypatch.setattr(improving, "_ROUNDS_FOR_TRYOUTS", 0)
    train(race(), tmp_path / "tried.npz", replace(FOR_ONE_FIELD, examples=0, rounds=3))
    course = read_checkpoint(tmp_path / "tried.checkpoint.npz", [graph_of(race())])
    assert [pupil.policy.steps > 0 for pupil in course.pupils] == [True] * 6 + [False] * 2
    assert [pupil.best_score for pupil in course.leaders()] == [
        max(pupil.best_score for pupil in course.pupils[side::2]) for side in (0, 1)
    ]
