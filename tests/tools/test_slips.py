"""Slips that new users make, each of which could pass for a result."""

import pytest
import yaml
from PIL import Image

from entworld.content import ContentError, load
from entworld.content.lint.scenario_warnings import warnings_about
from entworld.tools.cli import main
from entworld.tools.experiments import sweep
from entworld.tools.experiments.plots import _with_varied_values
from entworld.tools.experiments.variants import read_variations
from entworld.tools.testing import scene

HALL = {
    "params": {"people": 1, "exit": "+"},
    "map": {"floors": {"ground": ["...${exit}..."]}, "rooms": {"hall": [0, 0], "street": [6, 0]}},
    "entities": {"p": {"is": "walker", "count": "${people}", "in": "hall", "do": [{"go_to": "street"}, "leave"]}},
}


@pytest.fixture
def entworld(tmp_path, monkeypatch, capsys):
    """Runs a command beside a scenario, and returns its status, its output and its errors."""

    def run(scenario, command, *arguments):
        (tmp_path / "s.yaml").write_text(yaml.safe_dump(scenario), encoding="utf-8")
        with pytest.raises(SystemExit) as ending:
            main([command, "s.yaml", *arguments])
        return ending.value.code, *capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    return run


def test_an_exit_that_is_only_a_gap_is_warned_of(entworld, caplog):
    assert "warning" not in entworld(HALL, "run")[2]
    assert "street is the same room as hall" in entworld(HALL, "run", "--set", "exit=.")[2]
    sweep(HALL, {"exit": ["+", "."]}, seeds=2)
    assert caplog.text.count("street is the same room as hall") == 1


def test_a_distribution_whose_mean_would_be_cut_is_refused():
    pace = "entities.p.Pace={metres_per_second: {normal: [%s, 0.5]}}"
    load(HALL, set=[pace % 1])
    with pytest.raises(ContentError, match=r"mean of 1\.25, but each draw is cut to at most 1"):
        load(HALL, set=[pace % 1.25])


def test_a_misspelt_parameter_is_corrected():
    with pytest.raises(ContentError, match="did you mean people"):
        load(HALL, set=["pepole=2"])


def test_an_unquoted_wall_among_varied_values_gets_a_hint():
    with pytest.raises(ContentError, match="quote such a value"):
        read_variations(["exit=[D#, ##]"])


def test_a_level_that_no_need_reaches_is_refused():
    with pytest.raises(ContentError, match="never rises above 100"):
        load(HALL, set=["entities.p.needs={hunger: {}}", "entities.p.do=[{wait_until: {need: {hunger: 160}}}]"])


@pytest.mark.parametrize(("kind", "warnings"), [("unlokced", 1), ("unlocked", 0), ("alarm", 0)])
def test_waiting_for_a_misspelt_event_is_warned_of(kind, warnings):
    assert len(warnings_about(load(HALL, set={"entities.p.do": [{"wait_for": kind}]}))) == warnings


@pytest.mark.parametrize(
    ("kind", "details", "message"),
    [("faild", {}, "mean failed"), ("done", {"who": "ana"}, "no entity named"), ("done", {"whom": "a"}, "mean who")],
)
def test_expecting_nothing_cannot_pass_by_a_typo(kind, details, message):
    late = {"tick": 9, "spawn": {"is": "ent", "name": "tom", "at": [1, 0]}}
    play = scene("A.", {"anna": {"is": "ent", "at": "A"}}, timeline=[late])
    play.expect_no("alarm", who="tom", loudness=3)
    with pytest.raises(ValueError, match=message):
        play.expect_no(kind, **details)


def test_an_ent_names_the_door_that_it_has_no_key_for():
    doors = {"porch": {"at": [1, 0], "locked": True, "key": "key"}, "vault": {"at": [3, 0], "locked": True}}
    thief = {"is": "ent", "at": "A", "holds": ["key"], "do": [{"go_to": "G"}]}
    play, walled_in = scene("A+.+G", {"tom": thief}, doors=doors), scene("A+.+#G", {"tom": thief}, doors=doors)
    play.run(), walled_in.run()
    assert play.expect("locked_out", who="tom").what == "vault"
    walled_in.expect("failed", reason="no_route")
    walled_in.expect_no("locked_out")


def test_a_film_counts_its_ticks_from_its_start_and_can_select_a_latecomer(entworld, tmp_path):
    late = {"tick": 3, "spawn": {"is": "walker", "name": "tom", "at": [0, 0], "do": [{"wait": 20}]}}
    film = "--no-window", "--size", "640x400", "--record", "{tick}.png", "--select", "tom"
    assert entworld(HALL | {"timeline": [late]}, "view", *film, "--start", "9", "--ticks", "1")[0] == 0
    assert [Image.open(path).size for path in sorted(tmp_path.glob("*.png"))] == [(640, 400)] * 2


def test_a_table_beside_a_sweep_can_be_drawn_against_a_varied_value(tmp_path):
    sweep(HALL, {"people": [1, 3]}, out=tmp_path / "study.csv")
    rows = _with_varied_values(tmp_path / "study.doors.csv")
    assert [(row["people"], row["passes"]) for row in rows] == [(1, 1), (3, 3)]


@pytest.mark.parametrize(("body", "line"), [("1 / 0", 'rules.py", line 6'), ("pass", "rules.py:5")])
def test_a_fault_in_a_behaviour_points_at_the_users_line_alone(entworld, tmp_path, body, line):
    head = "from entworld.systems.brain import Behaviour, behaviour\n\n@behaviour\nclass Juggle(Behaviour):\n"
    (tmp_path / "rules.py").write_text(f"{head}    def start(self, me):\n        {body}\n", encoding="utf-8")
    status, _, errors = entworld(HALL | {"plugins": ["rules.py"]}, "run", "--trust", "--set", "entities.p.do=[juggle]")
    assert (status, line in errors, "running.py" in errors) == (1, True, False)


def test_a_behaviour_that_keeps_failing_is_told_once(entworld):
    idler = {"is": "ent", "in": "hall", "behaviours": {"shift": {"do": ["work"]}}}
    assert entworld(HALL | {"entities": {"p": idler}}, "run", "--ticks", "50")[1].count("no_work") == 1
