import json
import os
import sys
from pathlib import Path

import esper
import pytest
from commands import entworld
from drafts import CORRIDOR, errors_in, load_text, on_a_corridor, write

from entworld.content import load
from entworld.content.saves.saving import save
from entworld.ecs import Phase, component, system
from entworld.ecs.definitions import formerly
from entworld.tools.testing import scene

HUNGER = """
    from entworld.ecs import Phase, component, system

    @component
    class Hunger:
        level: float = 0.0
        rate: float = 0.01

    @system(Phase.SENSE, after="perception")
    def get_hungry(world):
        for _, hunger in world.query(Hunger):
            hunger.level += hunger.rate
"""
HUNGRY = on_a_corridor("entities: {anna: {is: ent, at: [0, 0], Hunger: {rate: 1e-3}}}")
WALK = {"anna": {"is": "ent", "at": "A", "do": [{"go_to": "B"}]}}


def level_of(world):
    return next(each.level for cls, each in world.components(world.named("anna")).items() if cls.__name__ == "Hunger")


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """Installs a module `tried_plugin`, with the entry point `tried-out`."""

    def install(source):
        write("site/tried_plugin.py", source)
        write("site/tried-1.0.dist-info/METADATA", "Name: tried\nVersion: 1.0")
        write("site/tried-1.0.dist-info/entry_points.txt", "[entworld.plugins]\ntried-out = tried_plugin")
        monkeypatch.syspath_prepend(tmp_path / "site")

    yield install
    sys.modules.pop("tried_plugin", None)


@pytest.mark.parametrize("name", ["site/tried_plugin.py", "tried_plugin", "tried-out"])
@pytest.mark.parametrize("in_data", [False, True])
def test_a_plugin_is_a_file_a_module_or_an_entry_point(name, in_data, installed):
    installed(HUNGER)
    world = load_text(f"plugins: [{name}]\n{HUNGRY}", trust=True) if in_data else load_text(HUNGRY, plugins=[name])
    world.step(4)
    assert level_of(world) == pytest.approx(0.004)
    assert "unknown component 'Hunger'" in errors_in(HUNGRY)[0]  # it changes no other world


ROADS = {
    "scenario": lambda: [write("s.yaml", f"plugins: [site/tried_plugin.py]\n{CORRIDOR}")],
    "module": lambda: [write("s.yaml", f"plugins: tried_plugin\n{CORRIDOR}")],
    "entry point": lambda: [write("s.yaml", f"plugins: [tried-out]\n{CORRIDOR}")],
    "include": lambda: [write("s.yaml", f"include: [site/listing.yaml]\n{CORRIDOR}")],
    "folder": lambda: [write("s.yaml", f"include: [site]\n{CORRIDOR}")],
    "needed pack": lambda: [write("s.yaml", f"pack: {{needs: [site]}}\n{CORRIDOR}")],
    "demo": lambda: [write("p/pack.yaml", f"pack: {{demo: ../site/listing.yaml}}\n{CORRIDOR}").parent],
    "mod": lambda: ["two_floors", "--mod", "site"],
    "setting": lambda: ["two_floors", "--set", "plugins=[tried_plugin]"],
    "parameter": lambda: [write("s.yaml", f"params: {{p: [tried_plugin]}}\nplugins: ${{p}}\n{CORRIDOR}")],
    "merge key": lambda: [write("s.yaml", f"params: {{p: &p {{plugins: [tried_plugin]}}}}\n<<: *p\n{CORRIDOR}")],
    "namesake": lambda: ["two_floors", "--mod", "site", "--plugin", write("tried_plugin.py", "")],
    "mod on a save": lambda: [save(load("two_floors"), "s.save") or "s.save", "--mod", "site"],
}


@pytest.mark.parametrize("road", ROADS)
def test_data_runs_code_only_with_trust(road, installed):
    installed(f"open('ran', 'w').close()  # {road}")
    write("site/listing.yaml", "plugins: [tried_plugin.py]")
    arguments = ROADS[road]()
    for command in ("run", "check", "explain", "schema"):
        result = entworld(command, *arguments)
        assert (result.status, "--trust" in result.err, Path("ran").exists()) == (2, True, False), command
    assert entworld("check", *arguments, "--trust").status == 0
    assert Path("ran").exists()


def test_an_installed_plugin_is_listed_but_not_imported(installed):
    installed("open('ran', 'w').close()")
    assert "tried-out" in entworld("list").out
    assert not Path("ran").exists()


def test_a_save_runs_its_plugin_only_with_trust():
    write("hunger.py", HUNGER + "\n    open('ran', 'w').close()")
    write("s.yaml", f"plugins: [hunger.py]\n{HUNGRY}timeline: [{{tick: 9, remove: anna}}]")
    straight = json.loads(entworld("run", "s.yaml", "--trust", "--json").out)["hash"]
    assert entworld("run", "s.yaml", "--trust", "--ticks", 3, "--save", "s.save").status == 0
    for name in ("ran", "hunger.py", "s.yaml"):
        Path(name).unlink()
    for name in [each for each in sys.modules if each.startswith("entworld_plugin_hunger")]:
        del sys.modules[name]
    assert entworld("run", "s.save").status == 2 and not Path("ran").exists()
    assert json.loads(entworld("run", "s.save", "--trust", "--json").out)["hash"] == straight


def test_naming_the_very_file_is_trust_enough():
    write("hunger.py", HUNGER)
    text = f"plugins: [hunger.py]\n{HUNGRY}"
    assert load_text(text, plugins=["./hunger.py"]).hash() == load_text(text, trust=True).hash()


def test_plugins_import_files_beside_them_and_share_their_classes():
    write("mod/hunger.py", HUNGER)
    write(
        "mod/fasting.py",
        """
        from hunger import Hunger
        from entworld.ecs import Phase, system

        @system(Phase.SETTLE)
        def double(world):
            world.get(world.named("anna"), Hunger).level *= 2
        """,
    )
    world = load_text(HUNGRY, plugins=["mod/hunger.py", "mod/fasting.py"])
    world.step()
    assert level_of(world) == pytest.approx(0.002)
    assert "hunger" not in sys.modules


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1\ndef f(:\n", "p.py:2:7: SyntaxError: invalid syntax"),
        (HUNGER.replace("level: float", "level"), "p.py:5:5: a field needs a type: write level: float = 0.0"),
        (HUNGER.replace("level: float", "level: 'Flot'"), "p.py:4:1: in the fields of Hunger: name 'Flot' is not"),
        ("x = 1\ny = nothing\n", "p.py:2:5: NameError: name 'nothing' is not defined"),
        ("from entworld.ecs import system\n@system\ndef f(world): ...", "p.py:2:2: TypeError: a system needs a phase"),
    ],
)
def test_a_plugin_that_cannot_be_imported_is_blamed_at_its_line(source, message):
    assert errors_in(CORRIDOR, plugins=[write("p.py", source)])[0].startswith(message)


def test_a_missing_plugin_gets_a_suggestion():
    write("hunger.py", HUNGER)
    assert errors_in(CORRIDOR, plugins=["hunger"]) == ["--plugin: unknown plugin 'hunger'; did you mean hunger.py?"]


def test_a_plain_processor_counts_once_as_a_class_or_an_instance():
    source = """
        import esper
        ticks = []
        class Counter(esper.Processor):
            def __init__(self, step):
                self.step = step
            def process(self):
                ticks.append(self.step)
        counter = Counter(5)
    """
    world = load_text(CORRIDOR, plugins=[write("counting.py", source)])
    world.step(2)
    processor = world.registry["system"]["plugins:counter"]
    assert isinstance(processor, esper.Processor)
    assert sys.modules[type(processor).__module__].ticks == [5, 5]


def test_a_scenario_switches_a_system_off_or_replaces_it():
    @system(Phase.SETTLE)
    def shrug(world):
        world.emit("shrugged")

    for choice, shrugs in ((False, 0), ("shrug", 3)):
        play = scene("A.B", WALK, systems={"movement": choice}, plugins=[shrug] * bool(shrugs))
        play.step(3)
        assert (play.at("anna"), len(play.find("shrugged"))) == ((0, 0, 0), shrugs)
    assert errors_in(f"systems: {{movment: no}}\n{CORRIDOR}") == [
        "s.yaml:1:11: unknown system 'movment'; did you mean movement?"
    ]


def test_a_plugins_commander_and_term_reach_the_workers_that_train():
    source = """
        import os
        from entworld.systems.nn_command import commander
        from entworld.systems.squad_tactics import tactical_term

        @commander
        def dawdle(situation):
            return 0.7

        @tactical_term(weight=0.01)
        def witness(world, options):
            open(f"term-{os.getpid()}", "w").close()
            return options["luck"]
    """
    plugin = "--plugin", write("tactics.py", source), "--set", "battle.rules.time_limit=20"
    sizes = "--examples", 2, "--rounds", 1, "--workers", 2
    trained = entworld("train", "crossroads", *plugin, *sizes, "--out", "net.npz")
    assert trained.status == 0, trained.err
    assert {path.name for path in Path().glob("term-*")} - {f"term-{os.getpid()}"}
    played = entworld("match", "crossroads", *plugin, "--blue", "net:net.npz", "--red", "dawdle", "--matches", 2)
    assert "red (dawdle)" in played.out


def test_a_renamed_system_and_component_answer_to_their_former_names():
    @formerly("Hunger")
    @component
    class Appetite:
        level: int = 0

    @formerly("get_hungry")
    @system(Phase.SENSE)
    def whet(world):
        for _, appetite in world.query(Appetite):
            appetite.level += 1

    @system(Phase.SENSE, before="get_hungry")
    def double(world):
        for _, appetite in world.query(Appetite):
            appetite.level *= 2

    def level(**keys):
        scenario = {"map": {"floors": {"g": "."}}, "entities": {"a": {"Hunger": {"level": 3}}}, **keys}
        world = load(scenario, plugins=[Appetite, whet, double])
        world.step()
        return world.get(world.named("a"), Appetite).level

    assert (level(), level(systems={"get_hungry": False})) == (7, 6)
