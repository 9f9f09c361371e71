import json
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image
from studies import COMMAND, entworld, logging_to, rows_of, started_seeds, stuck_process, write_study

from entworld.content import ContentError
from entworld.tools.cli import main
from entworld.tools.experiments import Measures, plot, sweep
from entworld.tools.experiments.intervals import estimates, t_quantile
from entworld.tools.experiments.variants import read_variations

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and resource limits")


@pytest.fixture
def study(tmp_path):
    return write_study(tmp_path / "study")


def test_replicates_differ_are_repeatable_alone_and_the_same_on_two_workers(study, tmp_path, capsys):
    rows = sweep(study, {"guests": [2, 4]}, seeds=3, trust=True, out=tmp_path / "one.csv")
    assert [(row["guests"], row["seed"]) for row in rows] == [(n, seed) for n in (2, 4) for seed in (10, 11, 12)]
    assert len({row["hash"] for row in rows}) == 6 and len({row["finish_tick"] for row in rows}) > 2
    assert all(row["twice_the_ticks"] == 2 * row["ticks"] for row in rows)
    assert [row["run"] for row in rows_of(tmp_path / "one.ents.csv")] == list("112233444455556666")
    for row in rows:
        with pytest.raises(SystemExit, match="0"):
            main(["run", "--json", *shlex.split(row["arguments"])])
        assert json.loads(capsys.readouterr().out)["hash"] == row["hash"]

    sweep(study, {"guests": [2, 4]}, seeds=3, trust=True, out=tmp_path / "two.csv", workers=2)
    for table in (".csv", ".ents.csv", ".doors.csv"):
        assert (tmp_path / f"one{table}").read_bytes() == (tmp_path / f"two{table}").read_bytes()


def test_a_failed_run_is_a_row_with_its_error_even_if_it_kills_its_worker(study):
    rows = sweep(study, {"trouble": ["raises", "dies", "none", [1]]}, trust=True, workers=2)
    assert rows[0]["error"] == "ZeroDivisionError: on purpose; in the system scenario:make_trouble, at tick 1"
    assert rows[1]["error"] == "its worker process died"
    assert "expected text" in rows[3]["error"]
    assert [row["done"] for row in rows] == [None, None, 2, None] and rows[2]["error"] is None


def test_mods_can_be_varied_and_a_value_never_hides_a_result(study, tmp_path):
    (tmp_path / "crowd.yaml").write_text("params: {guests: 5}")
    rows = sweep(study, {"mods": [None, tmp_path / "crowd.yaml"], "ticks": [1000]}, trust=True)
    assert [row["done"] for row in rows] == [2, 5]
    assert rows[0]["set.ticks"] == 1000 > rows[0]["ticks"]


@pytest.mark.parametrize(
    ("vary", "message"),
    [("gests=[1, 2]", "gests"), ("guests=3", "a list"), ("guests=[1, 1]", "twice"), ("seed=[1]", "--seeds")],
)
def test_a_fault_in_every_run_is_bad_input(study, tmp_path, vary, message):
    with pytest.raises(ContentError, match=message):
        sweep(study, [vary], trust=True, out=tmp_path / "out.csv")
    assert not list(tmp_path.glob("out*"))


def test_varied_values_stay_as_they_were_typed():
    assert read_variations(["a=[1, 0.5, 010, no, 1.10, true, '2', null, {b: [3]}]"]) == {
        "a": [1, 0.5, "010", "no", "1.10", True, "2", None, {"b": [3]}]
    }


@posix_only
@pytest.mark.parametrize(("blow", "status"), [("SIGKILL", -9), ("SIGINT", 130)])
def test_a_killed_sweep_loses_no_finished_run_and_goes_on_from_there(study, tmp_path, monkeypatch, blow, status):
    out, environment = tmp_path / "out.csv", logging_to(tmp_path)
    arguments = ["sweep", study, "--trust", "--seeds", "4", "--workers", "1", "--out", out]
    with subprocess.Popen([*COMMAND, *arguments], env=environment) as process:
        try:
            assert stuck_process(tmp_path) == process.pid
        finally:
            process.send_signal(getattr(signal, blow))
    assert process.returncode == status
    assert [path.name for path in tmp_path.glob("out*")] == ["out.csv.journal"]
    with (tmp_path / "out.csv.journal").open("a") as journal:
        journal.write('{"format": 1, "key": "cut sh')

    unbroken = sweep(study, seeds=4, trust=True)
    monkeypatch.setenv("STUDY_LOG", str(tmp_path))
    assert sweep(str(study), seeds=4, trust=True, out=out) == unbroken
    assert started_seeds(tmp_path) == [10, 11, 12, 12, 13]
    assert not (tmp_path / "out.csv.journal").exists()


def test_finished_runs_are_not_reused_after_a_file_has_changed(study, tmp_path):
    def stop_after_one(done, runs):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sweep(study, seeds=2, trust=True, out=tmp_path / "out.csv", progress=stop_after_one)
    study.write_text(study.read_text().replace("guests: 2", "guests: 3"))
    assert [row["done"] for row in sweep(study, seeds=2, trust=True, out=tmp_path / "out.csv")] == [3, 3]


@posix_only
def test_a_full_disk_is_a_plain_error_that_loses_nothing(study, tmp_path):
    import resource

    unbroken = sweep(study, seeds=8, trust=True)  # which also compiles, so the command writes nothing but its own
    out = tmp_path / "out.csv"
    out.write_text("an earlier result")

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    result = entworld("sweep", study, "--trust", "--seeds", 8, "--workers", 1, "--out", out, preexec_fn=little_room)
    assert result.returncode == 2 and "out.csv.journal" in result.stderr and "Traceback" not in result.stderr
    assert out.read_text() == "an earlier result"
    whole_lines, reports = (tmp_path / "out.csv.journal").read_bytes().count(b"\n"), []
    assert sweep(str(study), seeds=8, trust=True, out=out, progress=lambda done, _: reports.append(done)) == unbroken
    assert reports[0] == whole_lines > 0


def test_intervals_agree_with_the_printed_tables_and_leave_timeouts_out():
    printed = {1: 12.706, 4: 2.776, 5: 2.571, 10: 2.228, 30: 2.042, 120: 1.980}
    assert {freedom: round(t_quantile(freedom), 3) for freedom in printed} == pytest.approx(printed, abs=0.0011)
    (estimate,) = estimates([{"y": y} for y in (1, 2, 3, None)], "y", [])
    assert (estimate.mean, estimate.missing) == (2, 1)
    assert estimate.interval == pytest.approx((2 - 4.303 / 3**0.5, 2 + 4.303 / 3**0.5), abs=0.001)


def test_a_plot_takes_any_names_and_runs_without_a_value(tmp_path):
    pytest.importorskip("matplotlib")
    values = [(a, b, None if a == 2 else a + seed) for a in (1, 2) for b in ("$\\x$", [1]) for seed in range(3)]
    rows = [{"run": 1, "a": a, "b": b, "seed": 0, "y": y} for a, b, y in values]
    plot(rows, tmp_path / "p.svg", y="y")
    drawn = (tmp_path / "p.svg").read_text()
    assert "b = $\\x$" in drawn and drawn.count("have no value") == 2


def test_the_documented_evacuation_study_runs_at_a_small_size(tmp_path, monkeypatch):
    pytest.importorskip("matplotlib")
    page = (Path(__file__).parents[2] / "docs" / "experiments.md").read_text(encoding="utf-8")
    lines = page.replace("\\\n", "").splitlines()
    words = shlex.split(next(line for line in lines if line.startswith("entworld sweep evacuation")))[1:]
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match="0"):
        main([*words, "--set", "staff=45", "--set", "visitors=5", "--seeds", "2", "--workers", "1"])
    runs, doors, ents = (rows_of(tmp_path / f"study{table}.csv") for table in ("", ".doors", ".ents"))
    assert [(row["east_stair_blocked"], row["done"]) for row in runs] == [("false", "50")] * 2 + [("true", "50")] * 2
    for row in runs:
        passes = {door["door"]: int(door["passes"]) for door in doors if door["run"] == row["run"]}
        assert passes["main_door"] + passes["yard_door"] == 50
        assert (passes["yard_door"] == 0) == (row["east_stair_blocked"] == "true")
    assert {ent["prototype"] for ent in ents} == {"employee", "guest"}
    with Image.open(tmp_path / "study.png") as picture:
        assert len(picture.getcolors(2**16)) > 10


def test_visitors_leave_by_the_main_door_although_the_yard_is_nearer(tmp_path):
    vary = {"entities.visitor.is": ["guest", "employee"]}
    settings = {"staff": 0, "visitors": 4, "entities.visitor.in": ["meeting_1b"]}
    sweep("evacuation", vary, set=settings, out=tmp_path / "a.csv", measures=Measures(tables=["passages"]))
    exits = [(row["run"], row["to"]) for row in rows_of(tmp_path / "a.passages.csv") if row["to"] in ("street", "yard")]
    assert exits == [("1", "street")] * 4 + [("2", "yard")] * 4
