"""What the inspector and the overlays say, and taking part."""

import numpy as np
import pytest
from battlefield import commanded, lane
from watching import CYAN, MAGENTA, Desk, at, eventually, marked, middle_of, pixels_of, two_rooms

from entworld.components import Armed, Look, Mind, TileMap
from entworld.components.battle.siege import Battleground
from entworld.components.battle.state import Board
from entworld.content import load
from entworld.content.loading.scenario import bundled
from entworld.ecs import ContentError, Phase, component, system
from entworld.systems.nn_command.inspection import view_network
from entworld.systems.overlay import overlay
from entworld.systems.siege import shots
from entworld.systems.squad_tactics import why
from entworld.tools.testing import scene
from entworld.tools.viewer.bindings import help_sections
from entworld.tools.viewer.canvas import Box
from entworld.tools.viewer.describing import words
from entworld.tools.viewer.inspector import inspect
from entworld.tools.viewer.overlays import door_graph
from entworld.tools.viewer.stage import Pick

TALL = 1280, 2400


def changed_tiles(desk, key):
    """The tiles near whose middles an overlay draws."""
    before = np.asarray(desk.image())
    desk.keys(key)
    changed, tilemap = (np.asarray(desk.image()) != before).any(axis=2), desk.world.resource(TileMap)
    reach = int(0.44 * desk.viewer.stage.camera.zoom)
    middles = {(x, y): np.array(desk.point(x, y), int) for x in range(tilemap.width) for y in range(tilemap.height)}
    return {tile for tile, (x, y) in middles.items() if changed[y - reach : y + reach, x - reach : x + reach].any()}


@component
class Thirst:
    litres: float = 1.25


def test_an_ent_shows_its_components_behaviours_route_and_why_it_waits():
    drinking = {"priority": 3, "do": [{"wait": 1}]}
    desk = Desk(two_rooms({"Thirst": {}, "behaviours": {"drinking": drinking}}, plugins=[Thirst]))
    desk.keys("N")
    desk.click(*desk.point(*at(desk.world, "anna")))
    words = desk.words(TALL)
    for expected in ("Thirst litres 1.25", "orders 10 · running drinking 3", "doing go to B", "B, 7 ticks away"):
        assert expected in words
    desk.world.apply(lock="gate")
    desk.keys("N")
    assert "waits it knows no route" in desk.words(TALL)


def test_belief_is_set_against_truth():
    desk = Desk(
        two_rooms({"do": []}, entities={"pear": {"is": "apple", "at": "B"}}, timeline=[{"tick": 1, "remove": "pear"}])
    )
    desk.keys("N", "N", "TAB")
    assert "B pear; in truth floor" in desk.words(TALL)
    changed = changed_tiles(desk, "8")
    assert (8, 2) in changed
    assert (3, 3) not in changed  # it sees its own room


def test_clicks_go_from_the_ent_to_the_thing_to_the_tile():
    desk = Desk(two_rooms(entities={"pear": {"is": "apple", "at": "A"}}))
    world, picks = desk.world, []
    for _ in range(3):
        desk.click(*desk.point(1, 1))
        picks.append(desk.viewer.stage.selected)
    tile = world.resource(TileMap).tile_at(1, 1)
    assert picks == [Pick("entity", world.named("anna")), Pick("entity", world.named("pear")), Pick("tile", tile)]


def test_a_squad_shows_its_scored_options_and_a_side_its_network():
    desk = Desk(commanded("thirteen_roads", "trained", "rush"))
    desk.keys(*"N" * 8)
    squad = desk.world.named("blue-1")
    desk.click(*desk.viewer.stage.field().squads[squad])
    assert desk.viewer.stage.entity == squad
    words = desk.words(TALL)
    assert all(f"{option.zone} {option.score:.2f}" in words for option in why(desk.world, squad).options)
    desk.viewer.select(None)
    desk.click_text("blue")
    network, words = view_network(desk.world, 0), desk.words(TALL)
    assert f"{network.input_names[0].replace('_', ' ')} {network.activations[0][0]:.2f}" in words
    assert all(f"{plan.name.replace('_', ' ')} {plan.odds:.0%}" in words for plan in network.plans[:3])
    desk.viewer.select(Pick("road", 12))
    assert f"overlap {network.road_inputs[12]['overlap']:.2f}" in desk.words(TALL)


@pytest.mark.parametrize("name", list(bundled()))
def test_everything_can_be_inspected(name):
    desk = Desk(name)
    desk.world.step(15)
    stage, match = desk.viewer.stage, desk.viewer.stage.match
    picks = [Pick("entity", desk.world.named(each)) for each in desk.world.names()[:150]]
    picks += [Pick(kind, number) for kind in ("zone", "road", "side") for number in (0, 1) if match]
    for stage.selected in picks:
        assert inspect(stage)[0].text


@pytest.mark.parametrize("size", [(640, 420), (1280, 800)])
@pytest.mark.parametrize("name", ["house", "river"])
def test_text_in_the_bars_and_the_panel_is_neither_cut_off_nor_overprinted(name, size):
    desk = Desk(name)
    desk.keys("N", "TAB")
    texts, view = desk.draw(size).texts, desk.viewer.stage.camera.viewport
    boxes = [box for _, box in texts if not view.contains(*box.middle)]
    assert all(Box(0, 0, *size).contains(box.right, box.bottom) for box in boxes)
    assert not [(a, b) for number, a in enumerate(boxes) for b in boxes[:number] if a.overlaps(b)]


def test_help_is_whole_in_the_smallest_window():
    desk = Desk(two_rooms())
    desk.keys("H")
    words = desk.words((640, 420))
    assert all(f"{keys} {meaning}" in words for _, entries in help_sections() for keys, meaning in entries)


def test_time_per_system():
    desk = Desk(two_rooms())
    desk.keys("N", "T")
    assert "pathfinding" in desk.words(TALL)
    assert desk.viewer.panel.milliseconds["pathfinding"] == pytest.approx(1000 * desk.world.timings()["pathfinding"])


def test_the_route_and_the_predicted_tiles():
    desk = Desk(two_rooms({"at": [1, 2]}))
    desk.keys("1", "N")
    assert changed_tiles(desk, "5") == {(3, 2), (4, 2), (5, 2)}
    assert changed_tiles(desk, "2") >= {(x, 2) for x in range(3, 9)}
    assert {y for _, y in changed_tiles(desk, "2")} == {2}


def test_the_door_graph_joins_the_doors_of_each_room_and_a_search_expands_those_on_its_way():
    desk = Desk(scene("A.+..+..+.B", {"anna": {"is": "ent", "at": "A", "do": [{"go_to": "B"}]}}).world)
    desk.keys("1", "N")
    x_of = np.vectorize(lambda tile: desk.world.resource(TileMap).position_of(tile)[0])
    nodes, edges = map(x_of, door_graph(desk.viewer.stage))
    assert (nodes.tolist(), sorted(map(sorted, edges.tolist()))) == ([2, 5, 8], [[2, 5], [5, 8]])
    assert changed_tiles(desk, "3") == {(x, 0) for x in range(2, 9)}
    assert len(changed_tiles(desk, "4")) == 3


def test_the_interception_point_lies_ahead_of_the_target():
    runner = {"is": "walker", "at": [0, 0], "do": [{"go_to": [14, 0]}]}
    chaser = {"is": "ent", "at": [10, 4], "do": [{"pursue": "runner"}]}
    desk = Desk(scene("\n".join(["." * 15] * 5), {"runner": runner, "chaser": chaser}).world)
    desk.keys("N", "N")
    (label,) = [box for text, box in desk.draw().texts if text == "intercept"]
    assert desk.viewer.stage.camera.to_plane(*label.middle)[0] > 4


def test_heat_gathers_where_walkers_are_held_up():
    ents = {name: {"is": "walker", "at": name, "do": [{"go_to": goal}]} for name, goal in ("AD", "BC")}
    desk = Desk(scene("CA..BD", ents).world)
    desk.keys("1", *"N" * 6)
    hot = changed_tiles(desk, "7")
    assert hot
    free = Desk(two_rooms())
    free.keys(*"N" * 6)
    assert not changed_tiles(free, "7")


def test_a_battle_shows_owners_shots_threat_and_the_score():
    desk = Desk(lane("abcd", blue=[["shooter"]], red=[["pacifist"]], commanders=("hold", "hold")))
    desk.keys("N")
    field, image = desk.viewer.stage.field(), desk.image()
    red, _, blue = np.array([image.getpixel((int(x), int(y + 0.7 * field.radii[0]))) for x, y in field.points]).T
    assert blue[0] > blue[1] and red[3] > red[2] and red[1] == red[2]
    assert "1 1 299 s left" in desk.words()
    before = np.asarray(image)
    desk.keys("2")
    changed = (np.asarray(desk.image()) != before).any(axis=2)
    assert [changed[int(y + 1.1 * field.radii[1]), int(x)] for x, y in field.points[1:3]] == [True, False]

    firing = Desk(lane("ab", blue=[["shooter"]], red=[["pacifist"]], commanders=("hold", "hold")))
    tracers = [len(pixels_of(firing.image(), "#fff2b8"))]
    firing.keys("N")
    assert tracers[0] == 0 < len(pixels_of(firing.image(), "#fff2b8"))


def test_a_siege_shows_its_zones_roads_and_shots_on_the_map():
    desk = Desk("siege")
    eventually(lambda: shots(desk.world), desk.viewer.player.playback.step)
    stage, ground = desk.viewer.stage, desk.world.resource(Battleground)
    with_roads = desk.image()
    desk.click_text("roads")
    image = desk.image()
    assert image.tobytes() != with_roads.tobytes()
    assert len(pixels_of(image, "#fff2b8"))
    redness = []
    for base in stage.match.graph.bases:
        points = stage.camera.to_screen(stage.plan.centres[ground.spots_of(base)]).astype(int)
        red, _, blue = np.median(np.asarray(image)[points[:, 1], points[:, 0]], axis=0)
        redness.append(red - blue)
    assert redness[0] < 0 < redness[1] - 20


def test_coefficients_set_by_hand_stand_until_the_side_is_handed_back():
    desk = Desk(commanded("crossroads", "rush", "hold"))
    desk.keys("N")
    for road, share in ((0, 0.25), (1, 0.5)):
        slider = desk.control("set_coefficient", 0, road)
        desk.click(slider.x + share * slider.width, slider.middle[1])
    desk.keys(*"N" * 11)
    assert desk.world.resource(Board).coefficients[0, 0, :3].tolist() == [0.25, 0.5, 1]
    desk.click_text("Hand blue back to its commander")
    desk.keys(*"N" * 10)
    assert desk.world.resource(Board).coefficients[0, 0].min() == 1


def test_a_crate_is_dropped_and_lifted_and_a_refusal_is_explained():
    desk = Desk(two_rooms({"do": []}), paused=False)
    desk.click(*desk.point(6, 1), secondary=True)
    desk.wait(0.5)
    assert at(desk.world, "crate-1") == (6, 1)
    desk.click(*desk.point(6, 1), secondary=True)
    desk.wait(0.5)
    assert desk.world.try_named("crate-1") is None
    desk.click(*desk.point(0, 0), secondary=True)
    assert "no room for a crate" in desk.words()


def test_a_held_key_keeps_the_ent_walking_and_a_tap_is_one_step():
    desk = Desk(two_rooms({"at": [1, 2], "do": []}), paused=False)
    desk.keys("TAB", "D")
    desk.wait(2)
    assert at(desk.world, "anna") == (2, 2)
    desk.viewer.key_down("D")
    desk.wait(3)
    assert at(desk.world, "anna") == (9, 2)


def test_floors_are_switched_and_following_takes_the_stairs():
    floors = {"ground": "A.<", "upper": "B.>"}
    ents = {"anna": marked(**{"is": "ent", "at": "A", "do": [{"go_to": "B"}]}), "gem": marked(CYAN, at=[1, 0, 1])}
    desk = Desk(scene(floors, ents).world)

    def seen():
        return [bool(len(pixels_of(desk.map_image(), colour))) for colour in (MAGENTA, CYAN)]

    assert seen() == [True, True]
    desk.keys("G")
    assert seen() == [True, False]
    desk.keys("PAGEUP")
    assert seen() == [False, True]
    desk.keys("TAB", "F")
    assert seen() == [True, False]
    desk.keys(*"NNNNN")
    image = desk.map_image()
    assert seen() == [True, True]
    assert middle_of(image, MAGENTA) == pytest.approx(np.array(image.size) / 2, abs=2)


def test_a_look_that_a_system_changes_shows_at_once():
    desk = Desk(two_rooms())
    anna = desk.world.named("anna")
    desk.world.get(anna, Look).colour = CYAN
    assert len(pixels_of(desk.map_image(), CYAN))
    desk.world.discard(anna, Look)
    assert not len(pixels_of(desk.map_image(), CYAN))


def test_a_system_adds_an_overlay_in_a_line():
    @system(Phase.SETTLE)
    def sniff(world):
        overlay(world, "scent").circle((4 + world.tick, 2), colour=CYAN)
        overlay(world, "scent").line("anna", "gate", "B", colour="#123")
        overlay(world, "scent").tiles(np.array([[1, 3, 0], [2, 3, 0]]))
        overlay(world, "scent").text(world.named("anna"), f"smells {world.tick}")

    desk = Desk(two_rooms(plugins=[sniff]))
    for key, tick in (("N", 1), ("N", 2), ("B", 1)):
        desk.keys(key)
        assert middle_of(desk.image(), CYAN) == pytest.approx(desk.point(4 + tick, 2), abs=3)
        assert f"smells {tick}" in desk.words()
    desk.click_text("9 scent")
    assert not len(pixels_of(desk.image(), CYAN))
    plain = two_rooms()
    plain.step()
    assert desk.world.hash() == plain.hash()


def test_a_mark_at_no_position_names_its_overlay():
    world = load("two_floors")
    overlay(world, "scent").circle((1, 2, "attic"))
    with pytest.raises(ContentError, match=r"overlay scent: .*'attic'"):
        Desk(world)


def test_conditions_and_weapons_read_as_phrases():
    when = {"holds": "key", "any": [{"hurt": 0.5}, {"hears": "bell"}]}
    knife = {"knife": {"damage": 12, "best": [0, 1.5], "reach": 2, "melee": True}}
    anna = {"is": "ent", "at": "A", "Armed": {"weapons": knife}, "behaviours": {"b": {"when": when, "do": ["wander"]}}}
    world = scene("A.", {"anna": anna | {"Health": {}, "Hearing": {}}}).world
    mind, armed = (world.get(world.named("anna"), each) for each in (Mind, Armed))
    assert words(world, mind.behaviours["b"].when) == "holds key and (hurt 0.5 or hears bell)"
    assert words(world, armed.weapons) == "knife: 12 a second at 0 to 1.5 m, reach 2 m, melee"
