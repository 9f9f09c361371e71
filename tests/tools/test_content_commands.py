import json
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml
from commands import entworld
from drafts import CORRIDOR, write
from samples import FILES

from entworld.content.loading.documents import PACKS, bundled

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_check_shows_each_error_under_its_line():
    write("s.yaml", CORRIDOR + "entities:\n  anna: {is: persn}\n  bert: {is: ent, at: stove}\nprototypes: {person: }")
    assert entworld("check", "s.yaml") == (
        2,
        "",
        "s.yaml:3:14: unknown prototype 'persn'; did you mean person?\n"
        "     3 |   anna: {is: persn}\n"
        "       |              ^\n"
        "s.yaml:4:23: unknown room, area or place 'stove'\n"
        "     4 |   bert: {is: ent, at: stove}\n"
        "       |                       ^\n"
        "2 errors\n",
    )


def test_bad_input_ends_the_process_with_2_and_no_traceback():
    write("s.yaml", "map: [")
    ended = subprocess.run(
        [sys.executable, "-m", "entworld.tools.cli", "run", "s.yaml"], capture_output=True, text=True
    )
    assert (ended.returncode, ended.stdout, ended.stderr.count("\n")) == (2, "", 1)
    assert ended.stderr.startswith("s.yaml:2:1: not valid YAML")


@pytest.mark.parametrize("name", bundled())
def test_bundled_scenarios_have_no_warnings_and_are_listed(name):
    assert entworld("check", name, "--strict").status == 0
    assert f"  {name} " in entworld("list").out


DOUBTFUL = """
    map:
      legend: {t: table}
      floors:
        ground: |
          ..<.+..#.
          t...#..##
      rooms: {vault: [5, 0], cell: [8, 0]}
      doors: {gate: {at: [4, 0], locked: true, key: key}}
    entities:
      anna:
        is: ent
        at: [0, 0]
        do:
          - go_to: vault
          - go_to: [0, 1]
          - go_near: [0, 1]
          - go_to: {nearest: [cell, [1, 1]]}
        behaviours: {round: {do: [{patrol: [[1, 0], [4, 1]]}]}}
      bert: {is: ent}
"""


def warnings_of(*arguments):
    result = entworld("check", *arguments)
    assert result.status == 0
    return [line.partition(";")[0] for line in result.err.splitlines() if ": warning: " in line]


def test_check_warns_of_likely_slips():
    assert warnings_of(write("s.yaml", DOUBTFUL)) == [
        "s.yaml:5:9: warning: the stairs at [2, 0, 0] lead nowhere",
        "s.yaml:5:15: warning: cell is sealed: no door or stairs join it to the rest of the map",
        "s.yaml:14:16: warning: anna can never get here: "
        "walls, fixed things or doors without a key close every way from [0, 0, 0]",
        "s.yaml:15:16: warning: anna can never get here: something fixed stands on it",
        "s.yaml:18:49: warning: anna can never get here: it is a wall",
        "s.yaml:19:3: warning: bert is nowhere, and so does nothing",
    ]
    assert entworld("check", "s.yaml", "--strict").status == 2


@pytest.mark.parametrize(
    ("setting", "solved"),
    [
        ("entities.anna.holds=[key]", ":14:"),
        ("timeline=[{tick: 9, unlock: gate}]", ":14:"),
        ("timeline=[{tick: 9, set_tile: {at: [7, 0], to: +}}]", "sealed"),
        ("map.stairs=[[[2, 0], [8, 0]]]", "sealed"),
    ],
)
def test_check_does_not_warn_of_what_has_a_solution(setting, solved):
    assert solved not in "".join(warnings_of(write("s.yaml", DOUBTFUL), "--set", setting))


def test_check_warns_of_a_wide_door_that_is_half_locked():
    write("s.yaml", "map: {floors: {g: [.+., .+.]}, doors: {a: {at: [1, 0], locked: true}, b: {at: [1, 1]}}}")
    assert "the door at [1, 0, 0] is locked, but the one beside it is not" in warnings_of("s.yaml")[0]
    assert warnings_of("s.yaml", "--set", "map.doors.b.locked=true") == []


def test_check_warns_of_a_mod_that_defines_where_it_may_mean_to_patch():
    write("s.yaml", CORRIDOR + "prototypes: {guard: {is: ent}}")
    (warning,) = warnings_of("s.yaml", "--mod", write("m.yaml", "prototypes: {guard: {Mover: {speed: 0.5}}}"))
    assert warning == "m.yaml:1:14: warning: this is a new 'guard', and leaves scenario:guard as it is"


def lines_of(result):
    assert result.status == 0, result.err
    return [" ".join(line.split()) for line in result.out.splitlines()]


def test_explain_gives_the_file_and_line_of_each_value():
    write("s.yaml", "prototypes:\n  guard:\n    is: ent\n    Mover: {speed: 0.5, team: 1}\n    holds: [key]")
    write("m.yaml", "patch:\n  guard:\n    Mover: {team: 2}\n    append: {holds: [apple]}")
    result = entworld("explain", "s.yaml", "guard", "--mod", "m.yaml")
    assert {
        *("speed: 0.5 # s.yaml:4", "team: 2 # m.yaml:3", "patience: 50 # default"),
        *("- key # s.yaml:5", "- apple # m.yaml:4"),
    } < set(lines_of(result))
    assert yaml.safe_load(result.out)["guard"]["Inventory"]["starts_with"] == ["key", "apple"]


def test_explain_gives_the_pipeline_in_order():
    lines = lines_of(entworld("explain", EXAMPLES / "clumsy", "--trust", "--set", "systems.pursuit=off"))
    wanted = ["- timeline", "- pursuit # switched off", "- avoidance # replaced by clumsy:trip", "act:", "- movement"]
    assert [line for line in lines if line in wanted] == wanted


def test_explain_needs_no_scenario():
    assert "is: [base:obstacle, base:item]" in lines_of(entworld("explain", "crate"))
    assert "Stand for so many ticks." in lines_of(entworld("explain", "wait"))
    assert entworld("explain", "crat") == (2, "", "crat: unknown name 'crat'; did you mean crate?\n")


def validator(*arguments):
    schema = json.loads(entworld("schema", *arguments).out)
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


def as_an_editor_reads(text):
    return json.loads(json.dumps(yaml.safe_load(text)))


def test_the_schema_allows_all_our_files():
    texts = [
        path.read_text("utf-8") for path in (*bundled().values(), *PACKS.rglob("*.yaml"), *EXAMPLES.glob("*/pack.yaml"))
    ]
    checking = validator()
    for text in (*texts, FILES["town.yaml"], FILES["plan.yaml"]):
        checking.validate(as_an_editor_reads(text))


@pytest.mark.parametrize(
    "text",
    [
        "sead: 1",
        "entities: {a: {Mover: {sped: 1}}}",
        "entities: {a: {Mover: {speed: 2}}}",
        "entities: {a: {do: [{goto: [1, 1]}]}}",
        "entities: {a: {behaviours: {b: {do: [], when: {seez: c}}}}}",
        "timeline: [{tick: 1, spawn: {iz: crate}}]",
    ],
)
def test_the_schema_finds_slips(text):
    assert not validator().is_valid(as_an_editor_reads(text))


def test_the_schema_and_the_reference_know_plugins():
    demo, plugin = as_an_editor_reads((EXAMPLES / "hunger/demo.yaml").read_text()), EXAMPLES / "hunger/hunger.py"
    assert validator("--plugin", plugin).is_valid(demo) and not validator().is_valid(demo)
    assert (
        "| `rate` | number | `0.01` | Its rise in a tick. |" in entworld("schema", "--markdown", "--plugin", plugin).out
    )


def test_a_new_mod_runs_mods_another_scenario_and_passes_its_test():
    assert entworld("new", "3 Přátelé").status == 0
    assert "Good morning, bert!" in entworld("run", "3 Přátelé", "--trust").out
    assert entworld("check", "house", "--mod", "3 Přátelé", "--trust", "--strict").status == 0
    Path("pytest.ini").write_text("[pytest]\naddopts = --import-mode=importlib\n", "utf-8")  # as in our own checkout
    tested = subprocess.run([sys.executable, "-m", "pytest", "-q", "3 Přátelé"], capture_output=True, text=True)
    assert "1 passed" in tested.stdout


def test_new_overwrites_nothing():
    write("mine/pack.yaml", "precious")
    assert entworld("new", "mine").status == 2
    assert Path("mine/pack.yaml").read_text() == "precious"
