"""Pictures and films, with no display."""

import os
import subprocess
import sys
from typing import get_args

import numpy as np
import pytest
from PIL import Image, ImageSequence
from watching import CYAN, MAGENTA, marked, middle_of, two_rooms

from entworld.components.look import Shape
from entworld.content import load
from entworld.ecs import ContentError
from entworld.tools.cli import main
from entworld.tools.running import run
from entworld.tools.testing import scene
from entworld.tools.viewer import picture, recording
from entworld.tools.viewer.art import paint_figure
from entworld.tools.viewer.atlas import Atlas, paint_text
from entworld.tools.viewer.canvas import Canvas
from entworld.tools.viewer.figures import look_of
from entworld.tools.viewer.raster import render

SMALL = {"size": (400, 260)}


def film(path, world=None, **options):
    world = world or two_rooms({"at": [1, 2]})
    with recording(path, **SMALL | options) as observer:
        run(world, 30, [observer])
    return world


def frames_of(path):
    with Image.open(path) as gif:
        return [frame.convert("RGB") for frame in ImageSequence.Iterator(gif)]


def test_g_is_at_the_bottom_right_of_a_picture():
    world = scene("S....\n###.G", {"s": marked(CYAN, at="S"), "g": marked(at="G")}).world
    image = picture(world, zoom=40)
    assert middle_of(image, MAGENTA) - middle_of(image, CYAN) == pytest.approx((160, 40))


def test_each_frame_of_a_gif_is_the_picture_of_its_tick_and_shows_that_tick(tmp_path):
    film(tmp_path / "film.gif", speed=20)
    frames, world = frames_of(tmp_path / "film.gif"), two_rooms({"at": [1, 2]})
    assert len(frames) == 8
    for frame in frames:
        assert abs(np.asarray(frame, int) - np.asarray(picture(world, **SMALL))).mean() < 0.3
        world.step()
    assert len({frame.crop((0, 0, 400, 39)).tobytes() for frame in frames}) == 8


@pytest.mark.parametrize(("speed", "frames"), [(5, 29), (10, 15), (60, 4)])
def test_a_film_has_twenty_frames_a_second_and_ends_on_the_last_tick(tmp_path, speed, frames):
    world = film(tmp_path / "film.gif", speed=speed)
    found = frames_of(tmp_path / "film.gif")
    assert len(found) == frames
    assert middle_of(found[-1], MAGENTA) == pytest.approx(middle_of(picture(world, **SMALL), MAGENTA), abs=1)


def test_a_png_is_the_last_tick_or_one_for_each(tmp_path):
    world = film(tmp_path / "last.png")
    with Image.open(tmp_path / "last.png") as image:
        assert image.tobytes() == picture(world, **SMALL).tobytes()
    film(tmp_path / "at-{tick}.png", start=6)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["at-00006.png", "at-00007.png", "last.png"]


def test_an_mp4_of_odd_size(tmp_path):
    import av

    world = film(tmp_path / "film.mp4", size=(401, 261))
    with av.open(tmp_path / "film.mp4") as container:
        frames = [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]
    assert len(frames) == 15
    assert abs(frames[-1].astype(int) - np.asarray(picture(world, size=(401, 261)))[:260, :400]).mean() < 4


@pytest.mark.parametrize(("name", "select"), [("house", "cook"), ("thirteen_roads", "blue-1")])
def test_recording_leaves_the_hash_unchanged(tmp_path, name, select):
    overlays = ["routes", "expanded", "beliefs", "threat"]
    filmed, plain = film(tmp_path / "film.gif", load(name), speed=60, select=select, overlays=overlays), load(name)
    run(plain, 30)
    assert filmed.hash() == plain.hash()


def test_a_run_that_crashes_leaves_an_older_film_as_it_was(tmp_path):
    (tmp_path / "film.gif").write_bytes(b"old")
    with pytest.raises(ZeroDivisionError), recording(tmp_path / "film.gif", **SMALL) as observer:
        run(two_rooms(), 3, [observer, lambda world, _: 1 / (2 - world.tick)])
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--record", "film.avi"], ".gif, .mp4 or .png"),
        (["--record", "film.mp4"], "entworld[video]"),
        (["--record", "nowhere/film.gif"], "cannot write there"),
        (["--record", "f.gif", "--select", "ana"], "did you mean anna"),
        (["--record", "f.gif", "--overlay", "route"], "did you mean routes"),
        (["--record", "f.gif", "--floor", "attic"], "attic"),
        (["--record", "f.gif", "--size", "10x10"], "320x200"),
        (["--record", "f.gif", "--size", "big"], "1280x800"),
        (["--record", "f.gif", "--zoom", "nan"], "zoom"),
        (["--record", "f.gif", "--speed", "nan"], "speed"),
        ([], "--record"),
    ],
)
def test_bad_options_are_named_and_leave_no_file(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(SystemExit, match="2"):
        main(["view", "two_floors", "--no-window", *arguments])
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_pictures_need_no_pyglet_and_view_says_what_is_missing():
    script = """
import sys
from entworld.content import load
from entworld.tools.cli import main
from entworld.tools.viewer import picture, recording, view
world = load("two_floors")
world.step(10)
print(picture(world).size, "pyglet" in sys.modules)
main(["view", "two_floors"])
"""
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "(960, 600) False\n")
    (line,) = done.stderr.splitlines()
    assert "no display" in line
    assert "--record" in line


@pytest.mark.parametrize("pixels", [8, 17, 256])
def test_each_shape_has_a_drawing_of_its_own(pixels):
    shapes = [shape for shape in get_args(Shape) if shape]
    assert len({paint_figure(pixels, shape, "#888").tobytes() for shape in shapes}) == len(shapes)


def test_the_drawing_comes_from_the_look_or_else_the_nearest_prototype():
    prototypes = {"fiddle": {"is": "violin"}, "gold_key": {"is": "item"}, "pop_star": {"is": "ent"}}
    entities = {name: {"is": name, "at": [x, 0]} for x, name in enumerate(prototypes)}
    entities["tom"] = {"is": "ent", "at": [3, 0], "Look": {"shape": "cat"}}
    world = scene("....", entities, prototypes=prototypes).world
    assert [look_of(world, world.named(name))[0] for name in entities] == ["violin", "key", "person", "cat"]
    with pytest.raises(ContentError, match="crate"):
        scene(".", {"box": {"is": "item", "at": [0, 0], "Look": {"shape": "crat"}}})


def test_letters_beyond_ascii_are_drawn():
    missing = paint_text("\U0010fffd", 14, False).tobytes()
    assert all(paint_text(letter, 14, False).tobytes() != missing for letter in "éšųßжλ")


def test_text_stays_right_while_the_atlas_grows_and_starts_over():
    def written(atlas, clutter):
        canvas = Canvas(atlas, 200, 40)
        canvas.text(5, 20, "before")
        for number in clutter:
            canvas.text(500, 20, f"{number} " * 8, size=90)
        canvas.text(100, 20, "after")
        return render(canvas.scene()).tobytes()

    atlas, expected = Atlas(), written(Atlas(), ())
    assert [written(atlas, range(start, start + 20)) for start in (100, 200)] == [expected] * 2
    assert len(atlas.texture.pixels) <= 4096
