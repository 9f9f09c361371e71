import json

import numpy as np
import pytest
from click.testing import CliRunner

from entworld.tools.bench import crowds, diagonals, fights, grounds, oracle, paths
from entworld.tools.bench.results import Finding, Settings, WrongAnswer
from entworld.tools.cli.commands.bench import command


def test_a_quick_run_measures_ours_with_or_without_peers():
    result = CliRunner().invoke(
        command, ["paths", "ents", "learners", "battles", "--quick", "--repeats", "2", "--json"]
    )
    findings = json.loads(result.stdout)
    assert all(len(each["samples"]) == 2 or "not installed" in each["note"] for each in findings)
    assert {"One path", "The hierarchy that ents plan with", "20 full ents, ticks 1 to 20", "Battles, one core"} <= {
        each["work"] for each in findings
    }


def test_the_fights_are_measured_only_if_there_is_fighting(monkeypatch):
    quick = Settings(repeats=1, quick=True)
    monkeypatch.setattr(fights, "mesa_rate", lambda agents: 1000.0)
    rate, to_mesa, *_ = fights.run(quick)
    assert to_mesa.value == pytest.approx(rate.value / 1000)
    monkeypatch.setitem(fights.GUARD, "Armed", {})
    with pytest.raises(WrongAnswer, match="did not fight"):
        fights.run(quick)


def test_a_lone_walker_costs_its_distance():
    journey = crowds.walk_home(grounds.Ground("hall", np.ones((2, 6), bool), [((0, 0), (5, 1))]), 1)
    assert (journey.sum_of_costs, journey.agent_steps) == (6, 6)


def test_the_first_ticks_count_only_walkers_on_their_way():
    trips = [((0, 0), (5, 0)), ((0, 1), (130, 1))]
    journey = crowds.walk_home(grounds.Ground("two lanes", np.ones((2, 131), bool), trips), 2)
    assert (journey.busy_steps, journey.agent_steps) == (5 + 100, 2 * 130)


BEND = grounds.Ground("bend", np.array([[1, 0, 1, 0, 1], [1, 1, 1, 0, 1]], bool), [((0, 0), (2, 0))])


def test_the_oracle_goes_round_walls_and_not_round_the_edge():
    trips = [((0, 0), (2, 0)), ((4, 0), (4, 1)), ((4, 0), (0, 1)), ((1, 1), (1, 1))]
    assert oracle.shortest_lengths(BEND, trips) == [4, 1, oracle.NO_PATH, 0]


@pytest.mark.parametrize(
    ("path", "fault"),
    [
        (None, "was not found"),
        ([(0, 0), (0, 1)], "other ends"),
        ([(0, 0), (1, 1), (2, 0)], "a gap"),
        ([(0, 0), (1, 0), (2, 0)], "a wall"),
    ],
)
def test_a_path_that_cannot_be_walked_is_no_result(path, fault):
    with pytest.raises(WrongAnswer, match=fault):
        oracle.walked_lengths(BEND, BEND.trips, [path and np.array(path)])


def test_a_detour_is_no_result_even_without_peers(monkeypatch):
    def dithering(*arguments, find_path=paths.find_path, **keywords):
        path = find_path(*arguments, **keywords)
        return np.concatenate([path[:2], path]) if len(path) > 1 else path

    monkeypatch.setattr(paths, "find_path", dithering)
    monkeypatch.setattr(paths, "peer", lambda name: None)
    with pytest.raises(WrongAnswer, match="not a shortest one"):
        paths.run(Settings(repeats=1, quick=True))


def test_a_crowd_that_does_not_get_home_is_no_result():
    with pytest.raises(WrongAnswer, match="did not get home"):
        crowds.walk_home(grounds.Ground("pipe", np.ones((1, 4), bool), [((0, 0), (3, 0)), ((3, 0), (0, 0))]), 2)


def test_a_target_is_judged_by_the_median():
    assert [Finding("", "", [1, 5, 9], at_least=5).met, Finding("", "", [1, 6, 9], at_most=5).met] == [True, False]
    assert Finding("", "", at_least=5).met is None


def test_a_diagonal_path_is_measured_and_may_cut_no_corner():
    square = grounds.Ground("square", np.array([[1, 1, 0], [1, 1, 1]], bool), [])
    assert diagonals.walked_length(square, ((0, 0), (2, 1)), np.array([(0, 0), (1, 1), (2, 1)])) == 1 + 2**0.5
    with pytest.raises(WrongAnswer, match="touches a wall"):
        diagonals.walked_length(square, ((0, 0), (2, 1)), np.array([(0, 0), (1, 0), (2, 1)]))
    assert diagonals.run(Settings(repeats=1, quick=True))[0].value > 0
