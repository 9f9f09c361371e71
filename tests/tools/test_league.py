"""The shared network's learning, the league, and the search for counters."""

import json
import shutil
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import yaml
from battlefield import commanded, fork, lane
from commands import entworld

from entworld.components.battle.plan import Battle
from entworld.content import ContentError, load, save
from entworld.content.battle.network_files import BUNDLED, read_networks
from entworld.systems.nn_command import Situation
from entworld.systems.nn_command.road_inputs import ROAD_NAMES, WHOLE_NAMES, RoadInputs
from entworld.systems.nn_command.scripts import GENES, Scripts, as_hoarders, as_latecomers, as_raiders, random_scripts
from entworld.systems.nn_command.shared_network import activations, softmax
from entworld.tools.arena import Arena, Venue
from entworld.tools.parallel.recipe import Recipe
from entworld.tools.training import PRESETS, Genetics, Preset, train
from entworld.tools.training.checkpoints import read_checkpoint
from entworld.tools.training.counters import Counters
from entworld.tools.training.exploration import DrawnPlans, briefing_width, rebriefed
from entworld.tools.training.generated_fields import generated_scenario
from entworld.tools.training.learner import Learner
from entworld.tools.training.muon import even_step
from entworld.tools.training.opponents import POOL, SELVES
from entworld.tools.training.policy_gradient import CRITICS_SAY, Bout, gradients_of, play_bout, policy_loss
from entworld.tools.training.shared_learner import SharedLearner
from entworld.tools.training.solutions import Solutions
from entworld.tools.training.syllabus import Syllabus
from entworld.tools.training.teaching import fit_shared, score_loss

RELEASE = Path(__file__).parent.parent / "compatibility" / "0.1.0"
BRIEF = Preset(genetics=Genetics(evaluations=8, seconds=5), examples=6, own_play=1, least_hidden=8, rounds=1)
SHORT = {"time_limit": 30}


def some_inputs(count, roads, dice):
    return dice.random((count, len(WHOLE_NAMES) + roads * len(ROAD_NAMES)))


@pytest.mark.parametrize("stage", ["fit", "improve"])
def test_gradients_agree_with_finite_differences(stage):
    dice = np.random.default_rng(0)
    inputs, scores, credit, played = (
        some_inputs(5, 3, dice),
        dice.normal(size=(5, 9)),
        dice.normal(size=5),
        np.arange(5),
    )
    inputs[0, -len(ROAD_NAMES) :] = inputs[0, -2 * len(ROAD_NAMES) : -len(ROAD_NAMES)]  # two roads tie for each maximum
    learner = SharedLearner.at_random(3, dice)
    learner.weights = learner.weights + dice.normal(0, 0.2, len(learner.weights))
    drawing = DrawnPlans(learner.network())
    before = drawing.log_likelihood(learner.forward(inputs).scores, played, 0)[0] + dice.normal(0, 0.3, 5)

    def loss(nudge=0):
        outputs = replace(learner, weights=learner.weights + nudge).forward(inputs).scores
        return (
            score_loss(outputs, scores)
            if stage == "fit"
            else policy_loss(drawing, outputs, played, before, credit, 0.1)
        )

    differences = [(loss(step)[0] - loss(-step)[0]) / 2e-6 for step in 1e-6 * np.eye(len(learner.weights))]
    assert learner.backward(learner.forward(inputs), loss()[1]) == pytest.approx(differences, abs=1e-6)


def test_the_critics_error_trains_the_critic_and_the_units_that_it_reads():
    dice = np.random.default_rng(0)
    inputs, worth, policy = some_inputs(5, 3, dice), dice.random(5), SharedLearner.at_random(3, dice)
    policy.weights = policy.weights + dice.normal(0, 0.2, len(policy.weights))
    stale = dice.random((5, briefing_width(policy.network(), None) + 2))
    critic = Learner.at_random(stale, [4, 3, 1], dice)

    def loss(policy, critic):
        foreseen = critic.forward(rebriefed(stale, policy.forward(inputs).overview))[-1][:, 0]
        return ((foreseen - worth) ** 2).sum() / 2

    def differences(learner, loss_of):
        steps = 1e-6 * np.eye(len(learner.weights))
        up, down = ([loss_of(replace(learner, weights=learner.weights + step)) for step in s] for s in (steps, -steps))
        return np.subtract(up, down) / 2e-6

    of_policy, of_critic = gradients_of(policy, critic, policy.forward(inputs), np.zeros((5, 9)), stale, worth)
    assert np.abs(of_policy).max() > 1e-3
    assert of_policy == pytest.approx(CRITICS_SAY * differences(policy, lambda each: loss(each, critic)), abs=1e-6)
    assert of_critic == pytest.approx(differences(critic, lambda each: loss(policy, each)), abs=1e-6)


@pytest.mark.parametrize("shape", [(6, 9), (9, 6)])
def test_an_even_step_keeps_the_directions_and_levels_their_sizes(shape):
    left, _, right = np.linalg.svd(np.random.default_rng(0).normal(size=shape), full_matrices=False)
    step = even_step(left * [100, 30, 10, 5, 2, 1] @ right)
    sizes = np.diag(along := left.T @ step @ right.T)
    assert np.allclose(along, np.diag(sizes)) and 0 < sizes.max() < 2 * sizes.min()
    assert not even_step(np.zeros(shape)).any()


def test_a_learner_and_its_network_are_one_function():
    dice = np.random.default_rng(0)
    inputs, learner = some_inputs(9, 4, dice).astype(np.float32), SharedLearner.at_random(8, dice)
    learner.weights += dice.normal(0, 0.1, len(learner.weights)).astype(np.float32)
    network, scores = learner.network(), learner.forward(inputs).scores
    assert np.allclose(activations(network.layers, RoadInputs.of(inputs)).scores, scores, atol=1e-4)
    assert np.allclose(SharedLearner.of(network).weights, learner.weights, atol=1e-5)


def test_the_fit_prefers_a_steady_plan_to_one_that_is_mostly_best_and_sometimes_fatal():
    inputs, scores = np.tile(some_inputs(1, 1, np.random.default_rng(0)), (100, 1)), np.zeros((100, 5))
    scores[:, 0], scores[:, 1] = 1, np.where(np.arange(100) < 80, 2, -8)
    examples = Solutions(*np.zeros((7, 100)), inputs.astype(np.float32), scores)
    network = fit_shared([examples], replace(BRIEF, most_epochs=None), seed=0).network
    assert softmax(activations(network.layers, RoadInputs.of(examples.road_inputs[:1])).scores)[0, 0] > 0.9


def test_breeding_finds_what_noisy_matches_reward():
    dice = np.random.default_rng(0)

    def odds_of_winning(genes):
        return (1 - np.abs(genes[:, :6] - 0.7)).prod(axis=1)

    counters, scripts = Counters.at_random(64, dice), np.arange(192) % 64
    for _ in range(30):
        counters.breed(dice)
        counters.record(scripts, dice.random(192) < odds_of_winning(counters.genes)[scripts])
    best_of_as_many = np.quantile(odds_of_winning(random_scripts(10_000, dice)), 0.998)
    assert odds_of_winning(counters.genes[counters.ranking()[:1]])[0] > best_of_as_many


def test_a_plain_script_does_what_it_says():
    genes = np.zeros((1, GENES))
    genes[0, 0] = 0.5  # it attacks at 47.5% of the time
    genes[0, -15] = 1  # and likes the second road for that
    world = load(fork(rules={"time_limit": 40}))
    script, played = Scripts(genes), []
    for seconds in (18, 1):
        world.step(seconds)
        played += script(Situation(world, 0)).tolist()
    assert played == [[0, 0], [0, 1]]
    first, second = script.describe(world.resource(Battle))
    assert first == "Until 19 s it falls back." and second.startswith("From 19 s it pushes") and "road low" in second


def test_any_script_made_a_hoarder_holds_and_then_advances_everywhere():
    genes = random_scripts(30, np.random.default_rng(0))
    genes[:, 0] = 0.5  # they attack at 47.5% of the time
    world = commanded(fork(rules={"time_limit": 40}), "hold", "hold")
    for seconds, coefficient in ((0, 0.5), (18, 0.5), (1, 1), (20, 1)):
        world.step(seconds)
        assert all((Scripts(each[None])(Situation(world, 0)) == coefficient).all() for each in as_hoarders(genes))


def played_by(genes, time_limit):
    """`[second, script, road]` on the fork, where nobody moves and the sides are equal."""
    field = fork(rules={"time_limit": time_limit})
    field["battle"]["forces"]["red"]["squads"] = [["pacifist"]]
    arena, played = Arena(commanded(field, "hold", "hold"), len(genes)), []
    arena.reset(range(len(genes)))
    for _ in range(time_limit):
        played.append(Scripts(genes)(Situation(arena.world, 0)))
        arena.world.step()
    return np.array(played)


def test_raiders_push_one_road_within_the_first_quarter_and_half_of_them_at_once():
    pushed = (played_by(as_raiders(random_scripts(200, np.random.default_rng(0))), 40) == 1).sum(axis=2)
    assert (pushed[10:] == 1).all() and pushed.max() == 1
    assert pushed[0].mean() == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("time_limit", [60, 120])
def test_latecomers_attack_a_few_crossings_before_the_end_whatever_the_time_limit(time_limit):
    plain = as_hoarders(random_scripts(100, np.random.default_rng(0)))
    attacking = (played_by(as_latecomers(plain, crossing=10 / time_limit), time_limit) == 1).all(axis=2)
    seconds = attacking.sum(axis=0)
    assert attacking[-1].all() and 13 <= seconds.min() < 16 and 29 < seconds.max() <= 32


def test_taking_the_base_is_worth_more_to_the_shared_network_than_a_win_on_points():
    dice = np.random.default_rng(0)
    network, odds = SharedLearner.at_random(4, dice).network(), np.array([name == "hold" for name in POOL], float)

    def rewards(field):
        bout = Bout(Venue(Recipe(field), 16), 0, network, (network,), random_scripts(2, dice), odds, 0, 0)
        seen = play_bout(bout).experience
        return seen.reward[seen.last]

    assert rewards(lane(rules={"time_limit": 1})) == pytest.approx(0.8)  # the zones are level, and red has no health
    assert rewards(lane("ab")).min() >= 1


def test_many_generated_fields_have_a_way_round_a_force_that_has_left_its_base():
    graphs = [load(generated_scenario(seed)).resource(Battle).graph for seed in range(24)]
    ways_out = [min(len(graph.neighbours(base)) for base in graph.bases) for graph in graphs]
    assert sum(ways >= 3 for ways in ways_out) >= 6 and 1 in ways_out


def test_the_league_notes_its_losses_by_field_and_side(tmp_path):
    """Red has no squads on the first field, and blue has none on the second."""
    fields = [lane(rules=SHORT), fork(rules=SHORT)]
    for field, side in zip(fields, ("red", "blue")):
        for each, force in field["battle"]["forces"].items():
            force["squads"] = [] if each == side else [["one_hit"]]
    train(fields, tmp_path / "net.npz", replace(BRIEF, examples=0))
    graphs = [load(field).resource(Battle).graph for field in fields]
    losing = read_checkpoint(tmp_path / "net.checkpoint.npz", graphs).pupils[0].losing
    assert (losing[:, :, list(POOL).index("rush")] > 0.5).tolist() == [[False, True], [True, False]]


def test_every_slot_is_played_from_both_sides_and_generated_fields_pass():
    syllabus = Syllabus([Recipe(lane()), Recipe("generated")])
    turns = [syllabus.turn(number) for number in range(100 * syllabus.slots)]
    assert len({turn[:2] for turn in turns[: 2 * syllabus.slots]}) == 2 * syllabus.slots
    assert {turn.field for turn in turns if turn.slot == 0} == {0}
    assert len({turn.field for turn in turns}) > 5 * (syllabus.slots - 1)
    assert {turn.field for turn in turns} & set(syllabus.exams()) == {0}
    later = zip(turns, turns[syllabus.slots :])
    assert all(turn.is_new == (turn.field != before.field) for before, turn in later)


def test_a_network_plays_the_fields_that_it_was_trained_on_and_with_general_any(tmp_path):
    fields, other = [lane(rules=SHORT), fork(rules=SHORT)], lane("abc")
    train(fields, tied := tmp_path / "tied.npz", BRIEF)
    for field in fields:
        commanded(field, f"net:{tied}", f"net:{tied}").step(3)
    with pytest.raises(ContentError, match=r"made for 2 other fields.*--general"):
        commanded(other, f"net:{tied}", "hold")
    untied = train(other, free := tmp_path / "free.npz", replace(BRIEF, rounds=0), start=tied, general=True)
    commanded("river", f"net:{free}", "hold").step(3)
    was = read_networks(tied, load(fields[0]).resource(Battle).graph)
    assert all((a == b).all() for a, b in zip(untied.networks[0].layers, was.networks[1].layers))
    with pytest.raises(ContentError, match="began with other scenarios"):
        train(fields[0], tied, resume=True)


@pytest.mark.parametrize("preset", [PRESETS["thesis"], replace(BRIEF, multiplier=1)])
def test_the_thesiss_kind_of_network_is_for_one_field(tmp_path, preset):
    for scenarios, general in (([lane(), fork()], False), (lane(), True), ("generated", False)):
        with pytest.raises(ContentError, match="only the shared network plays several fields"):
            train(scenarios, tmp_path / "net.npz", preset, general=general)


def test_specialising_starts_from_the_bundled_weights_and_moves_them_gently(tmp_path):
    made = train(fork(rules=SHORT), tmp_path / "net.npz", Preset(rounds=2), start="trained")
    bundled = read_networks(BUNDLED, load(fork()).resource(Battle).graph)
    assert 0 < np.abs(made.networks[0].layers.second - bundled.networks[0].layers.second).max() < 0.01


def test_a_checkpoint_of_the_release_keeps_its_critics_and_gains_the_league():
    course = read_checkpoint(RELEASE / "net.checkpoint.npz", [load(RELEASE / "field.yaml").resource(Battle).graph])
    with np.load(RELEASE / "net.checkpoint.npz") as old:
        sizes, weights, centre, spread = (old[f"1_critic_{key}"] for key in ("sizes", "weights", "centre", "spread"))
    values = inputs = np.random.default_rng(0).random((5, sizes[0]), np.float32)
    values = (values - centre) / spread
    for reads, units in pairwise(sizes):
        layer, weights = weights[: (reads + 1) * units].reshape(-1, units), weights[(reads + 1) * units :]
        values = np.tanh(sums := values @ layer[:-1] + layer[-1])
    red, added = course.pupils[1], len(POOL) - list(POOL).index(SELVES) - 1
    assert red.critic.forward(np.hstack([inputs, np.ones((5, added), np.float32)]))[-1] == pytest.approx(sums, abs=1e-5)
    assert red.losing.shape == (1, 2, len(POOL))


def test_resuming_the_releases_checkpoint_sees_no_change_of_rules(tmp_path, caplog):
    shutil.copy(RELEASE / "net.checkpoint.npz", tmp_path)
    assert train(RELEASE / "field.yaml", tmp_path / "net.npz", resume=True).origin["matches"] == 512
    assert not caplog.text


def test_exploit_finds_the_open_road_and_its_counter_can_be_played_and_saved(tmp_path, monkeypatch):
    """The commander always takes the high road, on which a counter would be shot. The low one is shorter."""
    monkeypatch.chdir(tmp_path)
    field = fork([["one_hit"]], rules=SHORT, links=[{"between": ["west", "north"], "distance": 60}])
    field["battle"]["links"].append({"between": ["north", "east"], "distance": 60})
    field["battle"]["zones"] |= {"north": {"at": [16, -200]}, "east": {"at": [60, 0]}}
    field["battle"]["forces"]["red"]["squads"] = [["one_hit"]]
    Path("field.yaml").write_text(yaml.safe_dump(field), "utf-8")
    line = "exploit field.yaml fixed:1,0.5 --generations 2 --matches 41 --out counter.npz --workers 1"
    found = json.loads(entworld(*line.split(), "--json").out)
    assert (found["wins"], found["as_blue"]["matches"], found["as_red"]["wins"]) == (41, 21, 20)
    assert "The counter wins 41 of 41 against fixed:1,0.5" in entworld(*line.split()).out

    world = commanded("field.yaml", "fixed:1,0.5", "counter:counter.npz")
    save(world, "fight.save")
    Path("counter.npz").unlink()
    assert [event.who for event in load("fight.save").step(30) if event.kind == "decided"] == ["red"]
