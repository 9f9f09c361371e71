from itertools import pairwise

import numpy as np
import pytest
from battlefield import PROTOTYPES, fork, generated, lane, play, squad
from hypothesis import given, settings
from hypothesis import strategies as st

from entworld.components.battle.plan import Battle
from entworld.components.battle.state import OpenField
from entworld.content import ContentError, load
from entworld.content.battle.roads import derive_roads
from entworld.content.lint.scenario_warnings import warnings_about
from entworld.ecs.cloning import empty_clone
from entworld.systems.battle.setup import open_battle
from entworld.systems.nn_command.command import Commanders
from entworld.systems.reporting.event_text import summary
from entworld.tools.arena import Arena

FILE = """\
battle:
  zones:
    a: {at: [0, 0], capacity: 2}
    b: {at: [20, 0]}
    c: {at: [40, 0]}
    d: {at: [20, 20]}
  roads:
    main: [a, b, c]
    spur: [a, b, d]
  forces:
    blue: {base: a, squads: [[sniper]], commander: rush}
    red: {base: c}
"""


def graph_of(scenario):
    return load(scenario).resource(Battle).graph


@pytest.mark.parametrize(
    ("right", "wrong", "place", "complaint"),
    [
        ("[a, b, d]", "[a, b, x]", "9:18", "unknown zone 'x'"),
        ("base: c", "base: z", "12:17", "unknown zone 'z'"),
        ("base: c", "base: a", "12:5", "both sides have their base in zone a"),
        ("[a, b, d]", "[b, d]", "9:11", r"road spur \(b, d\) reaches neither base"),
        ("[a, b, d]", "[d, b, a]", "9:11", "road spur runs the wrong way"),
        ("[a, b, d]", "[a, b, d, b]", "9:21", "road spur passes through zone b twice"),
        ("main: [a, b, c]", "main: [a, b]", "7:3", "no roads join the bases, zones a and c"),
        ("[[sniper]]", "[[sniper, sniper, gunner]]", "11:30", "squad of 3 is too large for blue's base, zone a"),
        ("[[sniper]]", "[[snipr]]", "11:31", "did you mean sniper"),
        ("[[sniper]]", "[sniper]", "11:30", r"not a squad prototype; .* \[sniper, sniper\]"),
        ("[[sniper]]", "[[line_squad]]", "11:31", "'line_squad' is not a soldier"),
        ("[[sniper]]", "[[]]", "11:30", "from 1 to 255 soldiers"),
        ("rush", '"fixed:1,0,1"', "11:52", "expected 2 coefficients, one for each road, found 3"),
        ("rush", '"fixed:1,2"', "11:52", "from 0 to 1, found '2'"),
        ("rush", "rsh", "11:52", "did you mean rush"),
        ("rush", '"counter:none.npz"', "11:52", "none.npz"),
        ("rush", '"net:none.npz"', "11:52", "none.npz"),
        ("capacity: 2", "cover: 2", "3:28", "at most 1"),
        ("  roads:", "  tactics: {lukc: 1}\n  roads:", "7:13", "did you mean luck"),
        ("  roads:", "  links: [{between: [a, q]}]\n  roads:", "7:25", "unknown zone 'q'"),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, right, wrong, place, complaint):
    path = tmp_path / "field.yaml"
    path.write_text(FILE.replace(right, wrong), encoding="utf-8")
    with pytest.raises(ContentError, match=f"field.yaml:{place}: .*{complaint}") as raised:
        load(path)
    assert len(raised.value.problems) == 1


def test_faults_in_the_field_and_in_the_forces_are_reported_together(tmp_path):
    path = tmp_path / "field.yaml"
    path.write_text(FILE.replace("b, d]", "x, y]").replace("sniper", "archer"), encoding="utf-8")
    with pytest.raises(ContentError) as raised:
        load(path)
    assert [problem.place.line for problem in raised.value.problems] == [9, 9, 11]


def test_coefficients_by_hand_are_counted():
    with pytest.raises(ContentError, match="expected 2 coefficients, one for each road, found 1"):
        load(fork()).apply(command={"side": "blue", "coefficients": [1]})


def test_a_squad_may_be_a_prototype():
    scenario = lane(blue=["pair"])
    world = load({**scenario, "prototypes": PROTOTYPES | {"pair": {"soldiers": ["shooter", "pacifist"]}}})
    assert (squad(world, "blue-1").size, squad(world, "blue-1").health) == (2, 200)


def test_cover_in_between_screens_a_fire_line():
    far_shooter = {"SoldierType": {"weapons": {"gun": {"damage": 10, "best": [0, 60], "reach": 60}}}}
    scenario = lane(blue=[["far"]], zones={"b": {"cover": 0.5}, "c": {"cover": 0.2}})
    fire = graph_of({**scenario, "prototypes": {"far": far_shooter}}).fire
    assert fire[0, 0].tolist() == pytest.approx([10, 10, 5, 4, 0])
    assert (fire[:, 0] == fire[:, 0].T).all()


def test_a_file_overrides_fire_lines():
    lines = [
        {"between": ["a", "b"], "clear": 0},
        {"between": ["a", "c"], "distance": 10, "clear": 0.5},
        {"between": ["a", "e"], "damage": {"shooter": 3}, "one_way": True},
    ]
    fire = graph_of(lane(blue=[["shooter"]], fire_lines=lines)).fire[:, 0]
    assert fire[0].tolist() == [10, 0, 5, 0, 3]
    assert fire[:, 0].tolist() == [10, 0, 5, 0, 0]


def test_derived_roads_take_each_way_and_end_in_a_dead_end():
    links = {zone: {} for zone in range(6)}
    for a, b, distance in [(0, 1, 1), (1, 3, 1), (0, 2, 2), (2, 3, 2), (1, 4, 1)]:  # 4 is a dead end; 5 is cut off
        links[a][b] = links[b][a] = distance
    assert derive_roads(links, 0, 3, 10) == [(0, 1, 3), (0, 2, 3), (0, 1, 4), (4, 1, 3)]
    assert derive_roads(links, 0, 3, 2) == [(0, 1, 3), (0, 2, 3)]
    assert derive_roads(links, 0, 5, 10) == []


@settings(max_examples=25)
@given(st.integers(2, 90), st.integers(0, 999), st.booleans())
def test_a_generated_field_has_its_size_and_sound_roads(zones, seed, mirrored):
    graph = graph_of(generated(zones, seed, mirrored))
    places = graph.zones["x"] + 1j * graph.zones["y"]
    assert len(set(places.tolist())) == zones
    assert any((road[0], road[-1]) == graph.bases for road in graph.roads)
    assert all(len(set(road)) == len(road) for road in graph.roads)
    assert all(abs(places[a] - places[b]) < 70 for road in graph.roads for a, b in pairwise(road))
    if mirrored:
        assert (places == -places[::-1]).all()
        assert np.allclose(graph.fire, graph.fire[::-1, :, ::-1])
        assert {tuple(zones - 1 - zone for zone in reversed(road)) for road in graph.roads} == set(graph.roads)


def test_a_generated_field_depends_on_its_own_seed_alone():
    first, again, other = (
        load(generated(20, field), seed=match).resource(Battle).graph for field, match in [(1, 1), (1, 2), (2, 1)]
    )
    assert first.zones.tolist() == again.zones.tolist() != other.zones.tolist()


def test_a_battle_that_is_fought_elsewhere_can_be_played_on_its_zone_graph():
    source = load(lane())
    elsewhere = empty_clone(source, constants=False)
    elsewhere.add_resource(source.resource(Commanders), constant=True)
    open_battle(elsewhere, source.resource(Battle))
    assert not elsewhere.has_any(OpenField)
    play(elsewhere)
    assert summary(elsewhere)["forces"]["blue"]["zones"] == 1  # nothing here carries out its orders
    assert Arena(elsewhere, 2).play([1, 2])["seconds"].tolist() == [16, 16]


@pytest.mark.parametrize(
    ("right", "slip", "doubt"),
    [
        ("", "", None),
        ("    spur: [a, b, d]\n", "", "6:5: zone d is on no road"),
        ("[20, 20]", "[20, 0]", "6:5: zone d is at the same position as zone b"),
        ("  roads:", "  links: [{between: [a, c]}]\n  roads:", "7:11: no road goes from zone a straight to zone c"),
        ("[20, 0]}", "[20, 0], capacity: 1}", "4:5: zone b holds 1, too few for any whole squad of blue"),
    ],
)
def test_likely_slips_in_a_field_are_warned_of(tmp_path, right, slip, doubt):
    (tmp_path / "field.yaml").write_text(FILE.replace("[sniper]", "[sniper, sniper]").replace(right, slip))
    doubts = warnings_about(load(tmp_path / "field.yaml"))
    assert [doubt in str(each) for each in doubts] == ([True] if doubt else [])
