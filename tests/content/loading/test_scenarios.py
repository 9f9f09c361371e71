import numpy as np
import pytest
from drafts import CORRIDOR, errors_in, errors_of, get, load_text, on_a_corridor, write

from entworld.components import Foresight, Inventory, Mover, Needs, Position
from entworld.content import load
from entworld.content.loading.rulebook import read_rulebook
from entworld.content.loading.scenario import gather
from entworld.systems.pathfinding import find_path
from entworld.tools.testing import Scene, picture, scene

EVERYTHING = """
    format: 1
    seed: 7
    ticks: 600
    params: {guests: 2}
    map:
      legend: {c: crate, "~": {tile: floor, cost: 3}, u: table}
      floors:
        ground: |
          ...+.~..
          c..#....
          ...
        upper: |
          ....
      rooms: {kitchen: [1, 1, ground]}
      areas: {porch: [[0, 0, 1], [2, 0, 1]]}
      places: {stove: [2, 1, ground]}
      doors: {vault: {at: [3, 0, 0], locked: true, key: key}}
      stairs: [[[7, 0, ground], [3, 0, upper]]]
    prototypes:
      guard: {is: ent, holds: [key]}
    entities:
      anna: {is: guard, at: stove, wants: [], do: [{go_to: porch}]}
      guest: {is: walker, count: "${guests}", in: [porch], do: []}
"""


def test_a_scenario_with_every_part():
    play = Scene(load_text(EVERYTHING, set={"guests": 0}))
    assert play.world.seed == 7
    assert (play.at("anna"), play.at("crate-1")) == ((2, 1, 0), (0, 1, 0))
    play.run()
    assert play.at("anna") == (2, 0, 1)
    play.expect("unlocked", who="anna", what="vault")


def test_counted_entities_are_numbered_and_placed_by_the_seed():
    def guests(seed):
        play = Scene(load_text(EVERYTHING, seed=seed))
        return play.at("guest-1"), play.at("guest-2")

    drawn = [guests(seed) for seed in range(8)]
    assert all(one != other and {one, other} <= {(x, 0, 1) for x in range(3)} for one, other in drawn)
    assert len(set(drawn)) > 1 and guests(3) == drawn[3]


def test_x_runs_right_and_y_down():
    world = load({"map": {"floors": {"ground": ".....\n###.."}}})
    assert find_path(world, (0, 0), (4, 1))[[0, -1]].tolist() == [[0, 0, 0], [4, 1, 0]]
    for goal in ([1, 4], [-1, 0]):
        text = f"entities: {{a: {{is: ent, at: [0, 0], do: [{{go_to: {goal}}}]}}}}\n"
        text += "map: {floors: {g: ['.....', '###..']}}"
        assert errors_in(text)[0].startswith(f"s.yaml:1:50: [{goal[0]}, {goal[1]}, 0] is off the map")


def test_a_drawing_in_triple_quotes_loses_its_indentation():
    drawing = """
        #.
         +.
    """
    assert picture(load({"map": {"floors": {"ground": drawing}}})) == "#.#\n#+."


def test_the_timeline_applies_at_the_start_of_its_ticks():
    timeline = [
        {"tick": 1, "lock": "gate"},
        {"tick": 2, "unlock": [2, 0]},
        {"tick": 3, "set_tile": {"at": "A", "to": "#"}},
        {"tick": 4, "spawn": {"is": "apple", "at": "B"}},
        {"tick": 5, "order": {"who": "anna", "do": [{"fetch": "apple"}]}},
        {"tick": 15, "place": {"who": "anna", "at": [1, 0]}},
        {"tick": 20, "remove": "anna"},
    ]
    play = scene("A.+.B", {"anna": {"is": "ent", "at": "A"}}, doors={"gate": [2, 0]}, timeline=timeline)
    rows = [picture(play.world).split("\n")[0] for _ in range(15) if play.step() is not None]
    assert rows[:6] == ["A.=..", "A.+..", "A.+..", "A.+.a", ".A+.a", "#.A.a"]  # the wall waits for her to leave
    assert rows[14] == "#A+.."
    assert play.run() == play.expect("removed", who="anna").tick == 20


def test_mappings_merge_lists_replace_and_the_later_wins():
    world = load_text(
        on_a_corridor("""
        prototypes:
          one:
            is: ent
            Mover: {speed: 0.5, patience: 1, team: 1}
            holds: [key, key]
            needs: {a: {rate: {uniform: [1, 2]}}}
          two: {Mover: {patience: 2, team: 2}, holds: [apple], Foresight: false, needs: {a: {rate: {choice: [7]}}}}
        entities:
          anna: {is: [one, two], at: [0, 0], Mover: {team: 3}}
        """)
    )
    mover = get(world, "anna", Mover)
    assert (mover.speed, mover.patience, mover.team) == (0.5, 2, 3)
    assert list(map(world.name_of, get(world, "anna", Inventory).items)) == ["apple-1"]
    assert not world.has(world.named("anna"), Foresight)
    assert get(world, "anna", Needs).entries["a"].rate == 7


@pytest.mark.parametrize(
    ("distribution", "mean", "deviation"),
    [
        ({"uniform": [20, 80]}, 50, 60 / 12**0.5),
        ({"normal": [50, 8]}, 50, 8),
        ({"lognormal": [30, 10]}, 30, 10),
        ({"triangular": [0, 30, 60]}, 30, 150**0.5),
        ({"exponential": 5}, 5, 5),
        ({"choice": [10, 30]}, 20, 10),
    ],
)
def test_a_distribution_is_drawn_for_each_entity(distribution, mean, deviation):
    world = scene(".", {"x": {"count": 600, "needs": {"a": {"level": distribution}}}}).world
    levels = [needs.entries["a"].start for _, needs in world.query(Needs)]
    assert np.mean(levels) == pytest.approx(mean, abs=4 * deviation / 600**0.5)
    assert np.std(levels) == pytest.approx(deviation, rel=0.2)


def test_every_prototype_spawns_and_ticks():
    _, documents, problems = gather("house")
    names = [name for name, _ in read_rulebook(documents, (), False, problems).registry["prototype"].items()]
    world = load("house")
    made = [world.spawn(name, at="garden") for name in names]
    world.step(30)
    assert len(made) > 30 and all(world.exists(each) for each in made)
    assert world.has(made[names.index("base:ent")], Position)


def test_all_errors_come_at_once_in_order_of_their_places():
    assert errors_in(
        """
        sead: 1
        map:
          floors:
            ground: |
              ..?.
        entities:
          anna: {is: ent, at: [9, 0], Mover: {sped: 1}}
          bert: {is: ent, at: [0, 0], do: [{goto: stove}, {wait: soon}]}
          carl: {is: ent, Movr: {}}
          carl: {is: ent}
        timeline:
          - {tick: 0, remove: bert}
          - {tick: 1, remove: ana}
        """
    ) == [
        "s.yaml:1:1: unknown key 'sead'; did you mean seed?",
        "s.yaml:5:9: '?' at [2, 0] is not in the legend",
        "s.yaml:7:23: [9, 0, 0] is off the map, which is 4 wide and 1 high, with x and y counted from 0",
        "s.yaml:7:39: unknown Mover field 'sped'; did you mean speed?",
        "s.yaml:8:37: unknown step 'goto'; did you mean go_to?",
        "s.yaml:8:58: expected a number, found 'soon'",
        "s.yaml:9:19: unknown component 'Movr'; did you mean Mover?",
        "s.yaml:10:3: 'carl' is given twice, on line 9 and line 10",
        "s.yaml:12:12: expected at least 1, found '0'",
        "s.yaml:13:23: unknown entity 'ana'; did you mean anna?",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: 1", "s.yaml:1:1: a scenario needs a map or a battle"),
        ("", "s.yaml:1:1: a scenario needs a map or a battle"),
        ("- a", "s.yaml:1:1: expected a mapping, found a list"),
        ("format: 2\n" + CORRIDOR, "s.yaml:1:9: this release reads format 1, not 2"),
        (
            "include: [furnitur.yaml]\n" + CORRIDOR,
            "s.yaml:1:11: there is no such file as furnitur.yaml; did you mean furn",
        ),
        ("map: {floors: {g: '#.'}}\nentities: {a: {is: ent, at: [0, 0]}}", "s.yaml:2:12: a: [0, 0, 0] is a wall"),
        ("map: {floors: {g: ., u: .}, places: {p: [0, 0]}}", "s.yaml:1:41: this map has floors (g, u), so write"),
        ("entities: {a: {do: [{patrol: {stop: []}}]}}\n" + CORRIDOR, "s.yaml:1:31: unknown Patrol field 'stop'; did"),
        ("seed: !!python/object/apply:os.getcwd []", "s.yaml:1:7: the YAML tag"),
        ("seed: ${sed}\nparams: {seed: 1}\n" + CORRIDOR, "s.yaml:1:7: unknown parameter 'sed'; did you mean seed?"),
        ("params: {a: '${b}', b: '${a}'}\n" + CORRIDOR, "s.yaml:1:13: parameters use each other: b -> a -> b"),
    ],
)
def test_an_error_names_the_place_and_the_cause(text, message):
    write("furniture.yaml", "")
    assert errors_in(text)[0].startswith(message)


@pytest.mark.parametrize("asking", ["when: {not: {need: {hungr: 5}}}", "priority: [1, {need: hungr}]"])
def test_a_need_that_the_ent_does_not_have_is_an_error(asking):
    anna = f"{{is: ent, needs: {{hunger: }}, behaviours: {{meal: {{do: [], {asking}}}}}}}"
    assert errors_in(on_a_corridor(f"entities: {{a: {anna}}}"))[0].endswith(
        "unknown need 'hungr'; did you mean hunger?"
    )


def test_a_dict_is_blamed_by_its_path():
    content = {"map": {"floors": {"g": ".."}}, "entities": {"anna": {"is": "ent", "Mover": {"speed": True}}}}
    assert errors_of(content) == ["scenario.entities.anna.Mover.speed: expected a number, found True"]


def test_a_misspelt_parent_gets_a_suggestion():
    text = on_a_corridor("prototypes: {person: {is: ent}}\nentities: {anna: {is: persn}}")
    assert errors_in(text) == ["s.yaml:2:23: unknown prototype 'persn'; did you mean person?"]


def test_a_cycle_of_parents_is_spelled_out_once():
    text = on_a_corridor("prototypes: {a: {is: b}, b: {is: c}, c: {is: a}}\nentities: {anna: {is: b}}")
    assert errors_in(text) == ["s.yaml:1:46: prototypes inherit from each other: a -> b -> c -> a"]


def test_an_error_in_a_parent_is_reported_once_in_the_parents_file():
    write("parts/people.yaml", "prototypes:\n  person:\n    is: ent\n    Mover: {speed: fast}")
    text = on_a_corridor("include: parts/people.yaml\nentities: {a: {is: person}, b: {is: person, Mover: {team: 1}}}")
    assert errors_in(text) == ["parts/people.yaml:4:20: expected a number, found 'fast'"]


def test_parameters_keep_their_shape_and_can_be_set():
    text = on_a_corridor("""
        params: {x: 1, home: ["${x}", 0], word: tea, pace: {speed: 0.5, team: 2}}
        entities: {anna: {is: ent, at: "${home}", Mover: "${pace}", do: [{say: "${word} for $${two}"}]}}
        """)
    play = Scene(load_text(text, set=["x=4", "params.word=no", "pace.team=3"]))
    play.step()
    assert play.at("anna") == (4, 0, 0)
    assert (get(play.world, "anna", Mover).speed, get(play.world, "anna", Mover).team) == (0.5, 3)
    play.expect("said", text="no for ${two}")


def test_settings_reach_into_lists_and_other_packs():
    text = on_a_corridor("""
        entities: {anna: {is: ent, at: [0, 0], do: [{wait: 1}, {go_to: [2, 0]}]}}
        timeline: [{tick: 50, remove: anna}]
        """)
    settings = ["entities.anna.do.0.wait=3", "entities.anna.do.1.go_to.0=5", "timeline.0.tick=30"]
    play = Scene(load_text(text, set=[*settings, "prototypes.ent.Mover.patience=7", "entities.anna.Look.colour=#f00"]))
    assert get(play.world, "anna", Mover).patience == 7
    assert play.run() == 30
    assert play.expect("done").tick == 3 + 5


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("seed", "--set seed: expected a.b=value"),
        ("params.gests=1", "--set params.gests: unknown parameter 'gests'; did you mean guests?"),
        ("entities.ana.at=[0, 0, 0]", "--set entities.ana.at: unknown entity 'ana'; did you mean anna?"),
        (
            "prototypes.gard.Mover.team=1",
            "--set prototypes.gard.Mover.team: unknown prototype 'gard'; did you mean guard?",
        ),
        ("entities.anna.do.1.wait=1", "--set entities.anna.do.1.wait: '1' is not an entry of this list of 1"),
    ],
)
def test_a_setting_that_would_do_nothing_is_an_error(setting, message):
    assert errors_in(EVERYTHING, set=[setting])[0].startswith(message)
