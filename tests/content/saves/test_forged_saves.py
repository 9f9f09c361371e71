"""A save with any contents under a right checksum is refused, or opens and runs. FUZZ_ROUNDS makes the search longer.

With NUMBA_BOUNDSCHECK=1, an index that gets through to a kernel is an exception.
"""

import copy
import os
import random
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from entworld.components import Inventory, Mover
from entworld.content import ContentError, load, save
from entworld.content.saves.field_ranges import MEANINGS
from entworld.content.saves.save_files import read_save, write_save
from entworld.ecs.state.freezing import state_fields
from entworld.ecs.state.migrations import StoredState
from entworld.systems.reporting.event_text import summary

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "40"))
NUMBERS = [-(2**31), -(10**6), -3, -2, -1, 0, 1, 2, 3, 7, 40, 127, 300, 30_000, 10**6, 2**31 - 1]
STRAYS = [None, 2**70, 0.5, "", "os.system", [], {}, ["list"], ["type os.system", {}], ["array", "O", [1], 0, 8]]
HOUSEHOLD = {
    "map": {
        "legend": {"c": "crate", "a": "apple", "f": "flute"},
        "floors": {"ground": ["..a#....#.<", "...+..c.+..", "f..#....#.."], "upper": ["...+......>", "a..#......."]},
        "areas": {"porch": [[0, 0, 1], [2, 1, 1]]},
        "rooms": {"den": [0, 0, 0]},
        "doors": {"gate": {"at": [3, 0, 1], "locked": True, "key": "key"}},
    },
    "entities": {
        "anna": {"is": "ent", "at": [0, 0, 0], "holds": ["key"], "wants": ["flute"], "do": [{"go_to": "porch"}]},
        "ben": {"is": "ent", "at": [9, 1, 1], "Planner": {"precision": "remembered"}, "do": [{"fetch": "apple"}]},
        "cat": {"is": "ent", "at": [5, 1, 1], "Sight": {"radius": 3}, "do": [{"pursue": "anna"}]},
        "dan": {"is": "ent", "at": [9, 2, 0], "knows": [], "do": [{"patrol": ["den", [9, 2, 0]]}]},
        "eve": {"is": "walker", "at": [5, 2, 0], "do": [{"wait": 2}, "leave"]},
    },
}
SOURCES = {"household": (HOUSEHOLD, 7), "house": ("house", 90), "field": ("crossroads", 25), "siege": ("siege", 30)}
SOURCES["heist"] = "heist", 46
CROWD = {"is": "ent", "count": 30, "in": "yard", "holds": ["apple"], "do": [{"patrol": [[0, 0], [11, 11]]}]}
SOURCES["crowd"] = {"map": {"size": [12, 12], "rooms": {"yard": [0, 0]}}, "entities": {"ent": CROWD}}, 5


def saved_after(source, ticks):
    world = load(source)
    world.step(ticks)
    save(world, "whole.save")
    return read_save(Path("whole.save"))


def slots_by_kind(data, kind, found):
    """Where each value stands, by the class and field that it belongs to, so that rare fields get their turn."""
    for key in list(data) if isinstance(data, dict) else range(len(data)):
        own = f"{kind.split('.')[0]}.{key}" if isinstance(data, dict) else kind
        found[own].append((data, key))
        if isinstance(inner := data[key], dict | list):
            is_object = isinstance(inner, list) and list(map(type, inner)) == [str, dict]
            slots_by_kind(inner, inner[0] if is_object else data["tag"] if key == "fields" else own, found)
    return found


def forged(saved, dice):
    """A copy with one value changed, and a description of the change."""
    state, arrays = copy.deepcopy(saved.state), {name: array.copy() for name, array in saved.arrays.items()}
    slots, way = slots_by_kind(state, "state", defaultdict(list)), dice.random()
    if way < 0.55:
        holder, key = dice.choice(slots[what := dice.choice(sorted(slots))])
        value = dice.choice(NUMBERS if type(holder[key]) is int and way < 0.45 else STRAYS)
        if way < 0.08:
            value = f"without {holder.pop(key)}"
        else:
            holder[key] = value
    else:
        if way < 0.7:  # the map and the board
            what, holder, key = dice.choice(
                [
                    (kind, *slot)
                    for kind in slots
                    for slot in slots[kind]
                    if str(slot[0][slot[1]]).startswith("['array'")
                ]
            )
            _, kind, _, start, end = holder[key]
            array = arrays["bytes"][start:end].view(kind if isinstance(kind, str) else np.uint8)
        else:
            array = arrays[what := dice.choice(sorted(arrays.keys() - {"bytes"}))]
        value = dice.choice([*NUMBERS, np.nan, np.inf] if array.dtype.kind == "f" else NUMBERS)
        in_use = np.flatnonzero(array > 0)
        at = dice.choice(in_use) if len(in_use) and dice.random() < 0.6 else dice.randrange(array.size)
        array.flat[at] = np.array(value).astype(array.dtype)
    return replace(saved, state=state, arrays=arrays), f"{what}: {value}"


def outcome_of(path):
    try:
        world = load(path)
        world.step(12)
        summary(world)
    except ContentError:
        return "refused"
    return "ran"


@pytest.mark.parametrize("name", SOURCES)
def test_a_forged_save_is_refused_or_runs(name, tmp_path):
    saved, dice, outcomes = saved_after(*SOURCES[name]), random.Random(name), set()
    for _ in range(ROUNDS):
        forgery, change = forged(saved, dice)
        write_save(tmp_path / "forged.save", forgery)
        try:
            outcomes.add(outcome_of("forged.save"))
        except Exception as error:
            error.add_note(change)
            raise
    assert outcomes == {"refused", "ran"}


@pytest.mark.parametrize(
    ("source", "column", "value"),
    [
        ("household", "Position.tile", 10**6),
        ("household", "Position.tile", 0),
        ("household", "Mover.noticed_at", -1),
        ("household", "Sight.rooms", 99),
        ("household", "Foresight.horizon", 5),
        ("field", "Squad.zone", 23),
        ("siege", "Fighter.station", 10**6),
        ("heist", "Facing.direction", 8),
        ("heist", "Allegiance.side", 3),
    ],
)
def test_an_index_out_of_range_is_named(tmp_path, source, column, value):
    saved = saved_after(*SOURCES[source])
    saved.arrays[f"component {column}"][0] = value
    write_save(tmp_path / "forged.save", saved)
    with pytest.raises(ContentError, match=f"forged.save: cannot open this save: {column} is out of range"):
        load("forged.save")


@pytest.mark.parametrize(("name", "value"), [("legs", ["list", 10**6]), ("leg_start", 3), ("why_blocked", None)])
def test_one_unsound_value_among_many_is_named(tmp_path, name, value):
    saved = saved_after(*SOURCES["crowd"])
    stored = StoredState(saved.state, saved.arrays)
    stored.instances("component Destination")[17][name] = value
    write_save(tmp_path / "forged.save", saved)
    with pytest.raises(ContentError, match=f"Destination.{name} is out of range"):
        load("forged.save")


def test_a_world_whose_save_would_not_open_is_not_saved(tmp_path):
    world = load(HOUSEHOLD)
    world.table(Mover)["speed"] = 0
    with pytest.raises(ContentError, match=r"cannot save: Mover\.speed is out of range"):
        save(world, "a.save")
    assert not list(tmp_path.iterdir())


def test_any_kind_of_number_may_stand_in_a_field():
    world = load(HOUSEHOLD)
    inventory = world.get(world.named("anna"), Inventory)
    inventory.capacity, inventory.closed = np.float64(3), np.False_
    save(world, "a.save")
    assert load("a.save").hash() == world.hash()


def test_meanings_are_of_fields_that_exist():
    for cls, meanings in MEANINGS.items():
        assert meanings.keys() <= set(state_fields(cls)), cls
