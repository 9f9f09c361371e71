import json

import numpy as np
import pytest
from click.testing import CliRunner

from entworld.tools.bench import crowds, grounds
from entworld.tools.bench.results import Finding, WrongAnswer
from entworld.tools.cli.commands.bench import command


def test_a_quick_run_measures_ours_with_or_without_peers():
    result = CliRunner().invoke(command, ["paths", "ents", "battles", "--quick", "--repeats", "2", "--json"])
    findings = json.loads(result.stdout)
    assert all(len(each["samples"]) == 2 or "not installed" in each["note"] for each in findings)
    assert {"One path", "20 full ents", "Battles, one core"} <= {each["work"] for each in findings}


def test_a_lone_walker_costs_its_distance():
    journey = crowds.walk_home(grounds.Ground("hall", np.ones((2, 6), bool), [((0, 0), (5, 1))]), 1)
    assert (journey.sum_of_costs, journey.agent_steps) == (6, 6)


def test_a_crowd_that_does_not_get_home_is_no_result():
    with pytest.raises(WrongAnswer, match="did not get home"):
        crowds.walk_home(grounds.Ground("pipe", np.ones((1, 4), bool), [((0, 0), (3, 0)), ((3, 0), (0, 0))]), 2)


def test_a_target_is_judged_by_the_median():
    assert [Finding("", "", [1, 5, 9], at_least=5).met, Finding("", "", [1, 6, 9], at_most=5).met] == [True, False]
    assert Finding("", "", at_least=5).met is None
