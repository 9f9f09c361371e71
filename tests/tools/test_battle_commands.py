import csv
import json
import os

import numpy as np
import pytest
import studies
import yaml
from battlefield import fork

from entworld.tools.cli import main
from entworld.tools.matches import match, wilson_interval


@pytest.fixture
def entworld(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "fork.yaml").write_text(yaml.safe_dump(fork(rules={"time_limit": 20})), encoding="utf-8")

    def run(line):
        with pytest.raises(SystemExit) as exited:
            main(line.split())
        return exited.value.code, *capsys.readouterr()

    return run


def test_wilson_intervals_are_the_published_ones():
    # Newcombe (1998), "Two-sided confidence intervals for the single proportion", method 3.
    assert wilson_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson_interval(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)


def test_run_names_the_winner(entworld):
    status, out, _ = entworld("run fork.yaml --blue rush --json")
    assert (status, json.loads(out)["winner"], json.loads(out)["ticks"]) == (0, "blue", 8)


def test_with_swap_wins_stay_with_the_commander(entworld, tmp_path):
    status, out, _ = entworld("match river --blue hold --red rush --matches 7 --swap --json --out rows.csv --workers 1")
    result = json.loads(out)
    assert (status, result["blue"]["wins"], result["red"]["wins"], result["draws"]) == (0, 0, 7, 0)
    rows = list(csv.DictReader((tmp_path / "rows.csv").read_text(encoding="utf-8").splitlines()))
    assert [row["winner"] for row in rows] == ["red", "blue"] * 3 + ["red"]
    assert {row[row["winner"]] for row in rows} == {"rush"}
    assert [result["red"][f"as_{side}"] for side in ("blue", "red")] == [{"matches": n, "wins": n} for n in (3, 4)]
    assert match("river", "hold", "rush", matches=7, swap=True) | {"wall_seconds": 0} == result | {"wall_seconds": 0}
    assert sum(int(row["seconds"]) for row in rows) == result["simulated_seconds"]


def test_the_stages_run_apart_with_files_between_them(entworld, tmp_path):
    for line in (
        "solve fork.yaml --preset thesis --examples 2 --out solved.csv",
        "train fork.yaml --solutions solved.csv --stage fit --out fitted.npz",
        "train fork.yaml --start fitted.npz --rounds 2 --out improved.npz",
        "match fork.yaml --blue net:improved.npz --red net:fitted.npz --matches 2",
    ):
        status, _, errors = entworld(f"{line} --workers 1")
        assert status == 0, errors
    assert (tmp_path / "improved.curve.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("match fork.yaml --blue fixed:1", "expected 2 coefficients"),
        (
            "match fork.yaml --blue mine.npz",
            "--blue: unknown commander 'mine.npz'; for the network in that file, write",
        ),
        ("match fork.yaml --red xyzzy", "needs --plugin"),
        ("train fork.yaml --out net.npz --resume --preset thesis", "--preset has no use with --resume"),
        ("match house", "has no battle"),
        ("train house --out net.npz", "has no battle"),
        ("match fork.yaml --red net:fork.yaml", "not a file of networks"),
        ("match fork.yaml --out nowhere/rows.csv", "cannot write there"),
        ("train fork.yaml --out nowhere/net.npz", "cannot write there"),
        ("train fork.yaml --out net.npz --resume", "no checkpoint"),
        ("train fork.yaml --out net.npz --solutions none.csv", "no such file"),
        ("train fork.yaml --out net.npz --start a.npz --resume", "give one"),
        ("train fork.yaml --out net.npz --curve curve.txt", "ends in .png"),
    ],
)
def test_bad_input_ends_with_status_2(entworld, line, complaint):
    status, out, errors = entworld(line)
    assert (status, out) == (2, "")
    assert complaint in errors


@pytest.mark.parametrize(("opponent", "least"), [("rush", 0.85), ("hold", 0.95), ("random", 0.95), ("scripted", 0.95)])
def test_the_bundled_network_wins(entworld, opponent, least):
    out = entworld(f"match thirteen_roads --blue trained --red {opponent} --swap --matches 400 --json --workers 1")[1]
    assert json.loads(out)["blue"]["wins"] >= least * 400


@pytest.mark.parametrize("field", ["crossroads", "river"])
@pytest.mark.parametrize("opponent", ["rush", "scripted"])
def test_so_it_does_on_the_other_fields(entworld, field, opponent):
    out = entworld(f"match {field} --blue trained --red {opponent} --swap --matches 200 --json --workers 1")[1]
    assert json.loads(out)["blue"]["wins"] >= 0.9 * 200


def test_one_command_repeats_the_experiments(entworld, tmp_path):
    status, out, errors = entworld("replicate fork.yaml --matches 4 --examples 4 --out found --workers 1")
    assert status == 0, errors
    times, wins = (
        json.loads((tmp_path / "found" / f"{name}.json").read_bytes()) for name in ("training_times", "wins_table")
    )
    assert [row["reached"] for row in times] == [3] * 24
    assert (len(wins), len(wins[0]) - 1) == (6, 7)
    assert "| thesis preset | rush | 4 |" in out
    assert (tmp_path / "found" / "examples_curve.png").exists()


def test_a_scenario_can_be_trained_before_the_network_that_it_names_exists(entworld):
    line = "train fork.yaml --set battle.forces.red.commander=net:new.npz --out new.npz --stage improve --rounds 0"
    assert entworld(f"{line} --workers 1")[0] == 0


def test_the_networks_are_the_same_however_many_threads_numpy_has(tmp_path):
    layers = []
    for threads in "12":
        out, environment = tmp_path / f"{threads}.npz", os.environ | {"OPENBLAS_NUM_THREADS": threads}
        arguments = ["train", "thirteen_roads", "--stage", "improve", "--rounds", 1, "--workers", 1, "--out", out]
        assert studies.entworld(*arguments, env=environment).returncode == 0
        with np.load(tmp_path / f"{threads}.checkpoint.npz") as archive:
            layers.append(archive["0_critic_weights"].tolist() + archive["0_policy_weights"].tolist())
    assert layers[0] == layers[1]


def test_training_again_keeps_the_earlier_work_which_can_still_be_resumed(entworld, tmp_path):
    entworld("train fork.yaml --stage improve --rounds 2 --seed 5 --out net.npz --workers 1")
    first = (tmp_path / "net.npz").read_bytes()
    assert "kept as net.previous.npz" in entworld("train fork.yaml --stage improve --rounds 0 --out net.npz")[2]
    assert (tmp_path / "net.previous.npz").read_bytes() == first
    assert "no checkpoint" in entworld("train fork.yaml --resume --out net.npz --workers 1")[2]
    assert "no learning curve" in entworld("plot net.npz --out curve.png")[2]

    resume = "train fork.yaml --resume --out net.previous.npz --workers 1"
    assert "has seed 5, and cannot go on with 6" in entworld(f"{resume} --seed 6")[2]
    status, out, errors = entworld(f"{resume} --rounds 3")
    assert (status, "1,536 matches" in out, "Resuming at round 2 of 3, with no limit" in errors) == (0, True, True)
    with np.load(tmp_path / "net.previous.npz") as archive:
        origin = json.loads(str(archive["header"]))["origin"]
    assert (origin["seed"], origin["settings"]["rounds"], origin["resumed"]["rounds"]) == (5, 2, 3)
    assert "curve.png" in entworld(f"{resume} --rounds 0")[1]
    assert entworld("plot net.previous.npz --out curve.png")[0] == 0 and (tmp_path / "curve.png").exists()


def test_resuming_with_other_forces_is_warned_of(entworld, caplog):
    entworld("train fork.yaml --stage improve --rounds 1 --out net.npz --workers 1")
    for setting, warns in (
        ("battle.forces.blue.commander=rush", False),
        ("battle.forces.red.squads=[[shooter]]", True),
    ):
        assert entworld(f"train fork.yaml --resume --out net.npz --workers 1 --set {setting}")[0] == 0
        assert ("other ground, forces or rules" in caplog.text) == warns


def test_ctrl_c_leaves_a_curve_and_says_how_to_go_on(entworld, tmp_path, monkeypatch):
    def press_ctrl_c(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr("entworld.tools.training.improving._play_round", press_ctrl_c)
    status, _, errors = entworld("train fork.yaml --stage improve --out net.npz --workers 1")
    assert (status, "--resume goes on" in errors, (tmp_path / "net.curve.png").exists()) == (130, True, True)
