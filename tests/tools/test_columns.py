"""Results in memory, and plots of them."""

import tempfile
from unittest import mock

import pytest

from entworld.content import ContentError, load
from entworld.tools.bench.models import EXAMPLES
from entworld.tools.experiments import Measures, plot, recording_metrics, sweep
from entworld.tools.experiments.columns import rows_of
from entworld.tools.experiments.tables import read_table
from entworld.tools.running import run

WALK = {
    "map": {"size": [30, 3]},
    "params": {"far": 20},
    "entities": {"anna": {"is": "walker", "at": [0, 2], "do": [{"go_to": ["${far}", 2]}]}},
}
POSITION = Measures(fields=["Position.x", "Position.y", "Position.floor"])


def recorded(path=None):
    world = load(WALK)
    with recording_metrics(world, path, POSITION) as meter:
        run(world, observers=[meter])
    return meter.tables


def test_tables_in_memory_are_those_of_the_files(tmp_path):
    tables = recorded()
    recorded(tmp_path / "a.jsonl")
    assert tables["summary"]["finish_tick"] == [20] and tables["doors"]["passes"] == []
    for name, columns in tables.items():
        assert rows_of(columns) == read_table(tmp_path / ("a.jsonl" if name == "summary" else f"a.{name}.jsonl"))


def test_a_sweep_gives_pandas_its_tables_with_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    study = sweep(WALK, {"far": [2, 5]}, seeds=2, measures=Measures(fields=["Position.x"]))
    assert not list(tmp_path.iterdir())
    assert study.tables["summary"]["finish_tick"] == [2, 2, 5, 5]
    frame = pytest.importorskip("pandas").DataFrame(study.tables["values"])
    assert frame.groupby(["far", "seed"])["value"].max().to_dict() == {(2, 0): 2, (2, 1): 2, (5, 0): 5, (5, 1): 5}


def curves_of(table, folder, **axes):
    figure = pytest.importorskip("matplotlib.figure").Figure
    with mock.patch.object(figure, "savefig", autospec=True, side_effect=lambda _, path, dpi: path.touch()) as saved:
        plot(table, folder / "a.png", **axes)
    lines = saved.call_args[0][0].axes[0].lines
    return {line.get_label(): list(line.get_ydata()) for line in lines if not line.get_label().startswith("_")}


def test_plot_keeps_measures_apart(tmp_path):
    recorded(tmp_path / "a.csv")
    expected = {"x": list(range(21)), "y": [2] * 21, "floor": [0] * 21}
    for table in (tmp_path / "a.values.csv", recorded()["values"]):
        found = curves_of(table, tmp_path, x="tick", y="value")
        assert found == {f"measure = Position.{name}": values for name, values in expected.items()}


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("a;b\n1;13,25\n2;-0,5\n3;7\n4;", [13.25, -0.5, 7, None]),
        ("a;b\n1;1,250\n2;1,5E-03", [1.25, 0.0015]),
        ("sep=;\na;b\n1;2,5", [2.5]),
        ('a,b\n1,"13,25"', [13.25]),
        ("a\tb\n1\t1,250", ["1,250"]),
        ("a;b\n1;1,250\n2;2.5", ["1,250", 2.5]),
        ("a;b\n1;1,5\n2;hall", ["1,5", "hall"]),
    ],
)
def test_decimal_commas_are_read_unless_they_could_be_something_else(text, values, tmp_path):
    (tmp_path / "a.csv").write_text(text, "utf-8")
    assert [row["b"] for row in read_table(tmp_path / "a.csv")] == values


def test_plot_says_what_to_do_about_an_ambiguous_comma(tmp_path):
    pytest.importorskip("matplotlib")
    with pytest.raises(ContentError, match=r"'1,250'.*decimal point"):
        plot([{"b": "1,250"}], tmp_path / "a.png", y="b")


def test_in_the_example_fresh_air_stops_the_outbreak():
    study = sweep(EXAMPLES / "outbreak.yaml", {"ventilation": [0, 1]}, ticks=250, trust=True)
    stuffy, aired = study.tables["summary"]["people.healthy"]
    assert stuffy < 40 and aired == 60
