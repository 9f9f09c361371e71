"""Slips that new users make, each of which could pass for a result."""

import pytest
import yaml
from PIL import Image

from entworld.components import Position, Tile
from entworld.content import ContentError, load, save
from entworld.content.lint.scenario_warnings import warnings_about
from entworld.systems.pathfinding import find_path
from entworld.systems.space import near, pairs_near
from entworld.tools.cli import main
from entworld.tools.embedding import room_at
from entworld.tools.experiments import Measures, plot, sweep
from entworld.tools.experiments.plots import _with_varied_values
from entworld.tools.experiments.variants import read_variations
from entworld.tools.testing import Scene, scene
from entworld.tools.viewer.history import History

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


def test_a_timeline_that_goes_on_adds_nothing_to_the_finishing_time():
    walk = HALL | {"entities": {"p": {"is": "walker", "at": [0, 0], "do": [{"go_to": [6, 0]}, "leave"]}}}
    (plain,), (row,) = sweep(walk), sweep(walk | {"timeline": [{"tick": 50, "lock": [3, 0]}]})
    assert (row["ticks"], row["finish_tick"]) == (50, plain["finish_tick"]) and plain["finish_tick"] in (6, 7)


def test_a_timeline_beyond_the_last_tick_is_named_as_the_cause(entworld):
    late = HALL | {"ticks": 20, "timeline": [{"tick": 50, "lock": [3, 0]}]}
    assert "stops after 20 ticks, so this never happens" in entworld(late, "check")[2]
    assert "1 done; the timeline goes on until tick 50" in entworld(late, "run")[1]
    swept = entworld(late, "sweep", "--out", "s.csv", "--workers", "1")[1]
    assert "1 of the runs ran out of ticks" in swept and "entworld plot s.csv --y COLUMN" in swept


@pytest.mark.filterwarnings("error")
def test_a_plot_without_any_value_is_drawn_without_complaint(tmp_path):
    plot(sweep(HALL, {"people": [1, 2], "ticks": [1, 2]}), tmp_path / "empty.png")
    assert (tmp_path / "empty.png").read_bytes().startswith(b"\x89PNG")


def _when(condition):
    return {"behaviours": {"b": {"when": condition, "do": [{"wait": 1}]}}}


@pytest.mark.parametrize(
    ("keys", "warning"),
    [
        (_when({"during": {"from": 30, "to": 40, "cycle": 24}}), "the cycle counts from 0 to 23"),
        (_when({"during": {"from": 20, "to": 24, "cycle": 24}}), None),
        (_when({"field": {"name": "Health.points", "below": 3}}), "anna has no Health"),
        ({"do": [{"attack": "bo"}]}, "bo has no `Health`"),
        ({"do": [{"fetch": "chair"}]}, "chair cannot be carried"),
        ({"do": [{"fetch": "item"}]}, None),
        ({"Armed": {"weapons": {"pin": {"damage": 1, "best": [0, 0.5], "reach": 1}}}}, "pin does not reach"),
        ({"Armed": {"weapons": {"pin": {"damage": 1, "best": [0, 1], "reach": 1}}}}, None),
        ({"needs": {"hungry": {}}}, "nobody has the need 'hunger'; did you mean hungry?"),
    ],
)
def test_what_can_never_come_to_anything_is_warned_of(keys, warning):
    entities = {"anna": {"is": "ent", "at": "A", **keys}, "bo": {"is": "ent", "at": "B"}}
    found = warnings_about(scene("AcaB", entities, legend={"c": "chair", "a": "apple"}).world)
    assert [warning in each.message for each in found] == [True] * bool(warning)


def test_a_number_in_the_place_of_a_mapping_is_told_the_keys():
    with pytest.raises(ContentError, match="a mapping with keys from level, rate"):
        load(HALL, set=["entities.p.needs={hunger: 0.2}"])


def test_a_need_is_measured_by_its_level():
    hungry = {"entities.p.needs": {"hunger": {"level": 10, "rate": 2}}}
    study = sweep(HALL, set=hungry, ticks=2, measures=Measures(["Needs.hunger"]))
    assert study.tables["values"]["value"] == [10, 12, 14]
    assert History(load(HALL | {"charts": {"c": ["Needs.hunger"]}}, set=hungry)).curves("c", 0) == {
        "mean Needs.hunger": [10]
    }
    with pytest.raises(ContentError, match="did you mean hunger"):
        load(HALL | {"charts": {"c": ["Needs.hungr"]}}, set=hungry)


@pytest.mark.parametrize(
    ("head", "body", "status", "words"),
    [
        ("@system(Phase.ACT)", "1 / 0", 1, "ZeroDivisionError"),
        ("@system(Phase.ACT)", "world.apply(lock='gate')", 2, "unknown place 'gate'"),
        ("@on_event('left')", "world.named('p-1')", 1, "in a handler of the event left"),
        ("@metric", "1 / 0", 1, "ZeroDivisionError"),
    ],
)
def test_a_fault_in_a_plugin_begins_at_the_users_line(entworld, tmp_path, head, body, status, words):
    imports = "from entworld.ecs import *\nfrom entworld.tools.experiments import metric\n"
    (tmp_path / "rules.py").write_text(f"{imports}{head}\ndef rule(world, *_):\n    {body}\n", encoding="utf-8")
    ended, _, errors = entworld(HALL | {"plugins": ["rules.py"]}, "run", "--trust", "--metrics", "m.csv")
    assert (ended, 'rules.py", line 5' in errors.partition("  File ")[2].splitlines()[0], words in errors) == (
        status,
        True,
        True,
    )


@pytest.mark.parametrize("form", [lambda position: position, lambda position: Tile(position.tile)])
def test_a_position_or_a_tile_can_be_given_wherever_a_position_can(form, tmp_path):
    play = scene("A.B.", {"anna": {"is": "walker", "at": "A"}, "bo": {"is": "walker", "at": "B"}}, rooms={"hall": "A"})
    world = play.world
    where = form(world.get(world.named("bo"), Position))
    assert room_at(world, where) == "hall" and len(find_path(world, (0, 0), where)) == 3
    assert near(world, where, 0) == pairs_near(world, [where], 0)[1].tolist() == [world.named("bo")]
    world.spawn("apple", at=where)
    world.apply(place={"who": "bo", "at": (3, 0)}, spawn={"is": "key", "at": where})
    world.apply(order={"who": "anna", "do": [{"go_to": where}]})
    save(world, tmp_path / "s.save")
    play = Scene(load(tmp_path / "s.save"))
    play.run()
    assert play.at("anna") == play.at("apple-1") == play.at("key-1") == (2, 0, 0)


def test_a_bare_number_is_told_what_to_give_and_one_who_has_left_is_no_misspelling():
    world = load(HALL, set={"people": 2})
    ent = world.named("p-1")
    for order in ({"who": ent}, {"who": "p-2", "do": [{"pursue": ent}]}, {"who": "p-2", "do": [{"go_to": ent}]}):
        with pytest.raises(ContentError, match="give an entity by its name"):
            world.apply(order=order)
    world.remove(ent)
    with pytest.raises(LookupError, match="p-1 is not in the world now"):
        world.named("p-1")


@pytest.mark.parametrize("call", ["remove", "exists", "has", "try_get", "discard"])
def test_a_name_in_the_place_of_an_entity_is_not_ignored_in_silence(call):
    world = load(HALL)
    with pytest.warns(UserWarning, match=f"world.{call} takes an entity") as warned:
        assert not getattr(world, call)("p-1", *[Position] * (call not in ("remove", "exists")))
    assert [each.filename for each in warned] == [__file__] and world.has(world.named("p-1"), Position)


@pytest.mark.parametrize(("name", "words"), [("hall", "'hall' is a room"), ("p-1", "p-1 is an entity")])
def test_a_name_that_is_no_place_is_told_what_it_is(name, words):
    with pytest.raises(ContentError, match=words):
        find_path(load(HALL), (0, 0), name)
