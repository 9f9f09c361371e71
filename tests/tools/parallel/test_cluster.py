"""Against a real Dask scheduler and two workers, on loopback."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import numpy as np
import pytest
from studies import entworld, logging_to, started_seeds, stuck_process, wait_for, write_study

from entworld.content import ContentError
from entworld.ecs import Phase, component, system
from entworld.tools.experiments import metric, sweep
from entworld.tools.matches import play_matches
from entworld.tools.parallel.executor import Workers, executor
from entworld.tools.parallel.recipe import Recipe

distributed = pytest.importorskip("distributed")
psutil = pytest.importorskip("psutil")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    environment = logging_to(folder)
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
            process = stack.enter_context(subprocess.Popen(command, cwd=folder, env=environment))
            stack.callback(process.kill)
            return process

        note = folder / "scheduler.json"
        processes = [start("scheduler", "--port", "0", "--scheduler-file", note)]
        address = json.loads(wait_for(lambda: note.exists() and note.read_text().endswith("}") and note.read_text()))[
            "address"
        ]
        worker = ["worker", address, "--no-nanny", "--nthreads", "2", "--local-directory", folder]
        processes += [start(*worker), start(*worker)]
        with distributed.Client(address) as client:
            client.wait_for_workers(2, timeout=120)
        listeners = [
            each for p in processes for each in psutil.Process(p.pid).net_connections() if each.status == "LISTEN"
        ]
        assert {each.laddr.ip for each in listeners} == {"127.0.0.1"}
        yield SimpleNamespace(
            address=address, folder=folder, scheduler=processes[0], workers={each.pid: each for each in processes[1:]}
        )


def test_a_sweep_gives_the_same_tables_although_a_worker_is_killed_and_the_files_are_gone(cluster, tmp_path):
    study = write_study(tmp_path / "study")
    options = {"vary": {"guests": [2, 4]}, "seeds": 4, "trust": True}
    sweep(study, out=tmp_path / "here.csv", **options)

    def hide_the_files(done, runs):
        if not done:
            study.parent.rename(tmp_path / "hidden")

    with ThreadPoolExecutor() as threads:
        killing = threads.submit(lambda: cluster.workers[stuck_process(cluster.folder)].kill())
        sweep(study, out=tmp_path / "there.csv", scheduler=cluster.address, progress=hide_the_files, **options)
        killing.result()
    assert started_seeds(cluster.folder).count(12) == 3  # one of the two was started again
    for table in (".csv", ".ents.csv"):
        assert (tmp_path / f"here{table}").read_bytes() == (tmp_path / f"there{table}").read_bytes()


@component
class Age:
    rate: int
    ticks: int = 0


@system(Phase.SENSE)
def grow_older(world):
    for _, age in world.query(Age):
        age.ticks += age.rate


@metric
def age(world):
    return world.get(world.named("anna"), Age).ticks


def test_definitions_that_the_workers_cannot_import_travel_with_the_task(cluster):
    anna = {"is": "walker", "at": [0, 0], "Age": {"rate": 2}, "do": [{"wait": 3}]}
    scenario = {"map": {"floors": {"ground": ".."}}, "entities": {"anna": anna}}
    rows = sweep(scenario, plugins=[Age, grow_older, age], scheduler=cluster.address)
    assert (rows[0]["error"], rows[0]["age"]) == (None, 6)
    assert rows == sweep(scenario, plugins=[Age, grow_older, age])


def test_matches_with_a_plugins_commander_give_the_same_results(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # the workers' folder is another, so these relative paths lead nowhere there
    (tmp_path / "mod.yaml").write_text("battle: {forces: {blue: {commander: bold}}}")
    (tmp_path / "bold.py").write_text(
        "from entworld.systems.nn_command import commander\n\n@commander\ndef bold(situation):\n    return 0.9\n"
    )
    recipe = Recipe("thirteen_roads", mods=("mod.yaml",), plugins=("bold.py",))
    here, there = (
        play_matches(recipe, 12, swap=True, batch=4, workers=workers)
        for workers in (Workers(1), Workers(scheduler=cluster.address))
    )
    assert (here.results == there.results).all()


def test_solving_and_fitting_give_the_same_networks(cluster, tmp_path):
    arguments = ["train", "thirteen_roads", "--examples", 4, "--stage", "fit", "--set", "battle.rules.time_limit=20"]
    for name, place in (("here", ["--workers", 1]), ("there", ["--scheduler", cluster.address])):
        result = entworld(*arguments, "--out", tmp_path / f"{name}.npz", *place)
        assert result.returncode == 0, result.stderr
    with np.load(tmp_path / "here.npz") as here, np.load(tmp_path / "there.npz") as there:
        assert all((here[name] == there[name]).all() for name in here.files if name != "header")


def test_a_result_that_cannot_be_fetched_is_an_error_and_no_endless_wait(cluster):
    class Unreadable:
        def __reduce__(self):
            return int, ("not a number",)

    with executor(Workers(scheduler=cluster.address)) as pool:
        assert isinstance(pool.submit(Unreadable).exception(timeout=30), ValueError)


def test_an_address_that_is_no_schedulers_is_bad_input():
    with pytest.raises(ContentError, match="cannot reach a Dask scheduler"):
        sweep("two_floors", scheduler="nonsense://127.0.0.1")


def test_losing_the_scheduler_is_a_plain_error_that_keeps_the_finished_runs(cluster, tmp_path):
    """It ends the cluster, and so stands last."""

    def pull_the_plug(done, runs):
        if done:
            cluster.scheduler.kill()

    with pytest.raises(ContentError, match="was lost"):
        sweep("two_floors", seeds=200, out=tmp_path / "a.csv", scheduler=cluster.address, progress=pull_the_plug)
    assert (tmp_path / "a.csv.journal").read_text().count("\n") >= 1
