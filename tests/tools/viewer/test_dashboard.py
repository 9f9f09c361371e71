"""Charts, sliders and the overlays of layers."""

import numpy as np
import pytest
from watching import Desk, pixels_of

from entworld.content import ContentError, load, save
from entworld.content.dashboard import dashboard_of
from entworld.ecs import Phase, component, field, resource, system
from entworld.tools.experiments import metric
from entworld.tools.parallel.recipe import Recipe
from entworld.tools.running import run
from entworld.tools.viewer import picture, recording
from entworld.tools.viewer.reloading import Reloader


@resource
class Tank:
    inflow: float = field(default=1.0, min=0, max=10)
    level: float = 0.0
    label: str = ""


@component
class Age:
    years: int = 0


@system(Phase.ACT)
def filling(world):
    world.resource(Tank).level += world.resource(Tank).inflow
    world.random("filling").random()


@metric
def gamble(world):
    return {"dice": world.random("filling").random(), "twice": 2 * world.tick}


@metric
def broken(world):
    return 1 / (2 - world.tick)


PLUGINS = [Tank, Age, filling, gamble, broken]
SCENARIO = {
    "map": {"size": [8, 4], "rooms": {"hall": [0, 0]}},
    "ticks": 200,
    "params": {"inflow": 1, "folk": 2, "word": "hi"},
    "resources": {"Tank": {"inflow": "${inflow}"}},
    "layers": {"smoke": {}},
    "timeline": [{"tick": 1, "set_layer": {"layer": "smoke", "at": [7, 3], "to": 4}}],
    "entities": {
        "folk": {"is": "walker", "count": "${folk}", "in": "hall", "Age": {"years": 10}, "do": [{"wait": 500}]},
        "elder": {"is": "walker", "at": [0, 0], "Age": {"years": 70}},
    },
    "sliders": {"inflow": [0, 10], "folk": [1, 5]},
    "charts": {"water": ["Tank.level"], "others": ["gamble", "Age"]},
}


def desk_of(**changes):
    recipe = Recipe.of(SCENARIO | changes, plugins=PLUGINS, seed=3)
    world = recipe.load()
    return Desk(world, reloader=Reloader(recipe, world))


def slide(desk, name, share):
    track = desk.control("slide", name)
    desk.click(track.x + share * track.width, track.middle[1])


def curves(desk, title):
    found = desk.viewer.stage.journal.history.curves(title, desk.world.tick)
    return {name: curve.tolist() for name, curve in found.items()}


def test_charts_show_metrics_resources_and_the_means_of_components():
    desk = desk_of()
    desk.keys("N", "N", "N")
    assert curves(desk, "water") == {"Tank.level": [0, 1, 2, 3]}
    others = curves(desk, "others")
    assert (others["gamble.twice"], others["mean Age.years"]) == ([0, 2, 4, 6], [30] * 4)
    assert "level 3" in desk.words()


def test_watching_and_filming_with_charts_leave_the_hash_unchanged(tmp_path):
    bare = load(
        {key: value for key, value in SCENARIO.items() if key not in ("charts", "sliders")}, plugins=PLUGINS, seed=3
    )
    bare.step(50)
    desk, filmed = desk_of(), load(SCENARIO, plugins=PLUGINS, seed=3)
    for _ in range(50):
        desk.viewer.step_once()
    desk.keys("HOME", "END")
    assert curves(desk, "water") == {"Tank.level": list(range(51))}
    with recording(tmp_path / "a.png") as observer:
        run(filmed, 50, [observer])
    assert desk.world.hash() == filmed.hash() == bare.hash()


def test_a_film_draws_the_curve(tmp_path):
    from PIL import Image

    world = load(SCENARIO | {"sliders": None, "charts": {"water": "Tank.level"}}, plugins=PLUGINS)
    with recording(tmp_path / "a.png") as observer:
        run(world, 40, [observer])
    points = pixels_of(Image.open(tmp_path / "a.png"), "#7cc4ff")
    assert len(points) > 100 and np.corrcoef(points[points[:, 1] > 90].T)[0, 1] < -0.99  # a straight line upwards


def test_a_live_slider_is_input_that_a_rewind_and_a_save_keep(tmp_path):
    desk = desk_of()
    desk.keys("N", "N")
    slide(desk, "inflow", 0.25)
    assert "2.5" in desk.words() and desk.world.resource(Tank).inflow == 1
    save(desk.world, tmp_path / "a.save")
    desk.keys("N", "N")
    opened = load(tmp_path / "a.save", plugins=PLUGINS)
    opened.step(2)
    desk.keys("HOME")
    assert "2.5" not in desk.words()
    desk.keys("END")
    assert curves(desk, "water") == {"Tank.level": [0, 1, 2, 4.5, 7]}
    assert desk.world.hash() == opened.hash()


def test_another_slider_restarts_with_the_same_seed_and_keeps_the_rest():
    desk = desk_of()
    slide(desk, "inflow", 0.5)
    desk.keys("N")
    slide(desk, "folk", 0.7)
    assert desk.world.hash() == load(SCENARIO, plugins=PLUGINS, seed=3, set={"folk": 4, "inflow": 5}).hash()
    assert "--seed 3 --set inflow=5 --set folk=4" in desk.viewer.notice


def test_a_value_that_does_not_load_keeps_the_old_world():
    desk = desk_of(sliders={"folk": [1, 100]})
    world = desk.world
    slide(desk, "folk", 0.99)
    assert desk.world is world and desk.viewer.error.startswith("Not restarted")


def test_a_slider_is_live_only_if_resources_alone_hold_its_value():
    def is_live(**changes):
        return bool(dashboard_of(load(SCENARIO | changes, plugins=PLUGINS)).sliders["inflow"].holders)

    assert is_live()
    assert not is_live(layers={"smoke": {"initial": "${inflow}"}})
    assert not is_live(sliders={"inflow": {"min": 0, "max": 1, "restart": True}})


def test_a_metric_that_fails_is_reported_in_its_chart():
    desk = desk_of(charts={"bad": ["broken"]})
    desk.keys("N", "N")
    assert "ZeroDivisionError" in desk.words()
    desk.keys("N")
    assert np.array_equal(curves(desk, "bad")["broken"], [0.5, 1, np.nan, -1], equal_nan=True)


def test_a_layer_is_an_overlay_and_a_line_of_the_inspector():
    desk = desk_of(entities={}, sliders=None)
    desk.keys("N")
    spots = [tuple(map(int, desk.point(*tile))) for tile in ((7, 3), (5, 3))]
    tinted = [desk.image().getpixel(spot) for spot in spots]
    desk.viewer.toggle_overlay("smoke")
    assert [desk.image().getpixel(spot) == was for spot, was in zip(spots, tinted)] == [False, True]
    desk.click(*spots[0])
    assert "smoke 4" in desk.words()
    picture(desk.world, overlays=["smoke"], size=(320, 200))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"charts": {"a": ["gambel"]}}, r"charts\.a.*gamble"),
        ({"charts": {"a": ["Tank.label"]}}, "holds no number"),
        ({"sliders": {"inflw": [0, 1]}}, "parameter.*inflow"),
        ({"sliders": {"inflow": [1, 0]}}, "max must be above"),
        ({"sliders": {"inflow": [0, 11]}}, r"sliders\.inflow.*10"),
        ({"sliders": {"inflow": 3}}, r"\[min, max\]"),
        ({"sliders": {"word": [0, 1]}}, "needs a number"),
        ({"timeline": [{"tick": 1, "set_resource": {"resource": "Tank", "to": {"inflow": -1}}}]}, "at least 0|from 0"),
        ({"timeline": [{"tick": 1, "set_resource": {"resource": "TileMap", "to": {}}}]}, "kept by the systems"),
    ],
)
def test_faults_are_found_on_loading(changes, message):
    with pytest.raises(ContentError, match=message):
        load(SCENARIO | changes, plugins=PLUGINS)
