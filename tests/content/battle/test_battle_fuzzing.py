"""A damaged battle, network, checkpoint or file of solutions works, or gives a plain error. See FUZZ_ROUNDS."""

import json
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import yaml
from mutations import ROUNDS, mutated

from entworld.components.battle.state import Soldier
from entworld.content import ContentError, load
from entworld.content.lint.scenario_warnings import warnings_about
from entworld.systems.nn_command.inspection import view_match
from entworld.tools.training import Genetics, Preset, solve, train

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")  # how NumPy tells of an overflow

FIELD = """\
prototypes:
  grenadier:
    is: rifleman
    SoldierType: {health: 90, speed: 5, profile: 2, weapons: {launcher: {damage: 14, best: [18, 22], reach: 26}}}
  team: {soldiers: [grenadier, assault]}
battle:
  zones:
    camp: {at: [0, 0], capacity: 30, cover: 0.3}
    wood: {at: [12, -9], cover: 0.5}
    ford: {at: [12, 9], capacity: 5}
    fort: {at: [24, 0]}
  roads: {high: [camp, wood, fort], low: [camp, ford, fort]}
  links: [{between: [ford, fort], throughput: 0.5, distance: 9}]
  fire_lines:
    - {between: [camp, fort], clear: 0.5, distance: 20}
    - {between: [wood, ford], damage: {sniper: 9}, one_way: true}
  forces:
    blue: {base: camp, commander: scripted, squads: [team], reinforcements: {every: 3, sequence: [team], waves: 2}}
    red: {base: fort, commander: "fixed:1,0.8", squads: [[sniper, gunner]]}
  rules: {time_limit: 12, decide_every: 4, zone_radius: 7, hold_appeal: 0.3, heavy_fire: 40, throughput: 2}
  tactics: {damage_taken: -0.5}
timeline:
  - {tick: 1, post: {who: blue-1, to: wood}}
  - {tick: 3, command: {side: red, coefficients: [1, 0]}}
"""
GENERATED = """\
battle:
  generate: {zones: 9, seed: 3, mirrored: true, spacing: 20, aspect: 1.5}
  zones: {1: {cover: 0.2}}
  links: [{between: [1, 7]}]
  forces:
    blue: {commander: random, squads: [line_squad], reinforcements: {sequence: [storm_squad]}}
    red: {commander: rush, squads: [support_squad]}
  rules: {most_roads: 4, time_limit: 50}
"""
SIEGE = """\
units: {metres_per_tile: 3}
prototypes:
  ration: {is: item, Usable: {}, Supply: {rounds: 5, health: 10}}
  scout: {is: sniper, SoldierType: {speed: 2, weapons: {bow: {damage: 40, best: [0, 30], reach: 50}}}}
map:
  legend: {t: table, b: barricade, r: ration}
  floors:
    ground: ["....#..t...#....", ".r..+.....b+....", "...<#......#...<"]
    upper: ["................", "................", "...>...........>"]
  rooms: {west: [0, 0, 0], hall: [6, 0, 0]}
  areas: {porch: [[13, 0, 0], [15, 1, 0]]}
battle:
  zones: {hall: {capacity: 10, cover: 0.6}}
  forces:
    blue: {base: west, commander: rush, squads: [[assault, scout]], reinforcements: {every: 4, sequence: [[gunner]]}}
    red: {base: [14, 0, 0], commander: random, squads: [[rifleman, scout]]}
  rules: {time_limit: 14}
  tiles: {sector: 8, smallest_zone: 4, tiles_each: 2, cover: 0.5, rounds: 2, pursuers: 1, body: infantry}
timeline:
  - {tick: 2, order: {who: blue-1-scout-1, do: [{go_to: porch}]}}
  - {tick: 3, place: {who: red-1-scout-1, at: [7, 1, 1]}}
  - {tick: 4, set_tile: {at: [4, 0, 0], to: "."}}
"""
QUICK = Preset(genetics=Genetics(population=2, evaluations=2, seconds=2), least_hidden=3, examples=4, rounds=1)
FOR_ONE_FIELD = replace(QUICK, inputs="full", genetics=replace(QUICK.genetics, whole_plans=False))
_ODD_VALUES = (None, True, -1, 0, 1, 3, 0.5, 10**30, float("nan"), float("inf"), "", "thesis", [], [[]], [0], {}, [{}])
_ODD_ARRAYS = (
    *(lambda array, kind=kind: array.astype(kind) for kind in (bool, np.int8, np.uint64, "f2", ">f8", complex, str)),
    *(lambda array, value=value: np.full(array.shape, value) for value in (0, -1, 2, 1e11, 1e38, 1e300, np.nan)),
    *(np.transpose, np.ravel, np.sum, np.asfortranarray, lambda array: array[None]),
    *(lambda array, rows=rows: np.atleast_1d(array)[rows] for rows in (np.s_[:0], np.s_[1:], np.s_[..., 1:])),
)


def fuzz(name, damage, use):
    """`damage(path, dice)` writes the file, and `use(path)` reads it and works with it."""
    path, dice, outcomes = Path(name), random.Random(name), set()
    for number in range(ROUNDS):
        damage(path, dice)
        try:
            use(path)
            outcomes.add("success")
        except ContentError as error:
            assert error.problems and all(problem.place.file for problem in error.problems)
            outcomes.add("error")
        except Exception as error:
            error.add_note(f"round {number} wrote {path.absolute()}")
            raise
    assert outcomes == {"success", "error"}


def fight(source, **options):
    world = load(source, **options)
    warnings_about(world)
    world.step(12)
    view_match(world)
    assert np.isfinite(world.table(Soldier)["health"]).all()


@pytest.mark.parametrize("text", [FIELD, GENERATED, SIEGE], ids=["listed", "generated", "siege"])
def test_a_damaged_battle(text):
    fuzz("battle.yaml", lambda path, dice: path.write_bytes(mutated(text, dice)), fight)


def mutated_tree(value, dice):
    if isinstance(value, dict | list) and value and dice.random() < 0.9:
        key = dice.choice(list(value) if isinstance(value, dict) else range(len(value)))
        if dice.random() < 0.1:
            del value[key]
        else:
            value[key] = mutated_tree(value[key], dice)
        return value
    return dice.choice(_ODD_VALUES)


def damaging(original):
    """Most damage is done inside a sound archive, since a zip's checksums catch nearly all the rest."""

    def damage(path, dice):
        with np.load(original) as archive:
            arrays = dict(archive)
        kind, name = dice.random(), dice.choice(sorted(arrays.keys() - {"header"}))
        if kind < 0.35:
            arrays["header"] = json.dumps(mutated_tree(json.loads(str(arrays["header"])), dice))
        elif kind < 0.8:
            with np.errstate(all="ignore"):
                arrays[name] = dice.choice(_ODD_ARRAYS)(arrays[name])
        elif kind < 0.9:
            arrays[dice.choice([*arrays, "blue_3"])] = arrays.pop(name)
        np.savez(path, **arrays)
        if kind >= 0.9:
            data = bytearray(path.read_bytes())
            data[dice.randrange(len(data))] = dice.randrange(256)
            path.write_bytes(data[: dice.randrange(len(data))] if kind > 0.98 else data)

    return damage


@pytest.fixture(scope="module")
def field():
    return {key: value for key, value in yaml.safe_load(FIELD).items() if key != "timeline"}


@pytest.fixture(scope="module", params=[QUICK, FOR_ONE_FIELD], ids=["shared", "for one field"])
def made(field, tmp_path_factory, request):
    folder = tmp_path_factory.mktemp("made")
    train(field, folder / "net.npz", request.param)
    for name in ("solutions.npz", "solutions.csv"):
        solve(field, folder / name, request.param)
    return folder


def test_damaged_networks(field, made):
    def use(path):
        fight(field, set={f"battle.forces.{side}.commander": f"net:{path}" for side in ("blue", "red")})

    fuzz("net.npz", damaging(made / "net.npz"), use)


def test_a_damaged_checkpoint(field, made):
    def use(path):
        train(field, "net.npz", replace(QUICK, rounds=2), resume=True)
        fight(field, set={"battle.forces.blue.commander": "net:net.npz"})

    fuzz("net.checkpoint.npz", damaging(made / "net.checkpoint.npz"), use)


@pytest.mark.parametrize("name", ["solutions.npz", "solutions.csv"])
def test_damaged_solutions(field, made, name):
    def damage_table(path, dice):
        path.write_bytes(mutated((made / name).read_text(), dice))

    def use(path):
        fitted = train(field, "net.npz", replace(QUICK, rounds=0, most_epochs=2), solutions=path)
        assert all(np.isfinite(layer).all() for network in fitted.networks for layer in network.layers)

    fuzz(name, damage_table if name.endswith(".csv") else damaging(made / name), use)
