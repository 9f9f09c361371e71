"""What works on many values at once gives the same as working on each."""

import json
import random
from collections import deque
from dataclasses import dataclass, fields, is_dataclass
from enum import Enum
from typing import Any, NamedTuple

import numpy as np
import pytest

from entworld.ecs import World, component, field
from entworld.ecs.state import codec
from entworld.ecs.state.bulk import freeze_all, thaw_all
from entworld.ecs.state.classes import state_classes
from entworld.ecs.state.freezing import copier, freeze
from entworld.ecs.state.migrations import StoredState


class Mood(Enum):
    CALM = "calm"
    CROSS = "cross"


class Number(int):
    pass


class Pair(NamedTuple):
    left: Any
    right: Any


@dataclass(frozen=True, slots=True)
class Sealed:
    inside: Any


@dataclass
class Cached:
    kept: Any
    spare: int = field(default=0, derived=True)


@dataclass
class Nothing:
    pass


@component
class Box:
    first: Any
    second: Any


def anything(dice, depth=3):
    atoms = [None, True, 1, 1.0, -0.0, "a", b"b", Mood.CALM, Mood.CROSS, Number(3), Nothing(), np.arange(2), {1, "a"}]
    if not depth or dice.random() < 0.3:
        return dice.choice(atoms)
    parts = [anything(dice, depth - 1) for _ in range(dice.randrange(3))]
    one, other = anything(dice, depth - 1), dice.choice(atoms)
    collections = [parts, tuple(parts), dict(enumerate(parts)), deque(parts, 4)]
    return dice.choice([*collections, Pair(one, other), Sealed(one), Cached(one, 5), Box(one, other)])


def boxes(seed):
    dice = random.Random(seed)
    return [Box(anything(dice), [number]) for number in range(400)]


def changeable_parts(value):
    if is_dataclass(value):
        inside = [getattr(value, each.name) for each in fields(value)]
    else:
        inside = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple | deque) else ()
    own = [] if isinstance(value, None | int | float | str | bytes | Enum | tuple | Sealed) else [id(value)]
    return own + [part for each in inside for part in changeable_parts(each)]


@pytest.mark.parametrize("seed", range(3))
def test_freezing_thawing_and_copying(seed):
    frozen = [freeze(each) for each in boxes(seed)]
    assert repr(freeze_all(boxes(seed))) == repr(frozen)
    copiers = [copier(each) for each in frozen]
    for made in (thaw_all(frozen * 2), [copy() for copy in copiers * 2]):
        assert repr([freeze(each) for each in made]) == repr(frozen * 2)
        parts = changeable_parts(made)
        assert len(set(parts)) == len(parts)


def test_a_frozen_class_is_still_itself_and_frozen():
    frozen = freeze(Sealed([]))
    for made in (thaw_all([frozen] * 20)[0], copier(frozen)()):
        assert type(made) is Sealed
        with pytest.raises(AttributeError):
            made.inside = 1


def test_values_that_hold_themselves_do_not_fill_the_memory():
    box = Box(None, None)
    box.first = [box] * 10
    with pytest.raises(RecursionError):
        freeze_all([box] * 20)


@pytest.mark.parametrize("seed", range(3))
def test_columns_read_back_and_unfold_into_rows(seed):
    world = World([Box])
    for box in boxes(seed):
        world.create(box)
    snapshot, classes = world.snapshot(), state_classes(world.registry)
    state, arrays = codec.encode(snapshot, classes)
    state = json.loads(json.dumps(state))
    assert state["columns"] and codec.decode(state, arrays, classes).hash() == snapshot.hash()
    assert len(StoredState(state, arrays).instances("plugin component Box")) > 400
    assert "columns" not in state and codec.decode(state, arrays, classes).hash() == snapshot.hash()


@pytest.mark.parametrize(
    "column",
    [
        {"tag": "list", "lengths": [10**12] + [0] * 19, "items": []},
        {"tag": "list", "lengths": [2, -1] + [0] * 18, "items": [1]},
        {"tag": "dict", "lengths": [1] * 20, "items": [1] * 20},
        {"tag": "plugin type Nothing", "fields": {}},
        {"tag": "plugin type Sealed", "lengths": [1] * 20, "items": [1] * 20},
        {"tag": "plugin type Pair", "fields": {"left": [1] * 20, "right": [1] * 21}},
        {"tag": "os.system", "fields": {"inside": [1] * 20}},
        {"kinds": [0] * 19 + [2], "parts": [[1] * 19, [1]]},
        [{}] * 20,
        [1] * 19,
    ],
)
def test_a_column_that_does_not_add_up_is_refused(column):
    world = World([Box])
    for _ in range(20):
        world.create(Box(1, 2))
    state, arrays = codec.encode(world.snapshot(), state_classes(world.registry))
    state["columns"]["plugin component Box"][1]["fields"]["first"] = column
    with pytest.raises(ValueError):
        codec.decode(state, arrays, state_classes(world.registry))
