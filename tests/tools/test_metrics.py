import json

import numpy as np
import pytest
from battlefield import lane
from studies import rows_of

from entworld.components import Mover
from entworld.content import ContentError, load
from entworld.ecs import Phase, component, field, system
from entworld.tools.cli import main
from entworld.tools.experiments import Measures, metric, recording_metrics
from entworld.tools.experiments.tables import read_table, table_file
from entworld.tools.running import run
from entworld.tools.testing import scene

UNITS = {"seconds_per_tick": 0.25, "metres_per_tile": 0.5}


def walker(at, *steps, **more):
    return {"is": "walker", "at": at, "do": list(steps), **more}


def measured(world, folder, ticks=None, **measures):
    with recording_metrics(world, folder / "run.jsonl", Measures(**measures)) as meter:
        run(world, ticks, [meter])
    return {path.stem.rpartition(".")[2]: read_table(path) for path in folder.glob("run*.jsonl")}


@component
class Counter:
    counts: np.ndarray = field(factory=lambda: np.zeros(1, int))


@system(Phase.SENSE)
def count(world):
    for _, counter in world.query(Counter):
        counter.counts += 1


@metric
def luck(world):
    return {"roll": world.random().random()}


def test_recorded_values_are_those_of_their_tick(tmp_path):
    world = scene("A.", {"anna": walker("A", {"wait": 3}, Counter={})}, plugins=[Counter, count]).world
    values = measured(world, tmp_path, fields=["Counter.counts"])["values"]
    assert [(row["tick"], row["value"]) for row in values] == [(0, [0]), (1, [1]), (2, [2]), (3, [3])]


def test_a_users_metric_is_a_column_can_be_sampled_and_leaves_the_run_alone(tmp_path):
    worlds = [scene("A....B", {"anna": walker("A", {"go_to": "B"})}, plugins=[luck]).world for _ in range(2)]
    tables = measured(worlds[0], tmp_path, fields=["luck", "Position.x"], every=2)
    run(worlds[1])
    assert tables["run"][0]["hash"] == worlds[1].hash()
    assert 0 < tables["run"][0]["luck.roll"] < 1
    assert [row["value"] for row in tables["values"] if row["who"] == "anna"] == [0, 2, 4]
    assert [row["tick"] for row in tables["values"] if row["measure"] == "luck.roll"] == [0, 2, 4]


def test_an_unknown_field_is_refused_before_the_run_and_leaves_no_file(tmp_path):
    with pytest.raises(ContentError, match="did you mean speed"):
        measured(scene("..").world, tmp_path, fields=["Mover.sped"])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("drawing", "ticks", "finished", "finish"),
    [("A....B", None, True, 5), ("A....B", 5, True, 5), ("A....B", 4, False, None), ("A.#..B", None, True, None)],
)
def test_neither_a_timeout_nor_giving_up_is_a_finishing_time(tmp_path, drawing, ticks, finished, finish):
    tables = measured(scene(drawing, {"anna": walker("A", {"go_to": "B"})}, units=UNITS).world, tmp_path, ticks)
    assert tables["run"][0]["finished"] is finished
    for row in (*tables["run"], *tables["ents"]):
        assert (row["finish_tick"], row["finish_seconds"]) == (finish, finish and finish / 4)


def test_metres_and_seconds_become_tiles_and_ticks(tmp_path):
    anna = walker("A", {"delay": 2}, {"go_to": "B"}, Pace={"metres_per_second": 1})
    (row,) = measured(scene("A.......B", {"anna": anna}, units=UNITS).world, tmp_path)["ents"]
    assert (row["metres"], row["finish_seconds"]) == (4, 2 + 4)


def test_a_pace_above_a_tile_a_tick_is_an_error_and_a_drawn_one_is_cut_to_it():
    with pytest.raises(ContentError, match="at most 2"):
        scene("A.", {"anna": walker("A", Pace={"metres_per_second": 2.5})}, units=UNITS)
    guests = {"is": "walker", "count": 20, "in": "hall", "Pace": {"metres_per_second": {"choice": [0.5, 3]}}}
    world = scene("." * 20, {"guest": guests}, rooms={"hall": [0, 0]}, units=UNITS).world
    assert set(world.table(Mover)["speed"]) == {0.25, 1}


def test_a_wide_door_is_one_door_and_turning_back_in_it_is_no_passage(tmp_path):
    ents = {
        "anna": walker("A", {"go_to": "C"}),
        "bert": walker("B", {"wait": 4}, {"go_to": "D"}),
        "cleo": walker("E", {"go_to": [2, 2]}, {"go_to": "E"}),
        "dora": walker("F", {"go_to": "exit"}, "leave"),
    }
    doors, rooms = {"gate": [2, 1], "exit": [6, 2]}, {"west": "A", "east": "C"}
    world = scene("A.+.C.#\nB.+.D.#\nE.+.F.+", ents, doors=doors, rooms=rooms, units=UNITS).world
    tables = measured(world, tmp_path, tables=["doors", "passages"])
    assert sorted(tuple(row.values())[1:] for row in tables["passages"]) == [
        ("anna", "gate", "west", "east"),
        ("bert", "gate", "west", "east"),
        ("dora", "exit", "east", None),
    ]
    # Anna steps out in tick 3, and Bert a second later.
    gate = {"door": "gate", "width_metres": 1.5, "passes": 2, "first_tick": 3, "last_tick": 7, "per_second": 1}
    assert tables["doors"][0] == gate


@pytest.mark.parametrize("name", ["=1+1", "+x", "-x", "@x", "\tx", " =x"])
def test_text_that_looks_like_a_formula_stays_text_and_numbers_stay_numbers(tmp_path, name):
    with table_file(tmp_path / "t.csv", [name, "number"]) as write:
        write({name: name, "number": -3})
    assert rows_of(tmp_path / "t.csv") == [{f"'{name}": f"'{name}", "number": "-3"}]
    assert read_table(tmp_path / "t.csv") == [{name: name, "number": -3}]


def test_run_writes_metrics_and_a_save_that_goes_on_to_the_same_end(tmp_path, capsys):
    def result(*arguments):
        with pytest.raises(SystemExit, match="0"):
            main(["run", "--json", *map(str, arguments)])
        return json.loads(capsys.readouterr().out)

    result("two_floors", "--ticks", 3, "--save", tmp_path / "a.save")
    resumed = result(tmp_path / "a.save", "--metrics", tmp_path / "m.csv", "--table", "events")
    unbroken = load("two_floors")
    run(unbroken)
    assert resumed["hash"] == rows_of(tmp_path / "m.csv")[0]["hash"] == unbroken.hash()
    assert "done" in [row["kind"] for row in rows_of(tmp_path / "m.events.csv")]


def test_a_slow_door_under_a_queue_passes_one_ent_for_each_crossing_time(tmp_path):
    crowd = {"is": "walker", "count": 30, "in": "hall", "do": [{"go_to": "street"}, "leave"]}
    crowd["Pace"] = {"metres_per_second": 1.25}
    drawing, legend = "A.....#.\n......dB\n......d.\n" + "......#.\n" * 3, {"d": {"tile": "door", "cost": 4}}
    world = scene(drawing, {"guest": crowd}, legend=legend, rooms={"hall": "A", "street": "B"}, units=UNITS).world
    (door,) = measured(world, tmp_path)["doors"]
    # Each of two lanes takes 4 * 0.5 m / 1.25 m/s = 1.6 s a person.
    assert (door["passes"], door["per_second"]) == (30, pytest.approx(2 / 1.6, rel=0.1))


@pytest.mark.parametrize(("limit", "finish"), [(300, 16), (12, None)])
def test_a_battle_that_its_time_limit_decides_has_a_winner_but_no_finishing_time(tmp_path, limit, finish):
    (row,) = measured(load(lane(rules={"time_limit": limit})), tmp_path)["run"]
    assert (row["finish_tick"], row["forces.blue.won"], row["forces.red.won"]) == (finish, True, False)


@pytest.mark.parametrize(
    ("rows", "tiles"),
    [([".++.", ".++."], 2), ([".+++."], 1), (["...", "+++", "+++", "..."], 3), (["....", ".++.", ".++.", ".##."], 2)],
)
def test_a_door_in_a_thick_wall_is_no_wider_for_that(tmp_path, rows, tiles):
    (door,) = measured(scene("\n".join(rows), {}, units=UNITS).world, tmp_path, tables=["doors"])["doors"]
    assert door["width_metres"] == tiles * UNITS["metres_per_tile"]
