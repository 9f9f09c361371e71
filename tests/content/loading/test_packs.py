import pytest
from drafts import CORRIDOR, errors_in, errors_of, get, load_text, on_a_corridor, write

from entworld.components import Foresight, Health, Inventory, Item, Mind, Mover, Needs, Orders
from entworld.content import load
from entworld.content.io import files
from entworld.content.loading.scenario import Scenario
from entworld.ecs import Identity

GUARDS = on_a_corridor("""
    prototypes:
      person: {is: ent, holds: [key, apple], needs: {hunger: {level: 10, rate: 2}, sleep: {}}}
      guard: {is: person, do: [{wait: 1}], behaviours: {round: {do: [wander]}}}
      captain: {is: guard}
      brisk: {Mover: {team: 4}}
    entities: {cap: {is: captain, at: [0, 0]}}
""")


def order_of(world):
    return list(dict.fromkeys(each.pack for each in world.resource(Scenario).documents if not each.is_settings))


def patched(patch):
    return load_text(GUARDS, mods=[write("mod.yaml", f"patch: {{guard: {patch}}}")])


def held(world):
    return [world.get(item, Identity).prototype for item in get(world, "cap", Inventory).items]


def test_a_folder_is_one_pack_without_its_hidden_files():
    write("town/b.yml", "entities: {anna: {is: person, at: [0, 0]}}\nticks: 2")
    write("town/a/People.YAML", "prototypes: {person: {is: ent}}\nticks: 1")
    write("town/pack.yaml", CORRIDOR + "ticks: 0")
    write("town/.venv/junk.yaml", "{")
    write("town/._b.yml", b"\0\5")
    world = load("town")
    assert world.names() == ["anna"] and world.resource(Scenario).ticks == 2


def test_packs_load_after_what_they_need_and_otherwise_as_given():
    write("mods/guards/pack.yaml", "pack: {needs: [hunger, tools], after: [weather, absent]}")
    write("mods/tools/pack.yaml", "")
    write("elsewhere/v2/pack.yaml", "pack: {name: hunger}")
    mods = [write("first.yaml", ""), "mods/guards", write("last.yaml", ""), write("weather.yaml", ""), "elsewhere/v2"]
    world = load_text(CORRIDOR, mods=mods)
    assert order_of(world) == ["base", "scenario", "first", "hunger", "tools", "weather", "guards", "last"]


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ("{needs: [a]}", "b/pack.yaml:1:16: packs wait for each other: a -> b -> a"),
        ("{needs: [food]}", "b/pack.yaml:1:16: unknown pack 'food'"),
        ("{name: base}", "b/pack.yaml:1:14: there is already a pack 'base'"),
        ("{neds: [a]}", "b/pack.yaml:1:8: unknown key 'neds'; did you mean needs?"),
    ],
)
def test_faulty_manifests(manifest, message):
    write("a/pack.yaml", "pack: {needs: [b]}")
    write("b/pack.yaml", f"pack: {manifest}")
    assert errors_in(CORRIDOR, mods=["a"])[0].startswith(message)


def test_a_demo_is_left_out_of_a_mod():
    write("pets/pack.yaml", "pack: {demo: demo.yaml}\nprototypes: {cat: {is: ent}}")
    write("pets/demo.yaml", CORRIDOR + "entities: {tom: {is: cat, at: [0, 0]}}")
    assert load("pets").names() == ["tom"]
    assert load_text(CORRIDOR + "entities: {kit: {is: 'pets:cat'}}", mods=["pets"]).names() == ["kit"]


@pytest.mark.parametrize("key", ["prototypes", "entities"])
def test_an_id_repeated_within_a_pack_is_an_error(key):
    write("town/a.yaml", f"{key}: {{guard: {{is: ent}}}}\n{CORRIDOR}")
    write("town/b.yaml", f"{key}:\n  guard: {{is: walker}}")
    assert errors_of("town") == [f"town/b.yaml:2:3: 'guard' is already defined at town/a.yaml:1:{len(key) + 4}"]


def test_a_file_may_change_the_entities_that_it_includes_and_timelines_add_up():
    write("base.yaml", CORRIDOR + "entities: {a: {is: ent, at: [0, 0]}, b: {}}\ntimeline: [{tick: 1, remove: b}]")
    world = load_text("include: base.yaml\nentities: {a: {Mover: {team: 2}}}\ntimeline: [{tick: 2, remove: a}]")
    assert get(world, "a", Mover).team == 2
    assert [event.who for event in world.step(2) if event.kind == "removed"] == ["b", "a"]


def test_a_name_defined_again_changes_nothing_for_other_packs():
    write("mod.yaml", "prototypes: {crate: {is: crate, Item: {fixed: true}}}\nentities: {theirs: {is: crate}}")
    world = load_text(CORRIDOR + "entities: {ours: {is: crate}}", mods=["mod.yaml"])
    assert get(world, "theirs", Item) == Item(blocks=True, fixed=True)
    assert get(world, "ours", Item) == Item(blocks=True, fixed=False)


def test_mods_with_one_file_name_are_two_packs():
    mods = [write(f"{folder}/base.yaml", "prototypes: {crate: {is: crate}}") for folder in "ab"]
    assert order_of(load_text(CORRIDOR, mods=mods)) == ["base", "scenario", "base-2", "base-3"]


def test_a_patch_merges_and_reaches_heirs():
    world = patched("{is: brisk, Mover: {speed: 0.5}, needs: {hunger: {rate: 3}}}")
    hunger, mover = get(world, "cap", Needs).entries["hunger"], get(world, "cap", Mover)
    assert (hunger.start, hunger.rate, mover.speed, mover.team) == (10, 3, 0.5, 4)


def test_a_patch_appends_to_own_inherited_and_absent_lists():
    world = patched(
        "{append: {holds: flute, Orders.steps: [{wait: 2}], behaviours: {round: {do: [leave]}}, wants: [key]}}"
    )
    assert held(world) == ["key", "apple", "flute"]
    assert [step.ticks for step in get(world, "cap", Orders).steps] == [1, 2]
    assert [type(step).__name__ for step in get(world, "cap", Mind).behaviours["round"].do] == ["Wander", "Leave"]


def test_a_patch_replaces_a_mapping_whole():
    needs = get(patched("{replace: {needs.hunger: {rate: 3}}}"), "cap", Needs).entries
    assert (needs["hunger"].start, needs["hunger"].rate, len(needs)) == (0, 3, 2)


def test_a_patch_removes_components_keys_and_entries():
    world = patched("{remove: [Foresight, needs.sleep, {holds: [key]}]}")
    assert not world.has(world.named("cap"), Foresight)
    assert list(get(world, "cap", Needs).entries) == ["hunger"]
    assert held(world) == ["apple"]


def test_later_patches_and_then_settings_win():
    mods = [write(f"{team}.yaml", f"patch: {{ent: {{Mover: {{team: {team}}}}}}}") for team in (1, 2)]
    assert get(load_text(GUARDS, mods=mods), "cap", Mover).team == 2
    assert get(load_text(GUARDS, mods=mods, set={"prototypes.ent.Mover.team": 3}), "cap", Mover).team == 3


@pytest.mark.parametrize(
    ("patch", "message"),
    [
        ("gaurd: {}", "1:9: unknown prototype 'gaurd'; did you mean guard?"),
        ("guard: {remove: [needs.thirst]}", "1:26: there is no 'needs.thirst' to remove"),
        ("guard: {remove: {holds: [flute]}}", "1:34: the list has no such entry to remove"),
        ("guard: {replace: {needs.hungr.rate: 1}}", "1:27: unknown key 'hungr'; did you mean hunger?"),
        ("guard: {append: {needs: {thirst: {rate: 1}}}}", "1:33: only a list can be appended to"),
        ("crate: {Item: {fixd: true}}", "1:24: unknown Item field 'fixd'; did you mean fixed?"),
    ],
)
def test_faulty_patches(patch, message):
    assert errors_in(GUARDS, mods=[write("mod.yaml", f"patch: {{{patch}}}")])[0].startswith(f"mod.yaml:{message}")


def test_a_recorded_load_is_repeated_without_its_files(tmp_path, monkeypatch):
    write("town/a.yaml", "include: ../Shared/people.yaml\nmap: {file: x.map}\nentities: {a: {is: person, at: [1, 0]}}")
    write("town/x.map", "height 1\nwidth 2\nmap\n..")
    write("shared/people.yaml", "prototypes: {person: {is: ent}}")
    with files.recording() as bundle:
        expected = load("town").hash()
    for path in bundle.files:
        (tmp_path / path).unlink()
    monkeypatch.chdir(tmp_path / "shared")
    with files.serving(bundle):
        assert load("town").hash() == expected


NAMESAKES = """
    from entworld.ecs import component
    from entworld.systems.brain import Behaviour, behaviour

    @component
    class Health:
        hearts: int = 3

    @behaviour
    class Attack(Behaviour):
        def start(self, me):
            me.emit("swung")
            return me.done()

    @behaviour
    class Say(Behaviour):
        def start(self, me):
            return me.fail("hoarse")
"""


def test_a_built_in_name_that_is_newer_than_the_first_release_gives_way_to_a_mods():
    write("mod/rules.py", NAMESAKES)
    write("mod/pack.yaml", "plugins: [rules.py]")
    anna = "{is: ent, at: [0, 0], Health: {hearts: 5}, 'base:Health': {points: 7}, do: [attack, {say: hello}]}"
    world = load_text(f"{CORRIDOR}entities: {{anna: {anna}}}", mods=["mod"], trust=True)
    assert {"swung", "said"} <= {event.kind for event in world.step(3)}
    assert get(world, "anna", Health).points == 7
