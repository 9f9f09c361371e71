import numpy as np
import pytest
from PIL import Image, ImageDraw

from entworld.components import TileMap
from entworld.content import ContentError, load, save
from entworld.tools.bench.evacuations import Trials, weidmann
from entworld.tools.running import run
from entworld.tools.testing import picture

UNITS = {"seconds_per_tick": 0.25, "metres_per_tile": 0.5}
PERSON = {"is": "walker", "Pace": {"metres_per_second": 1.0, "crowding": "weidmann"}}


@pytest.mark.parametrize("density", [1, 3])
def test_speed_falls_with_density_as_weidmann_found(density):
    found, speed = Trials().speed_at(density, seconds=16)
    assert found == pytest.approx(density, rel=0.1) and speed == pytest.approx(weidmann(found), rel=0.2)


@pytest.mark.parametrize("tick", [0.25, 0.1])
def test_a_plain_door_passes_what_a_real_one_does(tick):
    assert 0.9 <= Trials(tick).door_flow() <= 1.33


def test_nobody_is_pushed_before_their_time():
    assert [Trials(seed=seed).early_starts() for seed in range(3)] == [0, 0, 0]


def test_one_who_stands_in_the_only_way_is_pushed_in_the_end():
    entities = {"a": PERSON | {"at": [0, 0], "do": [{"go_to": [4, 0]}]}, "b": PERSON | {"at": [2, 0]}}
    world = load({"units": UNITS, "map": {"floors": {"ground": [".....", "###.#"]}}, "entities": entities})
    assert [event.who for event in world.step(100) if event.kind == "done"] == ["a"]


def test_a_flight_is_slower_up_than_down():
    def seconds(start, end):
        floors = {"ground": ["." + "s" * 10 + "<"], "upper": ["." + "s" * 10 + ">"]}
        tiles = {"floors": floors, "legend": {"s": {"ground": "stairs"}}}
        world = load({"units": UNITS, "map": tiles, "entities": {"a": PERSON | {"at": start, "do": [{"go_to": end}]}}})
        run(world)
        return world.tick / 4

    on_stairs, level = 21 * 0.5, 2 * 0.5
    assert seconds([0, 0, 0], [0, 0, 1]) == pytest.approx(level + on_stairs / 0.46, abs=0.3)
    assert seconds([0, 0, 1], [0, 0, 0]) == pytest.approx(level + on_stairs / 0.52, abs=0.3)


def two_exits(kind, count):
    rows = ["#.########.#", *["." * 12] * 12]
    tiles = {"floors": {"ground": rows}, "moves": 8, "places": {"near": [1, 0], "far": [10, 0]}}
    crowd = PERSON | {"count": count, "in": "west", "do": [{"go_to": {kind: ["near", "far"]}}, "leave"]}
    return load({"units": UNITS, "map": tiles | {"areas": {"west": [[0, 1], [4, 12]]}}, "entities": {"p": crowd}})


def test_the_quickest_exit_is_the_nearest_until_it_has_a_queue():
    def ticks(kind, count):
        run(world := two_exits(kind, count))
        return world.tick

    assert ticks("quickest", 1) == ticks("nearest", 1)
    assert ticks("quickest", 50) < 0.85 * ticks("nearest", 50)


def test_a_crowd_resumes_from_a_save(tmp_path):
    world = two_exits("quickest", 50)
    world.step(30)
    save(world, tmp_path / "crowd.save")
    opened = load(tmp_path / "crowd.save")
    assert opened.step(60) == world.step(60) and opened.hash() == world.hash()


def plan(tmp_path, mode="RGB", **keys):
    """4 by 2 m at 5 cm a pixel: a wall one pixel thick, with a green door of 1 m, and a red stain."""
    image = Image.new("RGBA", (80, 40), (0, 0, 0, 0) if mode == "RGBA" else "white")
    pen = ImageDraw.Draw(image)
    pen.line((32, 0, 32, 39), "black")
    pen.rectangle((30, 10, 39, 29), (10, 160, 20))
    pen.rectangle((70, 0, 79, 9), (255, 0, 0))
    image.convert(mode).save(tmp_path / "plan.png")
    return {"units": UNITS, "map": {"file": str(tmp_path / "plan.png"), "metres_per_pixel": 0.05, **keys}}


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P"])
def test_a_floor_plan_keeps_thin_walls_and_the_width_of_doors(tmp_path, mode):
    world = load(plan(tmp_path, mode, classes={"#00a010": "door", "#f00": {"cost": 3}}))
    assert [row[:7] for row in picture(world).split("\n")[:4]] == ["...#...", "...+...", "...+...", "...#..."]
    tilemap = world.resource(TileMap)
    assert tilemap.by_floor(tilemap.tiles["cost"])[0, 0, 7] == 3


def test_without_a_scale_a_pixel_is_a_tile(tmp_path):
    Image.fromarray(np.array([[255, 0, 200]], np.uint8)).save(tmp_path / "tiny.png")
    assert picture(load({"map": {"file": str(tmp_path / "tiny.png")}})).startswith(".#.")


def test_faults_of_a_floor_plan_are_named(tmp_path):
    with pytest.raises(ContentError, match=r"classes\.green: expected a colour"):
        load(plan(tmp_path, classes={"green": "door"}))
    with pytest.raises(ContentError, match="needs `units`"):
        load({"map": plan(tmp_path)["map"]})
    with pytest.raises(ContentError, match="metres_per_pixel"):
        load(plan(tmp_path, metres_per_pixel=1000))
    scenario = plan(tmp_path)
    (tmp_path / "plan.png").write_bytes((tmp_path / "plan.png").read_bytes()[:60])
    with pytest.raises(ContentError, match=r"cannot read plan\.png: it is damaged"):
        load(scenario)
