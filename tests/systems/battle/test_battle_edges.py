"""What a user's code hands to a battle is checked before a kernel takes an index from it."""

import numpy as np
import pytest
from battlefield import fork, generated, lane, soldier, squad, zone_of
from sieges import HALLS, siege

from entworld.components import Soldier, Squad
from entworld.content import ContentError, load
from entworld.ecs import Refused
from entworld.systems.nn_command import Situation
from entworld.systems.squad_tactics import tactical_term
from entworld.tools.arena import Arena
from entworld.tools.training import Genetics, Preset, train


def test_a_situation_refuses_sides_matches_and_zones_that_are_not_there():
    world = load(fork())
    with pytest.raises(ValueError, match="a side is 0"):
        Situation(world, -1)
    with pytest.raises(IndexError):
        Situation(world, 0, np.array([5])).random(1)
    for shape in [(1, 3), (2, 4), (1, 4, 1)]:
        with pytest.raises(ValueError):
            Situation(world, 0).along_roads(np.ones(shape))
    assert Situation(world, 0).along_roads([1, 10, 100, 1000]).tolist() == [[1011, 1101]]


@pytest.mark.parametrize(
    ("name", "cls", "columns"),
    [
        ("blue-1", Squad, "match side service zone heading post first_soldier end_soldier"),
        ("blue-1-pacifist-1", Soldier, "squad kind service"),
    ],
)
def test_the_columns_that_kernels_take_indices_from_cannot_be_written(name, cls, columns):
    world = load(fork())
    for column in columns.split():
        with pytest.raises(AttributeError, match="read-only"):
            setattr(world.get(world.named(name), cls), column, 99)


@pytest.mark.parametrize("stray", [Soldier(squad=99), Squad(zone=99)])
def test_nobody_joins_a_battle_after_the_muster(stray):
    world, untouched = load(lane()), load(lane())
    with pytest.raises(Refused, match="at its start"):
        world.add(world.named("blue"), stray)
    world.step(5), untouched.step(5)
    assert world.hash() == untouched.hash()


@pytest.mark.parametrize(
    ("term", "complaint"),
    [(lambda options: np.zeros(len(options) + 1), "a number for each"), (lambda o: o["squad"].fill(9), "read-only")],
)
def test_a_term_can_neither_miscount_nor_change_the_options(term, complaint):
    @tactical_term()
    def faulty(world, options):
        return term(options)

    with pytest.raises((ContentError, ValueError), match=complaint):
        load(fork(), plugins=[faulty]).step()


def test_a_crossing_that_takes_centuries_does_not_wrap_round_to_none():
    scenario = lane("ab", zones={"a": {"at": [-1e7, -1e7]}, "b": {"at": [1e7, 1e7]}})
    world = load(scenario | {"prototypes": {"pacifist": soldier(speed=0.01)}})
    world.step(3)
    assert (zone_of(world, "blue-1"), squad(world, "blue-1").heading) == ("a", 1)


def many_types():
    scenario = generated(1500)
    scenario["battle"]["forces"]["red"] = {"squads": [[f"type{n}" for n in range(25)]]}
    return scenario | {"prototypes": {f"type{n}": soldier() for n in range(25)}}


TOO_MUCH = {
    "at most 1000 roads": lambda: load(lane(roads=[list("abcde")] * 1001)),
    "a force has at most 50,000": lambda: load(lane(blue=[["pacifist"] * 255] * 197)),
    "room for 28 types of soldier, not 29": lambda: load(many_types()),
    "599 zones are within a weapon's reach": lambda: load(generated(600), set=["battle.generate.spacing=1"]),
    "reaches 1,5.. tiles": lambda: siege(["B" + "." * 750 + "+" + "." * 750 + "R"], units={"metres_per_tile": 0.001}),
    "over 1,000,000 squads and soldiers": lambda: Arena(siege(HALLS), 250_001),
    "over the limit of 1,000,000; lower --multiplier": lambda: train(fork(), "net.npz", Preset(multiplier=500)),
}


@pytest.mark.parametrize("complaint", TOO_MUCH)
def test_past_a_limit_a_battle_is_refused(complaint, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ContentError, match=complaint):
        TOO_MUCH[complaint]()


@pytest.mark.parametrize(
    ("settings", "wrong"),
    [
        (Preset, {"multiplier": 0}),
        (Preset, {"inputs": "al"}),
        (Preset, {"sparring": "rush"}),
        (Genetics, {"seconds": 0}),
    ],
)
def test_settings_that_cannot_work_are_refused_when_they_are_made(settings, wrong):
    with pytest.raises(ValueError):
        settings(**wrong)
